from typing import Any

from tortoise.functions import Count
from tortoise.queryset import QuerySet


async def counts(rows: QuerySet[Any], *columns: str) -> list[tuple[Any, ...]]:
    """Each distinct set of values, in order, followed by how many rows have it."""
    grouped = rows.annotate(total=Count("id")).group_by(*columns).order_by(*columns)
    return await grouped.values_list(*columns, "total")
