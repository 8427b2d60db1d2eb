"""Runs one work row: the claim, the lease, the fenced commit, and what follows each kind of failure."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

import structlog

from actors.runtime import pending_files
from actors.runtime.outages import is_outside_fault
from actors.runtime.pool.processes import Crashed
from actors.runtime.pool.scheduler import working_for
from actors.runtime.services import Services
from actors.runtime.tracing import current_span
from domain.audit.events import Cause, Trigger
from domain.errors import BadInput, Paused, RetryableInput
from domain.text.normalisation import storable
from domain.work import TRIES, back_off
from storage.database import retry_during_outage, wall
from storage.ledger.change import SYSTEM, Change, Stale
from storage.models import Work
from storage.queue import work

_PAUSE = timedelta(minutes=5)

log = structlog.get_logger()


class StepRun:
    """One attempt at one work row."""

    def __init__(self, services: Services, row: Work, lease: timedelta) -> None:
        self.services = services
        self.row = row
        self.committed = False
        self._lease = lease
        self._stored: set[str] = set()
        self._change: Change | None = None

    @property
    def cause(self) -> Cause:
        return Cause(Trigger.AUTOMATIC, SYSTEM, self.row.trace_id, current_span.get())

    @property
    def now(self) -> datetime:
        return self.services.ledger.clock()

    async def store(self, content: AsyncIterable[bytes]) -> str:
        """Store a file that the results will name. If a purge removes it first, the step is run again."""
        sha256 = await self.services.blobs.put(self.row.corpus_id, content)
        self._stored.add(sha256)
        return sha256

    @asynccontextmanager
    async def commit(self) -> AsyncIterator[Change]:
        """The step's results and the end of its row, together; or neither, if another attempt owns it."""
        async with self.services.ledger.change(self.row.corpus_id, self.cause, self.row) as change:
            # Before the step writes: its subject may be gone, with the row.
            self._fence(await self.renew())
            await self._check_files(self._stored)
            self._change = change
            yield change
            if not self.committed:
                self._fence(await work.finish(self.row, change.now))
            change.touch(self.row.document_id)
        self.committed = True

    @asynccontextmanager
    async def checkpoint(self, naming: Iterable[str | None] = ()) -> AsyncIterator[Change]:
        """Save part of the results, and keep the row. `naming` gives the stored files that it names."""
        named = self._stored.intersection(naming)
        async with self.services.ledger.change(self.row.corpus_id, self.cause) as change:
            self._fence(await self.renew())
            await self._check_files(named)
            yield change
        self._stored -= named

    async def park(
        self, delay: timedelta, waiting_for: str, *, holds: bool = True, is_fault: bool = False
    ) -> None:
        """Keep the row, to run again after the delay or as soon as it is woken. Call this inside `commit`.

        `waiting_for` is only shown to people. With `holds`, the document stays unsettled meanwhile.
        `is_fault` says that something is broken, so that `leadline status` reports the row as stalled.
        """
        assert self._change, "only a commit parks"
        now = self._change.now  # The delay counts from it, and the clock may have been set since.
        self._fence(await work.park(self.row, now, now + delay, waiting_for, holds=holds, is_fault=is_fault))
        self.committed = True

    async def renew(self) -> bool:
        return await work.renew(self.row, self.now, self._lease)

    async def _check_files(self, hashes: set[str]) -> None:
        if await pending_files.lost(self.services, self.row.corpus_id, hashes):
            raise Stale(f"a purge has removed a file that work row {self.row.id} stored")

    def _fence(self, owned: bool) -> None:
        if not owned:
            raise Stale(f"work row {self.row.id} has passed to another attempt")


@dataclass(frozen=True)
class Handler:
    """A step, and how its entity fails. A step with no `give_up` is bookkeeping, and is tried for ever."""

    perform: Callable[[StepRun], Awaitable[None]]
    give_up: Callable[[Change, Work, BadInput], Awaitable[None]] | None = None
    pause: Callable[[Change, Work, str], Awaitable[None]] | None = None
    """Shows on the entity what its paused work waits for."""


async def run_step(
    services: Services, handler: Handler, id_: int, attempt: int, lease: timedelta, owner: UUID
) -> bool:
    """False if the row was not to be had. If even a failure cannot be recorded, its lease runs out."""
    row = None
    try:
        with wall.lifted():
            if row := await work.claim(id_, attempt, services.ledger.clock(), lease, owner):
                with structlog.contextvars.bound_contextvars(
                    trace_id=row.trace_id, step=str(row.step), entity=str(row.entity_id)
                ):
                    await _under_lease(StepRun(services, row, lease), handler, lease)
    except Exception as error:
        services.outages.report(error)
    services.ledger.feed.notice()
    return row is not None


async def _under_lease(run: StepRun, handler: Handler, lease: timedelta) -> None:
    step = asyncio.create_task(_attempt(run, handler))
    try:
        while not (await asyncio.wait([step], timeout=lease.total_seconds() / 3))[0]:
            with suppress(Exception):  # An outage: the next renewal may be in time, and the commit is fenced.
                if not await run.renew():
                    return
        step.result()
    finally:
        step.cancel()
        await asyncio.wait([step])


async def _attempt(run: StepRun, handler: Handler) -> None:
    working_for.set(run.row.corpus_id)  # For this task alone.
    try:
        row = run.row
        ids: dict[str, Any] = {
            "entity": str(row.entity_id),
            "trace_id": row.trace_id,
            "part": row.part,
            "attempt": row.attempt,
        }
        with run.services.tracer.span(f"step {row.step}", row.parent_span, **ids):
            await handler.perform(run)
            if not run.committed:
                async with run.commit():
                    pass
        log.debug("step done")
    except Stale as error:
        log.debug("step is stale", cause=str(error))
        await work.put_back(run.row, run.now)
    except Exception as error:
        run.committed = False
        if not await retry_during_outage(run.renew):  # It was cancelled, and what it worked on may be gone.
            return
        await _after_failure(run, handler, error)


async def _after_failure(run: StepRun, handler: Handler, error: Exception) -> None:
    row, cause = run.row, storable(str(error)) or type(error).__name__
    if isinstance(error, Paused):
        async with run.commit() as change:
            await run.park(_PAUSE, cause, holds=False)
            if handler.pause:
                await handler.pause(change, row, cause)
        return
    if is_outside_fault(error):
        run.services.outages.report(error)
        await work.put_back(
            row, run.now, back_off(row.outages + 1), outages=row.outages + 1, waiting_for=cause
        )
        return
    if not isinstance(error, BadInput):
        log.error("step failed", cause=cause, exc_info=None if isinstance(error, Crashed) else error)
    failures = row.failures + 1
    hopeless = isinstance(error, BadInput) and not isinstance(error, RetryableInput)
    if handler.give_up and (hopeless or failures >= TRIES):
        async with run.commit() as change:
            await handler.give_up(change, row, error if isinstance(error, BadInput) else _gave_up(row, cause))
    else:
        delay = max(
            back_off(failures), timedelta(seconds=error.seconds if isinstance(error, RetryableInput) else 0)
        )
        await work.put_back(row, run.now, delay, failures=failures, waiting_for=f"a retry: {cause}")


def _gave_up(row: Work, cause: str) -> BadInput:
    return BadInput(
        f"could not be processed in {TRIES} tries, at the step {row.step} ({cause[:300]})",
        f"Check that it opens in another program; the log has more under the trace id {row.trace_id}.",
    )
