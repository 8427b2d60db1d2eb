import asyncio
import os
import time
from dataclasses import replace

import pytest

from actors.runtime.pool.processes import CpuPool, Crashed
from domain.documents.content import ReadMethod
from domain.errors import Unavailable
from engines import formats
from engines import pdf as pdf_engine
from storage.models import AuditEvent, Document, Page, Work
from storage.queue.broker import InProcess
from tests.support import results
from tests.support.faults import InterceptingPool, UnreliableBroker
from tests.support.files import drawing, pdf, prose, web_page
from tests.support.harness import eventually


@pytest.mark.both_deployments
@pytest.mark.slow
async def test_dropped_and_doubled_messages_change_nothing(idle):
    files = {
        "a.html": web_page("valve", drawing(1), drawing(2)),
        "b.html": web_page("cam", drawing(1), drawing(2, 1)),
        "c.pdf": pdf(*["gear"] * 10),
        "d.pdf": b"%PDF-1.7 and nothing more",
    }
    broker = UnreliableBroker(seed=3)
    async with idle.working():
        await idle.ingest(files, corpus="quiet")
    async with idle.working(lease=1, open_broker=lambda: InProcess(broker)):
        await idle.ingest(files, corpus="rough")
    assert min(broker.dropped, broker.doubled) > 2
    quiet, rough = [
        results.comparable(await idle.ask(results.QUERY, corpus=name)) for name in ("quiet", "rough")
    ]
    assert rough == quiet
    once = AuditEvent.filter(corpus__name="rough", to_state__in=["NORMALIZED", "TEXT_EXTRACTED", "HASHED"])
    moves = await once.values_list("entity_id", "to_state")
    assert len(moves) == len(set(moves)) == 10


async def test_a_subprocess_that_dies_three_times_fails_its_document_alone(idle, cpu):
    dying = InterceptingPool(cpu, pdf_engine.read_pages, lambda run, *_: run(os._exit, 9))
    async with idle.working(cpu=dying):
        documents = await idle.ingest({"a.pdf": pdf("valve"), "b.txt": prose("cam")})
    assert [each["state"] for each in documents.values()] == ["FAILED", "READY"]
    assert "a.pdf could not be processed in 3 tries" in documents["a.pdf"]["errorMessage"]
    assert dying.calls == 3


async def test_bad_input_is_not_tried_again(idle, cpu):
    counting = InterceptingPool(cpu, formats.detect, lambda run, path: run(formats.detect, path))
    async with idle.working(cpu=counting):
        documents = await idle.ingest({"a.bin": b"\x7fELF\x02\x01\x01" + bytes(500)})
    assert (documents["a.bin"]["state"], counting.calls) == ("FAILED", 1)


@pytest.mark.parametrize(("trouble", "times"), [(RuntimeError("a slip"), 2), (Unavailable("an outage"), 3)])
@pytest.mark.slow
async def test_a_step_outlasts_passing_trouble(idle, cpu, trouble, times):
    async def troubled(run, path):
        if meddling.calls <= times:
            raise trouble
        return await run(formats.detect, path)

    meddling = InterceptingPool(cpu, formats.detect, troubled)
    async with idle.working(cpu=meddling):
        assert (await idle.ingest({"a.txt": prose("cam")}))["a.txt"]["state"] == "READY"
    assert meddling.calls == times + 1


@pytest.mark.slow
async def test_a_long_step_keeps_its_lease(idle, cpu):
    async def slow(run, path):
        await asyncio.sleep(5)
        return await run(formats.detect, path)

    meddling = InterceptingPool(cpu, formats.detect, slow)
    async with idle.working(cpu=meddling, lease=3):
        await idle.ingest({"a.txt": prose("cam")})
    assert meddling.calls == 1


async def test_a_stopped_worker_gives_its_work_back_and_saved_pages_are_not_read_again(idle, cpu):
    async def stall_on_the_second(run, path, first, *rest):
        await asyncio.sleep(0.6 if first == 1 else 1000)
        return await run(pdf_engine.read_pages, path, first, *rest)

    async with idle.working(
        cpu=InterceptingPool(cpu, pdf_engine.read_pages, stall_on_the_second), lease=1000
    ):
        await idle.submit({"a.pdf": pdf("valve", "cam", "pin")})
        await eventually(lambda: Page.exists())
    assert [row.status for row in await Work.all()] == ["PENDING"]
    counting = InterceptingPool(
        cpu, pdf_engine.read_pages, lambda run, *where: run(pdf_engine.read_pages, *where)
    )
    async with idle.working(cpu=counting):
        assert (await idle.settled())["a.pdf"]["state"] == "READY"
    assert counting.calls == 2


async def test_an_unread_page_blocks_its_document_until_a_person_rules(idle, cpu):
    async def lose_the_second(run, path, first, *rest):
        (page,) = await run(pdf_engine.read_pages, path, first, *rest)
        return [
            replace(page, lines=(), method=ReadMethod.NONE, problem="it is smeared.") if first == 2 else page
        ]

    async with idle.working(cpu=InterceptingPool(cpu, pdf_engine.read_pages, lose_the_second)):
        document = (await idle.ingest({"a.pdf": pdf("valve", "cam")}))["a.pdf"]
        (task,) = document["tasks"]
        assert (document["state"], task["type"], task["allowedDecisions"]) == (
            "BLOCKED",
            "VERIFY_OCR",
            ["CORRECT", "IGNORE"],
        )
        await idle.resolve(task, "IGNORE", rationale="It is a cover sheet.")
        assert (await idle.settled())["a.pdf"]["state"] == "READY"
    data = await idle.ask("{ documents { nodes { pages { problem } } } }")
    assert data["documents"]["nodes"][0]["pages"] == [{"problem": None}, {"problem": "it is smeared."}]


async def test_the_pool_enforces_its_limits_and_goes_on():
    pool = CpuPool(slots=1, seconds=2, megabytes=512)
    try:
        with pytest.raises(Crashed, match="512 MB"):
            await pool.run(bytearray, 2**30)
        with pytest.raises(Crashed, match="2 seconds"):
            await pool.run(time.sleep, 100)
        assert await pool.run(abs, -1) == 1
    finally:
        pool.close()


@pytest.mark.slow
async def test_a_document_whose_file_is_gone_fails_and_holds_up_no_other(idle):
    await idle.submit({"a.txt": prose("valve"), "b.html": web_page("cam", drawing(1))})
    lost = await Document.get(filename="a.txt")
    await idle.services.blobs.delete(lost.corpus_id, [lost.blob])
    async with idle.working():
        await eventually(lambda: Document.exists(filename="b.html", state="READY"))
    assert "a.txt is missing from the store" in (await idle.documents())["a.txt"]["errorMessage"]
