"""What a person may do to an entity directly. The commands and the API's `actions` share one table."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum

from domain.access import Role
from domain.audit import EntityKind
from domain.errors import ErrorCode, Refusal
from domain.states import (
    GRAPH_UNDER_WAY,
    JOB_ENDINGS,
    OUTCOMES,
    READING,
    ChartStatus,
    DescriptionState,
    DocumentState,
    GraphStatus,
    ImageState,
    JobStatus,
    TaskStatus,
)
from domain.text import normalise

LONGEST_REASON = 10_000


class Action(StrEnum):
    IGNORE = "IGNORE"
    RESTORE = "RESTORE"
    RECLASSIFY = "RECLASSIFY"
    UNLINK = "UNLINK"
    PROMOTE = "PROMOTE"
    EDIT = "EDIT"
    DECIDE = "DECIDE"
    CLAIM = "CLAIM"
    RELEASE = "RELEASE"
    ASSIGN = "ASSIGN"
    FORCE_READY = "FORCE_READY"
    RETRY = "RETRY"
    UNLOCK = "UNLOCK"
    CANCEL = "CANCEL"
    PAUSE = "PAUSE"
    RESUME = "RESUME"
    REPROCESS = "REPROCESS"
    EXTEND = "EXTEND"
    ABORT = "ABORT"
    PURGE = "PURGE"

    @property
    def role(self) -> Role:
        if self is Action.PURGE:
            return Role.ADMIN
        return Role.REVIEWER if list(Action).index(self) < list(Action).index(Action.ASSIGN) else Role.MANAGER


_D, _I, _S = DocumentState, ImageState, DescriptionState
_AT_WORK = set(_I) - {_I.IGNORED, _I.REPROCESSING}

FROM_STATES: dict[EntityKind, dict[Action, Collection[StrEnum]]] = {
    EntityKind.DOCUMENT: {
        Action.FORCE_READY: OUTCOMES - {_D.READY},
        Action.RETRY: {_D.FAILED},
        Action.UNLOCK: {_D.FAILED},
        Action.CANCEL: READING | OUTCOMES,
        Action.REPROCESS: {_D.READY, _D.BLOCKED},
        Action.EXTEND: {_D.REPROCESSING},
        Action.ABORT: {_D.REPROCESSING},
        Action.PURGE: set(_D),
    },
    EntityKind.IMAGE: {
        Action.IGNORE: _AT_WORK,
        Action.RESTORE: {_I.IGNORED},
        Action.RECLASSIFY: _AT_WORK - {_I.IMAGE_EXTRACTED, _I.FAILED},
        Action.UNLINK: {_I.DUPLICATE_LINKED},
        Action.PROMOTE: {_I.DUPLICATE_LINKED},
        Action.RETRY: {_I.FAILED},
        Action.REPROCESS: {_I.READY, _I.CANONICALIZED, _I.DUPLICATE_LINKED, _I.BLOCKED, _I.IGNORED},
        Action.EXTEND: {_I.REPROCESSING},
        Action.ABORT: {_I.REPROCESSING},
    },
    EntityKind.DESCRIPTION: {
        Action.EDIT: {_S.READY, _S.BLOCKED, _S.FAILED},
        Action.RETRY: {_S.FAILED},
        Action.REPROCESS: {_S.READY},
        Action.EXTEND: {_S.REPROCESSING},
        Action.ABORT: {_S.REPROCESSING},
    },
    EntityKind.TASK: dict.fromkeys(
        (Action.DECIDE, Action.CLAIM, Action.RELEASE, Action.ASSIGN), (TaskStatus.OPEN,)
    ),
    EntityKind.JOB: {Action.CANCEL: set(JobStatus) - JOB_ENDINGS},
    EntityKind.CHART: {Action.RETRY: {ChartStatus.FAILED}},
    EntityKind.GRAPH_RUN: {
        Action.PAUSE: GRAPH_UNDER_WAY,
        Action.RESUME: {GraphStatus.PAUSED},
        Action.CANCEL: GRAPH_UNDER_WAY,
    },
}


@dataclass(frozen=True, slots=True)
class Situation:
    """An entity's state, and why some of the actions that its state allows are not open all the same."""

    kind: EntityKind
    state: StrEnum | None
    obstacles: dict[Action, str]
    reserved: dict[Action, str] = field(default_factory=dict)
    """A reviewer's actions that would here do what only a manager may, each with the reason."""

    def open_to(self, role: Role | None) -> list[Action]:
        table = FROM_STATES.get(self.kind, {})
        in_state = (action for action, states in table.items() if self.state in states)
        unhindered = (each for each in in_state if each not in self.obstacles)
        return [each for each in unhindered if role and role.covers(self._role_for(each))]

    def _role_for(self, action: Action) -> Role:
        return Role.MANAGER if action in self.reserved else action.role

    def check(self, action: Action, role: Role | None) -> None:
        if action in self.open_to(role):
            return
        name, allowed = self.kind.lower().replace("_", " "), ", ".join(self.open_to(role)) or "nothing"
        states = FROM_STATES.get(self.kind, {}).get(action)
        if states is None:
            raise Refusal(ErrorCode.INVALID, f"No {name} takes {action}. Allowed now: {allowed}.")
        if action in self.reserved and action in self.open_to(Role.MANAGER):
            raise Refusal(ErrorCode.FORBIDDEN, f"{self.reserved[action]} Allowed now: {allowed}.")
        cause = f"The {name} is {self.state}, and {action} needs it to be {' or '.join(sorted(states))}."
        raise Refusal(
            ErrorCode.CONFLICT,
            f"{self.obstacles.get(action, cause) if self.state in states else cause} Allowed now: {allowed}.",
        )


def check_reason(reason: str) -> str:
    reason = normalise(reason)
    if not any(character.isalnum() for character in reason) or len(reason) > LONGEST_REASON:
        raise Refusal(ErrorCode.INVALID, f"Give a reason, in words, of up to {LONGEST_REASON:,} characters.")
    return reason
