"""Counts rows, grouped by columns."""

from typing import Any

from tortoise.functions import Count
from tortoise.queryset import QuerySet


async def count_by(rows: QuerySet[Any], *columns: str) -> list[tuple[Any, ...]]:
    """Count rows by the given columns. Return sorted tuples: the columns' values, and then their count."""
    grouped = rows.annotate(total=Count("id")).group_by(*columns).order_by(*columns)
    return await grouped.values_list(*columns, "total")
