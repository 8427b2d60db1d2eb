"""Walks the lineage records."""

from uuid import UUID

from storage.models import LineageRecord

MOST_RECORDS = 5000


async def around(id_: UUID, depth: int) -> tuple[list[LineageRecord], bool]:
    """The records that lead to and from an entity, nearest first, and whether there were too many to give.

    Each level costs two statements, however many entities it holds.
    """
    found: dict[UUID, LineageRecord] = {}
    frontiers = {("target_id", "source_id"): {id_}, ("source_id", "target_id"): {id_}}
    for _ in range(depth):
        for (near, far), frontier in frontiers.items():
            level = LineageRecord.filter(**{f"{near}__in": frontier}).order_by("created_at", "id")
            new = (
                [row for row in await level.limit(MOST_RECORDS + 1) if row.id not in found]
                if frontier
                else []
            )
            found |= {row.id: row for row in new}
            if len(found) > MOST_RECORDS:
                return list(found.values())[:MOST_RECORDS], True
            frontiers[near, far] = {getattr(row, far) for row in new}
    return list(found.values()), False
