"""Watches and extends the deadline of a reprocessing."""

from datetime import timedelta

import structlog

from actors.reprocessing.rollback import Subject
from actors.runtime.steps import StepRun
from domain.errors import ErrorCode, Refusal
from domain.reprocessing.limits import MAX_EXTENSION_HOURS, time_allowed
from domain.reprocessing.states import ReprocessingStatus
from domain.work import Step
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Reprocessing

log = structlog.get_logger()


async def extend(change: Change, subject: Subject, reason: str, hours: float | None = None) -> None:
    """Extend the deadline for reprocessing a document, an image or a description.

    `hours` defaults to the time that was first allowed. The extension counts from the deadline, or from the
    present if the deadline has passed. An OVERDUE reprocessing returns to RUNNING.
    """
    if hours is not None and not 0 < hours <= MAX_EXTENSION_HOURS:
        raise Refusal(ErrorCode.INVALID, f"`hours` must be above 0, and at most {MAX_EXTENSION_HOURS}.")
    (reprocessing,) = await reprocessings.under_way(subject_id=subject.id)
    more = timedelta(hours=hours) if hours else time_allowed(reprocessing.subject_kind)
    await change.update(reprocessing, deadline=max(reprocessing.deadline, change.now) + more)
    change.note(subject, "EXTENDED", reason, deadline=reprocessing.deadline.isoformat())
    if reprocessing.state is ReprocessingStatus.OVERDUE:
        await change.move(reprocessing, ReprocessingStatus.RUNNING, reason)
    await change.enqueue(Step.DEADLINE, reprocessing)


async def watch_deadline(run: StepRun) -> None:
    """Run the step DEADLINE: wait for a reprocessing's deadline, and then mark it OVERDUE.

    The work continues regardless. A person decides whether to extend or abort it.
    """
    async with run.commit() as change:
        reprocessing = await Reprocessing.get(id=run.row.entity_id)
        if reprocessing.deadline > change.now:
            await run.park(reprocessing.deadline - change.now, "its deadline", holds=False)
        elif reprocessing.state is ReprocessingStatus.RUNNING:
            subject = reprocessing.subject_kind.lower()
            notice = f"Reprocessing the {subject} has passed its deadline. Extend or abort it."
            await change.move(reprocessing, ReprocessingStatus.OVERDUE, notice)
            log.warning("reprocessing is overdue: extend or abort it", subject=str(reprocessing.subject_id))
