"""Deletes or clears the rows that refer to a purged document, as each table's `on_purge` declares.

This runs in the first transaction of a purge.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from storage.database import tables
from storage.models import Document, Entity, LineageRecord, Walled
from storage.models.base import any_in


@dataclass(frozen=True)
class PurgedRows:
    """The ids of a purged document and of the rows that are deleted along with it.

    A row is deleted if one of the columns in its table's `on_purge.delete_with` refers to a purged row.
    """

    corpus_id: UUID
    ids: frozenset[UUID]

    @classmethod
    async def of(cls, document: Document) -> Self:
        """Collect a document's dependent rows, by following the `delete_with` columns transitively."""
        ids, newest = {document.id}, {document.id}
        while newest:
            step = cls(document.corpus_id, frozenset(newest))
            found = {id_ for rows in step._to_delete() for (id_,) in await rows.values_list("id")}
            newest = {id_ for id_ in found if isinstance(id_, UUID)} - ids  # Nothing refers to a work row.
            ids |= newest
        return cls(document.corpus_id, frozenset(ids))

    def quoting(self, model: type[Walled]) -> QuerySet[Any]:
        """Select the rows of a table that survive the purge but may quote a purged row."""
        return self._referring_rows(model, model.on_purge.blank_with).exclude(id__in=list(self.ids))

    async def blank_quotations(self) -> list[UUID]:
        """Clear the text of the rows that survive the purge but may quote a purged row. Return their ids."""
        blanked = []
        for model in (each for each in tables(Walled) if each.on_purge.blank_with):
            ids = [id_ for (id_,) in await self.quoting(model).values_list("id")]
            await model.filter(id__in=ids).update(**model.on_purge.blank)
            blanked += ids
        return blanked

    async def delete(self) -> None:
        """Delete the dependent rows and their lineage, and clear references to them. The document stays."""
        for model in tables(Walled):
            for column in model.on_purge.unlink:
                await self._referring_rows(model, [column]).update(**{column: None})
        for rows in self._to_delete():
            if issubclass(rows.model, Entity):
                await lineage_of(rows).delete()
            await rows.delete()

    def _to_delete(self) -> Iterator[QuerySet[Any]]:
        """Yield, for each table, the rows whose `delete_with` columns refer to a purged row."""
        for model in reversed(tables(Walled)):  # Children first, so that no deletion cascades.
            if model.on_purge.delete_with:
                yield self._referring_rows(model, model.on_purge.delete_with)

    def _referring_rows(self, model: type[Walled], columns: Collection[str]) -> QuerySet[Any]:
        """Select the rows of a table in which any of the columns holds the id of a purged row."""
        return model.filter(any_in(columns, list(self.ids)), corpus_id=self.corpus_id)


def lineage_of(rows: QuerySet[Any]) -> QuerySet[LineageRecord]:
    """Select the lineage records that lead to or from the rows."""
    ids = Subquery(rows.values("id"))
    return LineageRecord.filter(Q(source_id__in=ids) | Q(target_id__in=ids))
