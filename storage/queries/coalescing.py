"""Lets many tasks that wake together make one read between them."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")

_gathering: dict[Hashable, asyncio.Task[Any]] = {}


async def coalesce(key: Hashable, read: Callable[[], Awaitable[Result]]) -> Result:
    """A read is joined only before it starts, so nobody is given a result from before they asked.

    It runs as the first to ask, so the key must hold all that decides what they may see.
    """

    async def gathered() -> Result:
        try:
            await asyncio.sleep(0)
        finally:
            del _gathering[key]
        return await read()

    if key not in _gathering:
        _gathering[key] = asyncio.create_task(gathered())
        # Everybody may have left by the time that it fails.
        _gathering[key].add_done_callback(lambda task: task.cancelled() or task.exception())
    result: Result = await asyncio.shield(_gathering[key])
    return result
