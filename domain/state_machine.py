"""The state machine class. Each subject lists its own transitions in its `states` module."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

from domain.audit.events import EntityKind, Trigger
from domain.errors import ErrorCode, Refusal

State = TypeVar("State", bound=StrEnum)


@dataclass(frozen=True)
class Machine(Generic[State]):
    """The state machine of one kind of entity: its start state, its transitions and what may trigger each."""

    kind: EntityKind
    start: State
    moves: Mapping[tuple[State, State], frozenset[Trigger]]
    """The triggers that are allowed for each transition, by its source and target states."""

    @property
    def subject(self) -> str:
        """The noun that messages use for the entity, such as "graph run"."""
        return self.kind.noun

    @property
    def states(self) -> list[State]:
        return list(type(self.start))

    def allows(self, source: State, target: State, trigger: Trigger) -> bool:
        return trigger in self.moves.get((source, target), ())

    def targets(self, source: State, trigger: Trigger) -> list[State]:
        """Return the states that this trigger may lead to from `source`."""
        return [target for target in type(source) if self.allows(source, target, trigger)]

    def in_order(self) -> list[tuple[State, State, list[Trigger]]]:
        """Return every transition with its triggers, in the order in which the enums declare them."""
        pairs = ((one, other) for one in self.states for other in self.states)
        return [
            (*pair, [each for each in Trigger if each in self.moves[pair]])
            for pair in pairs
            if pair in self.moves
        ]

    def check(self, source: State, target: State, trigger: Trigger) -> None:
        """Raise `Refusal` unless `trigger` may move an entity from `source` to `target`.

        The message lists the states that the trigger could lead to instead.
        """
        if not self.allows(source, target, trigger):
            allowed = ", ".join(self.targets(source, trigger)) or "none"
            raise Refusal(
                ErrorCode.CONFLICT,
                f"The {self.subject} is {source} and cannot become {target}. Allowed from here: {allowed}.",
            )


def define_machine(
    kind: EntityKind, start: State, *rules: tuple[set[State], set[State], set[Trigger]]
) -> Machine[State]:
    """Build a state machine from rules of the form (source states, target states, triggers).

    A rule allows a transition from each of its sources to each of its targets, except from a state to itself.
    """
    moves: dict[tuple[State, State], frozenset[Trigger]] = {}
    for sources, targets, triggers in rules:
        for move in ((source, target) for source in sources for target in targets if source != target):
            moves[move] = moves.get(move, frozenset()) | triggers
    return Machine(kind, start, moves)


# Sets of triggers, for the rules of `define_machine`.
AUTOMATIC = {Trigger.AUTOMATIC}
MANUAL = {Trigger.MANUAL}
PERSON = {Trigger.HITL, Trigger.MANUAL}
ANYONE = set(Trigger)
