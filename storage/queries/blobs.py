"""Finds the stored files that rows name, by each model's `blob_columns`."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from tortoise.queryset import QuerySet

from storage.database import tables
from storage.models import Derived, Document, Table, Walled


async def of_document(document: Document) -> set[str]:
    """Return the hashes of a document's files, in all its generations."""
    found = Document.blobs_in(getattr(document, column) for column in Document.blob_columns)
    for model in _models_with_blobs(Derived):
        found |= await _referenced_by(model.filter(document_id=document.id))
    return found


async def unreferenced(corpus_id: UUID, hashes: Collection[str]) -> set[str]:
    """Return the hashes, among those given, that no row of the corpus refers to."""
    remaining = set(hashes)
    for model in _models_with_blobs(Walled):
        remaining -= await _referenced_by(
            model.filter(model.may_name_blobs(list(hashes)), corpus_id=corpus_id)
        )
    return remaining


def _models_with_blobs(base: type[Table]) -> list[type[Table]]:
    return [model for model in tables(base) if model.blob_columns]


async def _referenced_by(rows: QuerySet[Any]) -> set[str]:
    """Return the hashes of the files that these rows refer to."""
    model: type[Table] = rows.model
    return model.blobs_in(value for row in await rows.values_list(*model.blob_columns) for value in row)
