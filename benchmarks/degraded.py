# mypy: allow-untyped-calls
"""Degrades patents' pages, and counts the facts that are then right, flagged, or silently wrong.

    python -m benchmarks.degraded FOLDER [--only GLOB] [--seed 1]

Each patent in FOLDER is read as it is, and that reading is the reference. Then three of its pages are
replaced with degraded scans that have no text layer: the front page, the page of the last claim, and the
first drawing sheet. Only those are read again. The degradations are:

  - blot: ink over a word of the masthead, the patent's number, a claim's number and a figure's label;
  - blur, skew and specks, over the whole page;
  - 200 dpi: the page at that resolution, and not at 300.

A fact that differs from the reference counts as flagged if the product would say so:

  - kind: a page is reported as unread;
  - number, and claims (their numbers and dependencies): that, a discrepancy, or a doubt over what differs;
  - figure labels: no figure has another's label, and each lost label is listed as missing or leaves a figure
    with none. An unread sheet counts too.

Every silently wrong fact is printed, and makes the exit status 1.
"""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray

from domain.detection import detect_kind
from domain.documents.content import Box, DocumentText, OcrName, PageKind, PageReading, Picture
from domain.documents.kinds import DocumentKind
from domain.figures.figure_list import announced_labels, correct_labels
from domain.patents.reading import ParsedPatent, read_patent
from domain.patents.record import Fact, Field
from engines import layout, pdf
from engines.figures.extraction import extract_from_page

FACTS = ("kind", "number", "claims", "labels")
RIGHT, FLAGGED, WRONG = VERDICTS = ("right", "flagged", "silently wrong")
DPI, LOW_DPI = 300, 200
HEAD_PAGES = 10
BLUR_PIXELS = 1.4
SKEW_DEGREES = 1.5
SPECKS = 2500

Pixels = NDArray[np.uint8]
Random = np.random.Generator


@dataclass(frozen=True)
class Reading:
    """What the engines make of one patent. `cut` has each sheet's figures, before labels are assigned."""

    pages: list[PageReading]
    text: DocumentText
    kind: DocumentKind
    patent: ParsedPatent
    cut: dict[int, list[Picture]]
    figures: list[Picture]
    missing_labels: list[str]

    @property
    def number(self) -> Fact | None:
        return next((each for each in self.patent.facts if each.field is Field.NUMBER), None)

    @property
    def claims(self) -> list[tuple[int, tuple[int, ...]]]:
        return [(claim.number, claim.depends_on) for claim, _ in self.patent.claims]

    def page_at(self, offset: int) -> int:
        return next((each.page for each in self.text.pages if offset < each.end), len(self.pages))

    def is_doubted(self, start: int, end: int) -> bool:
        return any(each.start < end and start < each.end for each in self.text.doubts)


def read(path: Path, before: Reading | None = None, changed: Sequence[int] = ()) -> Reading:
    """Read a patent. With an earlier reading `before`, read only the `changed` pages again."""
    pages = list(before.pages) if before else pdf.read_pages(path, 1, pdf.count_pages(path))
    for number in changed:
        (pages[number - 1],) = pdf.read_pages(path, number, number)
    text = layout.assemble(pages)
    heads = [(page.number, line.text) for page in pages[:HEAD_PAGES] for line in page.margins]
    listed = announced_labels(text.text)
    kept = {number: cut for number, cut in before.cut.items() if number not in changed} if before else {}
    cut = {
        page.number: kept.get(page.number) or extract_from_page(path, page, listed, OcrName.RAPIDOCR)
        for page in pages
        if page.kind is PageKind.DRAWING
    }
    pictures = [picture for each in cut.values() for picture in each]
    figures, _, missing = correct_labels(pictures, [True] * len(pictures), text.text)
    kind = detect_kind(text.text, {page.kind for page in pages}, heads)
    return Reading(pages, text, kind, read_patent(text.text, heads), cut, figures, missing)


def find_targets(reading: Reading) -> dict[int, list[Box]]:
    """Return the pages to degrade, each with the boxes of the words that a blot should cover."""
    targets: dict[int, list[Box]] = {reading.page_at(0): []}
    offsets = [
        reading.text.text.lower().find("states", 0, 300),
        *(it.start for it, _ in reading.patent.claims[-1:]),
    ]
    if reading.number and reading.number.end:
        offsets.append(reading.number.end - 4)
    for offset in (each for each in offsets if each >= 0):
        targets.setdefault(reading.page_at(offset), []).extend(boxes_at(reading, offset))
    for sheet in list(reading.cut)[:1]:
        labelled = (it for it in reading.figures if it.page == sheet and it.label and it.label_boxes)
        targets[sheet] = [box_of_label(each) for each in labelled][:1]
    return targets


def boxes_at(reading: Reading, offset: int) -> Iterator[Box]:
    """Yield the box of the word at an offset of the text, if it has one."""
    for placed in (each for each in reading.text.lines if each.start <= offset < each.end):
        at = placed.offset + offset - placed.start
        words = reading.pages[placed.page - 1].lines[placed.position].words
        yield from (word.box for word in words if word.start <= at < word.end)


def box_of_label(figure: Picture) -> Box:
    """Return the box of a figure's label on its page."""
    assert figure.box
    box, (x0, y0, x1, y1) = figure.label_boxes[0], figure.box
    for _ in range(figure.turned // 90):
        box = Box(box.y0, 1 - box.x1, box.y1, 1 - box.x0)
    width, height = x1 - x0, y1 - y0
    return Box(x0 + box.x0 * width, y0 + box.y0 * height, x0 + box.x1 * width, y0 + box.y1 * height)


def blot(page: Pixels, boxes: Sequence[Box], rng: Random) -> Pixels:
    height, width = page.shape
    for x0, y0, x1, y1 in boxes:
        centre = (round((x0 + x1) / 2 * width), round((y0 + y1) / 2 * height))
        radii = (round((x1 - x0) / 2 * width * rng.uniform(0.5, 1)), round((y1 - y0) / 2 * height))
        cv2.ellipse(page, centre, radii, rng.uniform(-5, 5), 0, 360, 0, cv2.FILLED)
    return page


def blur(page: Pixels, boxes: Sequence[Box], rng: Random) -> Pixels:
    return (
        np.asarray(cv2.GaussianBlur(page, (0, 0), BLUR_PIXELS) + rng.normal(0, 12, page.shape))
        .clip(0, 255)
        .astype(np.uint8)
    )


def skew(page: Pixels, boxes: Sequence[Box], rng: Random) -> Pixels:
    height, width = page.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), SKEW_DEGREES * rng.choice([-1, 1]), 1)
    return np.asarray(cv2.warpAffine(page, turn, (width, height), borderValue=255), np.uint8)


def specks(page: Pixels, boxes: Sequence[Box], rng: Random) -> Pixels:
    height, width = page.shape
    for x, y, radius in rng.integers((0, 0, 1), (width, height, 4), (SPECKS, 3)).tolist():
        cv2.circle(page, (x, y), radius, 0, cv2.FILLED)
    return page


def coarsen(page: Pixels, boxes: Sequence[Box], rng: Random) -> Pixels:
    scale = LOW_DPI / DPI
    return np.asarray(cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)


Degradation = Callable[[Pixels, Sequence[Box], Random], Pixels]
DEGRADATIONS: dict[str, Degradation] = {
    "blot": blot,
    "blur": blur,
    "skew": skew,
    "specks": specks,
    "200 dpi": coarsen,
}


def write_degraded(
    source: Path, target: Path, targets: dict[int, list[Box]], degrade: Degradation, rng: Random
) -> None:
    """Write a copy of a PDF, in which each page of `targets` is a degraded scan in black and white."""
    with pymupdf.open(source) as document:
        for number, boxes in targets.items():
            rect = document[number - 1].rect
            drawn = document[number - 1].get_pixmap(dpi=DPI, colorspace=pymupdf.csGRAY)
            pixels = np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width).copy()
            _, png = cv2.imencode(
                ".png", degrade(pixels, boxes, rng) // 128 * 255, [cv2.IMWRITE_PNG_BILEVEL, 1]
            )
            document.delete_page(number - 1)
            page = document.new_page(number - 1, rect.width, rect.height)
            page.insert_image(page.rect, stream=png.tobytes())
        document.save(target, deflate=True)


def judge(reference: Reading, got: Reading) -> Iterator[tuple[str, str, object]]:
    """Yield each fact's name, its verdict, and its value as it was read."""
    is_unread = any(page.problem for page in got.pages)
    is_patent = got.kind is reference.kind
    is_flagged = is_unread or (
        is_patent and bool(set(got.patent.discrepancies) - set(reference.patent.discrepancies))
    )

    def verdict(is_right: bool, is_reported: bool) -> str:
        return RIGHT if is_right and is_patent else FLAGGED if is_reported else WRONG

    yield "kind", verdict(True, is_unread), got.kind
    wanted, number = (each.number and each.number.value for each in (reference, got))
    is_doubted = bool(got.number and got.is_doubted(got.number.start, got.number.end))
    yield "number", verdict(number == wanted, is_flagged or is_doubted), number
    changed = [it for it, _ in got.patent.claims if (it.number, it.depends_on) not in reference.claims]
    is_doubted = bool(changed) and all(got.is_doubted(each.start, each.end) for each in changed)
    yield "claims", verdict(got.claims == reference.claims, is_flagged or is_doubted), got.claims
    if any(each.label for each in reference.figures):
        yield "labels", judge_labels(reference, got, is_unread), [each.label for each in got.figures]


def judge_labels(reference: Reading, got: Reading, is_unread: bool) -> str:
    wanted, found = ({each.label for each in it.figures if each.label} for it in (reference, got))
    # A label that the reference lacks is wrong only if the figure there has another.
    misplaced = [
        each
        for each in got.figures
        if each.label
        and (there := {it.label for it in reference.figures if overlaps(each, it)})
        and there.isdisjoint((each.label, None))
    ]
    if misplaced:
        return WRONG
    if wanted <= found:
        return RIGHT
    unlabelled = [sum(each.label is None for each in it.figures) for it in (reference, got)]
    is_reported = wanted - found <= set(got.missing_labels) or unlabelled[1] > unlabelled[0]
    return FLAGGED if is_unread or is_reported else WRONG


def overlaps(one: Picture, other: Picture) -> bool:
    """Return whether two figures are on one page, and share half of the smaller one's area."""
    first, second = (pymupdf.Rect(each.box) for each in (one, other))
    shared = (first & second).get_area() if one.page == other.page else 0
    return bool(2 * shared > min(first.get_area(), second.get_area()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="*.pdf", metavar="GLOB")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    counts = Counter[tuple[str, str, str]]()
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(it for it in arguments.folder.glob(arguments.only) if it.suffix == ".pdf"):
            if (reference := read(path)).kind is not DocumentKind.PATENT:
                continue
            targets = find_targets(reference)
            for name, degrade in DEGRADATIONS.items():
                copy = Path(scratch, f"{name}-{path.name}")
                write_degraded(path, copy, targets, degrade, np.random.default_rng(arguments.seed))
                for fact, verdict, value in judge(reference, read(copy, reference, list(targets))):
                    counts[name, fact, verdict] += 1
                    if verdict == WRONG:
                        print(f"{path.name}, {name}: silently wrong {fact}: {value}", flush=True)
    if not counts:
        sys.exit(f"{arguments.folder} has no patent as a PDF.")
    print(f"\nEach cell: {' / '.join(VERDICTS)}\n")
    print(f"| Degradation | {' | '.join(FACTS)} |\n|---{'|--:' * len(FACTS)}|")
    for name in DEGRADATIONS:
        cells = (" / ".join(str(counts[name, fact, verdict]) for verdict in VERDICTS) for fact in FACTS)
        print(f"| {name} | {' | '.join(cells)} |")
    sys.exit(any(verdict == WRONG for _, _, verdict in counts))


if __name__ == "__main__":
    main()
