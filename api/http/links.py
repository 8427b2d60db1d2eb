"""Signs and checks the URLs from which files are downloaded without a token.

Each URL records the role or admin token that it was issued under. It stops working when it expires, or when
that access is revoked.
"""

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

_OWNER_MODELS: dict[str, type[FileOwner]] = {
    each.__name__: each for each in (Document, Image, Page, TextBlock, Comparison, Chart)
}


class _Access(NamedTuple):
    """The source of a caller's right to a file URL.

    Its `kind` is `grant`, `token` (a stored admin token), `setting` (`LEADLINE_ADMIN_TOKEN`) or `command`
    (the command line).
    """

    kind: str
    id: str | None = None


class SignedLinks:
    """The issuer and checker of file URLs. A URL's signed part is called its ticket."""

    def __init__(self, key: str, seconds: int, clock: Clock, admin_fingerprint: str | None) -> None:
        self._serializer = URLSafeSerializer(key, signer_kwargs={"digest_method": hashlib.sha256})
        self._seconds = seconds
        self._clock = clock
        self._admin_setting_access = _Access("setting", admin_fingerprint and admin_fingerprint[:32])

    @classmethod
    async def open(cls, services: Services, settings: Settings) -> "SignedLinks":
        """Create a `SignedLinks` with the signing key from the database, which all servers share."""
        key = await Secret.named("file-urls", 64)
        fingerprint = await tokens.fingerprint(settings.admin_secret)
        return cls(key, settings.file_url_seconds, services.ledger.clock, fingerprint)

    def given_to(self, session: tokens.Session) -> "SessionLinks":
        """Return an object that signs file URLs on behalf of one session's user."""
        return SessionLinks(self, session)

    def path_of(self, owner: FileOwner, principal: Principal) -> str:
        """Return a signed, expiring path from which the principal can download an entity's file."""
        # Round up, so that a URL stays the same for a while and a view that refreshes keeps its pictures.
        expiry = (int(self._clock().timestamp()) // self._seconds + 2) * self._seconds
        access = self._access_of(principal, owner.corpus_id)
        return f"/files/{self._serializer.dumps([type(owner).__name__, owner.id.hex, expiry, *access])}"

    async def owner_of(self, ticket: str) -> FileOwner:
        """Return the entity whose file a ticket names. Refuse if the ticket is forged, expired or revoked."""
        try:
            kind, id_, expiry, access_kind, access_id = self._serializer.loads(ticket)
        except (BadData, ValueError) as error:
            raise Refusal(ErrorCode.FORBIDDEN, "This link is not valid. Ask for a new one.") from error
        if expiry <= self._clock().timestamp():
            raise Refusal(ErrorCode.FORBIDDEN, "This link has expired. Ask for a new one.")
        # A download carries no token. The signature proves that a valid one asked for the link.
        with wall.lifted():
            if not await self._is_valid(_Access(access_kind, access_id)):
                raise Refusal(ErrorCode.FORBIDDEN, "The access that this link came from has been withdrawn.")
            if owner := await _OWNER_MODELS[kind].get_or_none(id=UUID(id_)):
                return owner
        raise Refusal(ErrorCode.NOT_FOUND, "There is no file behind this link.")

    def _access_of(self, principal: Principal, corpus_id: UUID) -> _Access:
        """Return the access by which a principal may read a corpus's files, or refuse if there is none."""
        if corpus_id in principal.grant_ids:
            return _Access("grant", principal.grant_ids[corpus_id].hex)
        if not principal.admin:  # Its role was taken away after the row was read.
            raise Refusal(ErrorCode.FORBIDDEN, f"This needs the role {Role.VIEWER} in the file's corpus.")
        if principal.token_id:
            return _Access("token", principal.token_id.hex)
        return (
            _Access("command")
            if principal.name.startswith(tokens.CLI_ACTOR_PREFIX)
            else self._admin_setting_access
        )

    async def _is_valid(self, access: _Access) -> bool:
        """Return whether the access has not been revoked. The command line's access cannot be."""
        if access.kind == "grant":
            return await Grant.exists(id=UUID(access.id), token__revoked_at__isnull=True)
        if access.kind == "token":
            return await Token.exists(id=UUID(access.id), revoked_at=None)
        return access.kind == "command" or access == self._admin_setting_access


@dataclass(frozen=True)
class SessionLinks:
    """A signer of file URLs for one session. Each URL uses the roles that the session has at the time."""

    links: SignedLinks
    session: tokens.Session

    def path_of(self, owner: FileOwner) -> str:
        return self.links.path_of(owner, self.session.principal)
