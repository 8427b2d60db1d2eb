"""Decides whose call gets the next free subprocess, so that corpora take turns at a pool."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum, auto
from uuid import UUID

current_corpus_id: ContextVar[UUID | None] = ContextVar("working_for", default=None)
"""The id of the corpus that the current step or request is for. The scheduler charges pool calls to it."""


@contextmanager
def on_behalf_of(corpus_id: UUID) -> Iterator[None]:
    """Attribute the subprocess calls made inside the block to this corpus, for fair scheduling."""
    token = current_corpus_id.set(corpus_id)
    try:
        yield
    finally:
        current_corpus_id.reset(token)


class Place(Enum):
    """Where a call runs: in one of the pool's ordinary slots, or in its one spare subprocess."""

    SLOT = auto()
    SPARE = auto()


@dataclass(eq=False)
class _Call:
    """A call to the pool. Its `place` is None while it waits."""

    corpus_id: UUID | None
    admitted: asyncio.Future[None]
    place: Place | None = None


class Scheduler:
    """A fair queue for a pool's subprocesses.

    A free slot goes to the corpus with the fewest calls running, and then to the call that came first. One
    call may take minutes and cannot be paused. So when other corpora hold every slot, a corpus with no call
    running gets the one spare place.
    """

    def __init__(self, slots: int) -> None:
        self._free = {Place.SLOT: slots, Place.SPARE: 1}
        self._calls: list[_Call] = []

    @asynccontextmanager
    async def place(self) -> AsyncIterator[Place]:
        """Wait until the current corpus is given a subprocess, and reserve it until the block ends."""
        call = _Call(current_corpus_id.get(), asyncio.get_running_loop().create_future())
        self._calls.append(call)
        try:
            self._admit()
            await asyncio.shield(call.admitted)
            assert call.place
            yield call.place
        finally:
            self._calls.remove(call)
            if call.place:
                self._free[call.place] += 1
                self._admit()

    def _admit(self) -> None:
        """Give free subprocesses to waiting calls, favouring the corpora with the fewest calls running."""
        while waiting := [call for call in self._calls if call.place is None]:
            running = Counter(call.corpus_id for call in self._calls if call.place)
            call = min(waiting, key=lambda each: running[each.corpus_id])
            if self._free[Place.SLOT]:
                call.place = Place.SLOT
            elif self._free[Place.SPARE] and not running[call.corpus_id]:
                call.place = Place.SPARE
            else:
                return
            self._free[call.place] -= 1
            call.admitted.set_result(None)
