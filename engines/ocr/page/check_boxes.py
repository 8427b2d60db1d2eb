"""Detection of the check boxes on a scanned page, and of whether each is ticked.

A box is sought as two upright strokes that are as far apart as they are long. Unlike a connected component,
those survive a broken outline, a label that touches the box and a tick that runs out of it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from domain.documents.content import EMPTY_BOX, TICKED_BOX
from engines.layout.boxes import (
    Boxes,
    Mask,
    Numbers,
    centre_xs,
    centre_ys,
    centred_in,
    enclosing_box,
    heights,
    widths,
)
from engines.ocr import OcrEngine
from engines.ocr.page.ink import MIN_LETTER_X_HEIGHTS, Ink, Mark
from engines.ocr.pixels import Grey, closed, component_boxes, connected_components, crop, opened, padded
from engines.ocr.tokens import as_rectangle, has_cjk

_MIN_SIDE_X_HEIGHTS = 1.05
_MAX_SIDE_X_HEIGHTS = 4.5
# At this size a letter can pass for a square, so a box must be clearly larger than the letters beside it.
_MAX_BLURRED_SIDE_PIXELS = 24
_MAX_ASPECT_RATIO = 1.25
_MAX_BREAK_X_HEIGHTS = 0.2
# The share of each side that is a straight line, in any box and in one whose outline is whole.
_MIN_SIDE_COVERAGE = 0.72
_MIN_WHOLE_SIDE_COVERAGE = 0.95
# The share of a side that may curve inwards. The sides of an O curve more.
_MAX_CURVED_SHARE = 0.1
_MAX_CORNER_CUT_SIDES = 0.1
_MAX_LINE_SIDES = 0.15
# The share of the inside of a box that is ink.
_MIN_TICK_SHARE = 0.05
_MIN_SCRIBBLED_SHARE = 0.7
_MIN_FILLED_SHARE = 0.9
# The space that parts a box from its label. Letters in a word are closer.
_MIN_SPACE_SIDES = 0.22
_MIN_CJK_SPACE_SIDES = 0.4
_MIN_CHARACTER_CONFIDENCE = 0.9
# What OCR makes of a tick or a cross, and of a whole box.
_TICK = re.compile(r"[xXvVyYJ]|\W*|[メ乂义人]")
_BOX_LOOKALIKE = re.compile("[口ロ区凶冈一]")
_BOX = re.compile(rf"[xXvV]|\W*|{_BOX_LOOKALIKE.pattern}")

# Limits on the work for one page.
_MAX_STROKES = 6000
_MAX_CANDIDATES = 1500


class _Square(NamedTuple):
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
    def is_sure(self) -> bool:
        if self.is_empty:
            return self.is_whole or min(self.gaps) >= _MIN_SPACE_SIDES
        return self.is_whole and self.gaps[1] >= _MIN_SPACE_SIDES and self.ink_share < _MIN_FILLED_SHARE


def extract_check_boxes(ink: Ink, engine: OcrEngine) -> Ink:
    """Return the ink with each check box erased from the picture and added to `marks`."""
    # A thin outline is paler than the strokes of letters.
    threshold = ink.threshold + (ink.paper - ink.threshold) / 2
    squares: list[_Square] = []
    for candidate in _find_candidates(ink, threshold):
        square = _fit_square(ink, candidate, threshold)
        if square and not any(centred_in(square.box[None], other.box)[0] for other in squares):
            squares += [square] if _stands_apart(square, ink) else []
    squares = _like_sure_boxes(squares)
    if squares and _is_cjk_page(ink, engine):
        squares = [it for it in squares if not _may_be_cjk(it, ink, engine)]
    squares = _like_sure_boxes([it for it in squares if not _holds_character(it, ink, engine)])
    if not squares:
        return ink
    picture = ink.picture.copy()
    for square in squares:
        _erase(picture, square, ink, threshold)
    return ink.redrawn(picture, [_as_mark(square, ink) for square in squares])


def _like_sure_boxes(squares: list[_Square]) -> list[_Square]:
    """Keep the squares of a size with one that is surely a box. Others may be bullets or letters."""
    sure = np.array([it.side for it in squares if it.is_sure])
    return [it for it in squares if (np.abs(sure / it.side - 1) < 0.12).any()]


def _find_candidates(ink: Ink, threshold: float) -> Iterator[Numbers]:
    """Yield the squares that have ink along all four sides, largest first. The search is at half size."""
    x_height, (height, width) = ink.writing.unit / 2, ink.picture.shape
    if min(height, width) < 2:
        return
    darkest = cv2.erode(ink.picture[: height // 2 * 2, : width // 2 * 2], np.ones((2, 2), np.uint8))
    dark = (darkest[1::2, 1::2] <= threshold).view(np.uint8)
    joined = closed(dark, _MAX_BREAK_X_HEIGHTS * x_height + 1, 1)
    strokes = component_boxes(connected_components(opened(joined, _MIN_SIDE_X_HEIGHTS * x_height, 1))[1])
    strokes = strokes[heights(strokes) < 1.5 * _MAX_SIDE_X_HEIGHTS * x_height][:_MAX_STROKES]
    boxes = _pair_strokes(strokes, x_height).astype(np.intp)
    found = 2.0 * boxes[_may_be_outlines(boxes, dark)]
    yield from found[np.argsort(-widths(found), kind="stable")][:_MAX_CANDIDATES]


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
    is_clear_after = count(x1 + 1, middle, x1 + 1 + rim, y1) == 0
    is_clear_before = count(x0 - 2 * rim, middle, x0 - 1, y1) + count(x1, middle, x1 + 1, y1) == 0
    likely = np.asarray((corners >= 3) & (is_clear_after | is_clear_before))
    for n in np.flatnonzero(likely)[:_MAX_CANDIDATES]:
        ends = (dark[max(y - 2, 0) : y + 2, x0[n] : x1[n]] for y in (y0[n], y1[n]))
        likely[n] = all(np.count_nonzero(end.max(axis=0)) >= 0.8 * (x1[n] - x0[n]) for end in ends)
    return likely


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


def _fit_square(ink: Ink, candidate: Numbers, threshold: float) -> _Square | None:
    """Return the square whose outline is at about `candidate`, or None if the ink there is not one."""
    margin, x_height = 3, ink.writing.unit
    dark = crop(ink.picture, candidate, margin) <= threshold
    rows, columns = _find_lines(dark, dark.shape[1] - 2 * margin), _find_lines(dark.T, len(dark) - 2 * margin)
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
    ink_share = float((crop(ink.picture, box, -0.22 * shorter) <= ink.threshold).mean())
    coverages = []
    for side in (dark, dark[::-1], dark.T, dark.T[::-1]):
        coverages.append(_measure_side(side, shorter, is_filled=ink_share >= _MIN_FILLED_SHARE))
        if coverages[-1] < _MIN_SIDE_COVERAGE:
            return None
    rim = max(round(_MAX_CORNER_CUT_SIDES * shorter), 2)
    corners = sum(bool(dark[::y, ::x][:rim, :rim].any()) for x in (1, -1) for y in (1, -1))
    inside = dark[2 * rim : -2 * rim, 2 * rim : -2 * rim]
    # A tick slants. An upright or level stroke right across belongs to a letter or a grid.
    has_stem = (
        dark[:, 2 * rim : -2 * rim].mean(axis=0).max() > 0.9
        or dark[2 * rim : -2 * rim].mean(axis=1).max() > 0.9
    )
    if corners < 3 or (has_stem and inside.mean() < _MIN_SCRIBBLED_SHARE) or _cuts_letter(ink, box):
        return None
    is_whole = corners == 4 and min(coverages) >= _MIN_WHOLE_SIDE_COVERAGE
    return _Square(box, is_whole, ink_share, _measure_gaps(ink, box))


def _cuts_letter(ink: Ink, box: Numbers) -> bool:
    """Return whether a square is made of letters: it has two that are as tall as itself, or a part of one."""
    side, letters = box[3] - box[1], ink.letters
    shared = np.minimum(letters[:, 2:], box[2:]) - np.maximum(letters[:, :2], box[:2])
    parts = letters[(shared[:, 0] > 0.25 * side) & (shared[:, 1] > 0.85 * side)]
    runs_on = (parts[:, 2] > box[2] + 0.15 * side) & (heights(parts) < 1.1 * side)
    # The two halves of a broken outline have nothing in the middle.
    is_hollow = crop(ink.picture, box, -0.25 * side).min() > ink.threshold
    return bool(runs_on.any() or (len(parts) > 1 and not is_hollow and widths(parts).max() < 0.8 * side))


def _measure_gaps(ink: Ink, box: Numbers) -> tuple[float, float]:
    """Return the clear paper on each side of a box. Its top is ignored, since a tick may run out there."""
    x0, y0, x1, y1 = box
    side = y1 - y0
    top, bottom = y0 + 0.45 * side, y1 - 2
    left = crop(ink.picture, (x0 - side / 2, top, x0 - 1, bottom))[:, ::-1]
    right = crop(ink.picture, (x1 + 1, top, x1 + side / 2, bottom))
    before, after = (np.append((it <= ink.threshold).any(axis=0), True).argmax() + 1 for it in (left, right))
    return float(before / side), float(after / side)


def _measure_side(dark: Mask, side: int, is_filled: bool) -> float:
    """Return the share of a square's top that is a straight line, or 0 if it is curved or heavy."""
    edge = dark[: round(0.35 * side), round(0.1 * side) : -round(0.1 * side)]
    depths = np.where(edge.any(axis=0), edge.argmax(axis=0), side)
    tolerance = max(0.06 * side, 2)
    is_straight = depths <= tolerance
    # A tick may touch the line, so it is measured where it is thin.
    thickness = np.sort(edge.sum(axis=0)[is_straight])[: is_straight.sum() // 3 + 1].max(initial=0)
    is_heavy = thickness > max(_MAX_LINE_SIDES * side, 4) and not is_filled
    if is_heavy or (~is_straight & (depths < 0.2 * side)).mean() > _MAX_CURVED_SHARE:
        return 0.0
    # Pinholes do not make a line broken.
    return float(closed(is_straight[None].view(np.uint8), 1, 3).mean())


def _find_lines(dark: Mask, length: int) -> tuple[int, int] | None:
    """Return the start of the first horizontal line of about `length` pixels, and the end of the last."""
    lines = np.flatnonzero(dark.sum(axis=1) >= 0.5 * length)
    return (int(lines[0]), int(lines[-1]) + 1) if len(lines) > 1 else None


def _stands_apart(square: _Square, ink: Ink) -> bool:
    """Return whether a square stands in a line of text, and is no part of a word, a table or a drawing."""
    box, (before, after) = square.box, square.gaps
    # A box may touch its item number, or be close to its label. It is never inside a word.
    if after < _MIN_SPACE_SIDES and (before < _MIN_SPACE_SIDES or not square.is_whole):
        return False
    neighbours = np.vstack(ink.letters_beside(box, 4))
    min_size = 0.85 if square.side > _MAX_BLURRED_SIDE_PIXELS else 1.25
    if len(neighbours) and square.side < min_size * np.percentile(heights(neighbours), 60):
        return False
    has_label = sum(map(len, ink.letters_beside(box, np.inf))) >= 2
    if not has_label or _count_continuing_lines(ink, box) > 1 or ink.is_in_drawing(box):
        return False
    # A box that is much larger than its label, and is joined to other lines, is a block of a diagram.
    is_own = (np.abs(ink.writing.boxes - box).max(axis=1) < square.side).any()
    return bool(is_own or square.side < 2.5 * ink.writing.unit)


def _count_continuing_lines(ink: Ink, box: Numbers) -> int:
    """Count the sides of a box whose lines go on past a corner, as those of a table's cell do."""
    x0, y0, x1, y1 = box
    reach, rim = 0.8 * (y1 - y0), 0.12 * (y1 - y0)

    def is_line(area: tuple[float, ...], axis: int) -> bool:
        dark = crop(ink.picture, area) <= ink.threshold
        return bool(dark.size and dark.any(axis=axis).all())

    horizontal = sum(
        any(is_line((x, y - 1, x + reach, y + rim + 1), 0) for x in (x0 - reach, x1)) for y in (y0, y1 - rim)
    )
    vertical = sum(
        any(is_line((x - 1, y, x + rim + 1, y + reach), 1) for y in (y0 - reach, y1)) for x in (x0, x1 - rim)
    )
    return horizontal + vertical


def _is_cjk_page(ink: Ink, engine: OcrEngine) -> bool:
    """Return whether a page is in Chinese or Japanese, judging by the middle of its longest rows."""
    writing = ink.writing
    rows = sorted(writing.rows(np.arange(len(writing.boxes))), key=len)[-3:]
    samples = (enclosing_box(writing.boxes[row[len(row) // 3 :][:20]]) for row in rows)
    texts = (engine.read_line(crop(ink.picture, box, 0.3 * writing.unit)).text for box in samples)
    return any(has_cjk(_BOX_LOOKALIKE.sub("", text)) for text in texts)


def _may_be_cjk(square: _Square, ink: Ink, engine: OcrEngine) -> bool:
    """Return whether a square among Chinese or Japanese text may be a character, such as 口 or 回."""
    if min(square.gaps) < _MIN_CJK_SPACE_SIDES or not square.is_whole:
        return True
    return not square.is_empty and _reads_as(ink, square.box, 2, engine, _BOX)


def _holds_character(square: _Square, ink: Ink, engine: OcrEngine) -> bool:
    """Return whether a square is a boxed letter or numeral, or a letter such as H that its serifs close."""
    if square.is_empty or square.ink_share >= _MIN_FILLED_SHARE:
        return False
    is_letter = not square.is_whole and _reads_as(ink, square.box, 2, engine, _BOX)
    return is_letter or _reads_as(ink, square.box, -0.14 * square.side, engine, _TICK)


def _reads_as(ink: Ink, box: Numbers, margin: float, engine: OcrEngine, allowed: re.Pattern[str]) -> bool:
    """Return whether OCR is sure that a box, with `margin` added, shows something that is not `allowed`."""
    patch = crop(ink.picture, box, margin)
    reading = engine.read_line(padded(patch, len(patch) // 4, len(patch) // 2))
    return reading.confidence > _MIN_CHARACTER_CONFIDENCE and not allowed.fullmatch(reading.text)


def _erase(picture: Grey, square: _Square, ink: Ink, threshold: float) -> None:
    """Paint out a box, and the ends of a tick that runs out of it."""
    box, side = square.box, square.side
    crop(picture, box, 2)[:] = ink.paper
    if square.is_empty:
        return
    margin = round(1.5 * side)
    around = crop(picture, box, margin)
    labels, stats = connected_components((around <= threshold).view(np.uint8))
    parts = component_boxes(stats) + np.tile(np.maximum(box[:2] - margin, 0), 2)
    touches = np.maximum(parts[:, :2] - box[2:], box[:2] - parts[:, 2:]).max(axis=1) <= 3
    is_level = np.abs(centre_ys(parts) - (box[1] + box[3]) / 2) < 0.35 * side
    is_letter = is_level & (heights(parts) >= MIN_LETTER_X_HEIGHTS * ink.writing.unit)
    is_stop = (centre_xs(parts) < box[0]) & (parts[:, 3] < box[3]) & (heights(parts) < 0.3 * side)
    is_stop &= parts[:, 1] > box[1] + side / 2
    is_long = np.maximum(widths(parts), heights(parts)) > margin
    is_tick = np.append(False, touches & ~is_letter & ~is_stop & ~is_long)
    around[cv2.dilate(is_tick[labels].view(np.uint8), np.ones((3, 3), np.uint8)) > 0] = ink.paper


def _as_mark(square: _Square, ink: Ink) -> Mark:
    """Return a box's mark, which is placed level with its label."""
    (x0, y0, x1, y1), x_height = square.box.tolist(), ink.writing.unit
    before, after = ink.letters_beside(square.box, 12)
    label = after if len(after) else before
    y = float(np.median(centre_ys(label))) if len(label) else (y0 + y1) / 2
    text = EMPTY_BOX if square.is_empty else TICKED_BOX
    return Mark(text, (x0, y - 0.6 * x_height, x1, y + 0.6 * x_height), as_rectangle(square.box))
