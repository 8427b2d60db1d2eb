"""Tokens, their roles, and the store's own secrets."""

from uuid import UUID

from tortoise import fields
from tortoise.models import Model

from domain.access import Role
from domain.text import LONGEST_NAME
from storage.models.base import Walled, belongs_to, choice, sha256


class Token(Model):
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


class Secret(Model):
    name = fields.CharField(max_length=LONGEST_NAME, primary_key=True)
    value = fields.TextField()
