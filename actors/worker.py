"""The Dramatiq actors, and the relay that hands them the work table's due rows."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from contextvars import Context
from datetime import timedelta
from uuid import uuid4

import dramatiq
import structlog
from dramatiq.asyncio import EventLoopThread, set_event_loop_thread

from actors import (
    cutting,
    images,
    indexing,
    interpreting,
    outcomes,
    pages,
    recognition,
    redoing,
    reprocessing,
    scrubbing,
    sources,
    texts,
)
from actors.services import Services
from actors.steps import Handler, run_step
from domain.work import Lane, Step
from storage import wall, work
from storage.database import is_outage
from storage.feed import POLL_SECONDS, nap

_SUBJECTS = (
    sources,
    pages,
    texts,
    cutting,
    images,
    recognition,
    interpreting,
    outcomes,
    indexing,
    reprocessing,
    redoing,
    scrubbing,
)
HANDLERS = {step: handler for subject in _SUBJECTS for step, handler in subject.HANDLERS.items()}

log = structlog.get_logger()


class Worker:
    """A message is only a row's id and attempt. The table holds the rest, so it may be lost or repeated."""

    def __init__(
        self,
        services: Services,
        broker: dramatiq.Broker,
        lease: timedelta,
        handlers: Mapping[Step, Handler] = HANDLERS,
    ) -> None:
        self._id = uuid4()
        self._services = services
        self._broker = broker
        self._lease = lease
        self._slots = {
            Lane.QUICK: 3,
            Lane.NETWORK: 3,
            Lane.CPU: services.cpu.slots,
            Lane.MODEL: services.gateway.concurrency,
        }
        self._actors = {step: self._actor(step, handler) for step, handler in handlers.items()}
        self._running: set[asyncio.Task[None]] = set()
        self._stopping = False

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """On leaving, steps in flight are cut off and given back, for any worker to run again."""
        _share_event_loop()
        with wall.lifted():
            # A restart may have brought what paused work waits for: a model, or a new key.
            await work.wake_paused(self._services.ledger.clock())
            await indexing.catch_up(self._services)
        consumer = dramatiq.Worker(
            self._broker,
            worker_timeout=100,
            worker_threads=sum(lane.bound(slots) for lane, slots in self._slots.items()),
        )
        consumer.start()
        relay = asyncio.create_task(self._relay(), context=Context())
        try:
            yield
        finally:
            self._stopping = True
            for task in (relay, *self._running):
                task.cancel()
            await asyncio.wait([relay, *self._running])
            await asyncio.to_thread(consumer.stop)
            with wall.lifted():
                await work.abandon(self._id, self._services.ledger.clock())

    def _actor(self, step: Step, handler: Handler) -> "dramatiq.Actor[[int, int], None]":
        async def perform(id_: int, attempt: int) -> None:
            if self._stopping:
                return
            # A task of its own, so that cutting it off does not reach Dramatiq as a failed message.
            task = asyncio.create_task(run_step(self._services, handler, id_, attempt, self._lease))
            self._running.add(task)
            await asyncio.wait([task])
            self._running.discard(task)

        return dramatiq.actor(actor_name=step.value, queue_name=step.lane.value, broker=self._broker)(perform)

    async def _relay(self) -> None:
        with wall.lifted(), self._services.ledger.feed.alarm() as alarm:
            while True:
                try:
                    await self._hand_over()
                except Exception as error:
                    log.warning("could not hand over work", error=str(error), exc_info=not is_outage(error))
                    await asyncio.sleep(1)
                await nap(alarm, POLL_SECONDS)

    async def _hand_over(self) -> None:
        for lane, slots in self._slots.items():
            now = self._services.ledger.clock()
            for row in await work.hand_over(lane, self._id, slots, now, now + self._lease):
                self._actors[row.step].send(row.id, row.attempt)


def _share_event_loop() -> None:
    """Dramatiq's own middleware would start a second loop, and Tortoise works on only one."""
    thread = EventLoopThread(logging.getLogger(__name__))
    thread.loop.close()
    thread.loop = asyncio.get_running_loop()
    set_event_loop_thread(thread)
