"""The work table. A row is handed over, claimed, and finished; every step of that is fenced on its attempt.

`due_at` is the only timer. A row whose time has come is handed over again, whatever its status, which
is how a lost message, a dead worker and a delay are all recovered from.
"""

from collections.abc import Collection
from datetime import datetime
from operator import attrgetter
from typing import Any
from uuid import UUID

from tortoise.expressions import F
from tortoise.queryset import QuerySet

from domain.audit import Cause
from domain.states import DocumentState
from domain.work import ASIDE, Lane, Queue, Step, WorkStatus
from storage import shares
from storage.models import Document, Work

# By part before age: page ranges take turns, so a short document need not wait for a long one.
_ORDER = ("priority", "part", "id")


async def request(row: Work, now: datetime, cause: Cause) -> None:
    """Adds the row; if its step is already listed, that runs (once more) instead. Needs the corpus's lock."""
    listed = Work.filter(entity_id=row.entity_id, step=row.step, part=row.part)
    asked = {"due_at": now, "trace_id": cause.trace_id, "parent_span": cause.span}
    row.holds = row.step not in ASIDE
    if await listed.update(again=True, holds=row.holds, **({"cascade": True} if row.cascade else {})):
        await listed.filter(status=WorkStatus.PENDING, failures=0).update(**asked)
    else:
        queue = await _queue_of(row)
        row.update_from_dict(asked | {"queue": queue, "lane": queue.lane, "priority": row.step.priority})
        await row.save()


async def _queue_of(row: Work) -> Queue:
    may_be_again = row.document_id and row.step.queue.lane is Lane.CPU
    if may_be_again and await Document.exists(id=row.document_id, state=DocumentState.REPROCESSING):
        return Queue.REPROCESSING
    return row.step.queue


async def due_lanes(queues: Collection[Queue], now: datetime) -> set[Lane]:
    """One statement, which is all that an idle worker runs."""
    due = Work.filter(queue__in=queues, due_at__lte=now).distinct()
    return {lane for (lane,) in await due.values_list("lane")}


async def hand_over(
    lane: Lane,
    owner: UUID,
    slots: int,
    now: datetime,
    until: datetime,
    queues: Collection[Queue] = tuple(Queue),
) -> list[Work]:
    """Takes the most urgent due rows, so that this owner has no more of them out than it can work on."""
    bound = lane.bound(slots)
    out = await Work.filter(owner=owner, lane=lane, due_at__gt=now).count()
    if out >= bound:
        return []
    due = Work.filter(lane=lane, queue__in=queues, due_at__lte=now).order_by(*_ORDER)
    rows = await due.limit(bound - out)
    if rows and await shares.apply():
        rows = sorted(await shares.choose(due, lane, owner, slots, bound - out, now), key=attrgetter(*_ORDER))
    handed = []
    for row in rows[: bound - out]:
        still_due = Work.filter(id=row.id, attempt=row.attempt, due_at__lte=now)
        if await still_due.update(
            status=WorkStatus.HANDED, attempt=F("attempt") + 1, owner=owner, due_at=until
        ):
            row.attempt += 1
            handed.append(row)
    return handed


async def claim(id_: int, attempt: int, until: datetime, owner: UUID) -> Work | None:
    """None for a message that is late or doubled. The owner may be another than the one that sent it."""
    if not await _handed(id_, attempt).update(
        status=WorkStatus.RUNNING, again=False, due_at=until, owner=owner
    ):
        return None
    return await Work.get_or_none(id=id_, attempt=attempt)


async def give_back(id_: int, attempt: int, now: datetime) -> None:
    """A row that was handed over and will not be claimed need not wait for its lease to end."""
    await _handed(id_, attempt).update(status=WorkStatus.PENDING, owner=None, due_at=now)


async def renew(row: Work, until: datetime) -> bool:
    """False if the row is no longer this attempt's."""
    return bool(await _owned(row).update(due_at=until))


async def finish(row: Work, now: datetime) -> bool:
    """Removes the row, or makes it due if it was asked for again. False if it is no longer this attempt's."""
    return bool(await _owned(row).filter(again=False).delete()) or await put_back(
        row, now, failures=0, outages=0, waiting_for=None
    )


async def park(row: Work, now: datetime, until: datetime, waiting_for: str, *, holds: bool) -> bool:
    """Sets the row aside, unless it was asked for again: what it waits for may then have come."""
    waiting = {"status": WorkStatus.PENDING, "owner": None, "failures": 0, "outages": 0}
    quiet = _owned(row).filter(again=False)
    return bool(await quiet.update(**waiting, due_at=until, waiting_for=waiting_for, holds=holds)) or (
        await put_back(row, now)
    )


async def wake(step: Step, now: datetime, **which: Any) -> None:
    """Makes parked rows due."""
    await Work.filter(step=step, status=WorkStatus.PENDING, **which).update(due_at=now)


async def wake_idle(step: Step, now: datetime, waiting_for: str) -> None:
    """`wake`, for rows of any corpus. One that another transaction has is left to its timer: no deadlock."""
    parked = Work.filter(step=step, status=WorkStatus.PENDING, waiting_for=waiting_for)
    if ids := [row.id for row in await parked.select_for_update(skip_locked=True).only("id")]:
        await Work.filter(id__in=ids).update(due_at=now)


async def wake_paused(now: datetime) -> None:
    await Work.filter(status=WorkStatus.PENDING, holds=False).update(due_at=now)


async def put_back(row: Work, due_at: datetime, **values: Any) -> bool:
    return bool(await _owned(row).update(status=WorkStatus.PENDING, owner=None, due_at=due_at, **values))


async def abandon(owner: UUID, now: datetime) -> None:
    """Gives up all that an owner has out, so that nobody need wait for its leases to end."""
    await Work.filter(owner=owner).update(status=WorkStatus.PENDING, owner=None, due_at=now)


def _handed(id_: int, attempt: int) -> QuerySet[Work]:
    return Work.filter(id=id_, attempt=attempt, status=WorkStatus.HANDED)


def _owned(row: Work) -> QuerySet[Work]:
    return Work.filter(id=row.id, attempt=row.attempt, status=WorkStatus.RUNNING)
