# mypy: allow-untyped-calls
"""Measures duplicate detection against pHash alone, on rescanned and on edited copies of real drawing sheets.

    python -m benchmarks.recognition FOLDER [--seed 7] [--count 50] [--keep DIRECTORY]

FOLDER holds patents as PDFs. The method:

- The PDFs take turns to give one drawing sheet at random, until there are `count`. A sheet is used whole,
  without its header. Its text is read, as a registered figure's is; a copy comes unread, as an upload does.
- A rescan has new margins of 60 to 260 pixels, a skew of up to 1.5°, a scale from 0.67 to 1.25 that differs
  by up to 3% between its sides, blur, noise, a threshold from 130 to 185, dust, and a quarter turn.
- A photocopy is worn: its feed slips by a pixel or two, its strokes vary in weight and are ragged, the
  thinnest break up, and it has black and white specks of up to 7 pixels.
- An edit makes one change, to the sheets in turn that have something to make it on:
  - erased: the line work in a square of 2 to 5% of the sheet's length;
  - added: a stroke, triangle, square or circle of 1.2 to 4% of its length, beside the line work;
  - arrow: one of the sheet's own solid arrowheads, moved to the other end of its shaft and turned round;
  - numeral: one digit, replaced by another digit of the same height from the same sheet;
  - a tick, a junction dot or an arrowhead on a line, or a prime after a numeral, each a few strokes wide.
  Each edit is judged as it is, after a rescan, and after a photocopy.
- Leadline must shortlist the sheet from the copy's fingerprint, or the copy counts as unique; its similarity
  is then that of `compare`. pHash is imagehash's, of 64 bits, with the margins trimmed, at the best of four
  turns; its similarity is the share of equal bits. Both link from 0.95, and ask a person from 0.80.
- The time is that of `compare` alone, on one thread. Every copy that Leadline misjudges is listed.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import cv2
import imagehash
import numpy as np
import pymupdf
from numpy.random import Generator
from PIL import Image

from benchmarks.recognition_copies import (
    Sheet,
    add_part,
    change_digit,
    erase_part,
    photocopy,
    rescan,
    reverse_arrow,
)
from benchmarks.recognition_marks import add_arrowhead, add_dot, add_prime, add_tick
from domain.documents.content import PageKind
from domain.figures.comparison import MIN_LINK_SIMILARITY, MIN_REVIEW_SIMILARITY
from engines.figures import Specimen, compare, fingerprint, read_text
from engines.figures.pixels import Pixels, Rect, blur_to_bytes, threshold
from engines.figures.shortlist import are_similar
from engines.pdf import count_pages, cut_pictures, read_pages

Edit = Callable[[Sheet, Generator], Pixels | None]
EDITS: dict[str, Edit] = {
    "Part erased": erase_part,
    "Part added": add_part,
    "Arrow reversed": reverse_arrow,
    "Numeral changed": change_digit,
    "Tick added": add_tick,
    "Dot added": add_dot,
    "Arrowhead added": add_arrowhead,
    "Prime added": add_prime,
}
RESCAN, PHOTOCOPY = UNCHANGED = ("Rescan", "Photocopy")
LINKED, ASKED, UNIQUE = OUTCOMES = ("linked", "to a person", "unique")
# If more than this share of a page's pixel rows cross many strokes, it is text, and is skipped without OCR.
_MAX_TEXT_ROW_SHARE = 0.3


@dataclass
class Tally:
    """The outcomes of Leadline and of pHash for one kind of copy, and the time of each comparison."""

    ours: Counter[str] = field(default_factory=Counter)
    phash: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)


def choose_sheets(patents: list[Path], count: int, scratch: Path, rng: Generator) -> list[Sheet]:
    """Pick up to `count` drawing sheets at random, taking one from each patent in turn."""
    sources = [_sheets_of(patents[n], scratch, rng) for n in rng.permutation(len(patents))]
    sheets: list[Sheet] = []
    while sources and len(sheets) < count:
        source = sources.pop(0)
        if sheet := next(source, None):
            sheets.append(sheet)
            sources.append(source)
    return sheets


def _sheets_of(patent: Path, scratch: Path, rng: Generator) -> Iterator[Sheet]:
    """Yield a patent's drawing sheets in random order, saving each as a PNG in `scratch`."""
    for number in (rng.permutation(count_pages(patent)) + 1).tolist():
        if _is_plainly_text(patent, number):
            continue
        [page] = read_pages(patent, number, number)
        pictures = cut_pictures(patent, page) if page.kind is PageKind.DRAWING else []
        if pictures and pictures[0].png:
            path = scratch / f"{patent.stem}-p{number}.png"
            path.write_bytes(pictures[0].png)
            yield Sheet(path, tuple(read_text(path)))


def _is_plainly_text(patent: Path, number: int) -> bool:
    """Return whether a page is so dense with writing that it cannot be a drawing sheet."""
    with pymupdf.open(patent) as document:
        pixmap = document[number - 1].get_pixmap(dpi=100, colorspace=pymupdf.csGRAY)
    ink = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width) < 160
    strokes = np.count_nonzero(ink[:, 1:] > ink[:, :-1], axis=1)
    return bool(np.mean(strokes > 40) > _MAX_TEXT_ROW_SHARE)


def make_copies(sheets: list[Sheet], count: int, rng: Generator) -> Iterator[tuple[str, Sheet, Pixels]]:
    """Yield `count` copies of each kind, as the kind's name, the original sheet and the copy's pixels."""
    for sheet in islice(cycle(sheets), count):
        yield RESCAN, sheet, rescan(sheet.grey, rng)
        yield PHOTOCOPY, sheet, photocopy(sheet.grey, rng)
    for kind, edit in EDITS.items():
        for sheet, edited in islice(_edited(sheets, edit, rng), count):
            yield kind, sheet, edited
            yield f"{kind}, rescanned", sheet, rescan(edited, rng)
            yield f"{kind}, photocopied", sheet, photocopy(edited, rng)


def _edited(sheets: list[Sheet], edit: Edit, rng: Generator) -> Iterator[tuple[Sheet, Pixels]]:
    """Yield edited copies of the sheets in turn, dropping any sheet on which the edit cannot be made."""
    waiting = list(sheets)
    while waiting:
        sheet = waiting.pop(0)
        if (edited := edit(sheet, rng)) is not None:
            waiting.append(sheet)
            yield sheet, edited


def our_similarity(sheet: Sheet, copy: Path, tally: Tally) -> float:
    """Return Leadline's similarity of a copy to its sheet, or 0 if the sheet is not shortlisted."""
    specimens = Specimen(copy), Specimen(sheet.path, lines=sheet.lines)
    one, other = map(fingerprint, specimens)
    if not are_similar(one.perceptual_hash, one.embedding, other.perceptual_hash, other.embedding):
        return 0
    start = time.process_time()
    similarity = compare(*specimens).similarity
    tally.seconds.append(time.process_time() - start)
    return similarity


def phash_similarity(original: Pixels, copy: Pixels) -> float:
    """Return the share of pHash bits that two pictures have in common, at the best of four rotations."""
    known, trimmed = imagehash.phash(_trimmed(original)), _trimmed(copy)
    return 1 - min(known - imagehash.phash(trimmed.rotate(90 * n, expand=True)) for n in range(4)) / 64


def _trimmed(grey: Pixels) -> Image.Image:
    """Crop a picture to its ink and shrink it. A blur keeps dust from counting as ink."""
    marks = threshold(blur_to_bytes(~grey, 6), 24)
    return Image.fromarray(grey[Rect.around(marks).slices] if marks.any() else grey).reduce(4)


def _outcome(similarity: float) -> str:
    return (
        LINKED
        if similarity >= MIN_LINK_SIMILARITY
        else ASKED
        if similarity >= MIN_REVIEW_SIMILARITY
        else UNIQUE
    )


def measure(sheets: list[Sheet], count: int, scratch: Path, rng: Generator) -> dict[str, Tally]:
    """Judge every copy with both methods, and return a tally for each kind. Print Leadline's mistakes."""
    tallies: dict[str, Tally] = {}
    for n, (kind, sheet, copy) in enumerate(make_copies(sheets, count, rng)):
        path, tally = scratch / f"copy-{n}.png", tallies.setdefault(kind, Tally())
        Image.fromarray(copy).save(path, compress_level=1)
        outcome = _outcome(our_similarity(sheet, path, tally))
        tally.ours[outcome] += 1
        tally.phash[_outcome(phash_similarity(sheet.grey, copy))] += 1
        if outcome != (LINKED if kind in UNCHANGED else ASKED):
            print(f"{kind}: {path.name} of {sheet.path.name}: {outcome}", file=sys.stderr)
    return tallies


def report(tallies: dict[str, Tally]) -> None:
    heading = " / ".join(OUTCOMES)
    print(f"| Copy | Number | Leadline: {heading} | pHash: {heading} | Median CPU-s |")
    print("|---|--:|--:|--:|--:|")
    for kind, tally in tallies.items():
        ours, phash = (" / ".join(str(each[o]) for o in OUTCOMES) for each in (tally.ours, tally.phash))
        print(f"| {kind} | {tally.ours.total()} | {ours} | {phash} | {median(tally.seconds or [0]):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--count", type=int, default=50, help="of sheets, and of copies of each kind")
    parser.add_argument("--keep", type=Path, help="leave the sheets and the copies in this directory")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    rng = np.random.default_rng(options.seed)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = options.keep or Path(temporary)
        scratch.mkdir(parents=True, exist_ok=True)
        sheets = choose_sheets(sorted(options.folder.glob("*.pdf")), options.count, scratch, rng)
        if not sheets:
            parser.error(f"{options.folder} has no PDF with a drawing sheet")
        report(measure(sheets, options.count, scratch, rng))


if __name__ == "__main__":
    main()
