"""Queues, draining, and what operators are shown."""

import asyncio
import socket

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from actors.access import tokens
from api.http.server import listen, serving, url_of
from domain.access.roles import Role
from domain.work import Queue
from engines import formats
from storage.models import Document, Work, WorkerRecord
from tests.support.faults import InterceptingPool
from tests.support.files import drawing, prose, web_page
from tests.support.harness import ADMIN, bearer, eventually, open_leadline


@pytest.mark.both_deployments
async def test_a_worker_takes_only_its_queues(idle):
    async def only_left(queue):
        return {each.queue for each in await Work.filter(holds=True).exclude(queue=Queue.BOOKKEEPING)} == {
            queue
        }

    async with idle.working(queues=[Queue.BOOKKEEPING, Queue.READING]):
        await idle.submit({"a": web_page("valve", drawing(1))})
        await eventually(lambda: only_left(Queue.FIGURES))
    assert (await Document.get()).state == "TEXT_EXTRACTED"
    async with idle.working(queues=set(Queue) - {Queue.REPROCESSING}):
        await idle.do("reprocess", (await idle.settled())["a"])
        await eventually(lambda: only_left(Queue.REPROCESSING))
    async with idle.working(queues=[Queue.BOOKKEEPING, Queue.REPROCESSING, Queue.READING]):
        assert (await idle.settled())["a"]["state"] == "READY"


@pytest.mark.both_deployments
async def test_a_draining_worker_finishes_what_it_has_and_takes_no_more(idle, cpu):
    async def held_up(run, path):
        begun.set()
        await release.wait()
        return await run(formats.detect, path)

    begun, release = asyncio.Event(), asyncio.Event()
    async with idle.working(cpu=InterceptingPool(cpu, formats.detect, held_up)) as worker:
        await idle.submit({"a": prose("valve")})
        await begun.wait()
        draining = asyncio.create_task(worker.drain(60))
        await idle.submit({"b": prose("cam")})
        release.set()
        await draining
    assert await Document.all().order_by("seq").values_list("state", flat=True) == ["NORMALIZED", "INGESTED"]
    assert ({each.status for each in await Work.all()}, await WorkerRecord.all()) == ({"PENDING"}, [])


@pytest.mark.both_deployments
async def test_the_metrics_tell_of_queues_steps_states_and_spending(idle):
    async def samples():
        text = (await idle.http.get("/metrics", headers=bearer(ADMIN))).text
        families = text_string_to_metric_families(text)
        return {
            (each.name, *each.labels.values()): each.value for family in families for each in family.samples
        }

    async def times_a_step():
        return any(key[0] == "leadline_step_seconds_count" and "inspect" in key for key in await samples())

    await idle.submit({"a": prose("valve")}, corpus='a "matter"')
    before = await samples()
    assert (before["leadline_queue_depth", "reading", "PENDING"], before["leadline_workers", "reading"]) == (
        1,
        0,
    )
    assert before["leadline_queue_delay_seconds", "reading"] > 0
    async with idle.working(lease=3):
        await idle.settled('a "matter"')
        await eventually(times_a_step)
        after = await samples()
    assert (after["leadline_entities", "DOCUMENT", "READY"], after["leadline_workers", "reading"]) == (1, 1)
    assert after["leadline_model_spend_usd_total", 'a "matter"'] == 0
    manager = await tokens.create("manager", {"default": Role.MANAGER})
    assert [
        (await idle.http.get("/metrics", headers=bearer(each))).status_code for each in (manager, None)
    ] == [403, 401]


@pytest.mark.both_deployments
async def test_a_server_is_ready_when_all_that_it_needs_is_up(idle):
    reply = await idle.http.get("/readyz", headers=bearer(ADMIN))
    assert (reply.status_code, reply.json()["down"]) == (200, [])


@pytest.mark.embedded
async def test_what_is_down_is_named(over_the_wall, deployment, tmp_path, cpu):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{closed.getsockname()[1]}"
        urls = {
            "broker_url": f"amqp://user:hunter2@{nowhere}/",
            "index_url": f"http://:hunter2@{nowhere}",
            "blob_url": f"s3://key:hunter2@bucket?endpoint=http://{nowhere}",
        }
        async with open_leadline(tmp_path / "data", cpu, **deployment, **urls) as leadline:
            reply = await leadline.http.get("/readyz", headers=bearer(ADMIN))
            searched = await leadline.error('{ search(query: "valve") { text } }')
    assert (reply.status_code, reply.json()["down"]) == (503, ["broker", "index", "files"])
    assert "hunter2" not in reply.text
    assert (searched[0], searched[1].startswith("The search index cannot be used")) == ("UNAVAILABLE", True)


@pytest.mark.embedded
async def test_one_trace_runs_from_the_mutation_through_its_steps(over_the_wall, deployment, tmp_path, cpu):
    async def collect(request):
        batch = ExportTraceServiceRequest.FromString(await request.body())
        spans.extend(
            span for each in batch.resource_spans for scope in each.scope_spans for span in scope.spans
        )
        return Response()

    spans, listener = [], listen("127.0.0.1", 0)
    async with (
        serving(Starlette(routes=[Route("/v1/traces", collect, methods=["POST"])]), listener),
        open_leadline(tmp_path / "data", cpu, otlp_url=url_of(listener), **deployment) as leadline,
    ):
        await leadline.worked_through({"a": prose("quokka")})
    by_id, chain = (
        {span.span_id: span for span in spans},
        [next(each for each in spans if each.name == "step index")],
    )
    while chain[-1].parent_span_id:
        chain.append(by_id[chain[-1].parent_span_id])
    assert [span.name for span in chain] == [
        "step index",
        "step extract_text",
        "step inspect",
        "mutation ingestFiles",
    ]
    assert (len({span.trace_id for span in spans}), "quokka" in str(spans)) == (1, False)
