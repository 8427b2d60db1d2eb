"""Measures how long a document takes to leave search, to return after an abort, and to be reprocessed.

    python -m benchmarks.reprocessing DOCUMENT [--query WORDS] [--data-dir DIRECTORY]

The document is ingested, unless the store in `--data-dir` has it already. Real workers run throughout.

- Withdrawal runs from the request until a search no longer returns the document, and then until the index
  has dropped its entries.
- Rollback runs from the abort until the search returns exactly the earlier hits.
- Rebuild runs from the switch to the new revision until its entries and vectors are in the index.
- Reprocessing runs from the request until that same moment, so it includes all OCR and every figure.
"""

import argparse
import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from uuid import UUID

from actors.documents import ingest
from actors.review import actions
from actors.runtime.services import Services
from actors.search import queries
from api.settings import Settings
from api.wiring import open_store, running_worker
from domain.access.roles import Principal
from domain.documents.states import DocumentState
from domain.review.actions import Action
from storage.blobs import stream_path
from storage.database import wall
from storage.models import Corpus, Document, JobFile

MANAGER = Principal("benchmark", admin=True)
CORPUS = "benchmark"


class Trial:
    """A document and a query, with a stopwatch that each action on the document restarts."""

    def __init__(self, services: Services, document: Document, query: str) -> None:
        self.services, self.document, self.query = services, document, query
        self.started = 0.0

    async def perform(self, action: Action) -> None:
        self.started = time.perf_counter()
        await actions.perform(
            self.services, MANAGER, actions.ActionRequest(action, self.document.id, "A benchmark.")
        )

    async def seconds_until(self, condition: Callable[[], Awaitable[object]], pause: float = 0.005) -> float:
        """Poll until a condition holds, and return the seconds since the last action."""
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(pause)
        return time.perf_counter() - self.started

    async def hits(self) -> list[UUID]:
        found = await queries.search(self.services, await Corpus.get(name=CORPUS), self.query, 20)
        return [hit.found.subject.id for hit in found]

    async def count_entries(self) -> int:
        return len(
            await self.services.index.stamps((await Corpus.get(name=CORPUS)).edition, self.document.id)
        )

    async def is_settled(self) -> bool:
        return await Document.exists(id=self.document.id, settled=True)

    async def is_switched(self) -> bool:
        """Return whether the document's reprocessing has ended."""
        return not await Document.exists(id=self.document.id, state=DocumentState.REPROCESSING)


async def measure(trial: Trial) -> dict[str, float]:
    """Reprocess, abort and reprocess the document again. Return the seconds that each stage took."""

    async def is_out_of_search() -> bool:
        return not await trial.hits()

    async def is_out_of_index() -> bool:
        return not await trial.count_entries()

    async def has_earlier_hits() -> bool:
        return await trial.hits() == earlier

    await trial.seconds_until(trial.is_settled, 0.5)
    if not (earlier := await trial.hits()):
        raise SystemExit("The query finds nothing in the document.")
    print(f"{await trial.count_entries():,} entries in the index")
    await trial.perform(Action.REPROCESS)
    seconds = {"Withdrawal from search": await trial.seconds_until(is_out_of_search)}
    seconds["Withdrawal from the index"] = await trial.seconds_until(is_out_of_index)
    await trial.perform(Action.ABORT)
    seconds["Rollback"] = await trial.seconds_until(has_earlier_hits)
    await trial.perform(Action.RETRY)
    await trial.seconds_until(trial.is_settled)
    await trial.perform(Action.REPROCESS)
    switched, settled = (
        await trial.seconds_until(trial.is_switched, 0.1),
        await trial.seconds_until(trial.is_settled),
    )
    if await Document.exists(id=trial.document.id, state=DocumentState.FAILED):
        raise SystemExit("The new revision was rolled back.")
    return seconds | {"Rebuild": settled - switched, "Reprocessing": settled}


async def run(path: Path, query: str, data_dir: Path) -> dict[str, float]:
    settings = Settings(data_dir=data_dir)
    with wall.lifted():
        async with open_store(settings) as services, running_worker(services, settings):
            job = await ingest.ingest(
                services, MANAGER, CORPUS, [ingest.Upload(path.name, stream_path(path))]
            )
            file = await JobFile.get(job_id=job.id).select_related("document")
            return await measure(Trial(services, file.document, query))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("document", type=Path)
    parser.add_argument("--query", default="what the invention does")
    parser.add_argument("--data-dir", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        seconds = asyncio.run(run(options.document, options.query, options.data_dir or Path(scratch)))
    print(
        "| Step | Seconds |\n|---|--:|",
        *(f"| {name} | {value:.2f} |" for name, value in seconds.items()),
        sep="\n",
    )


if __name__ == "__main__":
    main()
