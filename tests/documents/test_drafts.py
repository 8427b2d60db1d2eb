import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest
from tortoise.queryset import QuerySet

from actors.figures import extraction
from domain.work import Step
from storage import models
from tests.support.command import Command
from tests.support.files import drawing, prose, web_page
from tests.support.harness import eventually

LONG = {"long.txt": prose("valve", 250)}
SEEN = """text chunks { totalCount } blocks { totalCount } sentences { totalCount }
  children(kinds: [CHUNK, BLOCK]) { totalCount }"""
WRITTEN = (models.Chunk, models.TextBlock, models.Sentence, models.LineageRecord)


async def rows_written():
    """Hidden ones too."""
    return sum([await QuerySet(model).count() for model in WRITTEN])


async def seen(leadline, document):
    fields = await leadline.field(document, "Document", SEEN)
    return [fields.pop("text"), *(each["totalCount"] for each in fields.values())]


@asynccontextmanager
async def stopped_in_mid_draft(leadline):
    """A worker that commits two batches of a draft, and then stands still until it is cut off."""
    before, change = await rows_written(), leadline.services.ledger.change
    standing = asyncio.Event()

    @asynccontextmanager
    async def until_two_batches(*arguments):
        async with change(*arguments) as opened:
            yield opened
        if await models.Draft.exists() and await rows_written() - before > 1500:
            standing.set()
            await asyncio.Future()

    leadline.services.ledger.change = until_two_batches
    async with leadline.working():
        await asyncio.wait_for(standing.wait(), 120)
        leadline.services.ledger.change = change
        yield


@pytest.mark.both_deployments
async def test_a_long_text_is_written_in_short_transactions_and_seen_only_when_whole(idle):
    (file,) = (await idle.submit(LONG))["job"]["files"]
    async with stopped_in_mid_draft(idle):
        assert 1500 < await rows_written() < 2100
        assert await seen(idle, file["document"]) == [None, 0, 0, 0, 0]
        assert await idle.faults() == []
    document = (await idle.worked_through())["long.txt"]
    chunks = document["chunkCount"]
    assert await seen(idle, document) == [LONG["long.txt"].decode(), chunks, 250, 2000, chunks + 250]
    assert await rows_written() == sum([await model.all().count() for model in WRITTEN])
    assert await models.LineageRecord.filter(target_kind="SENTENCE").count() == 2000


async def test_a_draft_hides_nothing_of_the_reading_before_and_none_of_it_outlasts_an_abort(idle):
    document = (await idle.worked_through(LONG))["long.txt"]
    before, sentence = await seen(idle, document), await models.Sentence.first()
    await idle.do("reprocess", document)
    async with stopped_in_mid_draft(idle):
        assert await idle.field({"id": str(sentence.id)}, "Sentence", "text") == {"text": sentence.text}
        await idle.do("abortReprocessing", document)
    await idle.worked_through()
    assert await seen(idle, document) == before
    assert await rows_written() == sum([await model.all().count() for model in WRITTEN])
    assert not await models.Draft.exists()


@pytest.mark.slow
async def test_sigterm_in_the_middle_of_a_long_text_stops_it_there_and_gives_the_step_back(
    idle, deployment, tmp_path
):
    (path := tmp_path / "long.txt").write_bytes(prose("valve", 3000))
    with Command(tmp_path, **deployment).started("ingest", path) as process:
        await eventually(models.Draft.exists)
        process.terminate()
        assert await asyncio.to_thread(process.wait) == 1
    assert (await models.Draft.exists(), (await models.Document.get()).state) == (True, "NORMALIZED")
    assert not await models.Work.exists(status="RUNNING")


async def test_a_purge_takes_a_draft_too(idle):
    (file,) = (await idle.submit(LONG))["job"]["files"]
    async with stopped_in_mid_draft(idle):
        await idle.do("cancel", file["document"])
    purge = 'mutation($id: ID!) { purge(id: $id, reason: "Ordered.") { errors { message } } }'
    assert (await idle.ask(purge, id=file["document"]["id"]))["purge"]["errors"] == []
    await idle.work_by_hand()
    assert (await rows_written(), await QuerySet(models.Draft).count()) == (0, 0)


@pytest.mark.slow
async def test_many_pictures_are_registered_a_few_at_a_time_and_checked_only_when_all_are_there(idle):
    await idle.submit({"a.html": web_page("valve", *[drawing(1)] * 30)})
    change, counts = idle.services.ledger.change, set()

    @asynccontextmanager
    async def counting(*arguments):
        async with change(*arguments) as opened:
            yield opened
        if (count := await models.Image.all().count()) not in counts:
            counts.add(count)
            if count == 25:
                raise OSError("The disk is out for a moment.")

    idle.services.ledger.change = counting
    assert Step.CHECK not in await idle.work_by_hand(until=lambda: models.Image.exists(position=29))
    async with idle.working():
        document = (await idle.settled())["a.html"]
    assert (counts, document["state"]) == ({0, 25, 30}, "READY")
    assert [each["state"] for each in document["images"]] == ["READY", *["DUPLICATE_LINKED"] * 29]


async def test_a_picture_is_classified_only_once_its_document_has_a_title_and_all_its_pictures(
    idle, monkeypatch
):
    page = web_page("valve", *[drawing(1)] * 2, caption="The rotary valve, open.")
    await idle.submit({"a.html": page.replace(b"<body>", b"<body><h1>Rotary valve</h1>")})
    reach = extraction.states.reach_stage

    async def out_for_a_moment(*_, **__):
        raise OSError("The disk is out for a moment.")

    await idle.work_by_hand(until=lambda: models.Work.exists(step=Step.EXTRACT_IMAGES))
    monkeypatch.setattr(extraction, "_IMAGE_BATCH_SIZE", 1)
    monkeypatch.setattr(extraction.states, "reach_stage", out_for_a_moment)
    await idle.work_by_hand(until=lambda: models.Work.exists(outages=1))
    monkeypatch.setattr(extraction.states, "reach_stage", reach)
    await models.Work.filter(outages=1).update(due_at=idle.clock() + timedelta(minutes=1))
    assert (Step.HASH in await idle.work_by_hand(), await models.Image.all().count()) == (True, 1)
    idle.clock.ahead += timedelta(minutes=1)
    await idle.work_by_hand(until=lambda: models.Work.exists(step=Step.CHECK))
    assert await models.Image.all().values_list("rule", flat=True) == ["TITLE", "TITLE"]
