"""The actions that a person can take on an entity, and the role that each needs.

`domain.permissions` says which kinds of entity allow each action, and in which states.
"""

from enum import StrEnum

from domain.access.roles import Role
from domain.errors import ErrorCode, Refusal
from domain.text.normalisation import normalise

MAX_REASON_LENGTH = 10_000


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
        """The lowest role that may take the action."""
        return _ROLES[self]


_ROLES = {
    Action.IGNORE: Role.REVIEWER,
    Action.RESTORE: Role.REVIEWER,
    Action.RECLASSIFY: Role.REVIEWER,
    Action.UNLINK: Role.REVIEWER,
    Action.PROMOTE: Role.REVIEWER,
    Action.EDIT: Role.REVIEWER,
    Action.DECIDE: Role.REVIEWER,
    Action.CLAIM: Role.REVIEWER,
    Action.RELEASE: Role.REVIEWER,
    Action.ASSIGN: Role.MANAGER,
    Action.FORCE_READY: Role.MANAGER,
    Action.RETRY: Role.MANAGER,
    Action.UNLOCK: Role.MANAGER,
    Action.CANCEL: Role.MANAGER,
    Action.PAUSE: Role.MANAGER,
    Action.RESUME: Role.MANAGER,
    Action.REPROCESS: Role.MANAGER,
    Action.EXTEND: Role.MANAGER,
    Action.ABORT: Role.MANAGER,
    Action.PURGE: Role.ADMIN,
}


def check_reason(reason: str) -> str:
    """Return the reason given for an action, normalised. Refuse one that has no words or is too long."""
    reason = normalise(reason)
    if not any(character.isalnum() for character in reason) or len(reason) > MAX_REASON_LENGTH:
        raise Refusal(
            ErrorCode.INVALID, f"Give a reason, in words, of up to {MAX_REASON_LENGTH:,} characters."
        )
    return reason
