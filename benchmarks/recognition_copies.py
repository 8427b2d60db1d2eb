"""Makes rescanned and edited copies of a drawing sheet, for `benchmarks.recognition`.

An edit is None if the sheet has nothing that it could be made on.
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
from engines.figures.pixels import Pixels, Rect, blur_to_floats, dilated
from engines.ocr import load_engine

Point = NDArray[np.float64]
_LABEL = re.compile(r"f ?i ?g|[图図]", re.IGNORECASE)


class Digit(NamedTuple):
    text: str
    pixels: NDArray[np.intp]
    """The row and column of each, once the sheet has been turned by `turns`."""
    turns: int

    @property
    def size(self) -> NDArray[np.intp]:
        return np.ptp(self.pixels, axis=0)

    @property
    def middle(self) -> NDArray[np.intp]:
        return np.asarray(self.pixels.min(axis=0) + self.size // 2)


class Arrow(NamedTuple):
    head: NDArray[np.int32]
    """The corners of a triangle that holds it."""
    tip: Point
    tail: Point
    width: int


@dataclass
class Sheet:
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
        ink = self.ink
        outline = sum(map(len, cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]))
        return int(np.clip(round(2 * np.count_nonzero(ink) / outline), 2, 6))

    def line_work(self) -> Pixels:
        """The ink that is neither writing nor dust."""
        ink = self.ink
        for line in self.lines:
            ink[Rect.of(line.box, ink).grown(6).slices] = 0
        _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
        return np.asarray(ink * (stats[:, 2:4].max(axis=1) > 60)[labels], dtype=np.uint8)

    @cached_property
    def digits(self) -> list[Digit]:
        """Of its numerals. A figure's own number is not one, since a new label is no change."""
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


def rescan(grey: Pixels, chance: Generator) -> Pixels:
    top, bottom, left, right = chance.integers(60, 260, 4)
    page = np.pad(grey, ((top, bottom), (left, right)), constant_values=255)
    height, width = page.shape
    skew = cv2.getRotationMatrix2D((width / 2, height / 2), chance.uniform(-1.5, 1.5), 1)
    optics = blur_to_floats(np.asarray(cv2.warpAffine(page, skew, (width, height), borderValue=[255])), 0.5)
    scale = chance.uniform(0.67, 1.25) * chance.uniform(0.985, 1.015, 2)
    size = round(width * scale[0]), round(height * scale[1])
    scan = blur_to_floats(
        np.asarray(cv2.resize(optics, size, interpolation=cv2.INTER_AREA)), chance.uniform(0.4, 0.9)
    )
    scan += chance.uniform(4, 16) * chance.standard_normal(scan.shape, dtype=np.float32)
    copy = np.where(scan < chance.uniform(130, 185), np.uint8(0), np.uint8(255))
    for x, y in chance.integers(0, size, (chance.integers(40), 2)).tolist():
        cv2.circle(copy, (x, y), int(chance.integers(3)), [0], cv2.FILLED)
    return np.ascontiguousarray(np.rot90(copy, int(chance.integers(4))))


def erase_part(sheet: Sheet, chance: Generator) -> Pixels | None:
    grey, work = sheet.grey, sheet.line_work()
    if (point := _any_point(work, chance)) is None:
        return None
    part = Rect(*point, *point).grown(max(grey.shape) * chance.uniform(0.01, 0.025)).slices
    grey[part][dilated(work, 1)[part] > 0] = 255
    return grey


def add_part(sheet: Sheet, chance: Generator) -> Pixels | None:
    grey = sheet.grey
    reach = round(max(grey.shape) * chance.uniform(0.006, 0.02))
    room = dilated(sheet.line_work(), 2 * reach) > dilated(sheet.ink, reach // 2)
    if (point := _any_point(room.astype(np.uint8), chance)) is None:
        return None
    corners = int(chance.choice([2, 3, 4, 24]))
    angles = chance.uniform(0, np.pi) + np.arange(corners) * 2 * np.pi / corners
    shape = point + reach * np.column_stack([np.cos(angles), np.sin(angles)])
    cv2.polylines(grey, [shape.round().astype(np.int32)], True, [0], sheet.stroke - 1)
    return grey


def reverse_arrow(sheet: Sheet, chance: Generator) -> Pixels | None:
    if not sheet.arrows:
        return None
    grey, arrow = sheet.grey, sheet.arrows[chance.integers(len(sheet.arrows))]
    head = np.zeros_like(grey)
    cv2.fillConvexPoly(head, arrow.head, [1])
    ys, xs = np.nonzero(dilated(head, 2) & sheet.ink)
    grey[ys, xs] = 255
    cv2.line(grey, _pixel(arrow.tail), _pixel(arrow.tip), [0], max(arrow.width - 1, 1))
    x, y = _pixel(arrow.tip + arrow.tail)
    grey[np.clip(y - ys, 0, grey.shape[0] - 1), np.clip(x - xs, 0, grey.shape[1] - 1)] = 0
    return grey


def change_digit(sheet: Sheet, chance: Generator) -> Pixels | None:
    swaps = [(old, new) for old in sheet.digits for new in sheet.digits if _can_replace(old, new)]
    if not swaps:
        return None
    old, new = swaps[chance.integers(len(swaps))]
    grey = sheet.grey
    upright = np.rot90(grey, old.turns)
    upright[tuple(old.pixels.T)] = 255
    upright[tuple((new.pixels - new.middle + old.middle).clip(0, np.subtract(upright.shape, 1)).T)] = 0
    return grey


def _can_replace(old: Digit, new: Digit) -> bool:
    taller, wider = new.size - old.size
    return abs(taller) <= 2 and wider <= 3 and old.text != new.text and old.turns == new.turns


def _digits_of(line: Line, ink: Pixels) -> Iterator[Digit]:
    """Nothing, unless they stand clear of each other and of the drawing."""
    place = np.zeros_like(ink)
    place[Rect.of(line.box, ink).grown(3).slices] = 1
    for turns in (0, 3, 1):
        rect = Rect.around(np.ascontiguousarray(np.rot90(place, turns)))
        patch = np.ascontiguousarray(np.rot90(ink, turns)[rect.slices])
        inside = Rect(0, 0, rect.width, rect.height).grown(-1)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(patch)
        marks = [(Rect(x, y, x + w, y + h), n) for n, (x, y, w, h, _) in enumerate(stats.tolist()) if n]
        glyphs = [n for mark, n in sorted(marks) if inside.holds(mark) and mark.height > rect.height / 3]
        if len(glyphs) == len(line.text) and _read(patch) == line.text:
            for text, n in zip(line.text, glyphs, strict=True):
                yield Digit(text, np.argwhere(labels == n) + np.array([rect.y0, rect.x0], np.intp), turns)
            return


def _read(ink: Pixels) -> str:
    return load_engine(OcrName.RAPIDOCR).read_line(np.where(ink, np.uint8(0), np.uint8(255))).text


def _as_arrow(blob: NDArray[np.int32], ink: Pixels) -> Arrow | None:
    """A solid, pointed triangle, with a straight shaft that leaves the middle of its base."""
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
    length, way = max(((_run(ink, middle, _way(a)), _way(a)) for a in angles), key=lambda run: run[0])
    across = np.array([-way[1], way[0]])
    width = sum(_run(ink, middle + way * length / 2, side * across) for side in (1, -1)) - 1
    if length < long or not 0 < width < base / 2:
        return None
    return Arrow(corners.round().astype(np.int32), tip, middle + way * length, width)


def _way(angle: float) -> Point:
    return np.array([np.cos(angle), np.sin(angle)])


def _run(ink: Pixels, start: Point, way: Point) -> int:
    """How far the ink goes on."""
    xs, ys = (start + np.arange(max(ink.shape))[:, None] * way).round().astype(int).T
    return int(np.pad(ink, 1)[np.clip(ys, -1, ink.shape[0]) + 1, np.clip(xs, -1, ink.shape[1]) + 1].argmin())


def _any_point(mask: Pixels, chance: Generator) -> Point | None:
    points = np.argwhere(mask)
    return points[chance.integers(len(points)), ::-1].astype(np.float64) if len(points) else None


def _pixel(point: Point) -> tuple[int, int]:
    return round(point[0]), round(point[1])
