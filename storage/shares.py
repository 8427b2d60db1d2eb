"""Keeps reprocessing and cascades to their shares of a lane while new work waits."""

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


async def with_room(due: QuerySet[Work], out: QuerySet[Work], lane: Lane, slots: int) -> QuerySet[Work]:
    """Narrow the due rows to the shares of which a worker, with these rows out, may take one more."""
    shares = _shares(lane)
    new_work_waits, waiting = await due.filter(shares[Share.NEW]).exists(), await new_documents()
    open_shares = []
    for share, rows in shares.items():
        limit = slots_for(share, slots, new_work_waits=new_work_waits, new_documents=waiting)
        if limit is None or await out.filter(rows).count() < limit:
            open_shares.append(rows)
    return due.filter(Q(*open_shares, join_type=Q.OR))


def _shares(lane: Lane) -> dict[Share, Q]:
    plain = Q(cascade=False)
    if lane is Lane.QUICK:  # Its steps are bookkeeping, which a suspension must not hold up.
        return {Share.NEW: plain, Share.CASCADE: ~plain}
    documents = Reprocessing.filter(state__in=UNDER_WAY).values("subject_id")
    again = Q(step__in=(Step.REEXAMINE, Step.REDESCRIBE)) | Q(document_id__in=Subquery(documents))
    return {Share.NEW: plain & ~again, Share.REPROCESSING: plain & again, Share.CASCADE: ~plain}
