"""Measures how the time and memory of ingestion grow with a document's length.

    python -m benchmarks.scaling FOLDER [--pages 100]

The typeset, picture-free pages of the folder's PDFs are repeated to make a document of `--pages` pages and
one ten times as long. Each is taken by `leadline ingest` from nothing to settled, vectors included, in a
store of its own. Memory is the peak of the largest single process: the command or one of its subprocesses.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import pymupdf


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def typeset_pages(folder: Path) -> list[tuple[pymupdf.Document, int]]:
    """Return the pages of the folder's PDFs that have much text and no pictures, as (PDF, page index)."""
    documents = [pymupdf.open(path) for path in sorted(folder.glob("*.pdf"))]
    return [
        (document, page.number)
        for document in documents
        if not document.needs_pass
        for page in document
        if not page.get_images() and len(page.get_text()) > 1000
    ]


def write_pdf(pages: list[tuple[pymupdf.Document, int]], count: int, path: Path) -> None:
    """Write a PDF of `count` pages, by repeating the given pages."""
    with pymupdf.open() as long:
        for document, number in islice(cycle(pages), count):
            long.insert_pdf(document, from_page=number, to_page=number, links=False, final=False)
        long.save(path)


def ingest(path: Path) -> Cost:
    """Run `leadline ingest` on a file in a new store, and return its time and peak memory."""
    command = [sys.executable, "-m", "api", "ingest", str(path), "--data-dir", str(path.with_suffix(""))]
    started = time.monotonic()
    process = subprocess.Popen(command, stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{path.name} did not settle.")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime, megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=100)
    arguments = parser.parse_args()
    pages = typeset_pages(arguments.folder) or sys.exit("The folder has no typeset pages.")
    costs = {}
    with tempfile.TemporaryDirectory() as scratch:
        for count in (arguments.pages, 10 * arguments.pages):
            write_pdf(pages, count, path := Path(scratch, f"{count}.pdf"))
            costs[f"{count:,}"] = ingest(path)
    costs["Ratio"] = Cost(*(long / short for short, long in zip(*costs.values(), strict=True)))
    rows = (f"| {name} | {' | '.join(f'{value:.2f}' for value in cost)} |" for name, cost in costs.items())
    print("| Pages | Seconds | CPU seconds | Peak MB |", "|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
