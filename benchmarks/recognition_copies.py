"""Makes rescanned and edited copies of a drawing sheet, for `benchmarks.recognition`.

Each edit function returns None if the sheet has nothing to make that edit on.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from domain.documents.content import Line, OcrName
from engines.figures.loading import load_picture
from engines.figures.pixels import FloatPixels, Pixels, Rect, blur_to_floats, dilated
from engines.ocr import load_engine

Point = NDArray[np.float64]
_LABEL = re.compile(r"f ?i ?g|[图図]", re.IGNORECASE)


class Digit(NamedTuple):
    """One digit of a reference numeral on a sheet."""

    text: str
    pixels: NDArray[np.intp]
    """The row and column of each ink pixel, after the sheet is rotated by `turns` quarter turns."""
    turns: int

    @property
    def size(self) -> NDArray[np.intp]:
        return np.ptp(self.pixels, axis=0)

    @property
    def middle(self) -> NDArray[np.intp]:
        return np.asarray(self.pixels.min(axis=0) + self.size // 2)


class Arrow(NamedTuple):
    """A straight arrow with a solid head. `width` is that of its shaft, in pixels."""

    head: NDArray[np.int32]
    """The corners of a triangle that encloses the arrowhead."""
    tip: Point
    tail: Point
    width: int


@dataclass
class Sheet:
    """A drawing sheet's picture, and the lines of text that OCR found on it."""

    path: Path
    lines: tuple[Line, ...]

    @property
    def grey(self) -> Pixels:
        return np.array(load_picture(self.path).convert("L"))

    @property
    def ink(self) -> Pixels:
        return (self.grey < 128).astype(np.uint8)

    @cached_property
    def stroke(self) -> int:
        """The typical width of the sheet's strokes, in pixels."""
        ink = self.ink
        outline = sum(map(len, cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]))
        return int(np.clip(round(2 * np.count_nonzero(ink) / outline), 2, 6))

    def line_work(self) -> Pixels:
        """Return a mask of the sheet's ink, without writing and dust."""
        ink = self.ink
        for line in self.lines:
            ink[Rect.of(line.box, ink).grown(6).slices] = 0
        _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
        return np.asarray(ink * (stats[:, 2:4].max(axis=1) > 60)[labels], dtype=np.uint8)

    @cached_property
    def digits(self) -> list[Digit]:
        """The digits of the sheet's reference numerals.

        A figure's own number is left out, since relabelling a figure does not count as a change.
        """
        ink = self.ink
        labels = [Rect.of(line.box, ink).grown(80) for line in self.lines if _LABEL.match(line.text)]
        numerals = (line for line in self.lines if re.fullmatch(r"\d{2,4}", line.text))
        free = (line for line in numerals if not any(map(Rect.of(line.box, ink).meets, labels)))
        return [digit for line in free for digit in _digits_of(line, ink)]

    @cached_property
    def arrows(self) -> list[Arrow]:
        ink = self.ink
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (self.stroke // 2 * 2 + 3,) * 2)
        thick = cv2.morphologyEx(self.line_work(), cv2.MORPH_OPEN, disc)
        blobs = cv2.findContours(thick, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
        return [arrow for blob in blobs if (arrow := _as_arrow(np.asarray(blob, dtype=np.int32), ink))]


def rescan(grey: Pixels, rng: Generator) -> Pixels:
    """Simulate printing and scanning a sheet: margins, skew, scale, blur, noise, dust and rotation."""
    top, bottom, left, right = rng.integers(60, 260, 4)
    page = np.pad(grey, ((top, bottom), (left, right)), constant_values=255)
    height, width = page.shape
    skew = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-1.5, 1.5), 1)
    optics = blur_to_floats(np.asarray(cv2.warpAffine(page, skew, (width, height), borderValue=[255])), 0.5)
    scale = rng.uniform(0.67, 1.25) * rng.uniform(0.985, 1.015, 2)
    size = round(width * scale[0]), round(height * scale[1])
    scan = blur_to_floats(
        np.asarray(cv2.resize(optics, size, interpolation=cv2.INTER_AREA)), rng.uniform(0.4, 0.9)
    )
    scan += rng.uniform(4, 16) * rng.standard_normal(scan.shape, dtype=np.float32)
    copy = np.where(scan < rng.uniform(130, 185), np.uint8(0), np.uint8(255))
    for x, y in rng.integers(0, size, (rng.integers(40), 2)).tolist():
        cv2.circle(copy, (x, y), int(rng.integers(3)), [0], cv2.FILLED)
    return np.ascontiguousarray(np.rot90(copy, int(rng.integers(4))))


def photocopy(grey: Pixels, rng: Generator) -> Pixels:
    """Simulate a worn copy of a sheet: a slipping feed, uneven and ragged strokes, breaks and dirt."""
    height, width = grey.shape

    def waves(length: int, columns: int | None = None) -> FloatPixels:
        """Return smooth noise over the sheet, which changes in about `length` pixels."""
        knots = rng.standard_normal((height // length + 2, columns or width // length + 2), dtype=np.float32)
        return np.asarray(cv2.resize(knots, (width, height), interpolation=cv2.INTER_CUBIC), np.float32)

    ys, xs = np.indices(grey.shape, np.float32)
    fed = cv2.remap(
        grey, xs + waves(250), ys + 0.8 * waves(45, columns=2), cv2.INTER_LINEAR, borderValue=[255]
    )
    level = rng.uniform(140, 185) + 14 * waves(150) + 8 * waves(20) + 10 * waves(3)
    is_ink = blur_to_floats(np.asarray(fed, np.uint8), rng.uniform(0.8, 1.3)) < np.minimum(level, 225)
    copy = np.where(is_ink, np.uint8(0), np.uint8(255))
    for x, y in rng.integers(0, (width, height), (grey.size // 60_000, 2)).tolist():
        cv2.circle(copy, (x, y), int(rng.integers(1, 4)), [int(rng.choice([0, 255]))], cv2.FILLED)
    return np.pad(copy, int(rng.integers(20, 60)), constant_values=255)


def erase_part(sheet: Sheet, rng: Generator) -> Pixels | None:
    """Return the sheet with the line work in one small random square erased."""
    grey, work = sheet.grey, sheet.line_work()
    if (point := _random_point(work, rng)) is None:
        return None
    part = Rect(*point, *point).grown(max(grey.shape) * rng.uniform(0.01, 0.025)).slices
    grey[part][dilated(work, 1)[part] > 0] = 255
    return grey


def add_part(sheet: Sheet, rng: Generator) -> Pixels | None:
    """Return the sheet with a small stroke, triangle, square or circle drawn beside its line work."""
    grey = sheet.grey
    reach = round(max(grey.shape) * rng.uniform(0.006, 0.02))
    room = dilated(sheet.line_work(), 2 * reach) > dilated(sheet.ink, reach // 2)
    if (point := _random_point(room.astype(np.uint8), rng)) is None:
        return None
    corners = int(rng.choice([2, 3, 4, 24]))
    angles = rng.uniform(0, np.pi) + np.arange(corners) * 2 * np.pi / corners
    shape = point + reach * np.column_stack([np.cos(angles), np.sin(angles)])
    cv2.polylines(grey, [shape.round().astype(np.int32)], True, [0], sheet.stroke - 1)
    return grey


def reverse_arrow(sheet: Sheet, rng: Generator) -> Pixels | None:
    """Return the sheet with one arrowhead moved to the other end of its shaft."""
    if not sheet.arrows:
        return None
    grey, arrow = sheet.grey, sheet.arrows[rng.integers(len(sheet.arrows))]
    head = np.zeros_like(grey)
    cv2.fillConvexPoly(head, arrow.head, [1])
    ys, xs = np.nonzero(dilated(head, 2) & sheet.ink)
    grey[ys, xs] = 255
    cv2.line(grey, _pixel(arrow.tail), _pixel(arrow.tip), [0], max(arrow.width - 1, 1))
    x, y = _pixel(arrow.tip + arrow.tail)
    grey[np.clip(y - ys, 0, grey.shape[0] - 1), np.clip(x - xs, 0, grey.shape[1] - 1)] = 0
    return grey


def change_digit(sheet: Sheet, rng: Generator) -> Pixels | None:
    """Return the sheet with one digit of a numeral replaced by a different digit from the same sheet."""
    swaps = [(old, new) for old in sheet.digits for new in sheet.digits if _can_replace(old, new)]
    if not swaps:
        return None
    old, new = swaps[rng.integers(len(swaps))]
    grey = sheet.grey
    upright = np.rot90(grey, old.turns)
    upright[tuple(old.pixels.T)] = 255
    upright[tuple((new.pixels - new.middle + old.middle).clip(0, np.subtract(upright.shape, 1)).T)] = 0
    return grey


def _can_replace(old: Digit, new: Digit) -> bool:
    taller, wider = new.size - old.size
    return abs(taller) <= 2 and wider <= 3 and old.text != new.text and old.turns == new.turns


def _digits_of(line: Line, ink: Pixels) -> Iterator[Digit]:
    """Yield a numeral's digits, or none if they touch each other or the drawing."""
    place = np.zeros_like(ink)
    place[Rect.of(line.box, ink).grown(3).slices] = 1
    for turns in (0, 3, 1):
        rect = Rect.around(np.ascontiguousarray(np.rot90(place, turns)))
        patch = np.ascontiguousarray(np.rot90(ink, turns)[rect.slices])
        inside = Rect(0, 0, rect.width, rect.height).grown(-1)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(patch)
        marks = [(Rect(x, y, x + w, y + h), n) for n, (x, y, w, h, _) in enumerate(stats.tolist()) if n]
        glyphs = [n for mark, n in sorted(marks) if inside.holds(mark) and mark.height > rect.height / 3]
        if len(glyphs) == len(line.text) and _read_numeral(patch) == line.text:
            for text, n in zip(line.text, glyphs, strict=True):
                yield Digit(text, np.argwhere(labels == n) + np.array([rect.y0, rect.x0], np.intp), turns)
            return


def _read_numeral(ink: Pixels) -> str:
    return load_engine(OcrName.RAPIDOCR).read_line(np.where(ink, np.uint8(0), np.uint8(255))).text


def _as_arrow(blob: NDArray[np.int32], ink: Pixels) -> Arrow | None:
    """Return the arrow whose head is this blob, or None.

    The blob must be a solid, pointed triangle, with a straight shaft that leaves the middle of its base.
    """
    area = cv2.contourArea(blob)
    if not 50 < area < 1500:
        return None
    enclosing, triangle = cv2.minEnclosingTriangle(blob.astype(np.float32))
    corners = triangle.reshape(3, 2).astype(np.float64)
    sides = np.linalg.norm(np.roll(corners, 1, axis=0) - np.roll(corners, 2, axis=0), axis=1)
    base, short, long = np.sort(sides)
    if area < 0.72 * enclosing or short < 0.88 * long or not 1.1 < long / base < 4:
        return None
    tip = corners[sides.argmin()]
    middle = (corners.sum(axis=0) - tip) / 2
    back = (middle - tip) / np.linalg.norm(middle - tip)
    angles = np.arctan2(back[1], back[0]) + np.linspace(-0.12, 0.12, 49)
    length, direction = max(
        ((_ink_run_length(ink, middle, _direction(a)), _direction(a)) for a in angles), key=lambda run: run[0]
    )
    across = np.array([-direction[1], direction[0]])
    width = sum(_ink_run_length(ink, middle + direction * length / 2, side * across) for side in (1, -1)) - 1
    if length < long or not 0 < width < base / 2:
        return None
    return Arrow(corners.round().astype(np.int32), tip, middle + direction * length, width)


def _direction(angle: float) -> Point:
    return np.array([np.cos(angle), np.sin(angle)])


def _ink_run_length(ink: Pixels, start: Point, direction: Point) -> int:
    """Return how many pixels of unbroken ink lie in a direction from `start`."""
    xs, ys = (start + np.arange(max(ink.shape))[:, None] * direction).round().astype(int).T
    return int(np.pad(ink, 1)[np.clip(ys, -1, ink.shape[0]) + 1, np.clip(xs, -1, ink.shape[1]) + 1].argmin())


def _random_point(mask: Pixels, rng: Generator) -> Point | None:
    points = np.argwhere(mask)
    return points[rng.integers(len(points)), ::-1].astype(np.float64) if len(points) else None


def _pixel(point: Point) -> tuple[int, int]:
    return round(point[0]), round(point[1])
