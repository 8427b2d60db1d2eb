"""Detection of the check boxes among the squares on a scanned page, and of whether each is ticked."""

import re
from collections.abc import Iterable

import numpy as np

from domain.documents.content import EMPTY_BOX, TICKED_BOX
from engines.layout.boxes import (
    Numbers,
    as_boxes,
    centre_xs,
    centre_ys,
    centred_in,
    enclosing_box,
    heights,
    widths,
)
from engines.ocr import OcrEngine
from engines.ocr.page.ink import MIN_LETTER_X_HEIGHTS, Ink, Mark
from engines.ocr.page.squares import Square, find_likely_areas, find_squares, find_squares_in_line
from engines.ocr.pixels import Grey, component_boxes, connected_components, crop, dilated, padded
from engines.ocr.tokens import as_rectangle, has_cjk

# At this size a letter can pass for a square, so a box must be clearly larger than the letters beside it.
_MAX_BLURRED_SIDE_PIXELS = 24
# The space that parts a box from its label. Letters in a word are closer.
_MIN_SPACE_SIDES = 0.22
_MIN_CJK_SPACE_SIDES = 0.4
_MIN_CHARACTER_CONFIDENCE = 0.9
# What OCR makes of a tick or a cross, and of a whole box.
_TICK = re.compile(r"[xXvVyYJ]|\W*|[メ乂义人]")
_BOX_LOOKALIKE = re.compile("[口ロ区凶冈一]")
_BOX = re.compile(rf"[xXvV]|\W*|{_BOX_LOOKALIKE.pattern}")

# Limits on the work for one page.
_MAX_BOXES = 400
_MAX_MODELS = 60


def extract_check_boxes(ink: Ink, engine: OcrEngine) -> Ink:
    """Return the ink with each check box erased from the picture and added to `marks`."""
    # The whole page is searched only once a box has been found.
    first = (it for area in find_likely_areas(ink) for it in find_squares(ink, area))
    if not any(_is_sure(it) and _stands_apart(it, ink) for it in first):
        return ink
    page = np.array([0, 0, *ink.picture.shape[::-1]], dtype=np.float64)
    squares = _like_sure_boxes(_add_new([], find_squares(ink, page), ink))
    is_cjk = bool(squares) and _are_among_cjk(squares, ink, engine)
    squares = [it for it in squares if not (is_cjk and _may_be_cjk(it, ink, engine))]
    squares = _like_sure_boxes([it for it in squares if not _holds_character(it, ink, engine)])
    if not squares:
        return ink
    for model in [] if is_cjk else list(filter(_is_sure, squares))[:_MAX_MODELS]:
        others = _add_new(squares, find_squares_in_line(ink, model), ink)[len(squares) :]
        # Heavy type against a rule matches an outline too.
        others = [it for it in others if not _count_continuing_lines(ink, it.box)]
        squares += [it for it in others if not _holds_character(it._replace(is_whole=True), ink, engine)]
    picture = ink.picture.copy()
    for square in squares:
        _erase(picture, square, ink)
    return ink.redrawn(picture, [_as_mark(square, ink) for square in squares])


def _add_new(known: list[Square], found: Iterable[Square], ink: Ink) -> list[Square]:
    """Return the known squares, followed by the found ones that are elsewhere and are placed as boxes are."""
    squares = list(known)
    for square in found:
        if len(squares) >= _MAX_BOXES:
            break
        is_known = centred_in(as_boxes(it.box for it in squares), square.box).any()
        if not is_known and _stands_apart(square, ink):
            squares.append(square)
    return squares


def _is_sure(square: Square) -> bool:
    """Return whether a square is too clearly drawn and spaced to be a letter or a bullet."""
    if square.is_empty:
        return square.is_whole or min(square.gaps) >= _MIN_SPACE_SIDES
    return square.is_whole and square.gaps[1] >= _MIN_SPACE_SIDES and not square.is_filled


def _like_sure_boxes(squares: list[Square]) -> list[Square]:
    """Keep the squares of a size with one that is surely a box. Others may be bullets or letters."""
    sure = np.array([it.side for it in squares if _is_sure(it)])
    return [it for it in squares if (np.abs(sure / it.side - 1) < 0.12).any()]


def _stands_apart(square: Square, ink: Ink) -> bool:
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
    is_own = (np.abs(ink.writing.boxes - box).max(axis=1) < 0.6 * square.side).any()
    return bool(is_own or square.side < 2.2 * ink.writing.unit)


def _count_continuing_lines(ink: Ink, box: Numbers) -> int:
    """Count the sides of a box whose lines go on past a corner, as those of a table's cell do."""
    x0, y0, x1, y1 = box
    reach, rim = 0.8 * (y1 - y0), 0.12 * (y1 - y0)

    def is_line(area: tuple[float, ...], axis: int) -> bool:
        dark = crop(ink.picture, area) <= ink.threshold
        return bool(dark.size and dark.any(axis=axis).all())

    horizontal = sum(
        any(is_line((x, y - 2, x + reach, y + rim + 2), 0) for x in (x0 - reach, x1)) for y in (y0, y1 - rim)
    )
    vertical = sum(
        any(is_line((x - 2, y, x + rim + 2, y + reach), 1) for y in (y0 - reach, y1)) for x in (x0, x1 - rim)
    )
    return horizontal + vertical


def _are_among_cjk(squares: list[Square], ink: Ink, engine: OcrEngine) -> bool:
    """Return whether the text is Chinese or Japanese, judging by what is beside a few of the squares."""
    sides = (side for it in squares[:: len(squares) // 2 + 1] for side in ink.letters_beside(it.box, 14))
    samples = (crop(ink.picture, enclosing_box(side), 0.3 * ink.writing.unit) for side in sides if len(side))
    return any(has_cjk(_BOX_LOOKALIKE.sub("", engine.read_line(sample).text)) for sample in samples)


def _may_be_cjk(square: Square, ink: Ink, engine: OcrEngine) -> bool:
    """Return whether a square among Chinese or Japanese text may be a character, such as 口 or 回."""
    near, own = (crop(ink.picture, square.box, it) <= ink.threshold for it in (0.25 * square.side, 2))
    if near.sum() > own.sum() or min(square.gaps) < _MIN_CJK_SPACE_SIDES or not square.is_whole:
        return True
    return not square.is_empty and _reads_as(ink, square.box, 2, engine, _BOX)


def _holds_character(square: Square, ink: Ink, engine: OcrEngine) -> bool:
    """Return whether a square is a boxed letter or numeral, or a letter such as H that its serifs close."""
    if square.is_empty or square.is_filled:
        return False
    if not square.is_whole and _reads_as(ink, square.box, 2, engine, _BOX):
        return True
    # A printed character keeps clear of the outline, and a pen's stroke seldom does.
    inside = crop(ink.picture, square.box, -0.14 * square.side) <= ink.threshold
    touches = inside[[0, -1]].any() or inside[:, [0, -1]].any()
    return not touches and _reads_as(ink, square.box, -0.14 * square.side, engine, _TICK)


def _reads_as(ink: Ink, box: Numbers, margin: float, engine: OcrEngine, allowed: re.Pattern[str]) -> bool:
    """Return whether OCR is sure that a box, with `margin` added, shows something that is not `allowed`."""
    patch = crop(ink.picture, box, margin)
    reading = engine.read_line(padded(patch, len(patch) // 4, len(patch) // 2))
    return reading.confidence > _MIN_CHARACTER_CONFIDENCE and not allowed.fullmatch(reading.text)


def _erase(picture: Grey, square: Square, ink: Ink) -> None:
    """Paint out a box, and the ends of a tick that runs out of it."""
    box, side = square.box, square.side
    crop(picture, box + np.array([1, -1, 1, 1]), 2)[:] = ink.paper
    if square.is_empty:
        return
    margin = round(1.5 * side)
    around = crop(picture, box, margin)
    labels, stats = connected_components((around <= ink.line_threshold).view(np.uint8))
    parts = component_boxes(stats) + np.tile(np.maximum(box[:2] - margin, 0), 2)
    touches = np.maximum(parts[:, :2] - box[2:], box[:2] - parts[:, 2:]).max(axis=1) <= 3
    is_level = np.abs(centre_ys(parts) - (box[1] + box[3]) / 2) < 0.35 * side
    is_letter = is_level & (heights(parts) >= MIN_LETTER_X_HEIGHTS * ink.writing.unit)
    is_stop = (centre_xs(parts) < box[0]) & (parts[:, 3] < box[3]) & (heights(parts) < 0.3 * side)
    is_stop &= parts[:, 1] > box[1] + side / 2
    is_long = np.maximum(widths(parts), heights(parts)) > margin
    is_tick = np.append(False, touches & ~is_letter & ~is_stop & ~is_long)
    around[dilated(is_tick[labels].view(np.uint8), 3, 3) > 0] = ink.paper


def _as_mark(square: Square, ink: Ink) -> Mark:
    """Return a box's mark, which is placed level with its label."""
    (x0, y0, x1, y1), x_height = square.box.tolist(), ink.writing.unit
    before, after = ink.letters_beside(square.box, 12)
    label = after if len(after) else before
    y = float(np.median(centre_ys(label))) if len(label) else (y0 + y1) / 2
    text = EMPTY_BOX if square.is_empty else TICKED_BOX
    return Mark(text, (x0, y - 0.6 * x_height, x1, y + 0.6 * x_height), as_rectangle(square.box))
