import asyncio
from datetime import timedelta
from uuid import uuid4

import pytest

from domain.audit.events import Cause, Trigger
from domain.documents.states import DocumentState
from domain.errors import Refusal
from domain.work import Lane, Step
from storage.ledger.change import Stale
from storage.models import AuditEvent, Corpus, Document, Work
from storage.queue import work

pytestmark = pytest.mark.both_deployments

CAUSE = Cause(Trigger.AUTOMATIC, "test", "trace")
LEASE = timedelta(seconds=15)


@pytest.fixture
async def document(idle):
    await idle.submit({"a.txt": b"A valve."})
    return await Document.get()


def changing(idle, document):
    return idle.services.ledger.change(document.corpus_id, CAUSE)


async def hand_over(now, bound=5, owner=None):
    return await work.hand_over(Lane.CPU, owner or uuid4(), bound, now, now + LEASE)


async def test_a_change_is_all_or_nothing(idle, document):
    async def break_off():
        async with changing(idle, document) as change:
            await change.move(document, DocumentState.NORMALIZED)
            await change.enqueue(Step.EXTRACT_TEXT, document)
            await change.close()
            raise KeyError

    events = await AuditEvent.all().count()
    with pytest.raises(KeyError):
        await break_off()
    assert (await Document.get()).state is DocumentState.INGESTED
    assert [row.step for row in await Work.all()] == [Step.INSPECT]
    assert await AuditEvent.all().count() == events
    assert await idle.faults() == []


async def test_a_move_that_the_table_lacks_is_refused(idle, document):
    with pytest.raises(Refusal, match="Allowed from here: NORMALIZED, FAILED"):
        async with changing(idle, document) as change:
            await change.move(document, DocumentState.READY)


async def test_of_two_moves_from_one_version_one_wins(idle, document):
    async def move(copy):
        async with changing(idle, document) as change:
            await change.move(copy, DocumentState.NORMALIZED)

    results = await asyncio.gather(move(document), move(await Document.get()), return_exceptions=True)
    assert sorted(isinstance(result, Stale) for result in results) == [False, True]
    assert await AuditEvent.filter(to_state="NORMALIZED").count() == 1


async def test_concurrent_writers_leave_one_unbroken_chain(idle, document):
    async def write(number):
        async with changing(idle, document) as change:
            change.note(document, "TESTED", "née ☃", number=number, share=1 / 3, tiny=1e-7)

    before = (await Corpus.get()).head_seq
    await asyncio.gather(*map(write, range(40)))
    assert (await Corpus.get()).head_seq == before + 40
    assert await idle.faults() == []


async def test_cancelling_at_any_moment_leaks_no_lock(idle, document):
    async def write():
        async with changing(idle, document) as change:
            change.note(document, "TESTED")

    for turns in range(60):
        task = asyncio.create_task(write())
        for _ in range(turns):
            await asyncio.sleep(0.0002 * (turns > 20))
        task.cancel()
        await asyncio.wait([task])
    await asyncio.wait_for(write(), 30)
    assert await idle.faults() == []


async def test_a_row_has_one_owner_until_its_lease_ends(idle, document):
    now = idle.clock()
    handed = [row for rows in await asyncio.gather(*(hand_over(now) for _ in range(5))) for row in rows]
    assert len(handed) == 1
    first = await work.claim(handed[0].id, handed[0].attempt, now, LEASE, uuid4())
    assert await work.claim(first.id, first.attempt, now, LEASE, uuid4()) is None

    (again,) = await hand_over(now + LEASE)
    second = await work.claim(again.id, again.attempt, now + LEASE, LEASE, uuid4())
    assert not await work.renew(first, now + 2 * LEASE, LEASE)
    assert not await work.finish(first, now)
    assert await work.finish(second, now)
    assert not await Work.exists()


async def test_a_step_asked_for_while_it_runs_runs_once_more(idle, document):
    (handed,) = await hand_over(idle.clock())
    running = await work.claim(handed.id, handed.attempt, idle.clock(), LEASE, uuid4())
    for _ in range(3):
        async with changing(idle, document) as change:
            await change.enqueue(Step.INSPECT, document)
    assert await hand_over(idle.clock()) == []
    assert await work.finish(running, idle.clock())
    assert len(await hand_over(idle.clock())) == 1


async def test_the_most_urgent_rows_are_handed_over_a_few_at_a_time(idle, document):
    async with changing(idle, document) as change:
        for step, part in [(Step.CUT_FIGURES, 1), (Step.READ_PAGES, 9), (Step.READ_PAGES, 1)]:
            await change.enqueue(step, document, part)
    owner = uuid4()
    handed = await hand_over(idle.clock(), 1, owner)
    assert [(row.step, row.part) for row in handed] == [(Step.INSPECT, 0), (Step.READ_PAGES, 1)]
    assert await hand_over(idle.clock(), 1, owner) == []
