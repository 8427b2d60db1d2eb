"""The worker, which sends due work rows to the message broker and runs the steps that it receives."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from contextvars import Context
from datetime import timedelta
from typing import Self

import dramatiq
from dramatiq.asyncio import EventLoopThread, set_event_loop_thread

from actors.runtime.heartbeat import Heartbeat
from actors.runtime.outages import is_outside_fault
from actors.runtime.services import Services
from actors.runtime.steps import Handler, run_step
from domain.errors import Unavailable
from domain.work import SPARE_SLOTS, Lane, Queue, Step
from storage.database import wall
from storage.ledger.feed import POLL_SECONDS, wait_for_alarm
from storage.queue import work
from storage.queue.fairness import FairScheduler

# Stopping needs a timeout: if the broker is down, Dramatiq tries for ever to acknowledge a message.
_STOP_TIMEOUT_MILLISECONDS = 2000
_MAINTENANCE_INTERVAL_SECONDS = 600


class Worker:
    """A runner of steps, which takes due rows from the work table by way of the message broker.

    Each worker has a background task, its relay, that sends one message for each due row that the worker has
    room for. Any worker may receive them. A message holds only a row's id and attempt number, so a lost or
    repeated one does no harm.
    """

    def __init__(
        self,
        services: Services,
        handlers: Mapping[Step, Handler],
        maintenance: Callable[[Services], Awaitable[None]],
        lease: timedelta,
        queues: Collection[Queue],
    ) -> None:
        """Set up a worker, which calls `maintenance` when it starts and then every ten minutes."""
        self._maintenance = maintenance
        self._services, self._lease, self._queues = services, lease, queues
        self._broker = services.open_broker()
        self._heartbeat = Heartbeat(services, queues, lease)
        self._slots = {
            Lane.QUICK: 3,
            Lane.NETWORK: 3,
            Lane.CPU: services.cpu.slots,
            Lane.MODEL: services.llm.concurrency,
        }
        self._actors = {step: self._declare_actor(step, handler) for step, handler in handlers.items()}
        self._running: set[asyncio.Task[bool]] = set()
        self._stopped = asyncio.Event()
        self._scheduler = FairScheduler()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        """Run the worker for the duration of the block.

        On exit, the steps in flight are cancelled and their rows released, for any worker to run again.
        """
        _share_event_loop()
        with wall.lifted():
            # A restart may have supplied what paused steps wait for, such as an LLM or a new API key.
            await work.wake_paused(self._services.ledger.clock())
            await self._maintenance(self._services)
        consumer = self._create_consumer()
        consumer.start()
        background_tasks = [
            asyncio.create_task(each, context=Context())
            for each in (self._relay(), self._heartbeat.beat_forever(), self._repeat_maintenance())
        ]
        try:
            yield self
        finally:
            self._heartbeat.draining = True
            self._stopped.set()
            for task in (*background_tasks, *self._running):
                task.cancel()
            await asyncio.wait([*background_tasks, *self._running])
            await asyncio.to_thread(consumer.stop, _STOP_TIMEOUT_MILLISECONDS)
            await self._broker.close()
            await self._deregister()

    async def _deregister(self) -> None:
        """Release this worker's rows, and remove it from the list of workers."""
        try:
            with wall.lifted():
                await work.requeue_all_of(self._heartbeat.id, self._services.ledger.clock())
                await self._heartbeat.deregister()
        except Exception as error:
            # During an outage, the worker's leases expire instead.
            if not is_outside_fault(error):
                raise

    async def drain(self, seconds: float) -> None:
        """Stop taking work, and wait up to `seconds` for the steps in flight to finish."""
        self._heartbeat.draining = True
        if self._running:
            await asyncio.wait(self._running, timeout=seconds)

    def _create_consumer(self) -> dramatiq.Worker:
        """Return a Dramatiq worker for these queues, with one thread for each message that it may hold."""
        limits = {queue: queue.lane.bound(self._slots[queue.lane]) + SPARE_SLOTS for queue in self._queues}
        self._broker.limit(limits)
        names = {self._broker.name_of(queue) for queue in self._queues}
        for name in names:
            self._broker.dramatiq.declare_queue(name)
        return dramatiq.Worker(
            self._broker.dramatiq, queues=names, worker_timeout=200, worker_threads=sum(limits.values())
        )

    def _declare_actor(self, step: Step, handler: Handler) -> "dramatiq.Actor[[int, int], None]":
        """Declare the Dramatiq actor that runs one step and records how long it took."""

        async def perform(id_: int, attempt: int) -> None:
            if self._heartbeat.draining:
                await self._decline(id_, attempt)
                return
            started = time.monotonic()
            # Use a separate task, so that Dramatiq does not see a cancellation as a failed message.
            task = asyncio.create_task(
                run_step(self._services, handler, id_, attempt, self._lease, self._heartbeat.id)
            )
            self._running.add(task)
            await asyncio.wait([task])
            self._running.discard(task)
            if not task.cancelled() and task.result():
                self._heartbeat.record_duration(step, time.monotonic() - started)

        queue_name = self._broker.name_of(step.queue)
        return dramatiq.actor(actor_name=step.value, queue_name=queue_name, broker=self._broker.dramatiq)(
            perform
        )

    async def _decline(self, id_: int, attempt: int) -> None:
        """Release a row that arrived while the worker was draining.

        The message is held until the worker stops, so that the broker sends no other in its place.
        """
        with wall.lifted(), suppress(Exception):  # During an outage, the row's lease expires instead.
            await work.requeue_unclaimed(id_, attempt, self._services.ledger.clock())
        await self._stopped.wait()

    async def _repeat_maintenance(self) -> None:
        while True:
            await asyncio.sleep(_MAINTENANCE_INTERVAL_SECONDS)
            with wall.lifted(), suppress(Exception):  # The relay already reports outages.
                await self._maintenance(self._services)

    async def _relay(self) -> None:
        """Send due work rows to the broker, on each commit or poll, until the worker starts draining."""
        with wall.lifted(), self._services.ledger.feed.alarm() as alarm:
            while not self._heartbeat.draining:
                try:
                    await self._hand_over()
                except Exception as error:
                    self._services.outages.report(error)
                    await asyncio.sleep(1)
                await wait_for_alarm(alarm, POLL_SECONDS)

    async def _hand_over(self) -> None:
        """Lease as many due work rows as this worker has room for, and send the broker a message for each."""
        clock, owner = self._services.ledger.clock, self._heartbeat.id
        for lane in await work.due_lanes(self._queues, clock()):
            now = clock()
            rows = await work.hand_over(
                lane, owner, self._slots[lane], now, now + self._lease, self._queues, self._scheduler
            )
            try:
                while rows:
                    message = self._actors[rows[0].step].message(rows[0].id, rows[0].attempt)
                    await self._broker.send(message.copy(queue_name=self._broker.name_of(rows[0].queue)))
                    del rows[0]
            except Unavailable:
                for row in rows:
                    await work.requeue_unclaimed(row.id, row.attempt, now)
                raise


def _share_event_loop() -> None:
    """Make Dramatiq run its async actors on the current event loop.

    Dramatiq's own middleware would start a second loop, and Tortoise works on only one.
    """
    thread = EventLoopThread(logging.getLogger(__name__))
    thread.loop.close()
    thread.loop = asyncio.get_running_loop()
    set_event_loop_thread(thread)
