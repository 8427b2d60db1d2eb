"""Runs a real Leadline in the test's process, and talks to it over loopback as a client would."""

import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

import httpx
import websockets

from actors.access import log
from actors.audit import verify
from actors.runtime.embedders import Embedders
from actors.runtime.steps import run_step
from actors.steps import HANDLERS, new_worker
from api.http.app import create_app
from api.http.server import listen, serving, url_of
from api.settings import Settings
from api.wiring import open_store
from domain.work import Lane, Queue
from engines.embedding import LocalEmbedder
from storage.ledger.change import utc_now
from storage.models import Corpus, Work
from storage.queue import work

ADMIN = "the-admin-token"
LEASE = timedelta(seconds=60)
ABSENT_MODEL = LocalEmbedder("leadline/absent", may_download=False)
INGEST = """mutation($files: [Upload!]!, $corpus: String! = "default", $key: String) {
  ingestFiles(files: $files, corpus: $corpus, idempotencyKey: $key) {
    errors { code message }
    job { id status totalDocuments files { filename duplicate document { id } } } } }"""
RESOLVE = """mutation($id: ID!, $decision: Decision!, $rationale: String, $text: String, $key: String) {
  resolveTask(id: $id, decision: $decision, rationale: $rationale, text: $text, idempotencyKey: $key) {
    errors { code message } task { status decision rationale endedBy } } }"""
DOCUMENTS = """query($corpus: String!) { documents(corpus: $corpus, first: 500) { nodes {
  id filename state stateReason settled completion errorMessage text contentType kind chunkCount
  duplicateOf { filename }
  images { nodes { id state label diagramType rule errorMessage ignoredReason waitingFor
    diagram { id canonical { id } description { id text source confidence } } } }
  tasks { nodes { id type question allowedDecisions } } } } }"""


class Clock:
    """A clock that follows real time, and that a test moves forward by setting `ahead`."""

    ahead = timedelta(0)
    behind = timedelta(0)
    """The age of the saved store that the test started from."""

    def __call__(self):
        return utc_now() + self.ahead - self.behind


class Leadline:
    """A test's client for one running server. Requests use the admin token unless another is given."""

    def __init__(self, services, settings, http):
        self.services, self.settings, self.http = services, settings, http
        self.clock = services.ledger.clock = Clock()

    def working(self, lease=15, queues=tuple(Queue), **adapters):
        """Return a context manager that runs a worker, with `adapters` replacing the services they name."""
        return new_worker(replace(self.services, **adapters), timedelta(seconds=lease), queues).running()

    async def post(self, query, token=ADMIN, **variables):
        """Send a GraphQL operation, and return the HTTP response."""
        return await self.http.post(
            "/graphql", json={"query": query, "variables": variables}, headers=bearer(token)
        )

    async def ask(self, query, token=ADMIN, **variables):
        """Run a GraphQL operation, assert that it has no top-level errors, and return its data."""
        reply = (await self.post(query, token, **variables)).json()
        assert "errors" not in reply, reply["errors"]
        return reply["data"]

    async def error(self, query, token=ADMIN, **variables):
        """Run a GraphQL operation that must give exactly one error, and return its code and message."""
        (error,) = (await self.post(query, token, **variables)).json()["errors"]
        return error.get("extensions", {}).get("code"), error["message"]

    async def submit(self, files, token=ADMIN, **variables):
        """Upload files with `ingestFiles`, and return the payload without waiting for them to be processed.

        `files` maps names to bytes, or is a list of such pairs.
        """
        files = list(files.items() if isinstance(files, dict) else files)
        form = {
            "operations": json.dumps(
                {"query": INGEST, "variables": {"files": [None] * len(files), **variables}}
            ),
            "map": json.dumps({at: [f"variables.files.{at}"] for at in range(len(files))}),
        }
        parts = [(str(at), file) for at, file in enumerate(files)]
        reply = await self.http.post("/graphql", data=form, files=parts, headers=bearer(token))
        return reply.json()["data"]["ingestFiles"]

    async def ingest(self, files, corpus="default"):
        """Upload files, wait for a running worker to settle them, and return all documents by name."""
        payload = await self.submit(files, corpus=corpus)
        assert payload["errors"] == []
        return await self.settled(corpus)

    async def settled(self, corpus="default"):
        """Wait for the corpus to settle, assert that `verify` passes, and return its documents by name."""
        await eventually(lambda: _has_no_work(corpus))
        assert await self.faults(corpus) == []
        return await self.documents(corpus)

    async def worked_through(self, files=None, **adapters):
        """Upload any `files`, run all due steps without a worker, and return the documents by name."""
        if files:
            assert (await self.submit(files))["errors"] == []
        await self.work_by_hand(**adapters)
        assert await _has_no_work("default")
        return await self.settled()

    async def documents(self, corpus="default"):
        """Return the corpus's documents by file name, each with its images and tasks as plain lists."""
        nodes = (await self.ask(DOCUMENTS, corpus=corpus))["documents"]["nodes"]
        for node in nodes:
            node["images"], node["tasks"] = node["images"]["nodes"], node["tasks"]["nodes"]
        return {node["filename"]: node for node in nodes}

    async def faults(self, corpus="default"):
        """Return the faults that `verify` finds in the corpus and the access log."""
        found = [fault async for fault in verify.faults(self.services, await Corpus.get(name=corpus))]
        return found + await log.faults()

    async def resolve(self, task, decision, token=ADMIN, **variables):
        """Decide a task, and return the mutation's payload."""
        return (await self.ask(RESOLVE, token, id=task["id"], decision=decision, **variables))["resolveTask"]

    async def act(self, mutation, entity, token=ADMIN, reason="I looked.", **arguments):
        """Run an action's mutation on an entity, and return the payload. `arguments` are GraphQL literals."""
        literals = "".join(f", {name}: {value}" for name, value in arguments.items())
        query = f"""mutation($id: ID!, $reason: String!) {{ {mutation}(id: $id, reason: $reason{literals}) {{
          errors {{ code message }} transition {{ fromState toState trigger actor reason }}
          node {{ id }} }} }}"""
        return (await self.ask(query, token, id=entity["id"], reason=reason))[mutation]

    async def do(self, mutation, entity, **arguments):
        """Run an action's mutation as `act` does, and assert that it was not refused."""
        payload = await self.act(mutation, entity, **arguments)
        assert payload["errors"] == []
        return payload

    async def field(self, entity, type_, selection, token=ADMIN):
        """Return the `selection` of an entity's fields, where `type_` is its GraphQL type."""
        query = f"query($id: ID!) {{ node(id: $id) {{ ... on {type_} {{ {selection} }} }} }}"
        return (await self.ask(query, token, id=entity["id"]))["node"]

    async def search(self, words):
        query = "query($q: String!) { search(query: $q, first: 100) { text chunk { id } image { id } } }"
        return (await self.ask(query, q=words))["search"]

    async def work_by_hand(self, steps=10**6, until=None, **adapters):
        """Run due steps one at a time in a worker's order, and return the steps that ran.

        It stops after `steps` steps or once `until()` is true, so that a test can intervene between any two.
        """
        services, owner, done = replace(self.services, **adapters), uuid4(), []
        while len(done) < steps and not (until and await until()):
            now = self.clock()
            for lane in sorted(await work.due_lanes(tuple(Queue), now), key=list(Lane).index):
                if rows := await work.hand_over(lane, owner, 1, now, now + LEASE):
                    await run_step(
                        services, HANDLERS[rows[0].step], rows[0].id, rows[0].attempt, LEASE, owner
                    )
                    await work.requeue_all_of(owner, now)
                    done.append(rows[0].step)
                    break
            else:
                break
        return done

    def connect(self, **options):
        """Open a WebSocket to `/graphql`, without the protocol's handshake."""
        url = str(self.http.base_url.copy_with(scheme="ws", path="/graphql"))
        return websockets.connect(url, subprotocols=["graphql-transport-ws"], proxy=None, **options)

    @asynccontextmanager
    async def socket(self, token=ADMIN, **options):
        """Open a WebSocket, sign in with the token, and yield it as a `Socket`."""
        async with self.connect(**options) as connection:
            params = {"authorization": f"Bearer {token}"} if token else {}
            await connection.send(json.dumps({"type": "connection_init", "payload": params}))
            assert json.loads(await connection.recv())["type"] == "connection_ack"
            yield Socket(connection)

    @asynccontextmanager
    async def subscribe(self, query, token=ADMIN, max_queue=16, **variables):
        """Start a subscription on a new WebSocket, and yield its `Socket`.

        With over `max_queue` unread messages the client stops reading, and so answers no more pings.
        """
        async with self.socket(token, max_queue=max_queue) as socket:
            await socket.start(query, **variables)
            yield socket


class Socket:
    """A client of the `graphql-transport-ws` protocol, on an open connection."""

    def __init__(self, connection):
        self._connection, self._started = connection, 0

    async def start(self, query, **variables):
        """Start an operation under the next unused id."""
        self._started += 1
        payload = {"query": query, "variables": variables}
        await self._connection.send(
            json.dumps({"type": "subscribe", "id": str(self._started), "payload": payload})
        )

    async def message(self):
        """Return the next protocol message, of whatever type."""
        return json.loads(await asyncio.wait_for(self._connection.recv(), 60))

    async def next(self):
        """Return the value of the next result's single field, and assert that the result has no errors."""
        message = await self.message()
        assert message["type"] == "next", message
        assert "errors" not in message["payload"], message
        (value,) = message["payload"]["data"].values()
        return value

    async def until(self, is_last):
        """Return the next values, up to and including the first for which `is_last` is true."""
        values = [await self.next()]
        while not is_last(values[-1]):
            values.append(await self.next())
        return values


def bearer(token):
    """Return the Authorization header for a token, or no headers if there is no token."""
    return {"Authorization": f"Bearer {token}"} if token else {}


async def eventually(condition):
    """Poll an async condition until it is true, for up to two minutes."""
    async with asyncio.timeout(120):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.03)


async def _has_no_work(corpus):
    return not await Work.exists(corpus__name=corpus, holds=True)


@asynccontextmanager
async def open_leadline(folder, cpu, interactive_cpu=None, **deployment):
    """Open a store in the folder, serve it with no worker or embedding model, and yield its client."""
    settings = Settings(data_dir=folder, admin_token=ADMIN, largest_file_mb=2, **deployment)
    async with open_store(settings) as opened:
        services = replace(
            opened,
            cpu=cpu,
            interactive_cpu=interactive_cpu or opened.interactive_cpu,
            embedders=Embedders(ABSENT_MODEL),
        )
        listener = listen("127.0.0.1", 0)
        # The server speaks plain HTTP, and loading the system's certificates would slow every test.
        async with httpx.AsyncClient(
            base_url=url_of(listener), timeout=60, trust_env=False, verify=False
        ) as http:
            leadline = Leadline(services, settings, http)
            async with serving(await create_app(services, settings), listener):
                yield leadline
