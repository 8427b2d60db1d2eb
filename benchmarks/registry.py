"""Measures how the time to check a figure for duplicates grows with the corpus's registry of diagrams.

    python -m benchmarks.registry FOLDER

Figures are cut from the drawing sheets of the PDFs in FOLDER. A corpus's registry is filled with 1,000 and
with 100,000 diagrams: the fingerprints of half of those figures, and as many made by shuffling them. Every
figure is then taken through the real check step, with its transaction: one half is registered already, and
is verified; the other is not. The first check, which loads the registry into memory, is timed apart.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from itertools import islice
from pathlib import Path
from uuid import uuid4

from actors.runtime.services import Services
from actors.runtime.steps import run_step
from actors.steps import HANDLERS
from api.settings import Settings
from api.wiring import open_store
from domain.audit.events import Cause, Trigger
from domain.documents.content import OcrName, PageKind, Picture
from domain.figures.comparison import Fingerprint
from domain.figures.states import ImageState
from domain.work import Lane, Step
from engines import figures, pdf
from engines.figures import extraction
from storage.blobs import stream_bytes
from storage.database import insert, wall
from storage.ledger.change import Change
from storage.models import Corpus, Diagram, Document, Image, Job, Work
from storage.queries import corpora
from storage.queue import work

SIZES = (1_000, 100_000)
CAUSE = Cause(Trigger.AUTOMATIC, "benchmark", "benchmark")
LEASE = timedelta(minutes=5)
Figure = tuple[Picture, Fingerprint]


def cut_figures(folder: Path, scratch: Path) -> Iterator[Figure]:
    """Yield the first figure on the third page of each PDF, where that page is a drawing sheet."""
    for path in sorted(folder.glob("*.pdf")):
        if pdf.count_pages(path) >= 3 and (page := pdf.read_pages(path, 3, 3)[0]).kind is PageKind.DRAWING:
            picture = extraction.extract_from_page(path, page, [], OcrName.RAPIDOCR)[0]
            scratch.write_bytes(picture.png or b"")
            yield picture, figures.fingerprint(figures.Specimen(scratch, picture.label_boxes, picture.lines))


async def add_image(services: Services, change: Change, figure: Figure, **values: object) -> Image:
    """Store a figure as the only image of a new document."""
    picture, fingerprint = figure
    job = await change.create(Job, submitted_by=CAUSE.actor)
    document = await change.create(
        Document, job_id=job.id, identity=uuid4().hex, file_size_bytes=0, **Document.named("figure")
    )
    image = await change.create(
        Image,
        document_id=document.id,
        generation=1,
        position=0,
        cite={"label": "figure"},
        blob=await services.blobs.put(change.corpus.id, stream_bytes(picture.png or b"")),
        label_boxes=[list(box) for box in picture.label_boxes],
        lines=Image.encode_lines(picture.lines),
    )
    # With its real pixel hash, the image would link to its copy at once, with no shortlist or verification.
    await change.update(image, **asdict(fingerprint) | {"pixel_hash": uuid4().hex} | values)
    return image


async def fill_registry(services: Services, corpus: Corpus, real: list[Figure], size: int) -> None:
    """Register `size` diagrams: the real figures, and then shuffled copies of their fingerprints."""
    rng = random.Random(size)
    async with services.ledger.change(corpus.id, CAUSE) as change:
        images = [await add_image(services, change, each, state=ImageState.READY) for each in real]

        def diagram(serial: int) -> Diagram:
            image = images[serial % len(images)]
            hash_, embedding = image.shortlist_key
            if serial > len(images):
                hash_ = "".join(rng.sample(hash_, len(hash_)))
                embedding = bytes(rng.sample(embedding, len(embedding)))
            return Diagram(
                corpus_id=corpus.id,
                created_at=change.now,
                serial=serial,
                canonical_id=image.id if serial <= len(images) else uuid4(),
                perceptual_hash=hash_,
                embedding=embedding,
            )

        await insert(Diagram, map(diagram, range(1, size + 1)))
        await Corpus.filter(id=corpus.id).update(registry_size=size)


async def time_check(services: Services, corpus: Corpus, figure: Figure) -> tuple[float, bool]:
    """Run the step CHECK on a figure. Return the seconds that it took, and whether the figure was linked."""
    async with services.ledger.change(corpus.id, CAUSE) as change:
        image = await add_image(services, change, figure, state=ImageState.HASHED)
        await change.enqueue(Step.CHECK, image)
    now = services.ledger.clock()
    await Work.exclude(entity_id=image.id).delete()  # Work that earlier checks queued is not measured.
    (row,) = await work.hand_over(Lane.CPU, uuid4(), 1, now, now + LEASE)
    started = time.perf_counter()
    await run_step(services, HANDLERS[Step.CHECK], row.id, row.attempt, LEASE, uuid4())
    seconds = time.perf_counter() - started
    return seconds, await Image.exists(id=image.id, state=ImageState.DUPLICATE_LINKED)


async def measure(found: list[Figure], size: int) -> list[float]:
    """Return the seconds of the first check, the medians for linked and other figures, and the mean."""
    with tempfile.TemporaryDirectory() as folder, wall.lifted():
        async with open_store(Settings(data_dir=Path(folder), slots=1)) as services:
            corpus = await corpora.get_or_create("benchmark")
            await fill_registry(services, corpus, found[::2], size)
            first, _ = await time_check(services, corpus, found[0])
            timed = [await time_check(services, corpus, figure) for figure in found]
    linked, new = ([seconds for seconds, links in timed if links is wanted] for wanted in (True, False))
    return [first, statistics.median(linked), statistics.median(new), statistics.fmean(linked + new)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--figures", type=int, default=20)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        found = list(islice(cut_figures(arguments.folder, Path(scratch, "figure.png")), arguments.figures))
    rows = [asyncio.run(measure(found, size)) for size in SIZES]
    print("| Diagrams | First check | A figure that links | Any other | Mean |\n|---|---|---|---|---|")
    for size, row in zip(SIZES, rows, strict=True):
        print(f"| {size:,} | " + " | ".join(f"{1000 * seconds:,.0f} ms" for seconds in row) + " |")
    print(
        "| Ratio | " + " | ".join(f"{large / small:.2f}" for small, large in zip(*rows, strict=True)) + " |"
    )


if __name__ == "__main__":
    main()
