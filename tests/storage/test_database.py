import asyncio
from contextlib import asynccontextmanager
from contextvars import Context
from uuid import uuid4

import pytest
from filelock import FileLock

from storage import database
from storage.database import wall
from storage.models import Corpus


def apart(coroutine):
    """As another request would run it: outside the caller's transaction."""

    async def lifted():
        with wall.lifted():
            return await coroutine

    return asyncio.create_task(lifted(), context=Context())


async def revision():
    return (await Corpus.get(name="default")).revision


async def set_revision(number):
    await Corpus.filter(name="default").update(revision=number)


@pytest.mark.both_deployments
async def test_a_read_does_not_wait_for_a_write_and_sees_none_of_it(idle):
    await set_revision(1)
    async with database.transaction():
        await set_revision(2)
        assert await asyncio.wait_for(apart(revision()), 30) == 1
    assert await revision() == 2


@pytest.mark.both_deployments
async def test_a_snapshot_holds_up_no_write_and_sees_none(idle):
    await set_revision(1)
    async with database.snapshot():
        assert await revision() == 1
        await asyncio.wait_for(apart(set_revision(2)), 30)
        assert await revision() == 1
    assert await revision() == 2


@pytest.mark.both_deployments
async def test_a_transaction_cancelled_at_any_point_is_whole_or_absent_and_frees_the_database(idle):
    async def write_twice(number):
        async with database.transaction():
            await set_revision(number)
            await set_revision(number + 1)

    await set_revision(1)
    for turns in range(1, 60):
        task = apart(write_twice(2 * turns))
        for _ in range(turns):
            await asyncio.sleep(0.00002)
        task.cancel()
        await asyncio.wait([task])
        async with database.transaction():
            assert await revision() % 2 == 1


@pytest.mark.both_deployments
async def test_a_list_may_be_longer_than_a_statement_has_parameters(idle):
    default = await Corpus.get(name="default")
    ids, names, numbers = [uuid4() for _ in range(40_000)], map(str, range(40_000)), range(-40_000, -1)
    assert await Corpus.filter(id__in=ids).count() == 0
    assert await Corpus.filter(id__in={*ids, default.id}) == [default]
    assert await Corpus.filter(id__not_in=ids) == [default]
    assert await Corpus.filter(id__not_in=[*ids, default.id]) == []
    assert await Corpus.filter(revision__in=[*numbers, default.revision]) == [default]
    async with database.transaction():
        assert await Corpus.filter(name__in=[*names, "default"]).update(revision=7) == 1


@asynccontextmanager
async def writing_from_another_process(path):
    """A second client has locks of its own, as another process would."""
    other = database.sqlite.Client(str(path), connection_name="other")
    try:
        async with other.transaction():
            yield
    finally:
        await other.close()


@pytest.mark.embedded
async def test_waiting_for_another_process_can_be_cancelled(idle):
    async with writing_from_another_process(database.connection().filename):
        waiting = apart(set_revision(99))
        await asyncio.sleep(0.05)
        assert await revision() != 99
        waiting.cancel()
        await asyncio.wait([waiting])
    await set_revision(3)
    assert await revision() == 3


@pytest.mark.embedded
async def test_a_process_that_writes_without_pause_lets_another_in(idle):
    path, done = database.connection().filename, asyncio.Event()

    async def write_once():
        async with writing_from_another_process(path):
            done.set()

    async with database.transaction():
        other = apart(write_once())
        await asyncio.sleep(0.05)
    async with database.transaction():
        assert done.is_set()
    await other


@pytest.mark.embedded
async def test_a_write_gives_up_on_a_process_that_keeps_the_lock(idle, monkeypatch):
    monkeypatch.setattr(database.write_lock, "_MAX_WRITE_WAIT_SECONDS", 0.01)
    async with writing_from_another_process(database.connection().filename):
        with pytest.raises(database.OUTAGE_ERRORS, match="kept the database locked") as raised:
            await set_revision(99)
    await set_revision(3)
    assert (database.is_outage(raised.value), await revision()) == (True, 3)


@pytest.mark.embedded
async def test_a_process_that_froze_while_it_waited_stops_no_write(idle, monkeypatch):
    monkeypatch.setattr(database.write_lock, "_MAX_QUEUE_WAIT_SECONDS", 0.01)
    with FileLock(f"{database.connection().filename}.queue.lock"):
        await set_revision(3)
    assert await revision() == 3


@pytest.mark.embedded
async def test_a_write_waits_for_an_earlier_release_which_locks_with_filelock(idle):
    with FileLock(f"{database.connection().filename}.write.lock"):
        waiting = apart(set_revision(99))
        assert await asyncio.wait([waiting], timeout=0.05) == (set(), {waiting})
    await waiting
    assert await revision() == 99
