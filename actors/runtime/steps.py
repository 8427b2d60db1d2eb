"""Runs one work row: claims it, renews its lease, commits its results, and handles each kind of failure."""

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
from actors.runtime.pool.scheduler import current_corpus_id
from actors.runtime.services import Services
from actors.runtime.tracing import current_span
from domain.audit.events import Cause, Trigger
from domain.errors import BadInput, Paused, RetryableInput
from domain.text.normalisation import storable
from domain.work import MAX_TRIES, retry_delay
from storage.database import retry_during_outage, wall
from storage.ledger.change import SYSTEM_ACTOR, Change, Stale
from storage.models import Work
from storage.queue import work

_PAUSE_DELAY = timedelta(minutes=5)

log = structlog.get_logger()


class StepRun:
    """One attempt at one work row. Each step function receives one, and saves its results through it."""

    def __init__(self, services: Services, row: Work, lease: timedelta) -> None:
        self.services = services
        self.row = row
        self.committed = False
        self._lease = lease
        self._stored: set[str] = set()
        self._change: Change | None = None

    @property
    def cause(self) -> Cause:
        """The trigger, actor and trace that this step's events record."""
        return Cause(Trigger.AUTOMATIC, SYSTEM_ACTOR, self.row.trace_id, current_span.get())

    @property
    def now(self) -> datetime:
        return self.services.ledger.clock()

    async def store(self, content: AsyncIterable[bytes]) -> str:
        """Store a file that the step's results will refer to, and return its SHA-256.

        If a purge removes the file before the commit, the step is run again.
        """
        sha256 = await self.services.blobs.put(self.row.corpus_id, content)
        self._stored.add(sha256)
        return sha256

    @asynccontextmanager
    async def commit(self) -> AsyncIterator[Change]:
        """Open the transaction that saves the step's results and, unless `park` is called, ends its work row.

        Raise `Stale`, and save nothing, if another attempt has taken over the row, or if a purge has removed
        a file that the step stored.
        """
        async with self.services.ledger.change(self.row.corpus_id, self.cause, self.row) as change:
            # Check before the step writes anything: its entity may have been deleted along with the row.
            self._require_ownership(await self.renew())
            await self._check_files(self._stored)
            self._change = change
            yield change
            if not self.committed:
                self._require_ownership(await work.finish(self.row, change.now))
            change.touch(self.row.document_id)
        self.committed = True

    @asynccontextmanager
    async def checkpoint(self, files: Iterable[str | None] = ()) -> AsyncIterator[Change]:
        """Open a transaction that saves part of the step's results, without finishing its work row.

        `files` holds the hashes of the stored files that these results refer to.
        """
        referenced = self._stored.intersection(files)
        async with self.services.ledger.change(self.row.corpus_id, self.cause) as change:
            self._require_ownership(await self.renew())
            await self._check_files(referenced)
            yield change
        self._stored -= referenced

    async def park(
        self, delay: timedelta, waiting_for: str, *, holds: bool = True, is_fault: bool = False
    ) -> None:
        """Postpone the step: it runs again after the delay, or sooner if woken. Call this inside `commit`.

        `waiting_for` tells people what the step waits for. With `holds`, the document stays unsettled
        meanwhile. `is_fault` says that something is broken, so that `leadline status` reports the row as
        stalled.
        """
        assert self._change, "`park` must be called inside `commit`"
        # Count the delay from the transaction's start, since the clock may have been changed after that.
        now = self._change.now
        self._require_ownership(
            await work.park(self.row, now, now + delay, waiting_for, holds=holds, is_fault=is_fault)
        )
        self.committed = True

    async def renew(self) -> bool:
        """Extend the lease on the work row. Return False if the row was cancelled or taken over."""
        return await work.renew(self.row, self.now, self._lease)

    async def _check_files(self, hashes: set[str]) -> None:
        """Raise `Stale` if a purge has removed any of these stored files."""
        if await pending_files.find_missing(self.services, self.row.corpus_id, hashes):
            raise Stale(f"a purge has removed a file that work row {self.row.id} stored")

    def _require_ownership(self, owned: bool) -> None:
        if not owned:
            raise Stale(f"work row {self.row.id} has passed to another attempt")


@dataclass(frozen=True)
class Handler:
    """The functions for one kind of step: one that runs it, and optional ones for a failure and a pause."""

    perform: Callable[[StepRun], Awaitable[None]]
    give_up: Callable[[Change, Work, BadInput], Awaitable[None]] | None = None
    """The function that records a permanent failure. A step without one is retried for ever."""
    pause: Callable[[Change, Work, str], Awaitable[None]] | None = None
    """The function that is called when the step pauses, to record on its entity what it is waiting for."""


async def run_step(
    services: Services, handler: Handler, id_: int, attempt: int, lease: timedelta, owner: UUID
) -> bool:
    """Claim a work row and run its step. Return False if the row could not be claimed.

    Errors are not raised. If a failure cannot be recorded, as when the database is down, the row's lease
    expires and the step runs again.
    """
    row = None
    try:
        with wall.lifted():
            if row := await work.claim(id_, attempt, services.ledger.clock(), lease, owner):
                with structlog.contextvars.bound_contextvars(
                    trace_id=row.trace_id, step=str(row.step), entity=str(row.entity_id)
                ):
                    await _run_under_lease(StepRun(services, row, lease), handler, lease)
    except Exception as error:
        services.outages.report(error)
    services.ledger.feed.notify()
    return row is not None


async def _run_under_lease(run: StepRun, handler: Handler, lease: timedelta) -> None:
    """Run the step while renewing its lease, and cancel it if the lease is lost."""
    step = asyncio.create_task(_attempt(run, handler))
    try:
        while not (await asyncio.wait([step], timeout=lease.total_seconds() / 3))[0]:
            # Carry on through an outage: the next renewal may be in time, and the commit checks ownership.
            with suppress(Exception):
                if not await run.renew():
                    return
        step.result()
    finally:
        step.cancel()
        await asyncio.wait([step])


async def _attempt(run: StepRun, handler: Handler) -> None:
    """Run the step once in a tracing span. Requeue it if its data went stale, and handle any failure."""
    # This needs no reset, since each attempt is an asyncio task with its own context.
    current_corpus_id.set(run.row.corpus_id)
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
        await work.requeue(run.row, run.now)
    except Exception as error:
        run.committed = False
        # A lost row means that the work was cancelled or taken over, and its entity may be gone.
        if not await retry_during_outage(run.renew):
            return
        await _handle_failure(run, handler, error)


async def _handle_failure(run: StepRun, handler: Handler, error: Exception) -> None:
    """Pause the step, retry it after a delay, or give up on it, depending on the error."""
    row, cause = run.row, storable(str(error)) or type(error).__name__
    if isinstance(error, Paused):
        async with run.commit() as change:
            await run.park(_PAUSE_DELAY, cause, holds=False)
            if handler.pause:
                await handler.pause(change, row, cause)
        return
    if is_outside_fault(error):
        run.services.outages.report(error)
        await work.requeue(
            row, run.now, retry_delay(row.outages + 1), outages=row.outages + 1, waiting_for=cause
        )
        return
    if not isinstance(error, BadInput):
        log.error("step failed", cause=cause, exc_info=None if isinstance(error, Crashed) else error)
    failures = row.failures + 1
    is_permanent = isinstance(error, BadInput) and not isinstance(error, RetryableInput)
    if handler.give_up and (is_permanent or failures >= MAX_TRIES):
        async with run.commit() as change:
            await handler.give_up(
                change, row, error if isinstance(error, BadInput) else _out_of_tries_error(row, cause)
            )
    else:
        delay = max(
            retry_delay(failures),
            timedelta(seconds=error.seconds if isinstance(error, RetryableInput) else 0),
        )
        await work.requeue(row, run.now, delay, failures=failures, waiting_for=f"a retry: {cause}")


def _out_of_tries_error(row: Work, cause: str) -> BadInput:
    """Return the error to show for a step that has used up all its tries."""
    return BadInput(
        f"could not be processed in {MAX_TRIES} tries, at the step {row.step} ({cause[:300]})",
        f"Check that it opens in another program; the log has more under the trace id {row.trace_id}.",
    )
