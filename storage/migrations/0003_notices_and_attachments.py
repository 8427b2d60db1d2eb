import functools
from json import dumps, loads
from typing import Any
from uuid import uuid4

from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.migrations import operations as ops

from domain.documents.notices import NoticeKind


def columns_of_row_in(*owners: str) -> list[tuple[str, Any]]:
    """Return the primary key of a new table, and its foreign keys to the corpus or document that owns a row."""
    keys = [
        fields.ForeignKeyField(
            f"leadline.{name.title()}",
            source_field=f"{name}_id",
            db_index=True,
            db_constraint=True,
            to_field="id",
            related_name=False,
            on_delete=OnDelete.CASCADE,
        )
        for name in owners
    ]
    primary_key = fields.UUIDField(primary_key=True, default=uuid4, unique=True, db_index=True)
    return [("id", primary_key), *zip(owners, keys, strict=True)]


class Migration(migrations.Migration):
    dependencies = [("leadline", "0002_safe_defaults")]

    initial = False

    operations = [
        ops.AddField(
            model_name="Document", name="reader_version", field=fields.IntField(default=1, db_default=1)
        ),
        ops.AddField(
            model_name="Document", name="attachment_count", field=fields.IntField(default=0, db_default=0)
        ),
        ops.AddField(
            model_name="Document",
            name="is_portfolio",
            field=fields.BooleanField(default=False, db_default=False),
        ),
        ops.CreateModel(
            name="Notice",
            fields=[
                *columns_of_row_in("corpus", "document"),
                ("generation", fields.IntField()),
                ("position", fields.IntField()),
                ("kind", fields.CharEnumField(description="", enum_type=NoticeKind, max_length=32)),
                ("message", fields.TextField(unique=False)),
                ("page", fields.IntField(null=True)),
            ],
            options={"table": "notice", "app": "leadline", "pk_attr": "id"},
            bases=["Derived"],
        ),
        ops.CreateModel(
            name="Annotation",
            fields=[
                *columns_of_row_in("corpus", "document"),
                ("generation", fields.IntField()),
                ("position", fields.IntField()),
                ("text", fields.TextField(unique=False)),
                ("author", fields.TextField(null=True, unique=False)),
                ("page", fields.IntField(null=True)),
                ("about", fields.TextField(null=True, unique=False)),
            ],
            options={"table": "annotation", "app": "leadline", "pk_attr": "id"},
            bases=["Derived"],
        ),
        ops.CreateModel(
            name="Attachment",
            fields=[
                *columns_of_row_in("corpus"),
                ("parent_id", fields.UUIDField(db_index=True)),
                ("document_id", fields.UUIDField(null=True, db_index=True)),
                ("position", fields.IntField()),
                ("filename", fields.TextField(null=True, unique=False)),
                ("page", fields.IntField(null=True)),
                ("size", fields.BigIntField()),
                ("duplicate", fields.BooleanField()),
                ("root_id", fields.UUIDField(db_index=True)),
                ("depth", fields.IntField()),
                (
                    "legends",
                    fields.JSONField(encoder=functools.partial(dumps, separators=(",", ":")), decoder=loads),
                ),
            ],
            options={"table": "attachment", "app": "leadline", "pk_attr": "id"},
            bases=["Walled"],
        ),
    ]
