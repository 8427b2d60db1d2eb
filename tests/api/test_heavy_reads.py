"""A read takes no write lock, and heavy work is done neither on the event loop nor under the lock."""

import asyncio
import json
import threading
import time
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from uuid import uuid4

import pytest

from actors.access import tokens
from actors.documents import citations, editing
from actors.patents.record import KIND
from actors.runtime import compute as runtime_compute
from actors.runtime.pool.processes import CpuPool
from domain.access.roles import Role
from domain.documents.kinds import DocumentKind
from storage.database import wall
from storage.models import Corpus, Page
from storage.queries import batches
from tests.support.files import drawing, pdf, prose, web_page
from tests.support.harness import eventually

MAKE_PATENT = """mutation($id: ID!) { editDocument(id: $id, changes: {kind: PATENT}) {
  errors { code } document { patent { claims { number } } } } }"""


@asynccontextmanager
async def locked_by_another(leadline):
    taken, done = asyncio.Event(), asyncio.Event()

    async def hold():
        async with leadline.services.ledger.lock((await Corpus.get()).id):
            taken.set()
            await done.wait()

    holder = asyncio.create_task(hold())
    await taken.wait()
    try:
        yield
    finally:
        done.set()
        await holder


@pytest.mark.both_deployments
async def test_reports_and_verify_go_on_while_the_corpus_is_locked(idle):
    (document,) = (await idle.worked_through({"a.txt": prose("valve", 9)})).values()
    viewer, corpus = await tokens.create("viewer", {"default": Role.VIEWER}), await Corpus.get()
    query = """query($corpus: ID!, $document: ID!) { graphExport
      whole: provenance(id: $corpus) part: provenance(id: $document, format: HTML) }"""
    async with locked_by_another(idle), asyncio.timeout(30):
        reports = await idle.ask(query, viewer, corpus=str(corpus.id), document=document["id"])
        assert await idle.faults() == []
    assert f"id:{document['id']}" in json.loads(reports["whole"])["entity"]
    assert "a.txt" in reports["part"]
    assert (await Corpus.get()).revision == corpus.revision + 1, "only the holder took the lock"


async def test_a_new_patent_is_parsed_off_the_event_loop_and_before_the_lock(idle, monkeypatch):
    (document,) = (await idle.worked_through({"a.txt": prose("valve")})).values()
    loop, read_patent, changed_meanwhile = asyncio.get_running_loop(), KIND.read, []

    def reading(text, heads):
        assert threading.current_thread() is not threading.main_thread()
        other = idle.ask("mutation { configureCorpus(outsideModels: false) { errors { code } } }")
        changed_meanwhile.append(asyncio.run_coroutine_threadsafe(other, loop).result(30))
        return read_patent(text, heads)

    monkeypatch.setitem(idle.services.kinds, DocumentKind.PATENT, replace(KIND, read=reading))
    payload = (await idle.ask(MAKE_PATENT, id=document["id"]))["editDocument"]
    assert payload == {"errors": [], "document": {"patent": {"claims": []}}}
    assert changed_meanwhile == [{"configureCorpus": {"errors": []}}]


async def test_a_document_that_is_read_again_during_the_parse_keeps_its_kind(idle, monkeypatch):
    (document,) = (await idle.worked_through({"a.txt": prose("valve")})).values()
    compute = editing.compute

    async def overtaken(*arguments):
        await idle.do("reprocess", document)
        with wall.lifted():
            await idle.work_by_hand()
        return await compute(*arguments)

    monkeypatch.setattr(editing, "compute", overtaken)
    payload = (await idle.ask(MAKE_PATENT, id=document["id"]))["editDocument"]
    assert payload == {"errors": [{"code": "CONFLICT"}], "document": None}
    assert (await idle.settled())["a.txt"]["kind"] == document["kind"]


async def test_long_work_is_read_in_batches_and_done_in_a_subprocess_with_the_same_results(idle, monkeypatch):
    files = {"a.txt": prose("valve", 9), "b.html": web_page("cam", drawing(1), caption="FIG. 1. A cam.")}
    document = (await idle.worked_through(files))["a.txt"]
    (revision,) = (await idle.field(document, "Document", "revisions { id }"))["revisions"]
    query = """query($corpus: ID!, $document: ID!, $revision: ID!) {
      provenance(id: $corpus)
      document(id: $document) { markdown }
      compareRevisions(id: $revision, to: $revision) { name }
      search(query: "spring cam") { score text citation { text } matches { start } image { url } } }"""
    ids = {"corpus": str((await Corpus.get()).id), "document": document["id"], "revision": revision["id"]}
    usual = await idle.ask(query, **ids)

    pool, ran = idle.services.interactive_cpu, []
    run = pool.run
    monkeypatch.setattr(pool, "run", lambda work, *given: ran.append(work.__name__) or run(work, *given))
    monkeypatch.setattr(runtime_compute, "MAX_CHARACTERS_IN_THREAD", 0)
    monkeypatch.setattr(batches, "BATCH_SIZE", 2)
    assert await idle.ask(query, **ids) == usual
    assert (await idle.ask(MAKE_PATENT, id=document["id"]))["editDocument"]["errors"] == []
    assert sorted(ran) == ["best", "compare", "find_offers", "markdown", "read_patent", "write"]


async def test_one_corpus_cannot_fill_the_queue_for_pictures(idle, monkeypatch):
    await idle.submit({"a.pdf": pdf("cam")}, corpus="other")
    await idle.worked_through({"a.pdf": pdf("gear")})
    own, other = await Page.get(corpus__name="default"), await Page.get(corpus__name="other")
    queued, release = [], asyncio.Event()

    async def held(_, path, *__):
        queued.append(path)
        await release.wait()

    async def have_queued(count):
        return len(queued) >= count

    monkeypatch.setattr(idle.services.interactive_cpu, "run", held)
    flood = asyncio.gather(*(citations.render_page_picture(idle.services, own) for _ in range(20)))
    await eventually(partial(have_queued, 2))
    single = asyncio.create_task(citations.render_page_picture(idle.services, other))
    await eventually(partial(have_queued, 3))
    assert [str(other.corpus_id) in str(path) for path in queued] == [False, False, True]
    release.set()
    await asyncio.gather(flood, single)


async def test_a_request_is_not_kept_waiting_by_other_corpora_that_fill_the_pool(idle):
    pool = CpuPool(slots=1, seconds=60, megabytes=1000)
    services, long = (
        replace(idle.services, interactive_cpu=pool),
        runtime_compute.MAX_CHARACTERS_IN_THREAD + 1,
    )
    busy = asyncio.create_task(runtime_compute.compute(services, uuid4(), long, time.sleep, 60))
    await asyncio.sleep(0)
    try:
        async with runtime_compute.limit_picture_work(uuid4()):
            assert await pool.run(abs, -1) == 1
        assert not busy.done()
    finally:
        busy.cancel()
        await asyncio.wait([busy])
        pool.close()
