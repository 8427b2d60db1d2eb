"""Finds the reprocessings that are under way, and records their end."""

from typing import Any

from domain.audit.events import Trigger
from domain.reprocessing.states import UNDER_WAY, ReprocessingStatus
from storage.ledger.change import Change
from storage.models import Document, Reprocessing, Work


async def of_document(document: Document) -> Reprocessing | None:
    """Return the unfinished reprocessing of the document as a whole, if any, not one of its images."""
    return next(iter(await under_way(subject_id=document.id)), None)


async def under_way(**which: Any) -> list[Reprocessing]:
    """Return the unfinished reprocessings that match the column filters, oldest first."""
    return await Reprocessing.filter(state__in=UNDER_WAY, **which).order_by("seq")


async def end(change: Change, run: Reprocessing, status: ReprocessingStatus, outcome: str) -> None:
    """Move a reprocessing to a final status, record its outcome, and cancel its remaining work."""
    await change.move(run, status, outcome, outcome=outcome, ended_at=change.now, waiting_for=None, saved={})
    await change.cancel_work(Work.filter(entity_id=run.id))


async def end_as_rolled_back(change: Change, run: Reprocessing, outcome: str) -> None:
    """End a reprocessing as ABORTED if a person made this change, and otherwise as FAILED."""
    is_aborted = change.cause.trigger is not Trigger.AUTOMATIC
    await end(change, run, ReprocessingStatus.ABORTED if is_aborted else ReprocessingStatus.FAILED, outcome)
