"""The tables of tokens, their roles, the log of changes to both, and the store's own secrets."""

import secrets
from contextlib import suppress
from uuid import UUID

from tortoise import fields
from tortoise.exceptions import IntegrityError

from domain.access.log import AccessChange, Entry
from domain.access.roles import Role
from domain.text.normalisation import MAX_NAME_LENGTH
from storage.models.base import Table, Walled, belongs_to, choice, optional_choice, sha256
from storage.models.declarations import OnPurge

STORE_ID = "store-id"
"""The name of the `Secret` that holds the store's random id.

The id is part of the names of RabbitMQ queues and Weaviate tenants, so that stores can share those servers. A
store that is restored from a backup keeps its own id.
"""


class Token(Table):
    # One API token, which identifies a person or a program. Only the hash of its secret is stored.
    on_purge = OnPurge(keep=("name", "secret_hash"))

    id = fields.UUIDField(primary_key=True)
    # A name is never reused, even after revocation, since the audit trail identifies people by it.
    name = fields.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    secret_hash: str = sha256(unique=True)
    admin = fields.BooleanField()
    created_at = fields.DatetimeField()
    revoked_at = fields.DatetimeField(null=True)


class Grant(Walled):
    # The role that one token has in one corpus.
    id = fields.UUIDField(primary_key=True)
    token: Token = belongs_to("Token")
    token_id: UUID
    role = choice(Role)

    class Meta:
        table = "token_grant"
        unique_together = (("token", "corpus"),)


class AccessLog(Table):
    # The head of the access log's hash chain. A migration creates the only row, and every change of access
    # locks it.
    on_purge = OnPurge(keep=("head_hash",))

    id = fields.UUIDField(primary_key=True)
    head_seq = fields.BigIntField()
    head_hash: str = sha256()

    class Meta:
        table = "access_log"


class AccessEvent(Table):
    # One entry of the access log: a change to a token or a grant, chained to the entry before it by its hash.
    on_purge = OnPurge(keep=("token", "corpus", "secret_hash", "actor", "trace_id", "hash"))

    id = fields.UUIDField(primary_key=True)
    log: AccessLog = belongs_to("AccessLog")
    log_id: UUID
    seq = fields.BigIntField(unique=True)
    at = fields.DatetimeField()
    change = choice(AccessChange)
    token = fields.TextField()
    corpus = fields.TextField(null=True)
    role = optional_choice(Role)
    secret_hash: str | None = sha256(null=True)
    actor = fields.TextField(null=True)
    trace_id = fields.TextField(null=True)
    hash: str = sha256()

    class Meta:
        table = "access_event"

    @property
    def entry(self) -> Entry:
        """The row as the domain's `Entry`, from which its hash is computed."""
        return Entry(*(getattr(self, name) for name in Entry._fields))


class Secret(Table):
    # One random value that all the store's processes share, such as the store's id.
    on_purge = OnPurge(keep=("name", "value"))

    name = fields.CharField(max_length=MAX_NAME_LENGTH, primary_key=True)
    value = fields.TextField()

    @classmethod
    async def named(cls, name: str, length: int) -> str:
        """Return the secret of this name, creating it as `length` random hexadecimal digits on first use."""
        if not await cls.exists(name=name):
            with suppress(IntegrityError):  # Another process made it first.
                await cls.create(name=name, value=secrets.token_hex(length // 2))
        return (await cls.get(name=name)).value
