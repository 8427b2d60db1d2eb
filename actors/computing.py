"""Runs the CPU-heavy part of a request off the event loop, with corpora taking turns."""

import asyncio
from collections.abc import Callable
from typing import ParamSpec, TypeVar
from uuid import UUID
from weakref import WeakValueDictionary

from actors.cpu import Crashed
from actors.services import Services
from domain.errors import Unavailable

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

LONGEST_IN_THREAD = 200_000
"""In characters. Work on this much takes some milliseconds, less than a subprocess takes to start."""

_PICTURES_AT_ONCE = 2

_turns: WeakValueDictionary[UUID, asyncio.Lock] = WeakValueDictionary()
_report_turns: WeakValueDictionary[UUID, asyncio.Lock] = WeakValueDictionary()
_picture_turns: WeakValueDictionary[UUID, asyncio.Semaphore] = WeakValueDictionary()


def picture_turn(corpus_id: UUID) -> asyncio.Semaphore:
    """Returns what to hold while a picture is drawn or compared, so that no corpus fills the pool's queue."""
    return _picture_turns.setdefault(corpus_id, asyncio.Semaphore(_PICTURES_AT_ONCE))


def report_turn(corpus_id: UUID) -> asyncio.Lock:
    """Returns a lock to make a corpus's reports one by one: each holds a connection and much memory."""
    return _report_turns.setdefault(corpus_id, asyncio.Lock())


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
    async with _turns.setdefault(corpus_id, asyncio.Lock()):
        try:
            return await services.prompt_cpu.run(function, *args, **kwargs)
        except Crashed as crash:
            raise Unavailable(f"The answer could not be worked out: {crash}.") from crash
