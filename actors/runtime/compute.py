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

LONGEST_IN_THREAD = 200_000
"""In characters. Work on this much takes some milliseconds, less than a subprocess takes to start."""

_PICTURES_AT_ONCE = 2

_Turns = WeakValueDictionary[UUID, asyncio.Semaphore]
_subprocess_turns, _report_turns, _picture_turns = _Turns(), _Turns(), _Turns()


def picture_turn(corpus_id: UUID) -> AbstractAsyncContextManager[None]:
    """Returns what to hold while a picture is drawn or compared, so that no corpus fills the pool's queue."""
    return _turn(corpus_id, _picture_turns, _PICTURES_AT_ONCE)


def report_turn(corpus_id: UUID) -> AbstractAsyncContextManager[None]:
    """Returns a lock to make a corpus's reports one by one: each holds a connection and much memory."""
    return _turn(corpus_id, _report_turns)


@asynccontextmanager
async def _turn(corpus_id: UUID, turns: _Turns, at_once: int = 1) -> AsyncIterator[None]:
    async with turns.setdefault(corpus_id, asyncio.Semaphore(at_once)):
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
    """Calls a pure function whose input is about `characters` long.

    A thread shares the interpreter with every request and cannot be stopped, so long work goes to a
    subprocess, which dies when the request is cancelled. A corpus takes one such subprocess at a time.
    """
    if characters <= LONGEST_IN_THREAD:
        return await asyncio.to_thread(function, *args, **kwargs)
    async with _turn(corpus_id, _subprocess_turns):
        try:
            return await services.prompt_cpu.run(function, *args, **kwargs)
        except Crashed as crash:
            raise Unavailable(f"The answer could not be worked out: {crash}.") from crash
