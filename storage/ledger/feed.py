"""Tells waiting tasks that a corpus or anyone's access has changed, whichever process changed it.

It carries no data. Each subscriber reads what is new for itself, through the wall and at its own pace,
so a slow one holds up nobody and none can miss an event.
"""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context

import structlog

from storage.database import is_outage, wall
from storage.models import AccessLog, Corpus

POLL_SECONDS = 0.2

Revisions = dict[str | None, int]
"""By corpus name. The access log's is under None."""

log = structlog.get_logger()


async def nap(alarm: asyncio.Event, seconds: float) -> None:
    """Sleeps until the alarm is set or the time is up."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await alarm.wait()
    alarm.clear()


class Feed:
    def __init__(self) -> None:
        self._alarms: set[asyncio.Event] = set()
        self._followers: dict[asyncio.Event, str | None] = {}
        self._poller: asyncio.Task[None] | None = None

    def notice(self) -> None:
        """This process has written something. It only saves the pollers their wait."""
        for alarm in self._alarms:
            alarm.set()

    @contextmanager
    def alarm(self) -> Iterator[asyncio.Event]:
        """An event that every notice sets."""
        alarm = asyncio.Event()
        self._alarms.add(alarm)
        try:
            yield alarm
        finally:
            self._alarms.discard(alarm)

    async def follow(self, corpus: str | None) -> AsyncGenerator[None, None]:
        """Yield at once, and again after any number of changes to access or to the corpus of this name."""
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
        seen: Revisions = {}
        is_out = False
        with wall.lifted(), self.alarm() as alarm:
            while self._followers:
                try:
                    seen, is_out = await self._wake(seen), False
                except Exception as error:
                    if not is_out:
                        log.warning("subscribers wait", cause=str(error), exc_info=not is_outage(error))
                    is_out = True
                await nap(alarm, POLL_SECONDS)

    async def _wake(self, seen: Revisions) -> Revisions:
        followed = Corpus.filter(name__in=set(filter(None, self._followers.values())))
        revisions: Revisions = dict(await followed.values_list("name", "revision"))
        access = await AccessLog.first()
        revisions[None] = access.head_seq if access else 0
        for changed, name in self._followers.items():
            if any(revisions.get(each) != seen.get(each) for each in (name, None)):
                changed.set()
        return revisions
