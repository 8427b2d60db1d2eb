"""The blots of ink on a scanned page, sorted into writing and graphics."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from domain.content import Box
from engines.layout.boxes import Boxes, Mask, Numbers, as_fractions, centres, heights, widths
from engines.layout.order import Pieces
from engines.ocr.pixels import Grey, connected, crop


@dataclass(frozen=True)
class Ink:
    """Everything here is in pixels of `image`, which is the page turned level."""

    image: Grey
    threshold: float
    """Ink is no lighter than this."""
    writing: Pieces
    graphics: Boxes
    rules: Boxes
    levelling: Numbers
    """The affine map from the page to `image`."""

    @property
    def letters(self) -> int:
        return int((heights(self.writing.boxes) >= 0.7 * self.writing.unit).sum())

    def is_ruled(self, graphic: Numbers, share: float = 0.95) -> bool:
        """Whether a graphic is nothing but level and upright lines, as a table or the frame of a form is."""
        marks = (crop(self.image, graphic) <= self.threshold).astype(np.uint8)
        labels, stats = connected(marks)
        shape = (labels == 1 + (stats[1:, 2] * stats[1:, 3]).argmax()).astype(np.uint8)
        thick, length = cv2.dilate(shape, np.ones((3, 3), np.uint8)), round(2 * self.writing.unit) | 1
        level = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((1, length), np.uint8))
        upright = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((length, 1), np.uint8))
        return bool(np.maximum(level, upright)[shape > 0].mean() > share)

    def without_grids(self) -> "Ink":
        """With each table's grid taken apart into rules, which frees the letters that touch it."""
        unit, wide = self.writing.unit, widths(self.graphics) > self.writing.page_width / 4
        is_grid = np.array(
            [ok and self.is_ruled(box, 0.85) for ok, box in zip(wide, self.graphics, strict=True)]
        )
        if not is_grid.any():
            return self
        image, rules = self.image.copy(), [self.rules]
        for graphic in self.graphics[is_grid]:
            part = crop(image, graphic)
            marks = (part <= self.threshold).astype(np.uint8)
            for long, thick in (((1, round(4 * unit) | 1), (3, 1)), ((round(2.8 * unit) | 1, 1), (1, 3))):
                widened = cv2.dilate(marks, np.ones(thick, np.uint8))
                lines = cv2.morphologyEx(widened, cv2.MORPH_OPEN, np.ones(long, np.uint8))
                rules.append(_blots(np.asarray(1 - lines, np.uint8), 0) + np.tile(graphic[:2], 2))
                part[cv2.dilate(lines, np.ones((3, 3), np.uint8)) > 0] = part.max()
        freed = _sorted(image, self.threshold, _blots(image, self.threshold), unit, self.levelling)
        return replace(freed, rules=np.vstack(rules))

    @cached_property
    def _unlevelling(self) -> list[list[float]]:
        return list(cv2.invertAffineTransform(self.levelling).tolist())

    def on_page(self, box: Iterable[float]) -> Box:
        x0, y0, x1, y1 = box
        corners = (x0, y0), (x1, y0), (x0, y1), (x1, y1)
        across, down = ([a * x + b * y + c for x, y in corners] for a, b, c in self._unlevelling)
        height, width = self.image.shape
        return as_fractions((min(across), min(down), max(across), max(down)), width, height)

    def levelled(self, boxes: Boxes) -> Boxes:
        """Small boxes of the page, moved to where they lie in `image`."""
        points = (boxes[:, :2] + boxes[:, 2:]) / 2
        shift = points @ self.levelling[:, :2].T + self.levelling[:, 2] - points
        return np.hstack([boxes[:, :2] + shift, boxes[:, 2:] + shift])


def find_ink(page: Grey) -> Ink:
    height, width = page.shape
    threshold = _threshold(page)
    blots = _blots(page, threshold)
    unit = _letter_height(blots, height)
    angle = _skew(blots[np.abs(heights(blots) - 1.2 * unit) < 0.5 * unit], unit)
    levelling = np.asarray(cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1), dtype=np.float64)
    if angle:
        page = np.asarray(cv2.warpAffine(page, levelling, (width, height), borderValue=(255,)), np.uint8)
        blots = _blots(page, threshold)
    return _sorted(page, threshold, blots, unit, levelling)


def _sorted(page: Grey, threshold: float, blots: Boxes, unit: float, levelling: Numbers) -> Ink:
    height, width = page.shape
    blots = blots[~_is_scanner_edge(blots, width, height)]
    w, h = widths(blots), heights(blots)
    rule = ((w > 8 * unit) & (h < 0.7 * unit + w / 200)) | ((h > 4 * unit) & (w < 0.7 * unit))
    graphic = ~rule & (h > 5 * unit)
    return Ink(
        page, threshold, Pieces(blots[~rule & ~graphic], unit, width), blots[graphic], blots[rule], levelling
    )


def is_notation(image: Grey, letter: float) -> bool:
    """Whether a picture is made of letters, bars and brackets, where `letter` is the size of the type."""
    blots = _blots(image, 160)
    is_shape = (np.minimum(widths(blots), heights(blots)) > 1.6 * letter).astype(bool)
    # A root sign spans its terms, but is one stroke thick where a box or a circle is closed.
    closed = [blot for blot in blots[is_shape] if (crop(image, blot)[-3:] <= 160).any(axis=0).mean() > 0.15]
    is_lone = len(blots) == 1 and min(image.shape) > 1.3 * letter
    return len(blots) > 0 and not closed and is_shape.sum() <= len(blots) / 4 and not is_lone


def _threshold(page: Grey) -> float:
    """Between ink and paper. On an empty page, the grain of the paper must not become ink."""
    sample = np.ascontiguousarray(page[::3, ::3])
    best, _ = cv2.threshold(sample, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    return min(max(best, 100.0), max(float(np.percentile(sample, 90)) - 30, 0.0))


def _blots(page: Grey, threshold: float) -> Boxes:
    _, stats = connected((page <= threshold).astype(np.uint8))
    x, y, w, h, _ = np.asarray(stats[1:][stats[1:, 4] >= 6], dtype=np.float64).T
    return np.column_stack([x, y, x + w, y + h])


def _letter_height(blots: Boxes, page_height: int) -> float:
    sizes = heights(blots)
    sizes = sizes[(sizes > page_height / 330) & (sizes < page_height / 25)]
    if len(sizes) < 10:
        return page_height / 160
    usual = float(np.percentile(sizes, 35))
    # Where capitals and digits abound, as on a front page, the small letters are a second, lesser peak.
    small = sizes[(sizes > 0.6 * usual) & (sizes < 0.82 * usual)]
    is_peak = len(small) > 0.15 * len(sizes) and np.subtract(*np.percentile(small, (75, 25))) < 0.05 * usual
    return float(np.median(small)) if is_peak else usual


def _skew(letters: Boxes, unit: float) -> float:
    """The angle, in degrees, at which the feet of the letters line up best."""
    if len(letters) < 60:
        return 0.0
    x, feet = centres(letters), letters[:, 3]
    # Each half is scored alone, because the lines of two columns need not be level with each other.
    halves = (x < np.median(x), x >= np.median(x))

    def sharpness(angle: float) -> float:
        levels = (feet - x * np.tan(np.radians(angle))) / (unit / 6)
        counts = (np.bincount((levels[half] - levels.min()).astype(int), minlength=2) for half in halves)
        return sum(float((np.convolve(count, [1, 2, 1]) ** 2).sum()) for count in counts)

    best = max((step / 10 for step in range(-50, 51)), key=sharpness)
    return best if abs(best) > 0.15 and sharpness(best) > 1.1 * sharpness(0) else 0.0


def _is_scanner_edge(blots: Boxes, width: int, height: int) -> Mask:
    """Shadows that lie along a border of the page."""
    at_side = (blots[:, 2] < 0.1 * width) | (blots[:, 0] > 0.9 * width)
    at_end = (blots[:, 3] < 0.04 * height) | (blots[:, 1] > 0.96 * height)
    touches_side = (blots[:, 0] < 0.01 * width) | (blots[:, 2] > 0.99 * width)
    touches_end = (blots[:, 1] < 0.005 * height) | (blots[:, 3] > 0.995 * height)
    letter = np.maximum(widths(blots), heights(blots)) < height / 60
    band = (heights(blots) > height / 2) & (widths(blots) < width / 20) & (blots[:, 3] > 0.98 * height)
    return np.asarray(band | ((at_side | at_end) & (touches_side | touches_end) & ~letter))
