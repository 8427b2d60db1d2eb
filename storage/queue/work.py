"""The life of a work row: it is requested, handed over to a worker, claimed, and finished.

Each hand-over raises the row's attempt number, and the later updates must match it, so a worker that has lost
its row can change nothing.

`due_at` is the only timer. A row that is due is handed over again, whatever its status, which is how a lost
message, a dead worker and a delay are all recovered from. `timed_at` is when the timer was set, which shows
whether the clock has been set back since.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from tortoise.expressions import F, Q
from tortoise.queryset import QuerySet

from domain.audit.events import Cause
from domain.documents.states import DocumentState
from domain.work import NON_BLOCKING_STEPS, Lane, Queue, Step, WorkStatus
from storage.models import Document, Work
from storage.queue.fairness import FairScheduler

_CLOCK_TOLERANCE = timedelta(seconds=2)


def timer(now: datetime, due_at: datetime | None = None) -> dict[str, Any]:
    """Return the column values that make a row due at `due_at`, or else immediately."""
    return {"timed_at": now, "due_at": due_at or now}


async def request(row: Work, now: datetime, cause: Cause) -> None:
    """Queue a work row, unless one exists for the same step, entity and part.

    If that one is already running, it is marked to run again. If it is parked, it is woken. The caller must
    hold the corpus's lock.
    """
    existing = Work.filter(entity_id=row.entity_id, step=row.step, part=row.part)
    requested = timer(now) | {"trace_id": cause.trace_id, "parent_span": cause.span}
    row.holds = row.step not in NON_BLOCKING_STEPS
    if await existing.update(again=True, holds=row.holds, **({"cascade": True} if row.cascade else {})):
        await existing.filter(status=WorkStatus.PENDING, failures=0).update(**requested)
    else:
        queue = await _queue_of(row)
        routing = {"queue": queue, "lane": queue.lane, "priority": row.step.priority_of(row.part)}
        row.update_from_dict(requested | routing)
        await row.save()


async def _queue_of(row: Work) -> Queue:
    """Return a row's queue: its step's usual one, or REPROCESSING for CPU work on a reprocessing document."""
    is_document_cpu_work = row.document_id and row.step.queue.lane is Lane.CPU
    if is_document_cpu_work and await Document.exists(id=row.document_id, state=DocumentState.REPROCESSING):
        return Queue.REPROCESSING
    return row.step.queue


async def due_lanes(queues: Collection[Queue], now: datetime) -> set[Lane]:
    """Return the lanes (groups of queues) in which some of these queues have work that is due.

    An idle worker polls with only this one query.
    """
    due = Work.filter(Q(due_at__lte=now) | _timed_in_future(now), queue__in=queues).distinct()
    return {lane for (lane,) in await due.values_list("lane")}


async def hand_over(
    lane: Lane,
    owner: UUID,
    slots: int,
    now: datetime,
    until: datetime,
    queues: Collection[Queue] = tuple(Queue),
    turns: FairScheduler | None = None,
) -> list[Work]:
    """Lease due rows to the worker `owner` until `until`, as many as it has room for, and return them."""
    await _restart_timers(lane, now)
    handed = []
    async for row in (turns or FairScheduler()).choose(lane, owner, slots, now, queues):
        still_due = Work.filter(id=row.id, attempt=row.attempt, due_at__lte=now)
        values = {"status": WorkStatus.HANDED, "attempt": F("attempt") + 1, "owner": owner}
        if await still_due.update(**values, **timer(now, until)):
            row.attempt += 1
            handed.append(row)
    return handed


def _timed_in_future(now: datetime) -> Q:
    """Return the condition for rows whose `timed_at` is in the future, because the clock was set back."""
    return Q(timed_at__gt=now + _CLOCK_TOLERANCE)


async def _restart_timers(lane: Lane, now: datetime) -> None:
    """Restart the timers that were set before the system clock was set back.

    Otherwise each would expire late, by as much as the clock was moved.
    """
    ahead = Work.filter(_timed_in_future(now), lane=lane)
    if not await ahead.exists():
        return
    await ahead.filter(due_at__lte=F("timed_at")).update(**timer(now))
    for id_, timed_at, due_at in await ahead.values_list("id", "timed_at", "due_at"):
        await ahead.filter(id=id_).update(**timer(now, now + (due_at - timed_at)))


async def claim(id_: int, attempt: int, now: datetime, lease: timedelta, owner: UUID) -> Work | None:
    """Mark a work row as running under a lease, when its message arrives from the broker. Return the row.

    Return None for a message that is late or a duplicate. `owner` is the worker that received the message,
    which need not be the one that sent it.
    """
    values = {"status": WorkStatus.RUNNING, "again": False, "owner": owner}
    if not await _handed(id_, attempt).update(**values, **timer(now, now + lease)):
        return None
    return await Work.get_or_none(id=id_, attempt=attempt)


async def requeue_unclaimed(id_: int, attempt: int, now: datetime) -> None:
    """Return a row to the queue that was handed over to a worker but will not be run.

    It is due at once, so nobody waits for its lease to end.
    """
    await _handed(id_, attempt).update(status=WorkStatus.PENDING, owner=None, **timer(now))


async def renew(row: Work, now: datetime, lease: timedelta) -> bool:
    """Extend a running row's lease. Return False if this attempt has lost the row."""
    return bool(await _owned(row).update(**timer(now, now + lease)))


async def finish(row: Work, now: datetime) -> bool:
    """Delete a finished row, or make it due if it was requested again while it ran.

    Return False if this attempt has lost the row.
    """
    return bool(await _owned(row).filter(again=False).delete()) or await requeue(
        row, now, failures=0, outages=0, waiting_for=None
    )


async def park(
    row: Work, now: datetime, until: datetime, waiting_for: str, *, holds: bool, is_fault: bool = False
) -> bool:
    """Set a running row aside until `until`, or until it is woken. Return False if this attempt has lost it.

    A row that was requested again is made due instead, since what it waits for may have happened.
    `waiting_for` is the reason to show. `holds` says whether the row keeps its document unsettled, and
    `is_fault` whether it waits because of an outage.
    """
    waiting = {"status": WorkStatus.PENDING, "owner": None, "failures": 0, "outages": int(is_fault)}
    not_requested_again = _owned(row).filter(again=False)
    return bool(
        await not_requested_again.update(**waiting, **timer(now, until), waiting_for=waiting_for, holds=holds)
    ) or (await requeue(row, now))


async def wake(step: Step, now: datetime, **which: Any) -> None:
    """Make a step's parked rows due. `which` filters them by column."""
    await wake_rows(Work.filter(step=step, **which), now)


async def wake_rows(rows: QuerySet[Work], now: datetime) -> None:
    """Make the pending rows among these due at once, and clear their reason for waiting."""
    await rows.filter(status=WorkStatus.PENDING).update(**timer(now), waiting_for=None)


async def wake_idle(step: Step, now: datetime) -> None:
    """Make a step's parked rows due in every corpus, except those that are backing off after a fault.

    A row that another transaction has locked is left to its timer, since waiting for it could deadlock.
    """
    parked = Work.filter(step=step, status=WorkStatus.PENDING, due_at__gt=now, failures=0, outages=0)
    if ids := [row.id for row in await parked.select_for_update(skip_locked=True).only("id")]:
        await Work.filter(id__in=ids).update(**timer(now))


async def wake_paused(now: datetime) -> None:
    """Make every pending row due whose document does not wait for it (`holds` is false).

    An example is a step that was paused because an LLM is unavailable.
    """
    await Work.filter(status=WorkStatus.PENDING, holds=False).update(**timer(now))


async def requeue(row: Work, now: datetime, delay: timedelta = timedelta(0), **values: Any) -> bool:
    """Return a running row to the queue, due after `delay`. Return False if this attempt has lost the row."""
    return bool(
        await _owned(row).update(status=WorkStatus.PENDING, owner=None, **timer(now, now + delay), **values)
    )


async def requeue_all_of(owner: UUID, now: datetime) -> None:
    """Return all of a worker's rows to the queue, so that nobody need wait for its leases to end."""
    await Work.filter(owner=owner).update(status=WorkStatus.PENDING, owner=None, **timer(now))


def _handed(id_: int, attempt: int) -> QuerySet[Work]:
    """Select a row, if it is handed over under this attempt and not yet claimed."""
    return Work.filter(id=id_, attempt=attempt, status=WorkStatus.HANDED)


def _owned(row: Work) -> QuerySet[Work]:
    """Select a row, if it is still running under this attempt."""
    return Work.filter(id=row.id, attempt=row.attempt, status=WorkStatus.RUNNING)
