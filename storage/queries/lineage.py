"""Walks the lineage records."""

from collections.abc import Collection
from uuid import UUID

from domain.audit.events import EntityKind
from storage.models import LineageRecord

MAX_RECORDS = 5000


async def records_around(
    id_: UUID, depth: int, kinds: Collection[EntityKind] | None = None, limit: int = MAX_RECORDS
) -> tuple[list[LineageRecord], bool]:
    """Return the lineage records within `depth` links of an entity, upstream and downstream, nearest first.

    The second value says whether they were truncated at `limit`. Each level costs two queries, however many
    entities it holds.
    """
    found: dict[UUID, LineageRecord] = {}
    frontiers = {("target", "source"): {id_}, ("source", "target"): {id_}}
    for _ in range(depth):
        for (near, far), frontier in frontiers.items():
            level = LineageRecord.filter(**{f"{near}_id__in": frontier}).order_by("serial", "position")
            if kinds is not None:
                level = level.filter(**{f"{far}_kind__in": kinds})
            new = [row for row in await level.limit(limit + 1) if row.id not in found] if frontier else []
            found |= {row.id: row for row in new}
            if len(found) > limit:
                return list(found.values())[:limit], True
            frontiers[near, far] = {getattr(row, f"{far}_id") for row in new}
    return list(found.values()), False
