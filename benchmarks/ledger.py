"""Measures how many state transitions a second the ledger can commit.

    python -m benchmarks.ledger [--processes 2] [--seconds 10]

It writes to the store in the settings, so give it one that can be thrown away. Each transition is a
transaction of its own: the corpus's lock, the compare-and-set, the event with its hash, and the check of
`settled`. Each process has four writers. They share one corpus, or have one each.
"""

import argparse
import asyncio
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from uuid import uuid4

from actors.runtime.services import Services, automatic_cause
from api.settings import Settings
from api.wiring import open_store
from domain.documents.states import DocumentState
from storage.database import wall
from storage.models import Document, Job
from storage.queries import corpora

WRITERS_PER_PROCESS = 4


async def commit_transitions(services: Services, corpus_name: str, start: float, seconds: float) -> int:
    """Move a new document between two states for `seconds` from `start`. Return the number of moves."""
    corpus, count = await corpora.get_or_create(corpus_name), 0
    async with services.ledger.change(corpus.id, automatic_cause()) as change:
        job = await change.create(Job, submitted_by="benchmark")
        document = await change.create(
            Document, job_id=job.id, identity=uuid4().hex, file_size_bytes=0, **Document.named("a")
        )
        await change.update(document, state=DocumentState.READY, settled=True)
    await asyncio.sleep(start - time.time())
    targets = cycle((DocumentState.BLOCKED, DocumentState.READY))
    while time.time() < start + seconds:
        async with services.ledger.change(corpus.id, automatic_cause()) as change:
            await change.move(document, next(targets))
        count += 1
    return count


def run_writers(shared_corpus: str | None, start: float, seconds: float) -> int:
    """Run one process's writers, in one corpus or else in one each. Return their total of transitions."""

    async def run() -> int:
        async with open_store(Settings()) as services:
            names = (shared_corpus or uuid4().hex for _ in range(WRITERS_PER_PROCESS))
            return sum(
                await asyncio.gather(*(commit_transitions(services, name, start, seconds) for name in names))
            )

    with wall.lifted():
        return asyncio.run(run())


def transitions_per_second(processes: int, shared_corpus: str | None, seconds: float) -> float:
    start = time.time() + 5  # Late enough for every process to have opened the store.
    with ProcessPoolExecutor(processes, get_context("spawn")) as pool:
        runs = [pool.submit(run_writers, shared_corpus, start, seconds) for _ in range(processes)]
        return sum(run.result() for run in runs) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    print("| Processes | One corpus | A corpus for each writer |\n|---|--:|--:|")
    for processes in sorted({1, options.processes}):
        shared, apart = (
            transitions_per_second(processes, corpus, options.seconds) for corpus in (uuid4().hex, None)
        )
        print(f"| {processes} | {shared:.0f} | {apart:.0f} |")


if __name__ == "__main__":
    main()
