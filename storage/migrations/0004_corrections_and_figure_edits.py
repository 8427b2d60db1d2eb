import functools
from json import dumps, loads
from typing import Any
from uuid import uuid4

from tortoise import fields, migrations
from tortoise.fields.base import OnDelete
from tortoise.indexes import Index
from tortoise.migrations import operations as ops

from domain.corrections.states import CorrectionKind, CorrectionStatus


def columns_of_document_row() -> list[tuple[str, Any]]:
    """Return the primary key of a new table, and its foreign keys to a row's corpus and document."""
    owners = ("corpus", "document")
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


def json_field(*, null: bool = False) -> Any:
    return fields.JSONField(null=null, encoder=functools.partial(dumps, separators=(",", ":")), decoder=loads)


class Migration(migrations.Migration):
    dependencies = [("leadline", "0003_notices_and_attachments")]

    initial = False

    operations = [
        ops.CreateModel(
            name="Correction",
            fields=[
                *columns_of_document_row(),
                ("generation", fields.IntField()),
                ("key", fields.UUIDField(db_index=True)),
                ("position", fields.IntField()),
                ("kind", fields.CharEnumField(description="", enum_type=CorrectionKind, max_length=32)),
                ("status", fields.CharEnumField(description="", enum_type=CorrectionStatus, max_length=32)),
                ("before", fields.TextField(unique=False)),
                ("after", fields.TextField(unique=False)),
                ("start", fields.IntField(null=True)),
                ("end", fields.IntField(null=True)),
                ("lost", fields.BooleanField(default=False)),
                ("read_edit", json_field(null=True)),
                ("read_anchor", json_field(null=True)),
                ("instruction", json_field(null=True)),
                ("decided_by", fields.TextField(null=True, unique=False)),
                ("decided_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
                ("reason", fields.TextField(null=True, unique=False)),
            ],
            options={
                "table": "correction",
                "app": "leadline",
                "indexes": [Index(fields=["document_id", "generation", "position"])],
                "pk_attr": "id",
            },
            bases=["Derived"],
        ),
        ops.CreateModel(
            name="FigureEdit",
            fields=[
                *columns_of_document_row(),
                ("generation", fields.IntField()),
                ("page", fields.IntField()),
                ("seq", fields.BigIntField()),
                ("before", json_field()),
                ("after", json_field()),
                ("reason", fields.TextField(unique=False)),
                ("edited_by", fields.TextField(unique=False)),
                ("created_at", fields.DatetimeField(auto_now=False, auto_now_add=False)),
                ("undone_by", fields.TextField(null=True, unique=False)),
                ("undone_at", fields.DatetimeField(null=True, auto_now=False, auto_now_add=False)),
            ],
            options={"table": "figure_edit", "app": "leadline", "pk_attr": "id"},
            bases=["Derived"],
        ),
        ops.CreateModel(
            name="ReadLayout",
            fields=[
                *columns_of_document_row(),
                ("generation", fields.IntField()),
                ("layout", json_field()),
            ],
            options={
                "table": "read_layout",
                "app": "leadline",
                "unique_together": (("document", "generation"),),
                "pk_attr": "id",
            },
            bases=["Derived"],
        ),
        ops.AddField(
            model_name="Analysis",
            name="outdated",
            field=fields.BooleanField(default=False, db_default=False),
        ),
        ops.AddField(
            model_name="Document",
            name="corrected_hash",
            field=fields.CharField(null=True, max_length=64),
        ),
        ops.AddField(
            model_name="Document",
            name="correction_version",
            field=fields.IntField(default=0, db_default=0),
        ),
        ops.AddField(
            model_name="Document",
            name="kind_given",
            field=fields.BooleanField(null=True),
        ),
        ops.AddField(
            model_name="Patent",
            name="discrepancies",
            field=json_field(null=True),
        ),
        ops.AddField(
            model_name="Placement",
            name="edits",
            field=json_field(null=True),
        ),
        ops.AddField(
            model_name="Placement",
            name="shift",
            field=fields.IntField(default=0, db_default=0),
        ),
    ]
