"""The work table. A row is handed over, claimed, and finished; every step of that is fenced on its attempt.

`due_at` is the only timer. A row whose time has come is handed over again, whatever its status, which
is how a lost message, a dead worker and a delay are all recovered from. `timed_at` is when the timer was
set, which shows whether the clock has been set back since.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from tortoise.expressions import F, Q
from tortoise.queryset import QuerySet

from domain.audit.events import Cause
from domain.documents.states import DocumentState
from domain.work import ASIDE, Lane, Queue, Step, WorkStatus
from storage.models import Document, Work
from storage.queue.fairness import FairScheduler

_CLOCK_TOLERANCE = timedelta(seconds=2)


def timer(now: datetime, due_at: datetime | None = None) -> dict[str, Any]:
    """Return the columns that make a row due at a time, or at once."""
    return {"timed_at": now, "due_at": due_at or now}


async def request(row: Work, now: datetime, cause: Cause) -> None:
    """Adds the row; if its step is already listed, that runs (once more) instead. Needs the corpus's lock."""
    listed = Work.filter(entity_id=row.entity_id, step=row.step, part=row.part)
    asked = timer(now) | {"trace_id": cause.trace_id, "parent_span": cause.span}
    row.holds = row.step not in ASIDE
    if await listed.update(again=True, holds=row.holds, **({"cascade": True} if row.cascade else {})):
        await listed.filter(status=WorkStatus.PENDING, failures=0).update(**asked)
    else:
        queue = await _queue_of(row)
        place = {"queue": queue, "lane": queue.lane, "priority": row.step.priority_of(row.part)}
        row.update_from_dict(asked | place)
        await row.save()


async def _queue_of(row: Work) -> Queue:
    may_be_again = row.document_id and row.step.queue.lane is Lane.CPU
    if may_be_again and await Document.exists(id=row.document_id, state=DocumentState.REPROCESSING):
        return Queue.REPROCESSING
    return row.step.queue


async def due_lanes(queues: Collection[Queue], now: datetime) -> set[Lane]:
    """Return the lanes that `hand_over` has work in. This one statement is all that an idle worker runs."""
    due = Work.filter(Q(due_at__lte=now) | _timed_after(now), queue__in=queues).distinct()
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
    """Take due rows for a worker, so that it has no more of them out than it can work on."""
    await _restart_timers(lane, now)
    handed = []
    async for row in (turns or FairScheduler()).choose(lane, owner, slots, now, queues):
        still_due = Work.filter(id=row.id, attempt=row.attempt, due_at__lte=now)
        values = {"status": WorkStatus.HANDED, "attempt": F("attempt") + 1, "owner": owner}
        if await still_due.update(**values, **timer(now, until)):
            row.attempt += 1
            handed.append(row)
    return handed


def _timed_after(now: datetime) -> Q:
    return Q(timed_at__gt=now + _CLOCK_TOLERANCE)


async def _restart_timers(lane: Lane, now: datetime) -> None:
    """After the clock was set back, start each timer again, or it would also wait out the difference."""
    ahead = Work.filter(_timed_after(now), lane=lane)
    if not await ahead.exists():
        return
    await ahead.filter(due_at__lte=F("timed_at")).update(**timer(now))
    for id_, timed_at, due_at in await ahead.values_list("id", "timed_at", "due_at"):
        await ahead.filter(id=id_).update(**timer(now, now + (due_at - timed_at)))


async def claim(id_: int, attempt: int, now: datetime, lease: timedelta, owner: UUID) -> Work | None:
    """None for a message that is late or doubled. The owner may be another than the one that sent it."""
    values = {"status": WorkStatus.RUNNING, "again": False, "owner": owner}
    if not await _handed(id_, attempt).update(**values, **timer(now, now + lease)):
        return None
    return await Work.get_or_none(id=id_, attempt=attempt)


async def give_back(id_: int, attempt: int, now: datetime) -> None:
    """A row that was handed over and will not be claimed need not wait for its lease to end."""
    await _handed(id_, attempt).update(status=WorkStatus.PENDING, owner=None, **timer(now))


async def renew(row: Work, now: datetime, lease: timedelta) -> bool:
    """False if the row is no longer this attempt's."""
    return bool(await _owned(row).update(**timer(now, now + lease)))


async def finish(row: Work, now: datetime) -> bool:
    """Removes the row, or makes it due if it was asked for again. False if it is no longer this attempt's."""
    return bool(await _owned(row).filter(again=False).delete()) or await put_back(
        row, now, failures=0, outages=0, waiting_for=None
    )


async def park(
    row: Work, now: datetime, until: datetime, waiting_for: str, *, holds: bool, is_fault: bool = False
) -> bool:
    """Sets the row aside, unless it was asked for again: what it waits for may then have come."""
    waiting = {"status": WorkStatus.PENDING, "owner": None, "failures": 0, "outages": int(is_fault)}
    quiet = _owned(row).filter(again=False)
    return bool(await quiet.update(**waiting, **timer(now, until), waiting_for=waiting_for, holds=holds)) or (
        await put_back(row, now)
    )


async def wake(step: Step, now: datetime, **which: Any) -> None:
    """Make a step's parked rows due."""
    await wake_rows(Work.filter(step=step, **which), now)


async def wake_rows(rows: QuerySet[Work], now: datetime) -> None:
    """Make the parked ones due. They forget what they waited for, so that nothing reports them as stalled."""
    await rows.filter(status=WorkStatus.PENDING).update(**timer(now), waiting_for=None)


async def wake_idle(step: Step, now: datetime) -> None:
    """Make a step's parked rows due in every corpus, but not those that back off after a fault.

    A row that another transaction holds is left to its timer, since waiting for it could deadlock.
    """
    parked = Work.filter(step=step, status=WorkStatus.PENDING, due_at__gt=now, failures=0, outages=0)
    if ids := [row.id for row in await parked.select_for_update(skip_locked=True).only("id")]:
        await Work.filter(id__in=ids).update(**timer(now))


async def wake_paused(now: datetime) -> None:
    await Work.filter(status=WorkStatus.PENDING, holds=False).update(**timer(now))


async def put_back(row: Work, now: datetime, delay: timedelta = timedelta(0), **values: Any) -> bool:
    return bool(
        await _owned(row).update(status=WorkStatus.PENDING, owner=None, **timer(now, now + delay), **values)
    )


async def abandon(owner: UUID, now: datetime) -> None:
    """Gives up all that an owner has out, so that nobody need wait for its leases to end."""
    await Work.filter(owner=owner).update(status=WorkStatus.PENDING, owner=None, **timer(now))


def _handed(id_: int, attempt: int) -> QuerySet[Work]:
    return Work.filter(id=id_, attempt=attempt, status=WorkStatus.HANDED)


def _owned(row: Work) -> QuerySet[Work]:
    return Work.filter(id=row.id, attempt=row.attempt, status=WorkStatus.RUNNING)
