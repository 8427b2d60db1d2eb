"""Creates, authenticates and revokes access tokens, and grants them roles.

Only a hash of each token's secret is stored.
"""

import hashlib
import hmac
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from actors.access.log import Recorder, recording
from actors.runtime.commands import authorise_in_corpus
from actors.runtime.services import Services, automatic_cause, caused_by
from domain.access.log import AccessChange
from domain.access.roles import NOBODY, Principal, Role
from domain.audit.events import Trigger
from domain.errors import ErrorCode, Refusal
from domain.text.normalisation import check_name
from storage.database import wall
from storage.ledger.change import SYSTEM_ACTOR, Change, Ledger
from storage.ledger.feed import POLL_SECONDS
from storage.models import AccessEvent, Corpus, Grant, Secret, Token
from storage.queries import corpora
from storage.queries.coalescing import coalesce

ADMIN = "admin"
CLI_ACTOR_PREFIX = "cli:"
"""The prefix of a command-line user's name in the audit trail."""
_SYSTEM_PRINCIPAL = Principal(SYSTEM_ACTOR)


class Session(wall.Viewer):
    """The caller of one request or connection. Its principal is `NOBODY` until `sign_in` accepts a token."""

    def __init__(self, admin_token: str | None) -> None:
        super().__init__()
        self._admin_token = admin_token
        self._secret = ""
        self._checked_at = time.monotonic()

    @property
    def is_stale(self) -> bool:
        """Whether the last check of the token is too old to trust, such as after a wait for a slow client."""
        return time.monotonic() - self._checked_at > POLL_SECONDS

    async def sign_in(self, authorization: str) -> bool:
        """Authenticate with `Bearer <token>` or the bare token. Return whether the token is valid."""
        scheme, _, rest = authorization.strip().partition(" ")
        self._secret = rest.strip() if scheme.lower() == "bearer" else authorization.strip()
        return await self.refresh()

    async def refresh(self) -> bool:
        """Look the token up again, update `principal`, and return whether the token is still valid.

        Open connections call this, so that revoking a token cuts them off too.
        """
        secret_hash = _hash(self._secret)
        if self._admin_token and hmac.compare_digest(secret_hash, _hash(self._admin_token)):
            self.principal = Principal(ADMIN, admin=True)
        else:
            self.principal = await coalesce(
                (_principal_for, secret_hash), partial(_principal_for, secret_hash)
            )
        self._checked_at = time.monotonic()
        return self.principal is not NOBODY


async def create(
    name: str, roles: Mapping[str, Role], *, admin: bool = False, by: Principal = _SYSTEM_PRINCIPAL
) -> str:
    """Create a token, and return its secret. `roles` maps each corpus's name to the token's role there.

    The secret cannot be recovered later. A corpus that does not exist yet is created.
    """
    check_name("A token's name", name)
    if name == SYSTEM_ACTOR or name.startswith(CLI_ACTOR_PREFIX) or (name == ADMIN and not admin):
        raise Refusal(ErrorCode.INVALID, f"The name {name!r} is reserved in the audit trail. Choose another.")
    if Role.ADMIN in roles.values():
        raise Refusal(ErrorCode.INVALID, "ADMIN spans all corpora, and cannot be granted in one.")
    granted = [(await corpora.get_or_create(corpus), role) for corpus, role in sorted(roles.items())]
    secret, ledger, cause = f"ll_{secrets.token_urlsafe(32)}", Ledger(), caused_by(by, Trigger.MANUAL)
    async with recording(ledger, cause) as log:
        if await Token.exists(name=name):
            raise Refusal(ErrorCode.CONFLICT, f"There is or was a token named {name!r}. Choose another name.")
        token = await Token.create(name=name, secret_hash=_hash(secret), admin=admin, created_at=log.now)
        await log.record(
            AccessChange.TOKEN_CREATED,
            name,
            role=Role.ADMIN if admin else None,
            secret_hash=token.secret_hash,
        )
        for corpus, role in granted:
            async with ledger.change(corpus.id, cause) as change:
                change.note(change.corpus, AccessChange.TOKEN_CREATED, None, token=name)
                await _set_role(log, change, token, role)
    return secret


async def grant(
    services: Services, principal: Principal, name: str, corpus_name: str, role: Role | None
) -> Corpus:
    """Give a token a role in a corpus. A role of None removes the token's role there."""
    command = await authorise_in_corpus(services, principal, Role.ADMIN, corpus_name)
    async with recording(services.ledger, command.cause) as log:
        token = await Token.get_or_none(name=check_name("A token's name", name), revoked_at=None)
        if token is None:
            raise Refusal(ErrorCode.NOT_FOUND, f"There is no token named {name!r}.")
        if role is Role.ADMIN or token.admin:
            raise Refusal(
                ErrorCode.INVALID, "ADMIN spans all corpora, and can be neither granted nor limited in one."
            )

        async def apply(change: Change, corpus: Corpus) -> Corpus:
            await _set_role(log, change, token, role)
            return corpus

        return await command.run(apply)


async def create_first_admin(by: Principal = _SYSTEM_PRINCIPAL) -> str | None:
    """Create the store's first admin token and return its secret. Return None if there has ever been one."""
    if not await Token.exists(admin=True):
        with suppress(Refusal):  # Another process made it first.
            return await create(ADMIN, {}, admin=True, by=by)
    return None


async def revoke(name: str, *, by: Principal = _SYSTEM_PRINCIPAL) -> None:
    """Revoke a token permanently. Revoking it again changes nothing."""
    ledger, cause = Ledger(), caused_by(by, Trigger.MANUAL)
    async with recording(ledger, cause) as log:
        if (token := await Token.get_or_none(name=check_name("A token's name", name))) is None:
            raise Refusal(ErrorCode.NOT_FOUND, f"There is no token named {name!r}.")
        if token.revoked_at:
            return
        await Token.filter(id=token.id).update(revoked_at=log.now)
        await log.record(AccessChange.TOKEN_REVOKED, name)
        for each in await Grant.filter(token_id=token.id):
            async with ledger.change(each.corpus_id, cause) as change:
                change.note(change.corpus, AccessChange.TOKEN_REVOKED, None, token=name)


async def fingerprint(admin_token: str | None) -> str | None:
    """Return a salted hash that identifies LEADLINE_ADMIN_TOKEN without revealing it, or None if unset."""
    if not admin_token:
        return None
    # A person may have chosen it, so unlike a stored token it needs a salt and a slow hash.
    salt = bytes.fromhex(await Secret.named("admin-token-salt", 32))
    return hashlib.scrypt(admin_token.encode(errors="replace"), salt=salt, n=2**12, r=8, p=1, dklen=32).hex()


async def record_admin_token(services: Services, admin_token: str | None) -> None:
    """Add an access log entry if LEADLINE_ADMIN_TOKEN was set, changed or unset since the last start."""
    current = await fingerprint(admin_token)
    entries = AccessEvent.filter(change__in=(AccessChange.ADMIN_TOKEN_SET, AccessChange.ADMIN_TOKEN_UNSET))
    last = await entries.order_by("-seq").first()
    if current == (last.secret_hash if last else None):
        return
    async with recording(services.ledger, automatic_cause()) as log:
        if current:
            await log.record(AccessChange.ADMIN_TOKEN_SET, ADMIN, role=Role.ADMIN, secret_hash=current)
        else:
            await log.record(AccessChange.ADMIN_TOKEN_UNSET, ADMIN)


async def _set_role(log: Recorder, change: Change, token: Token, role: Role | None) -> None:
    """Set or remove a token's role in the corpus. Record that in the access log and in the audit trail."""
    corpus = change.corpus
    existing = Grant.filter(token_id=token.id, corpus_id=corpus.id)
    if role is None:
        await existing.delete()
    elif not await existing.update(role=role):  # Not replaced, since file URLs name the grant by its id.
        await Grant.create(token=token, corpus_id=corpus.id, role=role)
    kind = AccessChange.ROLE_GRANTED if role else AccessChange.ROLE_REVOKED
    await log.record(kind, token.name, corpus=corpus.name, role=role)
    change.note(corpus, "GRANTED", None, token=token.name, role=role)


async def _principal_for(secret_hash: str) -> Principal:
    """Return the principal of the token with this hash, or `NOBODY` if it is unknown or revoked."""
    token = await Token.get_or_none(secret_hash=secret_hash, revoked_at=None)
    if token is None:
        return NOBODY
    with wall.lifted():
        grants = await Grant.filter(token_id=token.id).select_related("corpus")
    roles = {grant.corpus.name: grant.role for grant in grants}
    return Principal(token.name, token.admin, roles, {each.corpus_id: each.id for each in grants}, token.id)


def _hash(secret: str) -> str:
    # A plain hash is enough: a token is 256 random bits, not a password.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
