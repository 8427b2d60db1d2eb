import asyncio
import json
from itertools import pairwise

import pytest

from engines import pdf as pdf_engine
from tests.support.faults import InterceptingPool
from tests.support.files import drawing, pdf, prose, web_page
from tests.support.harness import ADMIN, bearer

TRANSITIONS = """subscription($after: String, $corpus: String! = "default") {
  transitions(corpus: $corpus, after: $after) { cursor entityId entityKind toState } }"""
TRAIL = "{ transitions(first: 500) { nodes { cursor entityId entityKind toState } } }"


def job_completes(transition):
    return transition["toState"] == "COMPLETED"


@pytest.mark.both_deployments
async def test_a_subscriber_that_keeps_reconnecting_sees_every_transition_once(leadline):
    cursor = (await leadline.ask("{ corpus { cursor } }"))["corpus"]["cursor"]
    files = {f"{number}.txt": prose(f"cam{number}") for number in range(8)}
    await leadline.submit(files | {"a.html": web_page("valve", drawing(1), drawing(1))})
    seen = []
    while not (seen and job_completes(seen[-1])):
        async with leadline.subscribe(TRANSITIONS, after=cursor) as socket:
            for _ in range(7):
                seen.append(await socket.next())
                if job_completes(seen[-1]):
                    break
        cursor = seen[-1]["cursor"]
    assert len(seen) > 50
    assert seen == (await leadline.ask(TRAIL))["transitions"]["nodes"]


async def test_with_no_cursor_it_starts_now_and_keeps_to_its_corpus(leadline):
    old = (await leadline.ingest({"old.txt": prose("cam")}))["old.txt"]
    async with leadline.subscribe(TRANSITIONS) as socket:
        await socket.start("{ viewer { name } }")
        assert await socket.next() == {"name": "admin"}
        await socket.message()
        other = (await leadline.ingest({"other.txt": prose("pin")}, "other"))["other.txt"]
        new = (await leadline.ingest({"new.txt": prose("valve")}))["new.txt"]
        seen = await socket.until(job_completes)
    documents = {each["entityId"] for each in seen if each["entityKind"] == "DOCUMENT"}
    assert documents == {new["id"]} != {old["id"], other["id"]}


async def test_a_cursor_of_another_corpus_is_refused(idle):
    await idle.submit({"a.txt": prose("cam")}, corpus="other")
    foreign = (await idle.ask('{ corpus(name: "other") { startCursor } }'))["corpus"]["startCursor"]
    for cursor in (foreign, "nonsense"):
        async with idle.subscribe(TRANSITIONS, after=cursor) as socket:
            assert "is not a cursor" in json.dumps(await socket.message())
        assert (await idle.error("query($c: String) { transitions(after: $c) { totalCount } }", c=cursor))[
            0
        ] == "INVALID"


@pytest.mark.both_deployments
async def test_a_document_and_its_job_report_progress_by_page(idle, cpu):
    async def slowly(run, *where):
        await asyncio.sleep(0.8)
        return await run(pdf_engine.read_pages, *where)

    job = (await idle.submit({"a.pdf": pdf("valve", "cam", "pin")}))["job"]
    of_document = "subscription($id: ID!) { document(id: $id) { state settled version pagesRead } }"
    of_job = "subscription($id: ID!) { job(id: $id) { status pagesRead documents { state } } }"
    async with (
        idle.subscribe(of_document, id=job["files"][0]["document"]["id"]) as documents,
        idle.subscribe(of_job, id=job["id"]) as jobs,
    ):
        assert (await documents.next())["state"] == "INGESTED"
        assert (await jobs.next())["status"] == "PENDING"
        async with idle.working(cpu=InterceptingPool(cpu, pdf_engine.read_pages, slowly)):
            states = await documents.until(lambda each: each["settled"])
            statuses = await jobs.until(lambda each: each["status"] == "COMPLETED")
        assert (await jobs.message())["type"] == "complete"
    assert {each["pagesRead"] for each in states} >= {1, 2, 3} <= {each["pagesRead"] for each in statuses}
    assert all(earlier["version"] < later["version"] for earlier, later in pairwise(states))
    assert statuses[-1]["documents"] == [{"state": "READY"}]


async def test_a_job_that_ended_before_the_subscription_is_still_sent_over_sse(leadline):
    job = (await leadline.submit({"a.txt": prose("cam")}))["job"]
    await leadline.settled()
    body = {"query": "subscription($id: ID!) { job(id: $id) { status } }", "variables": {"id": job["id"]}}
    reply = await leadline.http.post(
        "/graphql", json=body, headers=bearer(ADMIN) | {"Accept": "text/event-stream"}
    )
    sent = [
        json.loads(line[5:])
        for line in reply.text.splitlines()
        if line.startswith("data:") and line[5:].strip()
    ]
    assert sent == [{"data": {"job": {"status": "COMPLETED"}}}]
    assert "event: complete" in reply.text


async def test_tasks_are_sent_as_they_stand_and_as_they_open_and_end(leadline):
    await leadline.ingest({"a.html": web_page("valve", drawing(1), drawing(1, 1))})
    async with leadline.subscribe("subscription { tasks { id status image { state } } }") as socket:
        standing = await socket.next()
        assert (standing["status"], standing["image"]["state"]) == ("OPEN", "BLOCKED")
        await leadline.resolve(standing, "APPROVE")
        assert await socket.next() == {
            "id": standing["id"],
            "status": "RESOLVED",
            "image": {"state": "DUPLICATE_LINKED"},
        }
        await leadline.submit({"b.html": web_page("cam", drawing(1, 2))})
        assert (await socket.next())["status"] == "OPEN"
