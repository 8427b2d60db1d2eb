"""Signed file URLs. Each names the access that it came from, and ends with it."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from itsdangerous import BadData, URLSafeSerializer

from actors.access import tokens
from actors.runtime.services import Services
from api.settings import Settings
from domain.access.roles import Principal, Role
from domain.errors import ErrorCode, Refusal
from graphql_schema.core.context import FileOwner
from storage.database import wall
from storage.ledger.change import Clock
from storage.models import Chart, Comparison, Document, Grant, Image, Page, Secret, TextBlock, Token

_OWNERS: dict[str, type[FileOwner]] = {
    each.__name__: each for each in (Document, Image, Page, TextBlock, Comparison, Chart)
}


class _Access(NamedTuple):
    """What let the caller ask for a URL: a `grant`, an admin `token`, the `setting` or the `command` line."""

    kind: str
    id: str | None = None


class SignedLinks:
    def __init__(self, key: str, seconds: int, clock: Clock, admin_fingerprint: str | None) -> None:
        self._serializer = URLSafeSerializer(key, signer_kwargs={"digest_method": hashlib.sha256})
        self._seconds = seconds
        self._clock = clock
        self._setting = _Access("setting", admin_fingerprint and admin_fingerprint[:32])

    @classmethod
    async def open(cls, services: Services, settings: Settings) -> "SignedLinks":
        key = await Secret.named("file-urls", 64)
        fingerprint = await tokens.fingerprint(settings.admin_secret)
        return cls(key, settings.file_url_seconds, services.ledger.clock, fingerprint)

    def given_to(self, session: tokens.Session) -> "SessionLinks":
        return SessionLinks(self, session)

    def path_of(self, owner: FileOwner, principal: Principal) -> str:
        # Rounded up, so that a URL stays the same for a while and a view that refreshes keeps its pictures.
        expiry = (int(self._clock().timestamp()) // self._seconds + 2) * self._seconds
        access = self._access_of(principal, owner.corpus_id)
        return f"/files/{self._serializer.dumps([type(owner).__name__, owner.id.hex, expiry, *access])}"

    async def owner_of(self, ticket: str) -> FileOwner:
        """Return what a ticket opens, unless it has expired or its access has ended."""
        try:
            kind, id_, expiry, access_kind, access_id = self._serializer.loads(ticket)
        except (BadData, ValueError) as error:
            raise Refusal(ErrorCode.FORBIDDEN, "This link is not valid. Ask for a new one.") from error
        if expiry <= self._clock().timestamp():
            raise Refusal(ErrorCode.FORBIDDEN, "This link has expired. Ask for a new one.")
        with wall.lifted():  # The signature stands for the token that was shown when the link was made.
            if not await self._stands(_Access(access_kind, access_id)):
                raise Refusal(ErrorCode.FORBIDDEN, "The access that this link came from has been withdrawn.")
            if owner := await _OWNERS[kind].get_or_none(id=UUID(id_)):
                return owner
        raise Refusal(ErrorCode.NOT_FOUND, "There is no file behind this link.")

    def _access_of(self, principal: Principal, corpus_id: UUID) -> _Access:
        if corpus_id in principal.grant_ids:
            return _Access("grant", principal.grant_ids[corpus_id].hex)
        if not principal.admin:  # Its role was taken away after the row was read.
            raise Refusal(ErrorCode.FORBIDDEN, f"This needs the role {Role.VIEWER} in the file's corpus.")
        if principal.token_id:
            return _Access("token", principal.token_id.hex)
        return _Access("command") if principal.name.startswith(tokens.COMMAND_LINE) else self._setting

    async def _stands(self, access: _Access) -> bool:
        if access.kind == "grant":
            return await Grant.exists(id=UUID(access.id), token__revoked_at__isnull=True)
        if access.kind == "token":
            return await Token.exists(id=UUID(access.id), revoked_at=None)
        return access.kind == "command" or access == self._setting


@dataclass(frozen=True)
class SessionLinks:
    """Signs URLs with the access that a session has at that moment."""

    links: SignedLinks
    session: tokens.Session

    def path_of(self, owner: FileOwner) -> str:
        return self.links.path_of(owner, self.session.principal)
