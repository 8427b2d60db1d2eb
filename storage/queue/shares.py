"""Limits how much of a worker's capacity reprocessing may take from new documents.

Work falls into three classes, called shares: new work, reprocessing, and the index updates that follow
reprocessing (cascades). `domain.reprocessing.limits` has the rule for how many slots each may use.
"""

from typing import NamedTuple

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from domain.documents.states import READING_STATES
from domain.reprocessing.limits import Share, slots_for
from domain.reprocessing.states import UNDER_WAY
from domain.work import Lane, Step
from storage.models import Document, Reprocessing, Work


class Limit(NamedTuple):
    """A condition on work rows, and how many such rows one worker may have in flight."""

    rows: Q
    max_in_flight: int


async def count_new_documents() -> int:
    """Count the documents that are still being read, in every corpus, since all share the workers."""
    return await Document.filter(state__in=READING_STATES).count()


async def current_limits(due: QuerySet[Work], lane: Lane, slots: int) -> list[Limit]:
    """Return the caps that apply now to a worker's reprocessing and cascade rows in one lane.

    The caps depend on whether any new work is `due`, and on how many new documents wait to be read.
    """
    if not (await Reprocessing.exists(state__in=UNDER_WAY) or await Work.exists(cascade=True)):
        return []
    shares = _share_conditions(lane)
    new_work_waits, waiting = await due.filter(shares[Share.NEW]).exists(), await count_new_documents()
    return [
        Limit(rows, cap)
        for share, rows in shares.items()
        if (cap := slots_for(share, slots, new_work_waits=new_work_waits, new_documents=waiting)) is not None
    ]


async def exclude_full_shares(
    due: QuerySet[Work], in_flight: QuerySet[Work], limits: list[Limit]
) -> QuerySet[Work]:
    """Narrow the query `due` by leaving out each class of work that is already at its limit."""
    for limit in limits:
        if await in_flight.filter(limit.rows).count() >= limit.max_in_flight:
            due = due.exclude(id__in=Subquery(Work.filter(limit.rows).values("id")))
    return due


def _share_conditions(lane: Lane) -> dict[Share, Q]:
    """Return a query condition for each class of work in a lane: new, reprocessing or cascade."""
    not_cascade = Q(cascade=False)
    if lane is Lane.QUICK:  # Bookkeeping must continue even while reprocessing is suspended.
        return {Share.NEW: not_cascade, Share.CASCADE: ~not_cascade}
    documents = Reprocessing.filter(state__in=UNDER_WAY).values("subject_id")
    reprocessing = Q(step__in=(Step.REEXAMINE, Step.REDESCRIBE)) | Q(document_id__in=Subquery(documents))
    return {
        Share.NEW: not_cascade & ~reprocessing,
        Share.REPROCESSING: not_cascade & reprocessing,
        Share.CASCADE: ~not_cascade,
    }
