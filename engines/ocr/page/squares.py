"""Detection of the square outlines on a scanned page that are about as large as a letter.

A square is sought as two upright strokes that are as far apart as they are long. Unlike a connected
component, those survive a broken outline, a label that touches the square and a tick that runs out of it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from engines.layout.boxes import Boxes, Mask, Numbers, centre_ys, heights, widths
from engines.ocr.page.ink import Ink
from engines.ocr.pixels import Grey, closed, component_boxes, connected_components, crop, dilated, opened

_MIN_SIDE_X_HEIGHTS = 1.05
_MAX_SIDE_X_HEIGHTS = 4.5
_MAX_ASPECT_RATIO = 1.25
_MAX_BREAK_X_HEIGHTS = 0.2
# The share of each side that is a straight line, in any square and in one whose outline is whole.
_MIN_SIDE_COVERAGE = 0.72
_MIN_WHOLE_SIDE_COVERAGE = 0.95
# The share of the whole outline, in a square that is like a known one.
_MIN_MODEL_COVERAGE = 0.86
# The share of a side that may curve inwards. The sides of an O curve more.
_MAX_CURVED_SHARE = 0.1
_MAX_CORNER_CUT_SIDES = 0.1
_MAX_LINE_SIDES = 0.17
# The share of the inside of a square that is ink.
_MIN_TICK_SHARE = 0.05
_MIN_SCRIBBLED_SHARE = 0.6
_MIN_FILLED_SHARE = 0.9

# Limits on the work for one page.
_MAX_STROKES = 6000
_MAX_CANDIDATES = 1500


class Square(NamedTuple):
    box: Numbers
    is_whole: bool
    """Whether its outline is unbroken."""
    ink_share: float
    """The share of its inside that is ink."""
    gaps: tuple[float, float]
    """The clear paper to its left and to its right, as shares of its side, up to a half."""

    @property
    def side(self) -> float:
        return float(self.box[3] - self.box[1])

    @property
    def is_empty(self) -> bool:
        return self.ink_share < _MIN_TICK_SHARE

    @property
    def is_filled(self) -> bool:
        return self.ink_share >= _MIN_FILLED_SHARE


def find_squares(ink: Ink, area: Numbers) -> Iterator[Square]:
    """Yield the squares with straight, thin sides in an area, largest first. One may be yielded twice."""
    pale = ink.line_threshold
    candidates = _find_candidates(crop(ink.picture, area), ink.writing.unit / 2, pale)
    for candidate in candidates + np.tile(area[:2].round().clip(0), 2):
        # Blur thickens an outline at the paler threshold.
        patch = crop(ink.picture, candidate)
        is_blurred = ((patch > ink.threshold) & (patch <= pale)).mean() > 0.05
        if square := _fit_square(ink, candidate, pale) or (
            is_blurred and _fit_square(ink, candidate, ink.threshold)
        ):
            yield square


def find_squares_in_line(ink: Ink, model: Square) -> Iterator[Square]:
    """Yield the squares of the size of `model` in its column and its row, however they are marked or worn."""
    (x0, y0, x1, y1), drift = model.box.tolist(), 0.4 * model.side
    height, width = ink.picture.shape
    for area in ((x0 - drift, 0, x1 + drift, height), (0, y0 - drift, width, y1 + drift)):
        dark = (crop(ink.picture, area) <= ink.line_threshold).view(np.uint8)
        corner = np.maximum(np.round(area[:2]), 0)
        for place in _match_outline(dark, round(x1 - x0), round(y1 - y0)):
            box = model.box + np.tile(corner + place - model.box[:2], 2)
            if _count_corners(crop(ink.picture, box) <= ink.line_threshold) >= 3 and not _cuts_letter(
                ink, box
            ):
                ink_share = _measure_inside(ink, box)
                yield Square(box, False, ink_share, _measure_gaps(ink, box, ink_share >= _MIN_TICK_SHARE))


def _match_outline(dark: Grey, width: int, height: int) -> Iterator[Numbers]:
    """Yield the top left corner of each place where most of an outline of the given size is ink."""

    def along(thick: Grey, size: tuple[int, int]) -> NDArray[np.float32]:
        return np.asarray(cv2.blur(thick.astype(np.float32), size, anchor=(0, 0)), np.float32)

    across, down = along(dilated(dark, 3, 1), (width, 1)), along(dilated(dark, 1, 3), (1, height))
    rows, columns = len(dark) - height + 1, dark.shape[1] - width + 1
    sides = np.array(
        [across[y : y + rows, :columns] for y in (1, height - 2)]
        + [down[:rows, x : x + columns] for x in (1, width - 2)]
    )
    scores = np.where(sides.min(axis=0) >= _MIN_SIDE_COVERAGE, sides.mean(axis=0), 0)
    labels, stats = connected_components((scores > _MIN_MODEL_COVERAGE).view(np.uint8))
    for n, (x, y, w, h, _) in enumerate(stats[1:_MAX_CANDIDATES].tolist(), 1):
        # An outline fits anywhere in a large black area.
        if max(w, h) < 0.4 * height:
            fits = np.where(labels[y : y + h, x : x + w] == n, scores[y : y + h, x : x + w], 0)
            yield np.argwhere(fits == fits.max()).mean(axis=0).round()[::-1] + np.array([x, y])


def _count_corners(dark: Mask) -> int:
    """Count the corners of a picture of a square that have ink. Those of an O or a D are cut away."""
    rim = max(round(_MAX_CORNER_CUT_SIDES * min(dark.shape)), 2)
    return sum(bool(dark[::y, ::x][:rim, :rim].any()) for x in (1, -1) for y in (1, -1))


def _measure_inside(ink: Ink, box: Numbers) -> float:
    """Return the share of the inside of a square that is ink."""
    return float((crop(ink.picture, box, -0.22 * (box[2:] - box[:2]).min()) <= ink.threshold).mean())


def find_likely_areas(ink: Ink) -> Iterator[Numbers]:
    """Yield the area around each component that has four lines of about one length. Few letters do."""
    x_height, boxes = ink.writing.unit, np.vstack([ink.writing.boxes, ink.graphics])
    sides = np.minimum(widths(boxes), heights(boxes))
    is_sized = (sides >= _MIN_SIDE_X_HEIGHTS * x_height) & (sides < 2 * _MAX_SIDE_X_HEIGHTS * x_height)
    is_sized &= np.maximum(widths(boxes), heights(boxes)) < 2.2 * sides
    for box, side in zip(boxes[is_sized][:_MAX_CANDIDATES].tolist(), sides[is_sized].tolist(), strict=False):
        dark = crop(ink.picture, box) <= ink.line_threshold
        rows, columns = dark.sum(axis=1).tolist(), dark.sum(axis=0).tolist()
        lines = [
            max(half) for it in (rows, columns) for half in (it[: len(it) // 2], it[len(it) // 2 :]) if half
        ]
        if min(lines) >= max(x_height, 0.55 * side, 0.8 * sorted(lines)[-2]):
            # Letters that have run together have lines too, but a stem in the middle as well.
            middle = columns[len(columns) * 2 // 5 : len(columns) * 2 // 3]
            if max(middle, default=0) < 0.8 * min(lines[2:]):
                yield np.array(box) + np.array([-1, -1, 1, 1]) * round(side / 2)


def _find_candidates(picture: Grey, x_height: float, threshold: float) -> Boxes:
    """Return the squares that have ink along all four sides, largest first.

    The search is at half size, and `x_height` is measured at that size.
    """
    height, width = picture.shape
    if min(height, width) < 2:
        return np.empty((0, 4))
    darkest = cv2.erode(picture[: height // 2 * 2, : width // 2 * 2], np.ones((2, 2), np.uint8))
    dark = (darkest[1::2, 1::2] <= threshold).view(np.uint8)
    joined = closed(dark, _MAX_BREAK_X_HEIGHTS * x_height + 1, 1)
    strokes = component_boxes(connected_components(opened(joined, _MIN_SIDE_X_HEIGHTS * x_height, 1))[1])
    strokes = strokes[heights(strokes) < 1.5 * _MAX_SIDE_X_HEIGHTS * x_height][:_MAX_STROKES]
    boxes = _pair_strokes(strokes, x_height).astype(np.intp)
    found = (2 * boxes[_may_be_outlines(boxes, dark)]).astype(np.float64)
    return found[np.argsort(-widths(found), kind="stable")][:_MAX_CANDIDATES]


def _may_be_outlines(boxes: NDArray[np.intp], dark: Grey) -> Mask:
    """Return a mask of the boxes that have ink in their corners, along their tops and along their bottoms.

    They must also have clear paper beside them. This rules out nearly all letters at little cost.
    """
    height, width = dark.shape
    totals = cv2.integral(dark)

    def count(*sides: NDArray[np.intp]) -> NDArray[np.intp]:
        left, top, right, bottom = map(np.clip, sides, [0] * 4, [width, height] * 2)
        return np.asarray(
            totals[bottom, right] - totals[top, right] - totals[bottom, left] + totals[top, left]
        )

    x0, y0, x1, y1 = boxes.T
    rim, middle = (y1 - y0) // 8 + 1, (y0 + y1) // 2
    corners = sum(count(x, y - 1, x + rim, y + rim + 1) > 0 for x in (x0, x1 - rim) for y in (y0, y1 - rim))
    is_clear_after = count(x1 + 1, middle, x1 + 1 + rim, y1 - 2 * rim) == 0
    is_clear_before = count(x0 - 2 * rim, middle, x0 - 1, y1) + count(x1, middle, x1 + 1, y1) == 0
    likely = np.flatnonzero((corners >= 3) & (is_clear_after | is_clear_before))
    # Rows of pixels are taken in pairs, to allow for a slant. The ends of a cross may lengthen the strokes.
    pairs = cv2.integral(dark | np.roll(dark, 1, axis=0))
    left, right, inwards = (
        x0[likely, None],
        x1[likely, None],
        np.minimum(np.arange(-1, 6), rim[likely, None] + 1),
    )
    is_closed = np.zeros(len(boxes), dtype=bool)
    is_closed[likely] = True
    for rows in (y0[likely, None] + inwards, y1[likely, None] - inwards):
        y = rows.clip(0, height - 1)
        inked = pairs[y + 1, right] - pairs[y, right] - pairs[y + 1, left] + pairs[y, left]
        is_closed[likely] &= (inked >= 0.75 * (right - left)).any(axis=1)
    return is_closed


def _pair_strokes(strokes: Boxes, x_height: float) -> Boxes:
    """Return the roughly square boxes between two upright strokes. A filled box is a pair with itself."""
    strokes = strokes[np.argsort(centre_ys(strokes), kind="stable")]
    found = [strokes[:0]]
    for start in range(0, len(strokes), 100):
        left = strokes[start : start + 100]
        ys = centre_ys(left)
        right = strokes[slice(*np.searchsorted(centre_ys(strokes), (ys[0] - x_height, ys[-1] + x_height)))]
        tops, bottoms = np.maximum(left[:, 1:2], right[:, 1]), np.minimum(left[:, 3:], right[:, 3])
        across, down = right[:, 2] - left[:, :1], bottoms - tops
        is_square = (across > 0.75 * down) & (across < 1.45 * down) & (down > 0.9 * x_height)
        a, b = np.nonzero(is_square & (right[:, 0] >= left[:, :1]))
        found.append(np.column_stack([left[a, 0], tops[a, b], right[b, 2], bottoms[a, b]]))
    return np.vstack(found)


def _fit_square(ink: Ink, candidate: Numbers, threshold: float) -> Square | None:
    """Return the square whose outline is at about `candidate`, or None if the ink there is not one."""
    margin, x_height = 3, ink.writing.unit
    dark = crop(ink.picture, candidate, margin) <= threshold
    rows = _find_lines(dark, dark.shape[1] - 2 * margin)
    # The bracket of an item number may touch the left side.
    columns = _find_lines(dark.T, len(dark) - 2 * margin, first_share=0.7)
    if not rows or not columns:
        return None
    dark = dark[slice(*rows), slice(*columns)]
    shorter, longer = sorted(dark.shape)
    if (
        shorter < max(_MIN_SIDE_X_HEIGHTS * x_height, 10)
        or longer > _MAX_SIDE_X_HEIGHTS * x_height
        or longer > _MAX_ASPECT_RATIO * shorter
    ):
        return None
    corner = np.maximum(candidate[:2] - margin, 0)
    box = np.array([columns[0], rows[0], columns[1], rows[1]]) + np.tile(corner, 2)
    ink_share = _measure_inside(ink, box)
    coverages = []
    for side in (dark, dark[::-1], dark.T, dark.T[::-1]):
        coverages.append(_measure_side(side, shorter, is_filled=ink_share >= _MIN_FILLED_SHARE))
        if coverages[-1] < _MIN_SIDE_COVERAGE:
            return None
    corners, rim = _count_corners(dark), round(0.2 * shorter)
    inside = dark[rim:-rim, rim:-rim]
    # A tick slants. An upright or level stroke right across belongs to a letter or a grid.
    has_stem = dark[:, rim:-rim].mean(axis=0).max() > 0.9 or dark[rim:-rim].mean(axis=1).max() > 0.9
    if corners < 3 or (has_stem and inside.mean() < _MIN_SCRIBBLED_SHARE) or _cuts_letter(ink, box):
        return None
    is_whole = corners == 4 and min(coverages) >= _MIN_WHOLE_SIDE_COVERAGE
    return Square(
        box, is_whole, ink_share, _measure_gaps(ink, box, is_whole and ink_share >= _MIN_TICK_SHARE)
    )


def _cuts_letter(ink: Ink, box: Numbers) -> bool:
    """Return whether a square is made of letters: it has two that are as tall as itself, or a part of one."""
    side, letters = box[3] - box[1], ink.letters
    shared = np.minimum(letters[:, 2:], box[2:]) - np.maximum(letters[:, :2], box[:2])
    parts = letters[(shared[:, 0] > 0.25 * side) & (shared[:, 1] > 0.85 * side)]
    runs_on = (parts[:, 2] > box[2] + 0.15 * side) & (heights(parts) < 1.1 * side)
    # The two halves of a broken outline have nothing in the middle.
    is_hollow = crop(ink.picture, box, -0.25 * side).min() > ink.threshold
    return bool(runs_on.any() or (len(parts) > 1 and not is_hollow and widths(parts).max() < 0.8 * side))


def _measure_gaps(ink: Ink, box: Numbers, may_overrun: bool) -> tuple[float, float]:
    """Return the clear paper on each side of a box. Its top is ignored, since a tick may run out there.

    If `may_overrun`, so are thin strokes that run out of it lower down, as the ends of a cross do.
    """
    x0, y0, x1, y1 = box
    side = y1 - y0
    top, bottom = y0 + 0.45 * side, y1 - 2

    def measure(outwards: Grey) -> float:
        shares = (outwards <= ink.threshold).mean(axis=0)
        start = int(np.append((shares == 0) | (shares > 0.6), True).argmax()) if may_overrun else 0
        return min(float((np.append(shares[start:] > 0, True).argmax() + 1) / side), 0.5)

    left = crop(ink.picture, (x0 - 0.8 * side, top, x0 - 1, bottom))[:, ::-1]
    return measure(left), measure(crop(ink.picture, (x1 + 1, top, x1 + 0.8 * side, bottom)))


def _measure_side(dark: Mask, side: int, is_filled: bool) -> float:
    """Return the share of a square's top that is a straight line, or 0 if it is curved or heavy."""
    edge = dark[: round(0.35 * side), round(0.1 * side) : -round(0.1 * side)]
    depths = np.where(edge.any(axis=0), edge.argmax(axis=0), side)
    tolerance = max(0.06 * side, 2)
    is_straight = depths <= tolerance
    # A tick may touch the line, so it is measured where it is thin.
    runs = (edge & (np.cumsum(~edge & (edge.cumsum(axis=0) > 0), axis=0) == 0)).sum(axis=0)
    thickness = np.sort(runs[is_straight])[: is_straight.sum() // 3 + 1].max(initial=0)
    is_heavy = thickness > max(_MAX_LINE_SIDES * side, 4) and not is_filled
    if is_heavy or (~is_straight & (depths < 0.2 * side)).mean() > _MAX_CURVED_SHARE:
        return 0.0
    # Pinholes do not make a line broken.
    return float(closed(is_straight[None].view(np.uint8), 1, 3).mean())


def _find_lines(dark: Mask, length: int, first_share: float = 0.5) -> tuple[int, int] | None:
    """Return the start of the first horizontal line of about `length` pixels, and the end of the last.

    The first must have `first_share` of that length.
    """
    inked = dark.sum(axis=1)
    starts, ends = np.flatnonzero(inked >= first_share * length), np.flatnonzero(inked >= 0.5 * length)
    return (int(starts[0]), int(ends[-1]) + 1) if len(starts) and len(ends) > 1 else None
