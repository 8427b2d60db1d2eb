"""Measures how much faster two single-slot workers read scanned pages than one does.

    python -m benchmarks.workers FOLDER [--pages 32]

Set LEADLINE_DATABASE_URL and the cluster's other addresses first; each run adds a corpus to that store. The
pages come from FOLDER's first PDFs that are scans with no text layer, 8 to a document. The time runs
from their submission until all have settled: text, figures and index. Workers are started beforehand, and
read one page each, so that loading the models is not counted.
"""

import argparse
import asyncio
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from uuid import uuid4

import pymupdf

from actors.documents import ingest
from actors.runtime.services import Services
from api.settings import Settings
from api.wiring import open_store
from domain.access.roles import Principal
from domain.documents.states import JobStatus
from storage.blobs import stream_bytes
from storage.database import wall
from storage.models import Job

PAGES_PER_DOCUMENT = 8


def scans(folder: Path, length: int) -> Iterator[bytes]:
    """Yield the last `length` pages of each PDF with no text layer. In a patent, those pages are text."""
    for path in sorted(folder.glob("*.pdf")):
        with pymupdf.open(path) as document:
            if len(document) >= length and not any(page.get_text().strip() for page in document):
                document.select(range(len(document) - length, len(document)))
                yield document.tobytes(garbage=1)


async def seconds_to_settle(services: Services, files: list[bytes]) -> float:
    """Ingest PDFs into a new corpus, and return the seconds until their job completes."""
    uploads = [ingest.Upload(f"{number}.pdf", stream_bytes(content)) for number, content in enumerate(files)]
    started = time.perf_counter()
    job = await ingest.ingest(
        services, Principal("benchmark", admin=True), f"benchmark-{uuid4().hex[:8]}", uploads
    )
    while not await Job.exists(id=job.id, completed_at__isnull=False):  # noqa: ASYNC110
        await asyncio.sleep(0.5)
    if not await Job.exists(id=job.id, state=JobStatus.COMPLETED):
        sys.exit("A document failed.")
    return time.perf_counter() - started


async def measure(folder: Path, pages: int) -> list[float]:
    """Return the seconds that the pages take to settle with one worker, and then with two."""
    files = list(islice(scans(folder, PAGES_PER_DOCUMENT), pages // PAGES_PER_DOCUMENT))
    print(f"{len(files) * PAGES_PER_DOCUMENT} pages")
    seconds = []
    with wall.lifted(), ExitStack() as workers:
        async with open_store(Settings()) as services:
            for count in (1, 2):
                command = [sys.executable, "-m", "api", "worker", "--slots", "1"]
                worker = workers.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))  # noqa: ASYNC220
                workers.callback(worker.terminate)
                assert worker.stdout
                await asyncio.to_thread(worker.stdout.readline)
                await seconds_to_settle(services, list(islice(scans(folder, 1), 2 * count - 1)))
                seconds.append(await seconds_to_settle(services, files))
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=32)
    options = parser.parse_args()
    one, two = asyncio.run(measure(options.folder, options.pages))
    print(
        f"| Workers | Seconds |\n|---|--:|\n| 1 | {one:.0f} |\n| 2 | {two:.0f} |\n| Ratio | {one / two:.2f} |"
    )


if __name__ == "__main__":
    main()
