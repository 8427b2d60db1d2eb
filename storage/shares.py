"""Keeps reprocessing and cascades to their shares of a lane while new work waits."""

from datetime import datetime
from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from domain.reprocessing import Share, slots_for
from domain.states import READING, UNDER_WAY
from domain.work import Lane, Step
from storage.models import Document, Reprocessing, Work


async def new_documents() -> int:
    """In every corpus, since all share the workers."""
    return await Document.filter(state__in=READING).count()


async def apply() -> bool:
    return await Reprocessing.exists(state__in=UNDER_WAY) or await Work.exists(cascade=True)


async def choose(
    due: QuerySet[Work], lane: Lane, owner: UUID, slots: int, room: int, now: datetime
) -> list[Work]:
    """Up to `room` of the due rows from each share, without passing what this owner may give to that."""
    shares = _shares(lane)
    found = {share: await due.filter(rows).limit(room) for share, rows in shares.items()}
    waiting = await new_documents()
    chosen = []
    for share, rows in found.items():
        limit = slots_for(share, slots, new_work_waits=bool(found[Share.NEW]), new_documents=waiting)
        if rows and limit is not None:
            out = await Work.filter(shares[share], owner=owner, lane=lane, due_at__gt=now).count()
            rows = rows[: max(limit - out, 0)]
        chosen += rows
    return chosen


def _shares(lane: Lane) -> dict[Share, Q]:
    plain = Q(cascade=False)
    if lane is Lane.QUICK:  # Its steps are bookkeeping, which a suspension must not hold up.
        return {Share.NEW: plain, Share.CASCADE: ~plain}
    documents = Reprocessing.filter(state__in=UNDER_WAY).values("subject_id")
    again = Q(step__in=(Step.REEXAMINE, Step.REDESCRIBE)) | Q(document_id__in=Subquery(documents))
    return {Share.NEW: plain & ~again, Share.REPROCESSING: plain & again, Share.CASCADE: ~plain}
