"""Measures how responsive one corpus stays while another ingests as much as it can."""

import asyncio
import statistics
from collections import defaultdict
from functools import partial
from itertools import count, cycle
from pathlib import Path

from benchmarks.speed import samples
from benchmarks.speed.harness import Row, Server, milliseconds, p95, serving
from benchmarks.speed.serving import LIST, SEARCH

_MEGABYTE = 1_000_000
_IDLE_ROUNDS = 200
_ROUNDS_PER_NOTE = 20

Times = defaultdict[str, list[float]]


async def neighbours(folder: Path, scratch: Path) -> list[Row]:
    """Time lists, searches and one-line uploads in one corpus: when idle, and while another is busy.

    The busy corpus ingests a 50 MB text, three of 0.4 MB and 50 scanned pages. Timing lasts from their upload
    until all have settled. The 50 MB repeat one 0.4 MB text, so all their rows are written and indexed, but
    the run is spared half an hour of embedding.
    """
    prose = samples.Prose(folder)
    files = {
        "huge.txt": _random_text(prose, 0.4) * 125,
        **{f"long {number}.txt": _random_text(prose, 0.4) for number in range(3)},
        **samples.scanned_patents(folder, 50),
    }
    async with serving(scratch) as server:
        await server.ask('mutation { createCorpus(name: "busy") { errors { code } } }')
        for number in range(20):
            await server.upload(f"{number}.txt", "\n\n".join(prose.passage() for _ in range(5)).encode())
        await server.settle()
        await server.ask(SEARCH, q="valve")
        user = _User(server, prose.queries(_IDLE_ROUNDS))
        idle: Times = defaultdict(list)
        for _ in range(_IDLE_ROUNDS):
            await user.work(idle)
        busy: Times = defaultdict(list)
        ingestion = asyncio.create_task(_ingest_all(server, files))
        while not ingestion.done():
            await user.work(busy)
        await ingestion
    slowest = [max(*times["list"], *times["search"]) for times in (busy, idle)]
    usual_note = statistics.median(idle["note"])
    return [
        *(
            Row(
                f"A {name} beside a busy corpus, p95",
                p95(busy[name]),
                "idle",
                p95(idle[name]),
                "ms",
                "at most 3",
            )
            for name in ("list", "search")
        ),
        Row(
            f"The slowest of {2 * len(busy['list']):,} queries",
            slowest[0],
            "idle",
            slowest[1],
            "ms",
            "under 1,000 ms",
        ),
        Row(
            "A note to settled there, median",
            statistics.median(busy["note"]),
            "idle",
            usual_note,
            "ms",
            "at most 20",
        ),
        Row(
            f"The slowest of {len(busy['note'])} notes",
            max(busy["note"]),
            "idle median",
            usual_note,
            "ms",
            "at most 20",
        ),
    ]


def _random_text(prose: samples.Prose, megabytes: float) -> bytes:
    text = bytearray()
    while len(text) < megabytes * _MEGABYTE:
        text += f"{prose.passage()}\n\n".encode()
    return bytes(text)


async def _ingest_all(server: Server, files: dict[str, bytes]) -> None:
    """Upload files to the busy corpus, wait until they settle, and check that none failed."""
    for name, content in files.items():
        await server.upload(name, content, corpus="busy")
    await server.settle("busy")
    listed = await server.ask('{ documents(corpus: "busy") { nodes { errorMessage } } }')
    assert not any(each["errorMessage"] for each in listed["documents"]["nodes"]), listed


class _User:
    """A simulated user of the default corpus."""

    def __init__(self, server: Server, queries: list[str]) -> None:
        self._server, self._queries, self._rounds = server, cycle(queries), count(1)

    async def work(self, times: Times) -> None:
        """Time one list and one search, and in every twentieth round the ingestion of a note."""
        times["list"].append(await milliseconds(partial(self._server.ask, LIST)))
        times["search"].append(await milliseconds(partial(self._server.ask, SEARCH, q=next(self._queries))))
        if (number := next(self._rounds)) % _ROUNDS_PER_NOTE == 0:
            times["note"].append(await milliseconds(partial(self._add_note, number)))
        await asyncio.sleep(0.1)

    async def _add_note(self, number: int) -> None:
        id_ = await self._server.upload(
            f"note {number}.txt", f"Call the expert about valve {number}.".encode()
        )
        query = "query($id: ID!) { document(id: $id) { settled } }"
        while not (await self._server.ask(query, id=id_))["document"]["settled"]:  # noqa: ASYNC110
            await asyncio.sleep(0.025)
