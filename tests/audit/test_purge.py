import re
from contextlib import asynccontextmanager
from functools import partial
from itertools import pairwise

import pytest
from tortoise.queryset import QuerySet

from actors.audit import erase, scrub
from actors.documents import ingest
from actors.review import actions
from actors.runtime.services import automatic_cause
from domain.access.roles import Principal
from domain.figures.discussion import find_discussions
from engines.figures import extraction
from storage import database, models
from storage.blobs import stream_bytes
from storage.index import IndexQuery
from tests.support.faults import InterceptingPool
from tests.support.files import drawing, files_containing, prose, web_page
from tests.support.harness import ADMIN, LEASE, bearer
from tests.support.provider import STRUCTURE, scripted_model


@pytest.mark.both_deployments
async def test_after_a_purge_the_text_is_in_no_file_and_what_was_shared_goes_on(idle, tmp_path):
    files = {
        "quokka.html": web_page("quokka", drawing(1), drawing(2), caption="The quokka's cage"),
        "copy.html": web_page("cam", drawing(1)),
        "near.html": web_page("pin", drawing(2, 1)),
    }
    async with scripted_model() as provider:
        provider.usual = STRUCTURE | {"summary": "A quokka."}
        secret, copy, near = (await idle.worked_through(files, vision=provider.model)).values()
        await idle.do("reprocess", secret, reason="The quokka is misread.")
        await idle.worked_through(vision=provider.model)
    await idle.do("promoteImage", copy["images"][0])
    corpus = await models.Corpus.get(name="default")
    await idle.services.blobs.put(corpus.id, stream_bytes(b"A refused upload about the quokka."))
    assert files_containing(tmp_path, b"quokka")

    await idle.do("purge", secret, reason="Protective order, paragraph 12.")
    assert await idle.search("quokka") == []
    assert (await idle.ask("{ corpus { purging } }"))["corpus"]["purging"]
    documents = await idle.worked_through()

    assert files_containing(tmp_path, b"quokka") == []
    assert (
        await idle.services.index.search(
            (await models.Corpus.get(id=corpus.id)).edition, IndexQuery("quokka"), 5
        )
        == []
    )
    assert len(await idle.services.blobs.stored(corpus.id)) == 4
    for name in models.__all__:
        if not (model := getattr(models, name))._meta.abstract:
            assert "quokka" not in str(await model.all().values()).lower(), name
    assert [(name, each["state"]) for name, each in documents.items()] == [
        ("copy.html", "READY"),
        ("near.html", "READY"),
    ]
    assert documents["copy.html"]["images"][0]["diagram"]["description"]["source"] == "EXTRACTED"
    assert await idle.field(near["tasks"][0], "Task", "status candidate { id }") == {
        "status": "CLOSED",
        "candidate": None,
    }
    data = await idle.ask(f"""{{
      corpus {{ purging spentTokens history(first: 1) {{ nodes {{ action actor reason }} }} }}
      lineage(id: "{copy["id"]}", depth: 6) {{ nodes {{ title }} }}
      transitions(first: 500) {{ nodes {{ entity {{ id }} }} }} }}""")
    purged = {"action": "PURGED", "actor": "admin", "reason": "Protective order, paragraph 12."}
    assert data["corpus"] == {"purging": False, "spentTokens": 4400, "history": {"nodes": [purged]}}
    assert {"entity": None} in data["transitions"]["nodes"]


@pytest.mark.slow
async def test_a_document_can_be_purged_at_any_step_and_sent_again(idle, tmp_path):
    page = {"a.html": web_page("quokka", drawing(1))}
    await idle.submit(page, corpus="other")
    await idle.work_by_hand()
    for steps in range(0, 12, 2):
        job = (await idle.submit(page))["job"]
        await idle.work_by_hand(steps)
        await idle.do("purge", job["files"][0]["document"])
        assert await idle.worked_through() == {}
        assert (await idle.field(job, "IngestionJob", "status"))["status"] == "COMPLETED"
    assert await idle.services.blobs.stored((await models.Corpus.get(name="default")).id) == set()
    assert (await idle.settled("other"))["a.html"]["state"] == "READY"


async def test_an_event_that_is_blanked_without_a_purge_is_a_fault(idle, family):
    await idle.do("ignoreImage", family[0]["images"][0], reason="It harms our case.")
    await idle.work_by_hand()
    event = await models.AuditEvent.get(reason="It harms our case.")
    await models.AuditEvent.filter(id=event.id).update(reason=None, detail={}, salt="")
    assert await idle.faults() == [f"Event {event.seq} has been altered."]


@pytest.mark.embedded
async def test_nor_does_it_survive_in_what_people_wrote_of_it_or_in_its_pictures(idle, tmp_path):
    pictures = {"quokka": (drawing(1), drawing(2)), "cam": (drawing(1),), "pin": (drawing(2, 1),)}
    secret, copy, near = (
        await idle.worked_through({name: web_page(name, *each) for name, each in pictures.items()})
    ).values()
    await idle.do("promoteImage", copy["images"][0])
    await idle.do("editDescription", copy["images"][0]["diagram"]["description"], text='"The quokka turns."')
    await idle.resolve(near["tasks"][0], "REJECT", rationale="The quokka has no pin.")
    await idle.do("purge", secret)
    await idle.work_by_hand(until=lambda: models.Purge.filter(compacted=True).exists())
    assert files_containing(tmp_path, b"quokka") == []
    assert len(await idle.services.blobs.stored((await models.Corpus.get(name="default")).id)) == 4
    assert await idle.faults() == []


PURGE = """mutation($id: ID!, $keep: Boolean! = false, $key: String) {
  purge(id: $id, reason: "An order.", keepSameText: $keep, idempotencyKey: $key) {
    errors { code } event { hash } purgedIds keptIds } }"""
TWINS = {"a.txt": prose("quokka"), "b.txt": prose("quokka") + b"\n", "c.txt": prose("valve")}


async def default_corpus():
    return await models.Corpus.get(name="default")


@pytest.mark.parametrize("keep", [False, True])
async def test_a_purge_names_the_same_text_and_takes_it_unless_told_not_to(keep, idle):
    await idle.submit({"a.txt": TWINS["a.txt"]}, corpus="other")
    a, b, _ = (await idle.worked_through(TWINS)).values()
    assert await idle.field(b, "Document", "sameText { filename }") == {"sameText": [{"filename": "a.txt"}]}
    payload = (await idle.ask(PURGE, id=a["id"], keep=keep))["purge"]
    taken, kept = ([a["id"]], [b["id"]]) if keep else ([a["id"], b["id"]], [])
    assert (payload["purgedIds"], payload["keptIds"]) == (taken, kept)
    ancestors = await idle.ask(f'{{ lineage(id: "{b["id"]}") {{ nodes {{ id }} }} }}')
    assert {"id": a["id"]} not in ancestors["lineage"]["nodes"]
    left = await idle.worked_through()
    assert [(name, each["duplicateOf"]) for name, each in left.items()] == [
        (name, None) for name in ["b.txt"] * keep + ["c.txt"]
    ]
    assert list(await idle.settled("other")) == ["a.txt"]


@pytest.mark.parametrize(("reread", "keep"), [("a.txt", False), ("b.txt", False), ("a.txt", True)])
async def test_a_document_that_is_being_read_again_still_has_the_same_text(reread, keep, idle):
    documents = await idle.worked_through({name: TWINS[name] for name in ("a.txt", "b.txt")})
    await idle.do("reprocess", documents[reread])
    a, b = (each["id"] for each in documents.values())
    payload = (await idle.ask(PURGE, id=a, keep=keep))["purge"]
    assert (payload["purgedIds"], payload["keptIds"]) == (([a], [b]) if keep else ([a, b], []))
    assert not await models.Document.exists(duplicate_of_id=a)


async def test_documents_with_no_text_do_not_have_the_same_text(idle):
    pages = {f"{seed}.html": re.sub(b"<p>.*</p>", b"", web_page("", drawing(seed))) for seed in (1, 2)}
    first, second = (await idle.worked_through(pages)).values()
    assert (first["text"], second["text"]) == ("", "")
    assert (await idle.ask(PURGE, id=first["id"]))["purge"]["purgedIds"] == [first["id"]]


async def test_a_purge_that_is_sent_twice_at_once_gets_one_answer(idle, monkeypatch):
    (document,) = (await idle.worked_through({"a.txt": prose("quokka")})).values()
    send, find, answers = partial(idle.ask, PURGE, id=document["id"], key="purge"), actions._find_entity, []

    async def overtaken(id_):
        found = await find(id_)
        monkeypatch.setattr(actions, "_find_entity", find)
        answers.append(await send())
        return found

    monkeypatch.setattr(actions, "_find_entity", overtaken)
    assert [await send()] == answers
    assert answers[0]["purge"]["errors"] == []


async def test_keys_replay_after_a_purge_and_bring_nothing_back(idle, tmp_path):
    headers = bearer(ADMIN) | {"Idempotency-Key": "upload"}
    send = partial(idle.http.post, "/upload?filename=a.txt", content=prose("quokka"), headers=headers)
    document = {"id": (await send()).json()["documentId"]}
    await idle.work_by_hand()
    reprocess = partial(idle.do, "reprocess", document, idempotencyKey='"again"')
    begun, purged = await reprocess(), await idle.ask(PURGE, id=document["id"], key="purge")
    assert await idle.ask(PURGE, id=document["id"]) == purged  # With no key too, while it is unfinished.
    await idle.worked_through()

    assert await idle.ask(PURGE, id=document["id"], key="purge") == purged
    assert (await reprocess())["transition"] == begun["transition"] | {"reason": None}
    assert (await idle.ask(PURGE, id=document["id"]))["purge"]["errors"] == [{"code": "NOT_FOUND"}]
    refused = await send()
    assert (refused.status_code, "has been purged" in refused.text) == (404, True)
    assert files_containing(tmp_path, b"quokka") == []


@pytest.mark.both_deployments
async def test_an_unfinished_purge_shows_and_its_rows_are_hidden_and_then_go_a_few_at_a_time(
    idle, monkeypatch
):
    (document,) = (await idle.worked_through({"a.txt": prose("quokka", 12)})).values()
    sentence = {"id": str((await models.Sentence.first()).id)}
    tables = (models.Sentence, models.TextBlock, models.Chunk, models.LineageRecord)
    lock, counts = idle.services.ledger.lock, []

    @asynccontextmanager
    async def counting(corpus_id):
        async with lock(corpus_id) as corpus:
            counts.append(sum([await QuerySet(model).count() for model in tables]))
            yield corpus

    monkeypatch.setattr(erase, "ROWS_PER_TRANSACTION", 10)
    monkeypatch.setattr(idle.services.ledger, "lock", counting)
    await idle.do("purge", document)
    assert await QuerySet(models.Sentence).count() == 96
    assert (await idle.field(sentence, "Sentence", "text"), await idle.documents()) == (None, {})
    shown = await idle.ask("{ corpus { unfinishedPurges { documentId } } }")
    assert shown["corpus"]["unfinishedPurges"] == [{"documentId": document["id"]}]
    assert [f"{document['id']} has not finished" in fault for fault in await idle.faults()] == [True]
    await idle.worked_through()
    assert (max(before - after for before, after in pairwise(counts)), counts[-1]) == (10, 0)


@pytest.mark.both_deployments
async def test_an_upload_whose_file_a_purge_removes_stores_it_again(idle):
    async def purging_meanwhile():
        await idle.do("purge", document)
        await idle.work_by_hand()
        assert await idle.services.blobs.stored((await default_corpus()).id) == set()
        yield prose("cam")

    (document,) = (await idle.worked_through({"a.txt": prose("quokka")})).values()
    uploads = [
        ingest.Upload("b.txt", stream_bytes(prose("valve"))),
        ingest.Upload("c.txt", purging_meanwhile()),
    ]
    await ingest.ingest(idle.services, Principal("admin", admin=True), "default", uploads)
    assert [each["state"] for each in (await idle.worked_through()).values()] == ["READY", "READY"]


async def test_a_step_whose_picture_a_purge_removes_runs_again(idle, cpu):
    async def purging_meanwhile(run, *arguments):
        if pool.calls == 1:
            await idle.do("purge", document)
            assert await scrub.finish(idle.services, corpus.id, automatic_cause()) is None
            assert len(await idle.services.blobs.stored(corpus.id)) == 1
        return await run(find_discussions, *arguments)

    (document,) = (await idle.worked_through({"a.txt": prose("quokka")})).values()
    corpus, pool = await default_corpus(), InterceptingPool(cpu, find_discussions, purging_meanwhile)
    documents = await idle.worked_through({"b.html": web_page("cam", drawing(1))}, cpu=pool)
    assert (documents["b.html"]["state"], pool.calls) == ("READY", 2)


async def test_a_purge_waits_for_a_step_that_may_still_store_the_documents_pictures(idle, cpu):
    async def purging_meanwhile(run, *arguments):
        found = await run(extraction.extract_from_file, *arguments)
        await idle.do("purge", job["files"][0]["document"])
        assert "steps" in await scrub.finish(idle.services, corpus.id, automatic_cause())
        idle.clock.ahead += LEASE
        return found

    job, corpus = (
        (await idle.submit({"a.html": web_page("quokka", drawing(1))}))["job"],
        await default_corpus(),
    )
    assert (
        await idle.worked_through(cpu=InterceptingPool(cpu, extraction.extract_from_file, purging_meanwhile))
        == {}
    )
    assert await idle.services.blobs.stored(corpus.id) == set()


@pytest.mark.cluster
async def test_postgres_keeps_the_text_in_no_table_no_statistic_and_no_upgrades_copy(idle):
    async def files_holding(word):
        await execute("CHECKPOINT")
        _, rows = await execute(
            """SELECT relname FROM pg_class WHERE relkind IN ('r', 't', 'i') AND NOT relisshared
            AND position($1 IN pg_read_binary_file(pg_relation_filepath(oid))) > 0""",
            [word],
        )
        return {name for (name,) in rows}

    execute = database.connection().execute_query
    (document,) = (await idle.worked_through({"a.txt": prose("quokka")})).values()
    await execute("CREATE SCHEMA leadline_format_1")
    await execute("CREATE TABLE leadline_format_1.saved AS TABLE sentence")
    await execute("ANALYZE")
    assert {"saved", "sentence", "pg_statistic"} <= await files_holding(b"quokka")
    await idle.do("purge", document)
    await idle.worked_through()
    assert await files_holding(b"quokka") == set()
