"""The types that show each entity's state machine: its states, moves and actions."""

from typing import Any, Self

import strawberry

from domain.access.roles import Role
from domain.audit.events import EntityKind, Trigger
from domain.permissions import ALLOWED_STATES
from domain.review.actions import Action
from domain.state_machine import Machine


@strawberry.type(description="A change of state that a state machine allows.")
class Move:
    from_state: str = strawberry.field(description="The state before the move.")
    to_state: str = strawberry.field(description="The state after the move.")
    triggers: list[Trigger] = strawberry.field(description="The triggers that may cause the move.")


@strawberry.type(
    description="The role and the states that an action needs. An entity's `actions` says whether it is "
    "allowed now."
)
class ActionRule:
    action: Action = strawberry.field(description="The action that the rule is for.")
    role: Role = strawberry.field(description="The lowest role that may take the action.")
    states: list[str] = strawberry.field(description="The states in which the action is possible.")


@strawberry.type(description="The states, moves and actions of one type of entity.")
class StateMachine:
    entity_kind: EntityKind = strawberry.field(description="The type of entity that the machine governs.")
    start: str = strawberry.field(description="The state of a new entity.")
    states: list[str] = strawberry.field(description="Every state that the entity can be in.")
    moves: list[Move] = strawberry.field(description="The allowed changes of state. Any other is refused.")
    actions: list[ActionRule] = strawberry.field(
        description="The actions that people can take on the entity."
    )

    @classmethod
    def of(cls, machine: Machine[Any]) -> Self:
        kind, states = machine.kind, machine.states
        return cls(
            entity_kind=kind,
            start=machine.start,
            states=states,
            moves=[
                Move(from_state=one, to_state=other, triggers=by) for one, other, by in machine.in_order()
            ],
            actions=[
                ActionRule(
                    action=action, role=action.role, states=[each for each in states if each in allowed]
                )
                for action, allowed in ALLOWED_STATES.get(kind, {}).items()
            ],
        )
