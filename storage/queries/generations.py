"""Selects the rows of a document's current generation."""

from typing import TypeVar

from tortoise.expressions import Q, RawSQL
from tortoise.queryset import QuerySet

from storage.models import Derived, Document

Row = TypeVar("Row", bound=Derived)


def of_document(model: type[Row], document: Document) -> QuerySet[Row]:
    """Select a model's rows in the document's current generation."""
    return model.filter(document_id=document.id, generation=document.generation)


def of_current_generation() -> Q:
    """Return the condition that a row is in its document's current generation, for a query across documents.

    The current generation need not be the highest, since a rollback returns to an earlier one.
    """
    # Tortoise cannot compare a column with one of a joined table.
    return Q(
        generation=RawSQL(
            '(SELECT "own"."generation" FROM "document" "own" WHERE "own"."id" = "document_id")'
        )
    )
