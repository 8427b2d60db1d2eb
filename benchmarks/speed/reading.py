# mypy: allow-untyped-calls
"""Measures how long scanned and born-digital PDFs take to ingest, against Tesseract and PyMuPDF."""

import asyncio
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

import pymupdf

from benchmarks.speed import samples
from benchmarks.speed.harness import LEADLINE, Row, Server, serving
from benchmarks.word_accuracy import read_with_tesseract

_SCANNED_PAGES = 40
_ROUNDS = 3


async def scans(folder: Path, scratch: Path) -> list[Row]:
    """Time `leadline ingest` on scanned patents, pinned to one core and then to two, against Tesseract.

    Leadline's time covers all its processes, including start-up, loading models, figures and vectors.
    Tesseract only reads the same pages, at 300 dpi on one thread, and rendering them is not counted. It runs
    on the other core during the one-core run, since a shared machine's speed changes from minute to minute.
    The times are the means of three rounds.
    """
    (files := scratch / "files").mkdir()
    pages = []
    for name, content in samples.scanned_patents(folder, _SCANNED_PAGES).items():
        (files / f"{name}.pdf").write_bytes(content)
        for number in range(len(pymupdf.open(stream=content))):
            page = pymupdf.open(stream=content)
            page.select([number])
            pages.append(scratch / f"{name}-{number}.pdf")
            page.save(pages[-1], garbage=1)
    first, second, *_ = sorted(os.sched_getaffinity(0))
    rounds = []
    for number in range(_ROUNDS):
        with ProcessPoolExecutor(1, initializer=os.sched_setaffinity, initargs=(0, [second])) as beside:
            readings = beside.map(read_with_tesseract, pages)
            one, cpu = _ingest(files, scratch / f"on-one-{number}", [first])
            tesseract = sum(seconds for _, seconds in readings)
        two, _ = _ingest(files, scratch / f"on-two-{number}", [first, second])
        rounds.append((cpu, tesseract, one, two))
        print("Round:", *(f"{seconds:.1f}" for seconds in rounds[-1]), file=sys.stderr)
    cpu, tesseract, one, two = map(fmean, zip(*rounds, strict=True))
    return [
        Row(f"{len(pages)} scanned pages to settled", cpu, "Tesseract", tesseract, "CPU-s", "at most 1"),
        Row("The same on one core", one, "two cores", two, "s", "at least 1.8"),
    ]


def _ingest(files: Path, store: Path, cores: list[int]) -> tuple[float, float]:
    """Run `leadline ingest` on the given cores, and return its wall-clock seconds and its CPU seconds."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [*LEADLINE, "ingest", files, "--data-dir", store],
        stdout=sys.stderr,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, "a document failed"
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime


async def typeset(folder: Path, scratch: Path) -> list[Row]:
    """Time each born-digital PDF from its upload until a search finds its text, against `to_markdown`.

    PyMuPDF's `to_markdown` reads the same files without OCR. Both warm up on another file first, and may use
    every core.
    """
    paths, example = samples.born_digital(folder), next(Path("examples/files").glob("*manual.pdf"))  # noqa: ASYNC240
    pymupdf.open(example).to_markdown(use_ocr=False)
    started = time.perf_counter()
    for path in paths:
        pymupdf.open(path).to_markdown(use_ocr=False)
    theirs = time.perf_counter() - started
    async with serving(scratch) as server:
        _, *ours = [await _seconds_until_searchable(server, path) for path in (example, *paths)]
    pages = sum(len(pymupdf.open(path)) for path in paths)
    return [
        Row(
            f"{pages} born-digital pages to searchable",
            sum(ours),
            "`to_markdown`",
            theirs,
            "s",
            "at most 0.5",
        )
    ]


async def _seconds_until_searchable(server: Server, path: Path) -> float:
    """Upload a PDF, and return the seconds until a search finds its first words."""
    find = (
        "query($q: String!, $id: ID!) { search(query: $q, first: 1, filter: {documentIds: [$id]}) { text } }"
    )
    words = " ".join(pymupdf.open(path)[0].get_text().split()[:12])
    content, started = await asyncio.to_thread(path.read_bytes), time.perf_counter()
    id_ = await server.upload(path.name, content)
    while not (await server.ask(find, q=words, id=id_))["search"]:  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    seconds = time.perf_counter() - started
    await server.settle()
    return seconds
