"""The Dramatiq actors, and the relay that hands them the work table's due rows."""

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
from domain.work import SPARE_PLACES, Lane, Queue, Step
from storage.database import wall
from storage.ledger.feed import POLL_SECONDS, nap
from storage.queue import work
from storage.queue.fairness import FairScheduler

# With its broker gone, Dramatiq would try for ever to acknowledge a message.
_STOP_MILLISECONDS = 2000
_UPKEEP_SECONDS = 600


class Worker:
    """A message is only a row's id and attempt. The table holds the rest, so it may be lost or repeated.

    Each worker has a relay, which sends as many messages as the worker has room for. Any worker may get them.
    """

    def __init__(
        self,
        services: Services,
        handlers: Mapping[Step, Handler],
        upkeep: Callable[[Services], Awaitable[None]],
        lease: timedelta,
        queues: Collection[Queue],
    ) -> None:
        """`upkeep` is called as the worker starts, and then every ten minutes."""
        self._upkeep = upkeep
        self._services, self._lease, self._queues = services, lease, queues
        self._broker = services.open_broker()
        self._heartbeat = Heartbeat(services, queues, lease)
        self._slots = {
            Lane.QUICK: 3,
            Lane.NETWORK: 3,
            Lane.CPU: services.cpu.slots,
            Lane.MODEL: services.llm.concurrency,
        }
        self._actors = {step: self._actor(step, handler) for step, handler in handlers.items()}
        self._running: set[asyncio.Task[bool]] = set()
        self._stopped = asyncio.Event()
        self._turns = FairScheduler()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        """On leaving, steps in flight are cut off and given back, for any worker to run again."""
        _share_event_loop()
        with wall.lifted():
            # A restart may have brought what paused work waits for: a model, or a new key.
            await work.wake_paused(self._services.ledger.clock())
            await self._upkeep(self._services)
        consumer = self._consumer()
        consumer.start()
        chores = [
            asyncio.create_task(each, context=Context())
            for each in (self._relay(), self._heartbeat.keep(), self._repeat_upkeep())
        ]
        try:
            yield self
        finally:
            self._heartbeat.draining = True
            self._stopped.set()
            for task in (*chores, *self._running):
                task.cancel()
            await asyncio.wait([*chores, *self._running])
            await asyncio.to_thread(consumer.stop, _STOP_MILLISECONDS)
            await self._broker.close()
            await self._leave()

    async def _leave(self) -> None:
        try:
            with wall.lifted():
                await work.abandon(self._heartbeat.id, self._services.ledger.clock())
                await self._heartbeat.leave()
        except Exception as error:  # Its leases run out instead.
            if not is_outside_fault(error):
                raise

    async def drain(self, seconds: float) -> None:
        """Takes no more work, and waits up to this long for the steps in flight."""
        self._heartbeat.draining = True
        if self._running:
            await asyncio.wait(self._running, timeout=seconds)

    def _consumer(self) -> dramatiq.Worker:
        most = {queue: queue.lane.bound(self._slots[queue.lane]) + SPARE_PLACES for queue in self._queues}
        self._broker.limit(most)
        names = {self._broker.name_of(queue) for queue in self._queues}
        for name in names:
            self._broker.dramatiq.declare_queue(name)
        return dramatiq.Worker(
            self._broker.dramatiq, queues=names, worker_timeout=200, worker_threads=sum(most.values())
        )

    def _actor(self, step: Step, handler: Handler) -> "dramatiq.Actor[[int, int], None]":
        async def perform(id_: int, attempt: int) -> None:
            if self._heartbeat.draining:
                await self._decline(id_, attempt)
                return
            started = time.monotonic()
            # A task of its own, so that cutting it off does not reach Dramatiq as a failed message.
            task = asyncio.create_task(
                run_step(self._services, handler, id_, attempt, self._lease, self._heartbeat.id)
            )
            self._running.add(task)
            await asyncio.wait([task])
            self._running.discard(task)
            if not task.cancelled() and task.result():
                self._heartbeat.timed(step, time.monotonic() - started)

        queue_name = self._broker.name_of(step.queue)
        return dramatiq.actor(actor_name=step.value, queue_name=queue_name, broker=self._broker.dramatiq)(
            perform
        )

    async def _decline(self, id_: int, attempt: int) -> None:
        """Gives the row back, but holds on to the message, so that the broker sends no other in its place."""
        with wall.lifted(), suppress(Exception):  # In an outage, its lease runs out.
            await work.give_back(id_, attempt, self._services.ledger.clock())
        await self._stopped.wait()

    async def _repeat_upkeep(self) -> None:
        while True:
            await asyncio.sleep(_UPKEEP_SECONDS)
            with wall.lifted(), suppress(Exception):  # The relay reports an outage.
                await self._upkeep(self._services)

    async def _relay(self) -> None:
        with wall.lifted(), self._services.ledger.feed.alarm() as alarm:
            while not self._heartbeat.draining:
                try:
                    await self._hand_over()
                except Exception as error:
                    self._services.outages.report(error)
                    await asyncio.sleep(1)
                await nap(alarm, POLL_SECONDS)

    async def _hand_over(self) -> None:
        clock, owner = self._services.ledger.clock, self._heartbeat.id
        for lane in await work.due_lanes(self._queues, clock()):
            now = clock()
            rows = await work.hand_over(
                lane, owner, self._slots[lane], now, now + self._lease, self._queues, self._turns
            )
            try:
                while rows:
                    message = self._actors[rows[0].step].message(rows[0].id, rows[0].attempt)
                    await self._broker.send(message.copy(queue_name=self._broker.name_of(rows[0].queue)))
                    del rows[0]
            except Unavailable:
                for row in rows:
                    await work.give_back(row.id, row.attempt, now)
                raise


def _share_event_loop() -> None:
    """Dramatiq's own middleware would start a second loop, and Tortoise works on only one."""
    thread = EventLoopThread(logging.getLogger(__name__))
    thread.loop.close()
    thread.loop = asyncio.get_running_loop()
    set_event_loop_thread(thread)
