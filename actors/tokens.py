"""Makes, checks and revokes tokens. Only a hash of each is stored."""

import hashlib
import hmac
import secrets
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from tortoise.exceptions import IntegrityError

from actors import corpora
from actors.services import Services, caused_by
from domain.access import NOBODY, Principal, Role
from domain.errors import ErrorCode, Refusal
from domain.states import Trigger
from domain.text import check_name
from storage import wall
from storage.database import transaction
from storage.ledger import SYSTEM, utc_now
from storage.models import Corpus, Grant, Token
from storage.sharing import together

ADMIN = "admin"
COMMAND_LINE = "cli:"


class Session(wall.Viewer):
    """One request or connection. It is nobody until `sign_in` accepts a token."""

    def __init__(self, admin_token: str | None) -> None:
        super().__init__()
        self._admin_token = admin_token
        self._secret = ""

    async def sign_in(self, authorization: str) -> bool:
        """Takes `Bearer <token>`, or the bare token."""
        scheme, _, rest = authorization.strip().partition(" ")
        self._secret = rest.strip() if scheme.lower() == "bearer" else authorization.strip()
        return await self.refresh()

    async def refresh(self) -> bool:
        """Asks again, so that a revoked token loses its open connections too."""
        secret_hash = _hash(self._secret)
        if self._admin_token and hmac.compare_digest(secret_hash, _hash(self._admin_token)):
            self.principal = Principal(ADMIN, admin=True)
        else:
            self.principal = await together((_holder, secret_hash), partial(_holder, secret_hash))
        return self.principal is not NOBODY


async def create(name: str, roles: Mapping[str, Role], *, admin: bool = False) -> str:
    """Returns the secret, which cannot be had again. Corpora that are new are made."""
    check_name("A token's name", name)
    if name == SYSTEM or name.startswith(COMMAND_LINE) or (name == ADMIN and not admin):
        raise Refusal(ErrorCode.INVALID, f"The name {name!r} is reserved in the audit trail. Choose another.")
    if Role.ADMIN in roles.values():
        raise Refusal(ErrorCode.INVALID, "ADMIN spans all corpora, and cannot be granted in one.")
    granted = {(await corpora.ensure(corpus)).id: role for corpus, role in roles.items()}
    secret = f"ll_{secrets.token_urlsafe(32)}"
    try:
        async with transaction():
            token = await Token.create(
                name=name, secret_hash=_hash(secret), admin=admin, created_at=utc_now()
            )
            await Grant.bulk_create(
                Grant(token=token, corpus_id=id_, role=role) for id_, role in granted.items()
            )
    except IntegrityError as error:
        raise Refusal(
            ErrorCode.CONFLICT, f"There is or was a token named {name!r}. Choose another name."
        ) from error
    return secret


async def grant(
    services: Services, principal: Principal, name: str, corpus_name: str, role: Role | None
) -> Corpus:
    """A role of None takes the token's away."""
    principal.require(Role.ADMIN, corpus_name)
    corpus = await corpora.named(corpus_name)
    token = await Token.get_or_none(name=check_name("A token's name", name), revoked_at=None)
    if token is None:
        raise Refusal(ErrorCode.NOT_FOUND, f"There is no token named {name!r}.")
    if role is Role.ADMIN or token.admin:
        raise Refusal(
            ErrorCode.INVALID, "ADMIN spans all corpora, and can be neither granted nor limited in one."
        )
    async with services.ledger.change(corpus.id, caused_by(principal, Trigger.MANUAL)) as change:
        await Grant.filter(token_id=token.id, corpus_id=corpus.id).delete()
        if role:
            await Grant.create(token=token, corpus_id=corpus.id, role=role)
        change.note(change.corpus, "GRANTED", None, token=name, role=role)
    return change.corpus


async def create_first() -> str | None:
    """An admin token, if this store has never had one."""
    if not await Token.exists(admin=True):
        with suppress(Refusal):  # Another process made it first.
            return await create(ADMIN, {}, admin=True)
    return None


async def revoke(name: str) -> None:
    if not await Token.exists(name=check_name("A token's name", name)):
        raise Refusal(ErrorCode.NOT_FOUND, f"There is no token named {name!r}.")
    await Token.filter(name=name, revoked_at=None).update(revoked_at=utc_now())


async def _holder(secret_hash: str) -> Principal:
    token = await Token.get_or_none(secret_hash=secret_hash, revoked_at=None)
    if token is None:
        return NOBODY
    with wall.lifted():
        grants = await Grant.filter(token_id=token.id).select_related("corpus")
    roles = {grant.corpus.name: grant.role for grant in grants}
    return Principal(token.name, token.admin, roles, frozenset(grant.corpus_id for grant in grants))


def _hash(secret: str) -> str:
    # A plain hash is enough: a token is 256 random bits, not a password.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
