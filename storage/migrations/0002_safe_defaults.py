import functools
from datetime import UTC, datetime
from json import dumps, loads
from typing import Any
from uuid import uuid4

from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.migrations import operations as ops

from domain.access.log import LOG_ID, AccessChange, Entry
from domain.access.roles import Role
from domain.audit.events import GENESIS


async def begin_access_log(apps: Any, editor: Any) -> None:
    """Enter the tokens and roles that the store has, so that `verify` can account for every one."""
    tokens, grants, log, event = (
        apps.get_model("leadline", name) for name in ("Token", "Grant", "AccessLog", "AccessEvent")
    )
    db, entries, now = editor.client, [], datetime.now(UTC)
    for token in await tokens.all().using_db(db).order_by("created_at"):
        role = Role.ADMIN if token.admin else None
        entries.append(
            Entry(token.created_at, AccessChange.TOKEN_CREATED, token.name, None, role, token.secret_hash)
        )
        held = grants.filter(token_id=token.id).using_db(db).order_by("corpus__name")
        for corpus, role in await held.values_list("corpus__name", "role"):
            entries.append(Entry(now, AccessChange.ROLE_GRANTED, token.name, corpus, role))
        if token.revoked_at:
            entries.append(Entry(token.revoked_at, AccessChange.TOKEN_REVOKED, token.name))
    events, head = [], GENESIS
    for seq, entry in enumerate(entries, 1):
        head = entry.hash_after(head, seq)
        events.append(event(log_id=LOG_ID, seq=seq, hash=head, **entry._asdict()))
    await log.create(id=LOG_ID, head_seq=len(events), head_hash=head, using_db=db)
    await event.bulk_create(events, using_db=db)


class Migration(migrations.Migration):
    dependencies = [("leadline", "0001_initial")]

    initial = False

    operations = [
        ops.AddField(
            model_name="Corpus",
            name="designated_to_outside_models",
            field=fields.BooleanField(default=False, db_default=False),
        ),
        ops.AddField(
            model_name="Corpus",
            name="prices",
            field=fields.JSONField(
                null=True, encoder=functools.partial(dumps, separators=(",", ":")), decoder=loads
            ),
        ),
        ops.AddField(model_name="Document", name="designated", field=fields.BooleanField(null=True)),
        ops.AddField(
            model_name="Document", name="found_legend", field=fields.TextField(null=True, unique=False)
        ),
        ops.AddField(
            model_name="Document", name="screened_generation", field=fields.IntField(default=0, db_default=0)
        ),
        ops.CreateModel(
            name="Restoration",
            fields=[
                ("id", fields.CharField(primary_key=True, unique=True, db_index=True, max_length=64)),
                (
                    "corpus_ids",
                    fields.JSONField(encoder=functools.partial(dumps, separators=(",", ":")), decoder=loads),
                ),
                ("has_rows", fields.BooleanField(default=False)),
            ],
            options={"table": "restoration", "app": "leadline", "pk_attr": "id"},
            bases=["Table"],
        ),
        ops.AddField(
            model_name="Purge",
            name="leased_until",
            field=fields.DatetimeField(null=True, auto_now=False, auto_now_add=False),
        ),
        ops.AddField(
            model_name="Purge",
            name="names",
            field=fields.JSONField(
                null=True, encoder=functools.partial(dumps, separators=(",", ":")), decoder=loads
            ),
        ),
        ops.AddField(
            model_name="Purge",
            name="started_at",
            field=fields.DatetimeField(null=True, auto_now=False, auto_now_add=False),
        ),
        ops.CreateModel(
            name="AccessLog",
            fields=[
                ("id", fields.UUIDField(primary_key=True, default=uuid4, unique=True, db_index=True)),
                ("head_seq", fields.BigIntField()),
                ("head_hash", fields.CharField(max_length=64)),
            ],
            options={"table": "access_log", "app": "leadline", "pk_attr": "id"},
            bases=["Table"],
        ),
        ops.CreateModel(
            name="AccessEvent",
            fields=[
                ("id", fields.UUIDField(primary_key=True, default=uuid4, unique=True, db_index=True)),
                (
                    "log",
                    fields.ForeignKeyField(
                        "leadline.AccessLog",
                        source_field="log_id",
                        db_index=True,
                        db_constraint=True,
                        to_field="id",
                        related_name=False,
                        on_delete=OnDelete.CASCADE,
                    ),
                ),
                ("seq", fields.BigIntField(unique=True)),
                ("at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("change", fields.CharEnumField(description="", enum_type=AccessChange, max_length=32)),
                ("token", fields.TextField(unique=False)),
                ("corpus", fields.TextField(null=True, unique=False)),
                ("role", fields.CharEnumField(null=True, description="", enum_type=Role, max_length=32)),
                ("secret_hash", fields.CharField(null=True, max_length=64)),
                ("actor", fields.TextField(null=True, unique=False)),
                ("trace_id", fields.TextField(null=True, unique=False)),
                ("hash", fields.CharField(max_length=64)),
            ],
            options={"table": "access_event", "app": "leadline", "pk_attr": "id"},
            bases=["Table"],
        ),
        ops.AddField(
            model_name="Work",
            name="timed_at",
            field=fields.DatetimeField(null=True, auto_now=False, auto_now_add=False),
        ),
        ops.CreateModel(
            name="Draft",
            fields=[
                ("id", fields.UUIDField(primary_key=True, default=uuid4, unique=True, db_index=True)),
                *(
                    (
                        name,
                        fields.ForeignKeyField(
                            f"leadline.{name.title()}",
                            source_field=f"{name}_id",
                            db_index=True,
                            db_constraint=True,
                            to_field="id",
                            related_name=False,
                            on_delete=OnDelete.CASCADE,
                        ),
                    )
                    for name in ("corpus", "document")
                ),
                ("generation", fields.IntField()),
                ("serial", fields.BigIntField()),
            ],
            options={"table": "draft", "app": "leadline", "pk_attr": "id"},
            bases=["Derived"],
        ),
        ops.RunPython(begin_access_log),
        # Format 1 does not say when a timer was set. What waits is therefore looked at again, once.
        ops.RunSQL('UPDATE "work" SET "timed_at" = "due_at"'),
    ]
