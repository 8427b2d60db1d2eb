"""Wakes waiting tasks when a corpus or anyone's access has changed, whichever process changed it.

The feed carries no data. Each subscriber reads what is new for itself, through the wall and at its own pace,
so a slow one delays nobody and none can miss an event.
"""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context

import structlog

from storage.database import is_outage, wall
from storage.models import AccessLog, Corpus

POLL_SECONDS = 0.2

ChangeCounters = dict[str | None, int]
"""Each corpus's change counter, by the corpus's name. The access log's counter is under None."""

log = structlog.get_logger()


async def wait_for_alarm(alarm: asyncio.Event, seconds: float) -> None:
    """Sleep until the alarm is set or the time is up, and then clear the alarm."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await alarm.wait()
    alarm.clear()


class Feed:
    """A source of notifications that a corpus has changed, shared by all the subscribers in one process.

    A single task polls the database on behalf of every caller of `follow`.
    """

    def __init__(self) -> None:
        self._alarms: set[asyncio.Event] = set()
        self._followers: dict[asyncio.Event, str | None] = {}
        self._poller: asyncio.Task[None] | None = None

    def notify(self) -> None:
        """Tell this process's polling loops that it has just written, so that they poll at once."""
        for alarm in self._alarms:
            alarm.set()

    @contextmanager
    def alarm(self) -> Iterator[asyncio.Event]:
        """Yield an `asyncio.Event` that every call of `notify` sets, for the duration of the block."""
        alarm = asyncio.Event()
        self._alarms.add(alarm)
        try:
            yield alarm
        finally:
            self._alarms.discard(alarm)

    async def follow(self, corpus: str | None) -> AsyncGenerator[None, None]:
        """Yield at once, and again whenever the named corpus or anyone's access changes.

        Changes that come close together give one yield. With `corpus` None, only access is followed.
        """
        changed = asyncio.Event()
        self._followers[changed] = corpus
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll(), context=Context())
        try:
            while True:
                yield
                await changed.wait()
                changed.clear()
        finally:
            del self._followers[changed]

    async def close(self) -> None:
        if self._poller:
            self._poller.cancel()
            await asyncio.wait([self._poller])

    async def _poll(self) -> None:
        """Poll the change counters while there are followers. Log only the first of consecutive failures."""
        seen: ChangeCounters = {}
        is_failing = False
        with wall.lifted(), self.alarm() as alarm:
            while self._followers:
                try:
                    seen, is_failing = await self._wake_followers(seen), False
                except Exception as error:
                    if not is_failing:
                        log.warning(
                            "cannot poll for changes", cause=str(error), exc_info=not is_outage(error)
                        )
                    is_failing = True
                await wait_for_alarm(alarm, POLL_SECONDS)

    async def _wake_followers(self, seen: ChangeCounters) -> ChangeCounters:
        """Read the change counters, and wake each subscriber whose counter differs from that in `seen`.

        A change to the access log's counter wakes them all. Return the counters that were read.
        """
        followed = Corpus.filter(name__in=set(filter(None, self._followers.values())))
        counters: ChangeCounters = dict(await followed.values_list("name", "revision"))
        access = await AccessLog.first()
        counters[None] = access.head_seq if access else 0
        for changed, name in self._followers.items():
            if any(counters.get(each) != seen.get(each) for each in (name, None)):
                changed.set()
        return counters
