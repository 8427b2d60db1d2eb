"""The access log, a hash chain of every change to tokens and roles.

Replaying the log shows whether the stored tokens have been tampered with.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from domain.access.roles import Role
from domain.audit.events import digest

LOG_ID = UUID(int=1)
"""The id of a store's one access log."""


class AccessChange(StrEnum):
    TOKEN_CREATED = "TOKEN_CREATED"
    TOKEN_REVOKED = "TOKEN_REVOKED"
    ROLE_GRANTED = "ROLE_GRANTED"
    ROLE_REVOKED = "ROLE_REVOKED"
    ADMIN_TOKEN_SET = "ADMIN_TOKEN_SET"
    ADMIN_TOKEN_UNSET = "ADMIN_TOKEN_UNSET"


class Entry(NamedTuple):
    """One change to a token or its roles. The fields are hashed in this order, so they must not change."""

    at: datetime
    change: AccessChange
    token: str
    corpus: str | None = None
    role: Role | None = None
    secret_hash: str | None = None
    actor: str | None = None
    """The person or token that made the change. None for access that existed before the log did."""
    trace_id: str | None = None

    def hash_after(self, previous_hash: str, seq: int) -> str:
        """Return the entry's hash in the chain, given the previous entry's hash and its own number."""
        return digest(previous_hash, seq, self.at.isoformat(timespec="microseconds"), *self[1:])


@dataclass
class TokenAccess:
    """One token's secret hash and its rights. `roles` is keyed by corpus name."""

    secret_hash: str | None
    admin: bool
    revoked: bool = False
    roles: dict[str | None, Role | None] = field(default_factory=dict)


def replay(entries: Iterable[Entry]) -> dict[str, TokenAccess]:
    """Return the access that each stored token should have after these entries, by the token's name."""
    tokens: dict[str, TokenAccess] = {}
    for entry in entries:
        if entry.change is AccessChange.TOKEN_CREATED:
            tokens[entry.token] = TokenAccess(entry.secret_hash, entry.role is Role.ADMIN)
        elif (token := tokens.get(entry.token)) is None:
            continue
        elif entry.change is AccessChange.TOKEN_REVOKED:
            token.revoked = True
        elif entry.change is AccessChange.ROLE_GRANTED:
            token.roles[entry.corpus] = entry.role
        elif entry.change is AccessChange.ROLE_REVOKED:
            token.roles.pop(entry.corpus, None)
    return tokens


def describe_differences(
    stored: Mapping[str, TokenAccess], logged: Mapping[str, TokenAccess]
) -> Iterator[str]:
    """Describe each way in which the stored tokens differ from what the log says of them."""
    for name in sorted(stored.keys() | logged.keys()):
        found, expected = stored.get(name), logged.get(name)
        if expected is None:
            yield f"The token {name!r} was made with no entry in the log."
        elif found is None:
            yield f"The token {name!r} has been removed with no entry in the log."
        else:
            if found.secret_hash != expected.secret_hash:
                yield f"The token {name!r} has another secret than it was made with."
            if found.revoked != expected.revoked:
                state = "revoked" if found.revoked else "in use"
                yield f"The token {name!r} is {state}, and the log says otherwise."
            if (found.admin, found.roles) != (expected.admin, expected.roles):
                yield f"The token {name!r} has other roles than the log gives it."
