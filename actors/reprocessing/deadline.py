"""Watches and extends the deadline of a reprocessing."""

from datetime import timedelta

import structlog

from actors.reprocessing.rollback import Subject
from actors.runtime.steps import StepRun
from domain.errors import ErrorCode, Refusal
from domain.reprocessing.limits import LONGEST_EXTENSION_HOURS, time_allowed
from domain.reprocessing.states import ReprocessingStatus
from domain.work import Step
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Reprocessing

log = structlog.get_logger()


async def extend(change: Change, subject: Subject, reason: str, hours: float | None = None) -> None:
    """From the deadline, or from now if that has passed. By default, as long as it had at first."""
    if hours is not None and not 0 < hours <= LONGEST_EXTENSION_HOURS:
        raise Refusal(ErrorCode.INVALID, f"`hours` must be above 0, and at most {LONGEST_EXTENSION_HOURS}.")
    (run,) = await reprocessings.under_way(subject_id=subject.id)
    more = timedelta(hours=hours) if hours else time_allowed(run.subject_kind)
    await change.update(run, deadline=max(run.deadline, change.now) + more)
    change.note(subject, "EXTENDED", reason, deadline=run.deadline.isoformat())
    if run.state is ReprocessingStatus.OVERDUE:
        await change.move(run, ReprocessingStatus.RUNNING, reason)
    await change.enqueue(Step.DEADLINE, run)


async def watch_deadline(step: StepRun) -> None:
    """The work goes on when the time is up. It is for a person to extend or abort it."""
    async with step.commit() as change:
        run = await Reprocessing.get(id=step.row.entity_id)
        if run.deadline > change.now:
            await step.park(run.deadline - change.now, "its deadline", holds=False)
        elif run.state is ReprocessingStatus.RUNNING:
            notice = (
                f"Reprocessing the {run.subject_kind.lower()} has passed its deadline. Extend or abort it."
            )
            await change.move(run, ReprocessingStatus.OVERDUE, notice)
            log.warning("reprocessing is overdue: extend or abort it", subject=str(run.subject_id))
