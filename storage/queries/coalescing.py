"""Lets tasks that wake at the same time share one read."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")

_pending_reads: dict[Hashable, asyncio.Task[Any]] = {}


async def coalesce(key: Hashable, read: Callable[[], Awaitable[Result]]) -> Result:
    """Call `read` once for all the tasks that ask with the same key at the same time, and return its result.

    A task can join a read only before it starts, so nobody gets a result from before they asked. The read
    runs in the first caller's context, so the key must include everything that decides what a caller may see.
    """

    async def read_after_others_join() -> Result:
        try:
            await asyncio.sleep(0)
        finally:
            del _pending_reads[key]
        return await read()

    if key not in _pending_reads:
        _pending_reads[key] = asyncio.create_task(read_after_others_join())
        # Retrieve any exception, or asyncio would log it when every caller has been cancelled.
        _pending_reads[key].add_done_callback(lambda task: task.cancelled() or task.exception())
    result: Result = await asyncio.shield(_pending_reads[key])
    return result
