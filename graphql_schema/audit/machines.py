"""The state machines themselves."""

from typing import Any, Self

import strawberry

from domain.access.roles import Role
from domain.audit.events import EntityKind, Trigger
from domain.permissions import ALLOWED_STATES
from domain.review.actions import Action
from domain.state_machine import Machine


@strawberry.type(description="A change of state that the ledger accepts.")
class Move:
    from_state: str = strawberry.field(description="The state before.")
    to_state: str = strawberry.field(description="The state after.")
    triggers: list[Trigger] = strawberry.field(description="What may set it off.")


@strawberry.type(description="When an action can be open. An entity's `actions` says whether it is.")
class ActionRule:
    action: Action = strawberry.field(description="Which.")
    role: Role = strawberry.field(description="The least that it needs.")
    states: list[str] = strawberry.field(description="The entity must be in one of these.")


@strawberry.type(description="All that can happen to one type of entity.")
class StateMachine:
    entity_kind: EntityKind = strawberry.field(description="The type.")
    start: str = strawberry.field(description="A new entity's state.")
    states: list[str] = strawberry.field(description="Every state.")
    moves: list[Move] = strawberry.field(description="Any that is not listed is refused.")
    actions: list[ActionRule] = strawberry.field(description="What people can do to it.")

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
