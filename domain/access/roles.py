"""The roles that a token can have in a corpus, and the identity of a caller."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from uuid import UUID

from domain.errors import ErrorCode, Refusal

DEFAULT_CORPUS = "default"


class Role(StrEnum):
    """A level of rights in a corpus. Each role includes the rights of those before it."""

    VIEWER = "VIEWER"
    REVIEWER = "REVIEWER"
    MANAGER = "MANAGER"
    ADMIN = "ADMIN"

    def covers(self, other: "Role") -> bool:
        """Return whether this role may do all that the other may."""
        return _ROLE_RANKS[self] >= _ROLE_RANKS[other]


_ROLE_RANKS = {Role.VIEWER: 0, Role.REVIEWER: 1, Role.MANAGER: 2, Role.ADMIN: 3}


@dataclass(frozen=True, slots=True)
class Principal:
    """An authenticated caller and their roles.

    `name` goes into the audit trail. `roles` is keyed by corpus name, and `grant_ids` by corpus id.
    """

    name: str
    admin: bool = False
    roles: Mapping[str, Role] = field(default_factory=dict)
    grant_ids: Mapping[UUID, UUID] = field(default_factory=dict)
    token_id: UUID | None = None
    """The id of the caller's stored token. None for the command line and for LEADLINE_ADMIN_TOKEN."""

    @property
    def corpus_ids(self) -> frozenset[UUID]:
        """The ids of the corpora in which the caller has been granted a role."""
        return frozenset(self.grant_ids)

    def role_in(self, corpus: str) -> Role | None:
        return Role.ADMIN if self.admin else self.roles.get(corpus)

    def may(self, needed: Role, corpus: str) -> bool:
        """Return whether the caller has at least the `needed` role in the corpus of this name."""
        role = self.role_in(corpus)
        return role is not None and role.covers(needed)

    def require(self, needed: Role, corpus: str) -> None:
        """Refuse unless the caller has the role. The message does not reveal whether the corpus exists."""
        if not self.may(needed, corpus):
            raise Refusal(ErrorCode.FORBIDDEN, f"This needs the role {needed} in the corpus {corpus!r}.")


NOBODY = Principal("nobody")
