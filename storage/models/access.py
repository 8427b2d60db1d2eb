"""Tokens, their roles, the log of changes to both, and the store's own secrets."""

import secrets
from contextlib import suppress
from uuid import UUID

from tortoise import fields
from tortoise.exceptions import IntegrityError

from domain.access.log import AccessChange, Entry
from domain.access.roles import Role
from domain.text.normalisation import LONGEST_NAME
from storage.models.base import Table, Walled, belongs_to, choice, optional_choice, sha256
from storage.models.declarations import OnPurge

STORE_ID = "store-id"
"""The secret that keeps a store's queues and tenants apart from another's, even from its own copy's."""


class Token(Table):
    on_purge = OnPurge(keep=("name", "secret_hash"))

    id = fields.UUIDField(primary_key=True)
    # Never reused, even after revocation: the audit trail names people by it.
    name = fields.CharField(max_length=LONGEST_NAME, unique=True)
    secret_hash: str = sha256(unique=True)
    admin = fields.BooleanField()
    created_at = fields.DatetimeField()
    revoked_at = fields.DatetimeField(null=True)


class Grant(Walled):
    id = fields.UUIDField(primary_key=True)
    token: Token = belongs_to("Token")
    token_id: UUID
    role = choice(Role)

    class Meta:
        table = "token_grant"
        unique_together = (("token", "corpus"),)


class AccessLog(Table):
    # One row, which the migration makes. It holds the chain's head, and every change of access locks it.
    on_purge = OnPurge(keep=("head_hash",))

    id = fields.UUIDField(primary_key=True)
    head_seq = fields.BigIntField()
    head_hash: str = sha256()

    class Meta:
        table = "access_log"


class AccessEvent(Table):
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
        return Entry(*(getattr(self, name) for name in Entry._fields))


class Secret(Table):
    on_purge = OnPurge(keep=("name", "value"))

    name = fields.CharField(max_length=LONGEST_NAME, primary_key=True)
    value = fields.TextField()

    @classmethod
    async def named(cls, name: str, length: int) -> str:
        """Random hexadecimal digits, made on first use. Every process and every restart agrees on them."""
        if not await cls.exists(name=name):
            with suppress(IntegrityError):  # Another process made it first.
                await cls.create(name=name, value=secrets.token_hex(length // 2))
        return (await cls.get(name=name)).value
