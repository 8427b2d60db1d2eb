"""Keyset pagination: one page of a list, or of the same list under many parents, in a single query."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any, Protocol
from uuid import UUID

from pypika_tortoise.context import SqlContext
from tortoise.expressions import Q, RawSQL, Subquery
from tortoise.functions import Count
from tortoise.models import Model
from tortoise.queryset import QuerySet


@dataclass(frozen=True, slots=True)
class Order:
    """A sort order for paging. Its columns must be the table's own, never null, and unique together."""

    columns: tuple[str, ...]
    descending: bool = False

    def key(self, row: Model) -> tuple[Any, ...]:
        """Return a row's values in the sort columns, from which a cursor is made."""
        return tuple(getattr(row, column) for column in self.columns)

    def beyond(self, key: tuple[Any, ...]) -> Q:
        """Return the condition for the rows that sort after a key."""
        pairs = list(zip(self.columns, key, strict=True))
        past = "lt" if self.descending else "gt"
        steps = [
            Q(**dict(pairs[:at]), **{f"{column}__{past}": value}) for at, (column, value) in enumerate(pairs)
        ]
        return Q(*steps, join_type=Q.OR)


class Conditions(Hashable, Protocol):
    """A filter for a `Listing` that is too complex for keyword arguments.

    It must be hashable, so that equal listings can be recognised and fetched in one query.
    """

    def conditions(self) -> list[Q]: ...


@dataclass(frozen=True, slots=True)
class Listing:
    """A description of a list query that can be run for many parents at once.

    For example, the chunks of several documents: `model` is `Chunk`, and `parent_column` is `document_id`.
    `where` and `also` filter the rows. `after` (a sort key) and `limit` select one page for each parent.
    """

    model: type[Model]
    parent_column: str
    where: tuple[tuple[str, Hashable], ...]
    order: Order
    after: tuple[Any, ...] | None = None
    limit: int | None = None
    also: Conditions | None = None

    async def rows(self, parents: Collection[UUID]) -> dict[UUID, list[Any]]:
        """Return one page of rows for each parent, by the parent's id."""
        chosen = self._matching(parents)
        if self.after is not None:
            chosen = chosen.filter(self.order.beyond(self.after))
        if self.limit is not None:
            chosen = (
                chosen.limit(self.limit) if len(parents) == 1 else self._first_of_each(chosen, self.limit)
            )
        sign = "-" if self.order.descending else ""
        grouped: dict[UUID, list[Any]] = {parent: [] for parent in parents}
        for row in await chosen.order_by(*(sign + column for column in self.order.columns)):
            grouped[getattr(row, self.parent_column)].append(row)
        return grouped

    async def counts(self, parents: Collection[UUID]) -> dict[UUID, int]:
        """Return how many rows match under each parent, ignoring `after` and `limit`."""
        counted = self._matching(parents).annotate(total=Count("id")).group_by(self.parent_column)
        return dict.fromkeys(parents, 0) | dict(await counted.values_list(self.parent_column, "total"))

    def _matching(self, parents: Collection[UUID]) -> QuerySet[Any]:
        also = self.also.conditions() if self.also else ()
        return self.model.filter(*also, **{f"{self.parent_column}__in": list(parents)}, **dict(self.where))

    def _first_of_each(self, chosen: QuerySet[Any], limit: int) -> QuerySet[Any]:
        """Narrow a query to the first `limit` rows of each parent."""
        table = self.model._meta.db_table
        direction = "DESC" if self.order.descending else "ASC"
        order = ", ".join(f'"{table}"."{column}" {direction}' for column in self.order.columns)
        place = RawSQL(f'ROW_NUMBER() OVER (PARTITION BY "{table}"."{self.parent_column}" ORDER BY {order})')
        return self.model.filter(id__in=_TopRanked(chosen.annotate(place=place), limit))


class _TopRanked(Subquery):
    """A subquery for the ids of rows ranked within a limit. Tortoise cannot filter on a window function."""

    def __init__(self, ranked: QuerySet[Any], limit: int) -> None:
        super().__init__(ranked.values("id", "place"))
        self._limit = int(limit)

    def get_sql(self, ctx: SqlContext) -> str:
        return f'(SELECT "id" FROM {super().get_sql(ctx)} AS "ranked" WHERE "place" <= {self._limit})'
