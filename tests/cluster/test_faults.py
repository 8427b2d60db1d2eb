"""Two workers and two servers, in processes of their own, while one thing after another goes wrong."""

import asyncio
import os
import signal
import subprocess
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager

import httpx
import pytest

from storage.database import retry_during_outage
from storage.models import AuditEvent, Corpus, Document, Work, WorkerRecord
from tests.support import results, servers
from tests.support.command import Command, read_until
from tests.support.files import drawing, pdf, web_page
from tests.support.harness import ADMIN, Leadline, bearer, eventually

pytestmark = [pytest.mark.cluster, pytest.mark.faults, pytest.mark.timeout(900)]

LEASE_SECONDS = 3
FILES = {
    "a.pdf": pdf(*(f"gear{number}" for number in range(20))),
    "b.html": web_page("valve", drawing(1), drawing(2)),
    "c.html": web_page("cam", drawing(2, 1), drawing(1)),
}
TRANSITIONS = """subscription($corpus: String!, $after: String) {
  transitions(corpus: $corpus, after: $after) { cursor } }"""
SEARCH = 'query($corpus: String!) { search(query: "valve cam gear7", corpus: $corpus, first: 50) { text } }'


class Cluster:
    def __init__(self, command, processes):
        self._command, self._processes = command, processes
        self.workers, self.clients = {}, []

    async def start_worker(self):
        process = self._processes.enter_context(self._command.started("worker"))
        await asyncio.to_thread(read_until, process, "Working with")
        self.workers[process.pid] = process

    async def start_server(self):
        process = self._processes.enter_context(self._command.started("serve", "--no-worker", "--port", 0))
        return (await asyncio.to_thread(read_until, process, r"at (\S+)/graphql"))[1]

    async def busy_worker(self):
        """One that is in the middle of a step, frozen there."""
        while True:
            for owner in await Work.filter(status="RUNNING", lane="cpu").values_list("owner", flat=True):
                record = await WorkerRecord.get_or_none(id=owner)
                if process := record and self.workers.get(int(record.name.rpartition(":")[2])):
                    process.send_signal(signal.SIGSTOP)
                    if await Work.exists(status="RUNNING", owner=owner):
                        return process, owner
                    process.send_signal(signal.SIGCONT)
            await asyncio.sleep(0.005)


@asynccontextmanager
async def killed_worker(cluster, corpus):
    yield
    process, _ = await cluster.busy_worker()
    cluster.workers.pop(process.pid).kill()
    await cluster.start_worker()


@asynccontextmanager
async def frozen_worker(cluster, corpus):
    async def is_taken_over():
        return not await Work.exists(owner=owner)

    yield
    process, owner = await cluster.busy_worker()
    await eventually(is_taken_over)
    process.send_signal(signal.SIGCONT)


def restarted(name):
    @asynccontextmanager
    async def fault(cluster, corpus):
        yield
        await eventually(lambda: Work.exists(status="RUNNING", lane="cpu"))
        await asyncio.to_thread(servers.restart, name)

    return fault


@asynccontextmanager
async def stopped_index(cluster, corpus):
    client = cluster.clients[0]
    await asyncio.to_thread(_switch_index, client.settings, "stop")
    yield
    await eventually(lambda: Work.exists(step="index", outages__gt=0))
    code, message = await client.error(SEARCH, corpus=corpus)
    assert (code, message.startswith("The search index cannot be used")) == ("UNAVAILABLE", True)
    assert (await client.http.get("/readyz", headers=bearer(ADMIN))).json()["down"] == ["index"]
    assert await Document.exists(corpus__name=corpus, settled=False)
    await asyncio.to_thread(_switch_index, client.settings, "start")


def _switch_index(settings, verb):
    folder, aside = settings.data_dir / "index", settings.data_dir / "aside"
    if settings.index_url:
        subprocess.run([os.environ["LEADLINE_TEST_WEAVIATE_CONTROL"], verb], check=True)
    elif verb == "stop":
        folder.rename(aside)
        folder.touch()
    else:
        folder.unlink()
        aside.rename(folder)


FAULTS = {
    "kill": killed_worker,
    "freeze": frozen_worker,
    "rabbitmq": restarted("rabbitmq"),
    "postgres": restarted("postgres"),
    "index": stopped_index,
}


@pytest.fixture
async def cluster(idle, deployment, tmp_path):
    command = Command(tmp_path, slots=1, lease_seconds=LEASE_SECONDS, admin_token=ADMIN, **deployment)
    async with AsyncExitStack() as clients:
        cluster = Cluster(command, clients.enter_context(ExitStack()))
        starts = (
            cluster.start_server(),
            cluster.start_server(),
            cluster.start_worker(),
            cluster.start_worker(),
        )
        for url in (await asyncio.gather(*starts))[:2]:
            http = await clients.enter_async_context(
                httpx.AsyncClient(base_url=url, timeout=60, trust_env=False)
            )
            cluster.clients.append(Leadline(idle.services, idle.settings, http))
        cluster.verify = lambda: command("verify").stdout
        yield cluster


async def outcome(client, corpus):
    await retry_during_outage(lambda: client.settled(corpus))
    hits = (await client.ask(SEARCH, corpus=corpus))["search"]
    return results.comparable(await client.ask(results.QUERY, corpus=corpus)), sorted(map(str, hits))


async def reprocess_all(client, corpus):
    for document in (await client.documents(corpus)).values():
        await client.do("reprocess", document)


async def test_no_fault_changes_a_result_or_loses_an_event(cluster):
    writer, reader = cluster.clients
    await writer.submit(FILES, corpus="quiet")
    quiet = await outcome(reader, "quiet")
    assert [each["state"] for each in quiet[0][0].values()] == ["READY", "READY", "BLOCKED"]

    for corpus, fault in FAULTS.items():
        made = await writer.ask(
            "mutation($n: String!) { createCorpus(name: $n) { corpus { startCursor } } }", n=corpus
        )
        async with reader.subscribe(
            TRANSITIONS, max_queue=None, corpus=corpus, after=made["createCorpus"]["corpus"]["startCursor"]
        ) as socket:
            async with fault(cluster, corpus):
                await writer.submit(FILES, corpus=corpus)
            assert await outcome(reader, corpus) == quiet, f"{corpus}, during ingestion"
            async with fault(cluster, corpus):
                await reprocess_all(writer, corpus)
            assert await outcome(reader, corpus) == quiet, f"{corpus}, during reprocessing"

            trail = await writer.ask(
                f'{{ transitions(corpus: "{corpus}", first: 500) {{ nodes {{ cursor }} }} }}'
            )
            assert [await socket.next() for _ in trail["transitions"]["nodes"]] == trail["transitions"][
                "nodes"
            ]
    assert not await AuditEvent.exists(to_state="FAILED")
    assert (await asyncio.to_thread(cluster.verify)).count("sound") == await Corpus.all().count()

    for worker in cluster.workers.values():
        worker.terminate()
    assert [await asyncio.to_thread(worker.wait, 60) for worker in cluster.workers.values()] == [0, 0]
