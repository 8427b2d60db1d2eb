import asyncio
from datetime import timedelta
from uuid import uuid4

import numpy as np
import pytest

from actors.runtime.embedders import Embedders
from actors.runtime.pool.scheduler import Place, Scheduler, current_corpus_id
from actors.runtime.services import automatic_cause
from actors.search import indexing
from domain.work import CHUNKS_PER_RANGE, Lane, Step
from engines import formats
from engines.embedding import LocalEmbedder
from storage.models import Corpus, Document, Embedding, Work
from storage.queue import work
from storage.queue.fairness import FairScheduler
from tests.support.faults import InterceptingPool
from tests.support.files import prose
from tests.support.harness import LEASE, eventually


class Flat(LocalEmbedder):
    """Stands in for the model, where only the order of the work matters."""

    def is_present(self):
        return True

    def embed(self, texts):
        return [np.ones((1, 4)) for _ in texts]


class InThread:
    """Runs the stand-in here, since a subprocess cannot import it."""

    def __init__(self, pool):
        self.slots, self._pool = pool.slots, pool

    async def run(self, function, *arguments):
        if isinstance(getattr(function, "__self__", None), Flat):
            return function(*arguments)
        return await self._pool.run(function, *arguments)


def notes(count):
    return {f"{number}.txt": f"Note {number}.".encode() for number in range(count)}


async def none_of(rows):
    return not await rows.exists()


async def create(leadline, *names):
    for name in names:
        await leadline.ask(
            "mutation($name: String!) { createCorpus(name: $name) { errors { code } } }", name=name
        )


@pytest.mark.both_deployments
async def test_a_note_settles_while_another_corpus_holds_every_slot(idle, cpu):
    async def for_ever_if_long(run, path):
        if path.stat().st_size > 100:
            await asyncio.Future()
        return await run(formats.detect, path)

    await create(idle, "busy")
    await idle.submit({f"{number}.txt": prose(f"valve {number}") for number in range(6)}, corpus="busy")
    holding = InterceptingPool(cpu, formats.detect, for_ever_if_long)

    async def is_full():
        return holding.calls == Lane.CPU.bound(cpu.slots)

    async with idle.working(cpu=holding):
        await eventually(is_full)
        assert (await idle.ingest(notes(1)))["0.txt"]["state"] == "READY"
        assert await Work.filter(corpus__name="busy", status="RUNNING").count() == Lane.CPU.bound(cpu.slots)


async def test_corpora_take_turns_however_much_each_has_waiting(idle):
    names = [f"matter {number}" for number in range(6)]
    await create(idle, *names)
    for name in names:
        await idle.submit(notes(6), corpus=name)
    owner, turns, out, served = uuid4(), FairScheduler(), [], []
    while len(served) < 18:
        now = idle.clock()
        handed = await work.hand_over(Lane.CPU, owner, 1, now, now + LEASE, turns=turns)
        served += [row.corpus_id for row in handed]
        out += handed
        await out.pop(0).delete()
    assert [len(set(served[first : first + 6])) for first in (0, 6, 12)] == [6, 6, 6]


async def test_a_free_subprocess_goes_to_the_corpus_with_the_fewest_and_one_with_none_gets_the_spare():
    admission, places, ends, calls = Scheduler(slots=2), {}, {}, []

    async def call(name):
        current_corpus_id.set(name[0])
        async with admission.place() as places[name]:
            await ends[name].wait()

    async def after(*names, ending=()):
        for name in names:
            ends[name] = asyncio.Event()
            calls.append(asyncio.create_task(call(name)))
        for name in ending:
            ends[name].set()
        for _ in range(10):
            await asyncio.sleep(0)
        return {name: place for name, place in places.items() if not ends[name].is_set()}

    assert await after("a1", "a2", "a3") == {"a1": Place.SLOT, "a2": Place.SLOT}
    assert await after("b1", "c1") == {"a1": Place.SLOT, "a2": Place.SLOT, "b1": Place.SPARE}
    assert list(await after(ending=["a1"])) == ["a2", "b1", "c1"]
    calls[1].cancel()
    assert (await after())["a3"] is Place.SLOT
    await after(ending=ends)
    assert all(each.done() for each in calls)


async def test_long_texts_are_embedded_a_range_in_turn_and_a_later_note_does_not_wait_for_them(idle, cpu):
    adapters = {"cpu": InThread(cpu), "embedders": Embedders(Flat("leadline/flat", may_download=False))}
    await idle.submit({f"{topic}.txt": prose(topic, 450) for topic in ("valve", "cam")})
    later = Work.filter(step=Step.EMBED, part=1)

    async def both_have_begun():
        return await later.count() == 2

    await idle.work_by_hand(until=both_have_begun, **adapters)
    await idle.submit(notes(1))
    await idle.work_by_hand(until=lambda: Document.exists(filename="0.txt", settled=True), **adapters)
    assert await Embedding.all().count() == 2 * CHUNKS_PER_RANGE + 1
    await idle.work_by_hand(until=lambda: none_of(later), **adapters)
    assert await Work.filter(step=Step.EMBED).values_list("part", flat=True) == [2, 2]
    documents = await idle.worked_through(**adapters)
    assert await Embedding.all().count() == sum(each["chunkCount"] for each in documents.values())


async def test_a_range_that_is_asked_for_again_leaves_the_next_to_its_own_row(idle, cpu):
    """Otherwise two rows would run side by side to the document's end, and pay for every vector twice."""
    adapters = {"cpu": InThread(cpu), "embedders": Embedders(Flat("leadline/flat", may_download=False))}
    await idle.submit({"valve.txt": prose("valve", 250)})
    await idle.work_by_hand(until=lambda: Work.exists(step=Step.EMBED, part=1), **adapters)
    document = await Document.get()
    async with idle.services.ledger.change(document.corpus_id, automatic_cause()) as change:
        await change.enqueue(Step.EMBED, document, 0)
    await idle.work_by_hand(until=lambda: none_of(Work.filter(step=Step.EMBED, part=0)), **adapters)
    assert await Embedding.all().count() == CHUNKS_PER_RANGE
    await idle.work_by_hand(**adapters)
    assert await Embedding.all().count() == document.chunk_count > CHUNKS_PER_RANGE


@pytest.mark.both_deployments
async def test_setting_the_clock_back_delays_no_work_and_cuts_no_lease_short(idle):
    await idle.submit(notes(3))
    now = idle.clock()
    leased, waiting = await work.hand_over(Lane.CPU, uuid4(), 1, now, now + LEASE)
    await work.requeue_unclaimed(waiting.id, waiting.attempt, now)
    idle.clock.ahead = -timedelta(hours=1)
    await idle.work_by_hand()
    assert await Work.filter(holds=True).values_list("id", flat=True) == [leased.id]
    idle.clock.ahead += LEASE
    assert [each["state"] for each in (await idle.worked_through()).values()] == ["READY"] * 3


async def test_lost_documents_are_asked_for_in_short_transactions(idle):
    corpus = await Corpus.get()
    await indexing.queue_indexing(idle.services, corpus.id, [uuid4() for _ in range(120)])
    assert (await Work.all().count(), (await Corpus.get()).revision - corpus.revision) == (120, 3)
