"""The form of a state machine. Each subject lists its own transitions in its `states` module."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

from domain.audit.events import EntityKind, Trigger
from domain.errors import ErrorCode, Refusal

State = TypeVar("State", bound=StrEnum)


@dataclass(frozen=True)
class Machine(Generic[State]):
    """Where an entity starts, and which triggers may take it from one state to another."""

    kind: EntityKind
    start: State
    moves: Mapping[tuple[State, State], frozenset[Trigger]]

    @property
    def subject(self) -> str:
        """What messages call the entity."""
        return self.kind.noun

    @property
    def states(self) -> list[State]:
        return list(type(self.start))

    def allows(self, source: State, target: State, trigger: Trigger) -> bool:
        return trigger in self.moves.get((source, target), ())

    def targets(self, source: State, trigger: Trigger) -> list[State]:
        return [target for target in type(source) if self.allows(source, target, trigger)]

    def in_order(self) -> list[tuple[State, State, list[Trigger]]]:
        """Every move, in the order in which the states and the triggers are declared."""
        pairs = ((one, other) for one in self.states for other in self.states)
        return [
            (*pair, [each for each in Trigger if each in self.moves[pair]])
            for pair in pairs
            if pair in self.moves
        ]

    def check(self, source: State, target: State, trigger: Trigger) -> None:
        if not self.allows(source, target, trigger):
            allowed = ", ".join(self.targets(source, trigger)) or "none"
            raise Refusal(
                ErrorCode.CONFLICT,
                f"The {self.subject} is {source} and cannot become {target}. Allowed from here: {allowed}.",
            )


def define_machine(
    kind: EntityKind, start: State, *rules: tuple[set[State], set[State], set[Trigger]]
) -> Machine[State]:
    moves: dict[tuple[State, State], frozenset[Trigger]] = {}
    for sources, targets, triggers in rules:
        for move in ((source, target) for source in sources for target in targets if source != target):
            moves[move] = moves.get(move, frozenset()) | triggers
    return Machine(kind, start, moves)


AUTOMATIC = {Trigger.AUTOMATIC}
MANUAL = {Trigger.MANUAL}
PERSON = {Trigger.HITL, Trigger.MANUAL}
ANYONE = set(Trigger)
