"""Runs the CPU-heavy part of a request off the event loop, with corpora taking turns."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import ParamSpec, TypeVar
from uuid import UUID
from weakref import WeakValueDictionary

from actors.runtime.pool.processes import Crashed
from actors.runtime.pool.scheduler import on_behalf_of
from actors.runtime.services import Services
from domain.errors import Unavailable

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MAX_CHARACTERS_IN_THREAD = 200_000
"""The longest input, in characters, that is processed in a thread and not in a subprocess.

Work on this much takes a few milliseconds, which is less than a subprocess takes to start.
"""

_MAX_CONCURRENT_PICTURES = 2

_Semaphores = WeakValueDictionary[UUID, asyncio.Semaphore]
_subprocess_semaphores, _report_semaphores, _picture_semaphores = _Semaphores(), _Semaphores(), _Semaphores()


def limit_picture_work(corpus_id: UUID) -> AbstractAsyncContextManager[None]:
    """Return a context manager that limits how many pictures a corpus renders or compares at once.

    The limit keeps one corpus from filling the subprocess pool's queue.
    """
    return _acquire(corpus_id, _picture_semaphores, _MAX_CONCURRENT_PICTURES)


def report_lock(corpus_id: UUID) -> AbstractAsyncContextManager[None]:
    """Return a lock that lets a corpus build only one report at a time.

    Each report holds a database connection and a lot of memory.
    """
    return _acquire(corpus_id, _report_semaphores)


@asynccontextmanager
async def _acquire(corpus_id: UUID, semaphores: _Semaphores, limit: int = 1) -> AsyncIterator[None]:
    """Hold the corpus's semaphore during the block, and attribute subprocess calls in it to the corpus."""
    async with semaphores.setdefault(corpus_id, asyncio.Semaphore(limit)):
        with on_behalf_of(corpus_id):
            yield


async def compute(
    services: Services,
    corpus_id: UUID,
    characters: int,
    function: Callable[Arguments, Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """Call a pure function in a thread or a subprocess, and return its result.

    `characters` is the size of the input. Above `MAX_CHARACTERS_IN_THREAD` a subprocess is used, since a
    thread shares the interpreter with every request and cannot be stopped. A corpus gets one such subprocess
    at a time, which is killed if the request is cancelled. Raise `Unavailable` if it crashes.
    """
    if characters <= MAX_CHARACTERS_IN_THREAD:
        return await asyncio.to_thread(function, *args, **kwargs)
    async with _acquire(corpus_id, _subprocess_semaphores):
        try:
            return await services.interactive_cpu.run(function, *args, **kwargs)
        except Crashed as crash:
            raise Unavailable(f"The answer could not be computed: {crash}.") from crash
