"""Keeps reprocessing and cascades to their shares of a lane while new work waits."""

from typing import NamedTuple

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from domain.documents.states import READING
from domain.reprocessing.limits import Share, slots_for
from domain.reprocessing.states import UNDER_WAY
from domain.work import Lane, Step
from storage.models import Document, Reprocessing, Work


class Limit(NamedTuple):
    rows: Q
    most: int


async def new_documents() -> int:
    """In every corpus, since all share the workers."""
    return await Document.filter(state__in=READING).count()


async def limits(due: QuerySet[Work], lane: Lane, slots: int) -> list[Limit]:
    """Return how many rows of each limited share a worker may have out, given the rows that are due."""
    if not (await Reprocessing.exists(state__in=UNDER_WAY) or await Work.exists(cascade=True)):
        return []
    shares = _shares(lane)
    new_work_waits, waiting = await due.filter(shares[Share.NEW]).exists(), await new_documents()
    return [
        Limit(rows, most)
        for share, rows in shares.items()
        if (most := slots_for(share, slots, new_work_waits=new_work_waits, new_documents=waiting)) is not None
    ]


async def with_room(due: QuerySet[Work], out: QuerySet[Work], limits: list[Limit]) -> QuerySet[Work]:
    """Leave out the due rows of each share of which a worker has as many out as it may."""
    for limit in limits:
        if await out.filter(limit.rows).count() >= limit.most:
            due = due.exclude(id__in=Subquery(Work.filter(limit.rows).values("id")))
    return due


def _shares(lane: Lane) -> dict[Share, Q]:
    plain = Q(cascade=False)
    if lane is Lane.QUICK:  # Its steps are bookkeeping, which a suspension must not hold up.
        return {Share.NEW: plain, Share.CASCADE: ~plain}
    documents = Reprocessing.filter(state__in=UNDER_WAY).values("subject_id")
    again = Q(step__in=(Step.REEXAMINE, Step.REDESCRIBE)) | Q(document_id__in=Subquery(documents))
    return {Share.NEW: plain & ~again, Share.REPROCESSING: plain & again, Share.CASCADE: ~plain}
