"""What the speed benchmarks share: a real server to measure, timers, and the rows of the results table."""

import asyncio
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import psutil

TOKEN = "only-for-this-benchmark"
LEADLINE = (sys.executable, "-m", "api")


@dataclass(frozen=True)
class Row:
    """One row of the results table: Leadline's figure for some work, beside a baseline's."""

    work: str
    ours: float
    beside: str
    theirs: float
    unit: str
    target: str

    def __str__(self) -> str:
        ours, theirs = (
            f"{value:,.{0 if value >= 20 else 1}f} {self.unit}" for value in (self.ours, self.theirs)
        )
        ratio = self.ours / self.theirs
        return f"| {self.work} | {ours} | {self.beside}: {theirs} | {ratio:.2f} | {self.target} |"


def p95(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


async def milliseconds(call: Callable[[], Awaitable[object]]) -> float:
    """Await a call, and return how many milliseconds it took."""
    started = time.perf_counter()
    await call()
    return 1000 * (time.perf_counter() - started)


@dataclass(frozen=True)
class Server:
    """A running `leadline serve` process, and an HTTP client with its admin token."""

    http: httpx.AsyncClient
    process: psutil.Process

    async def ask(self, query: str, **variables: object) -> Any:
        """Send a GraphQL operation and return its data. Fail if it has errors."""
        reply = (await self.http.post("/graphql", json={"query": query, "variables": variables})).json()
        assert "errors" not in reply, reply["errors"]
        return reply["data"]

    async def upload(self, name: str, content: bytes, corpus: str = "default") -> str:
        """Upload a file, and return its document's id."""
        reply = await self.http.post("/upload", params={"filename": name, "corpus": corpus}, content=content)
        return str(reply.raise_for_status().json()["documentId"])

    async def count_unsettled(self, corpus: str = "default") -> int:
        query = """query($corpus: String!) {
          documents(corpus: $corpus, filter: {settled: false}, first: 0) { totalCount } }"""
        return int((await self.ask(query, corpus=corpus))["documents"]["totalCount"])

    async def settle(self, corpus: str = "default") -> None:
        """Wait until every document of a corpus has settled."""
        while await self.count_unsettled(corpus):  # noqa: ASYNC110
            await asyncio.sleep(0.25)

    def megabytes(self) -> float:
        """Return the memory of the server and its subprocesses, counting shared pages once."""
        return float(
            sum(each.memory_full_info().pss for each in (self.process, *self.process.children())) / 1e6
        )


@asynccontextmanager
async def serving(folder: Path, *flags: str) -> AsyncIterator[Server]:
    """Run a server with two slots on a free port, with `folder` as its data folder, during the block."""
    command = [*LEADLINE, "serve", "--port", "0", "--slots", "2", "--data-dir", str(folder), *flags]
    environment = os.environ | {"LEADLINE_ADMIN_TOKEN": TOKEN}
    process = await asyncio.create_subprocess_exec(*command, stdout=subprocess.PIPE, env=environment)
    try:
        assert process.stdout
        (url,) = re.findall(r"http://[\d.:]+", (await process.stdout.readline()).decode())
        headers = {"Authorization": f"Bearer {TOKEN}"}
        async with httpx.AsyncClient(base_url=url, headers=headers, timeout=120, trust_env=False) as http:
            yield Server(http, psutil.Process(process.pid))
    finally:
        process.terminate()
        await process.wait()
