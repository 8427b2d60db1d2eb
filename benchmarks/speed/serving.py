"""Measures the server's latency during ingestion, for large lineage queries, and with many subscribers."""

import asyncio
import json
import logging.handlers
import socket
import statistics
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime
from functools import partial
from pathlib import Path

import websockets

from actors.access import tokens
from api.cli.core.runner import Store
from api.cli.runtime.query import build_context
from api.settings import Settings
from api.wiring import open_store
from benchmarks.speed import samples
from benchmarks.speed.harness import Row, Server, milliseconds, p95, serving
from domain.access.roles import Principal, Role
from graphql_schema.schema import schema
from storage.database import wall

LIST = """{ documents(first: 20) { totalCount nodes { filename state completion
  images(first: 10) { nodes { label state } } } } }"""
SEARCH = (
    "query($q: String!) { search(query: $q, first: 10) { text citation { label document { filename } } } }"
)
_LINEAGE = """query($id: ID!, $edges: Int!) { lineage(id: $id, depth: 1, kinds: [CHUNK], limit: $edges) {
  nodes { id nodeKind title } edges { relation source { id } target { id } } } }"""
_FOLLOW = "subscription { transitions { cursor toState at } }"


async def busy(folder: Path, scratch: Path) -> list[Row]:
    """Time a document list and a search, 150 times each: when idle, and while both cores read scans."""
    prose = samples.Prose(folder)
    queries = prose.queries(150)

    async def timed() -> list[float]:
        times = []
        for query in queries:
            asks = (partial(server.ask, LIST), partial(server.ask, SEARCH, q=query))
            times.append([await milliseconds(ask) for ask in asks])
            await asyncio.sleep(0.1)
        return list(map(p95, zip(*times, strict=True)))

    async with serving(scratch) as server:
        for number in range(20):
            await server.upload(f"{number}.txt", "\n\n".join(prose.passage() for _ in range(5)).encode())
        await server.settle()
        await server.ask(SEARCH, q="valve")
        idle = await timed()
        for name, content in samples.scanned_patents(folder, 100).items():
            await server.upload(name, content)
        loaded = await timed()
        assert await server.count_unsettled(), "the cores were busy to the end"
    return [
        Row(f"{name} during ingestion, p95", ours, "idle", theirs, "ms", "at most 3")
        for name, ours, theirs in zip(("A list", "A search"), loaded, idle, strict=True)
    ]


async def lineage(folder: Path, scratch: Path) -> list[Row]:
    """Time a lineage query for 1,000 nodes and for 100, and count the SQL statements of each.

    The query asks for both ends of every edge. Each time is the median of 15 interleaved runs over HTTP.
    """
    prose, statements = samples.Prose(folder), logging.handlers.BufferingHandler(10**6)
    async with serving(scratch) as server:
        id_ = await server.upload("long.txt", "\n\n".join(prose.passage(9) for _ in range(1200)).encode())
        while not (await server.ask(SEARCH, q="the"))["search"]:  # noqa: ASYNC110
            await asyncio.sleep(0.2)
    variables = [{"id": id_, "edges": nodes - 1} for nodes in (1000, 100)]
    async with serving(scratch, "--no-worker") as server:
        asks = [partial(server.ask, _LINEAGE, **each) for each in variables]
        rounds = [[await milliseconds(ask) for ask in asks] for _ in range(15)]
    times = list(map(statistics.median, zip(*rounds, strict=True)))
    log = logging.getLogger("tortoise.db_client")
    log.addHandler(statements)
    counts = []
    with wall.lifted():
        async with open_store(settings := Settings(data_dir=scratch)) as services:
            context = await build_context(Store(services, settings, Principal("benchmark", admin=True)))
            for nodes, each in zip((1000, 100), variables, strict=True):
                statements.flush()
                log.setLevel(logging.DEBUG)
                reply = await schema.execute(_LINEAGE, each, context)
                assert len((reply.data or {})["lineage"]["nodes"]) == nodes
                log.setLevel(logging.WARNING)
                counts.append(len(statements.buffer))
    return [
        Row("Lineage of 1,000 nodes", times[0], "100 nodes", times[1], "ms", "at most 10"),
        Row("Its SQL", counts[0], "100 nodes", counts[1], "statements", "1"),
    ]


async def subscribers(folder: Path, scratch: Path) -> list[Row]:
    """Time the delivery of a transition to one WebSocket subscriber, and to 500 that share 50 tokens.

    An upload every 1.5 s makes two transitions, 40 in all, and every subscriber must get each. One more
    subscriber never reads: it has asked for megabytes, and its connection is full. The clients share the
    server's two cores.
    """
    with wall.lifted():
        async with open_store(Settings(data_dir=scratch)):
            secrets = [await tokens.create(f"viewer {n}", {"default": Role.VIEWER}) for n in range(50)]
    async with serving(scratch) as server:
        id_ = await server.upload("long.txt", b"A valve. " * 20_000)
        await server.settle()
    texts = " ".join(f"text{n}: text" for n in range(60))
    stalling = f'subscription {{ document(id: "{id_}") {{ {texts} }} }}'
    async with (
        serving(scratch, "--no-worker") as server,
        _subscribed(server, secrets[0], stalling, stalls=True),
    ):
        one, many = [p95(await _delays(server, (secrets * 10)[:count])) for count in (1, 500)]
    return [Row("Commit to 500 subscribers, p95", many, "one", one, "ms", "under 1,000 and 100 ms")]


async def _delays(server: Server, secrets: list[str]) -> list[float]:
    """Subscribe once with each token, upload 20 notes, and return every delivery's delay in milliseconds."""

    async def listen(connection: websockets.ClientConnection) -> list[float]:
        delays = {}
        while len(delays) < 40:
            event = json.loads(await connection.recv())["payload"]["data"]["transitions"]
            assert event["cursor"] not in delays, "no transition comes twice"
            delays[event["cursor"]] = 1000 * (time.time() - datetime.fromisoformat(event["at"]).timestamp())
        return list(delays.values())

    async with AsyncExitStack() as stack:
        connections = [
            await stack.enter_async_context(_subscribed(server, each, _FOLLOW)) for each in secrets
        ]
        await asyncio.sleep(3)
        listening = asyncio.gather(*map(listen, connections))
        for number in range(20):
            await server.upload("note.txt", f"Note {number} for {len(secrets)}.".encode())
            await asyncio.sleep(1.5)
        return [delay for delays in await asyncio.wait_for(listening, 60) for delay in delays]


@asynccontextmanager
async def _subscribed(
    server: Server, secret: str, query: str, *, stalls: bool = False
) -> AsyncIterator[websockets.ClientConnection]:
    """Open a WebSocket with a running subscription. With `stalls`, the client never reads from it."""
    url = str(server.http.base_url.copy_with(scheme="ws", path="/graphql"))
    protocols = [websockets.Subprotocol("graphql-transport-ws")]
    async with websockets.connect(
        url, subprotocols=protocols, proxy=None, compression=None, ping_interval=None, close_timeout=1
    ) as connection:
        await connection.send(json.dumps({"type": "connection_init", "payload": {"authorization": secret}}))
        await connection.recv()
        if stalls:
            connection.transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_RCVBUF, 4096
            )
            connection.transport.pause_reading()
        await connection.send(json.dumps({"type": "subscribe", "id": "1", "payload": {"query": query}}))
        yield connection
