"""Selects the rows of a document's current generation."""

from typing import TypeVar

from tortoise.expressions import Q, RawSQL
from tortoise.queryset import QuerySet

from storage.models import Derived, Document

Row = TypeVar("Row", bound=Derived)


def of_document(model: type[Row], document: Document) -> QuerySet[Row]:
    """The rows of the document's current generation."""
    return model.filter(document_id=document.id, generation=document.generation)


def of_current_generation() -> Q:
    """For rows of many documents. Reprocessing raises a generation at once, and a rollback lowers it."""
    # Tortoise cannot compare a column with one of a joined table.
    return Q(
        generation=RawSQL(
            '(SELECT "own"."generation" FROM "document" "own" WHERE "own"."id" = "document_id")'
        )
    )
