import asyncio

import pytest

from storage.queries.coalescing import coalesce


class Counter:
    def __init__(self):
        self.reads, self.started, self.may_end = 0, asyncio.Event(), asyncio.Event()

    async def read(self):
        self.reads += 1
        mine = self.reads
        self.started.set()
        await self.may_end.wait()
        return mine


async def test_those_who_ask_together_share_a_read_and_a_latecomer_gets_a_newer_one():
    counter = Counter()
    early = [asyncio.create_task(coalesce(key, counter.read)) for key in ("a", "a", "b")]
    await counter.started.wait()
    late = asyncio.create_task(coalesce("a", counter.read))
    counter.may_end.set()
    assert await asyncio.gather(*early, late) == [1, 1, 2, 3]


async def test_one_who_leaves_does_not_end_the_read_for_the_others():
    counter = Counter()
    leaving, staying = (asyncio.create_task(coalesce("a", counter.read)) for _ in range(2))
    await counter.started.wait()
    leaving.cancel()
    counter.may_end.set()
    assert await staying == 1
    with pytest.raises(asyncio.CancelledError):
        await leaving
