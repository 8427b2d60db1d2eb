"""Deletes or clears the rows that refer to a purged document, as each table's `on_purge` declares.

This runs in the first transaction of a purge.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from storage.database import tables
from storage.models import Document, Entity, LineageRecord, Walled


@dataclass(frozen=True)
class PurgedRows:
    """The ids of a purged document and of the rows that are deleted along with it.

    A row is deleted if one of the columns in its table's `on_purge.delete_with` refers to a purged row.
    """

    by_model: Mapping[str, set[UUID]]
    """The ids, by the name of their model."""

    @classmethod
    async def of(cls, document: Document) -> Self:
        """Collect a document's dependent rows, by following the `delete_with` columns transitively."""
        by_model: defaultdict[str, set[UUID]] = defaultdict(set, Document={document.id})
        newest: Mapping[str, set[UUID]] = {"Document": {document.id}}
        while any(newest.values()):
            newest = {
                rows.model.__name__: {id_ for (id_,) in await rows.values_list("id")}
                - by_model[rows.model.__name__]
                for rows in cls(newest)._to_delete()
            }
            for name, ids in newest.items():
                by_model[name] |= ids
        return cls(by_model)

    @property
    def ids(self) -> list[UUID]:
        """All the ids that an audit event could be about."""
        return [id_ for model in tables(Entity) for id_ in self.by_model.get(model.__name__, ())]

    def quoting(self, model: type[Walled]) -> QuerySet[Any]:
        """Select the rows of a table that survive the purge but may quote a purged row."""
        return self._referring_rows(model, model.on_purge.blank_with).exclude(id__in=self.ids)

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
            for column, target in model.on_purge.unlink.items():
                await self._referring_rows(model, {column: target}).update(**{column: None})
        for rows in self._to_delete():
            if issubclass(rows.model, Entity):
                await lineage_of(rows).delete()
            await rows.delete()

    def _to_delete(self) -> Iterator[QuerySet[Any]]:
        """Yield, for each table, the rows whose `delete_with` columns refer to a purged row."""
        for model in reversed(tables(Walled)):  # Children first, so that no deletion cascades.
            if any(self.by_model.get(target) for target in model.on_purge.delete_with.values()):
                yield self._referring_rows(model, model.on_purge.delete_with)

    def _referring_rows(self, model: type[Walled], columns: Mapping[str, str]) -> QuerySet[Any]:
        """Select the rows of a table in which any of the columns refers to a purged row."""
        conditions: dict[str, Any] = {
            f"{column}__in": list(self.by_model.get(target, ())) for column, target in columns.items()
        }
        # A condition on the corpus would make SQLite scan that, instead of using these columns' indexes.
        return model.filter(Q(join_type=Q.OR, **conditions))


def lineage_of(rows: QuerySet[Any]) -> QuerySet[LineageRecord]:
    """Select the lineage records that lead to or from the rows."""
    ids = Subquery(rows.values("id"))
    return LineageRecord.filter(Q(source_id__in=ids) | Q(target_id__in=ids))
