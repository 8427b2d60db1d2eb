"""Every model says what purge, lineage and the reports need to know of it."""

from types import SimpleNamespace

import pytest
from tortoise import fields
from tortoise.fields.data import CharEnumFieldInstance

from domain.machines import MACHINES
from storage import models
from storage.models.base import LineageNode
from storage.models.declarations import DELETE_WITH_DOCUMENT, OnPurge

_TEXT = (fields.TextField, fields.CharField, fields.JSONField, fields.BinaryField)
_KNOWN_AT_ONCE = {"Document", *(model.__name__ for model in models.__models__ if model.on_purge.delete_with)}


def purge_faults(model):
    """Return what is wrong with a model's `on_purge`."""
    columns = model._meta.fields_map
    texts = {
        name
        for name, field in columns.items()
        if isinstance(field, _TEXT) and not isinstance(field, CharEnumFieldInstance)
    }
    if texts and "on_purge" not in vars(model):
        return [f"has no `on_purge` for {sorted(texts)}"]
    rules, faults = model.on_purge, []
    named = {*rules.delete_with, *rules.blank_with, *rules.blank, *rules.keep, *rules.unlink}
    if unknown := {name for name in named if not {name, name.removesuffix("_id")} & columns.keys()}:
        faults.append(f"names no column: {sorted(unknown)}")
    if (
        rules.delete_later
        and model is not models.Document
        and getattr(model, "purged_by", None) != "document_id"
    ):
        faults.append("is deleted later, but is not found by its document")
    if (rules.delete_with or rules.blank_with or rules.unlink) and "corpus" not in columns:
        faults.append("belongs to no corpus, so no purge looks at it")
    targets = {*rules.delete_with.values(), *rules.blank_with.values(), *rules.unlink.values()}
    if unfollowed := targets - _KNOWN_AT_ONCE:
        faults.append(f"refers to rows that a purge does not follow: {sorted(unfollowed)}")
    outlasts_a_purge = rules.blank_with or not (rules.delete_later or rules.delete_with)
    if outlasts_a_purge and (unsaid := texts - rules.blank.keys() - set(rules.keep)):
        faults.append(f"neither blanks nor keeps {sorted(unsaid)}")
    if rules.blank and not rules.blank_with and model is not models.AuditEvent:  # Purge finds events itself.
        faults.append("does not say which rows to blank")
    return faults


def test_every_model_with_a_text_field_says_what_a_purge_does_to_it():
    assert {model.__name__: faults for model in models.__models__ if (faults := purge_faults(model))} == {}


@pytest.mark.parametrize(
    ("base", "on_purge", "fault"),
    [
        (models.Derived, None, "has no `on_purge` for ['remark']"),
        (models.Walled, OnPurge(), "neither blanks nor keeps ['remark']"),
        (models.Walled, OnPurge(keep=("remark", "remarks")), "names no column: ['remarks']"),
        (models.Walled, OnPurge(blank={"remark": None}), "does not say which rows to blank"),
        (
            models.Entity,
            OnPurge(delete_with={"id": "Chunk"}),
            "refers to rows that a purge does not follow: ['Chunk']",
        ),
        (models.Walled, DELETE_WITH_DOCUMENT, "is deleted later, but is not found by its document"),
        (
            models.Derived,
            OnPurge(delete_later=True, blank_with={"id": "Image"}),
            "neither blanks nor keeps ['remark']",
        ),
    ],
)
def test_a_model_that_leaves_it_unsaid_is_caught(base, on_purge, fault):
    declared = {"on_purge": on_purge} if on_purge else {}
    # Not a subclass, since Tortoise shares a base's fields among its subclasses, and points them at the last.
    columns = SimpleNamespace(fields_map=base._meta.fields_map | {"remark": fields.TextField()})
    model = type("Remark", (), {"_meta": columns, "purged_by": base.purged_by, **declared})
    assert purge_faults(model) == [fault]


def test_every_column_that_names_a_file_is_declared():
    undeclared = [
        f"{model.__name__}.{name}"
        for model in models.__models__
        for name in model._meta.fields_map
        if "blob" in name and name not in model.blob_columns
    ]
    assert undeclared == []


def test_every_entity_has_a_title():
    nodes = [model for model in models.__models__ if issubclass(model, LineageNode)]
    assert [model for model in nodes if model.describe_briefly is LineageNode.describe_briefly] == []


def test_every_state_machine_is_published():
    stateful = [model for model in models.__models__ if issubclass(model, models.Stateful)]
    assert {model.entity_kind: model.machine for model in stateful} == {each.kind: each for each in MACHINES}
