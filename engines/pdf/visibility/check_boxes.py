# mypy: allow-untyped-calls
"""The check boxes of a typeset page: fields, small drawn squares, and the box characters of any font."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from domain.documents.content import EMPTY_BOX, TICKED_BOX
from engines.layout.boxes import Boxes, Mask, Numbers, as_boxes, centred_in, enclosing_box, heights, widths
from engines.ocr.tokens import has_cjk
from engines.pdf.content.glyphs import Glyph
from engines.pdf.content.paths import MAX_RULE_THICKNESS_POINTS
from engines.pdf.content.text_layer import TextLayer
from engines.pdf.geometry import gaps, group_hulls, group_touching, padded
from engines.pdf.visibility.drawn_text import DrawnText
from engines.pdf.visibility.fields import Field, FieldKind
from engines.pdf.visibility.marks import Mark, Surroundings
from engines.pdf.visibility.paints import Kind
from engines.pdf.visibility.selective import Pixels, Region

_EMPTY_CHARACTERS, _TICKED_CHARACTERS = "☐❏❐❑❒", "☒☑🗷🗹"
# These are boxes only before a label. After a proof, or as an operator, they are themselves.
_PLAIN_SQUARES = "□◻"
_TICKS = set("xX✓✔✕✖✗✘×√●•■◆★\ufffd")

_MIN_SIDE_POINTS, _MAX_SIDE_POINTS = 5.5, 20
_MIN_SIDE_EMS, _MAX_SIDE_EMS = 0.55, 2
_MAX_LABEL_GAP_EMS = 2.5
_PIXELS_PER_POINT = 4
_MIN_INK_CONTRAST = 50
_MIN_SIDE_INK_SHARE = 0.9
_MIN_TICK_INK_SHARE = 0.05
_MAX_BOXES = 500
_MAX_SHAPES = 20_000


def unify_box_characters(text: DrawnText) -> None:
    """Turn each box character into ☐ or ☒. A tick that is printed over an empty box is merged with it."""
    boxes, start = [], 0
    for line in text.lines:
        if not (written := line.text).isascii():
            for n, glyph in enumerate(line.glyphs):
                is_square = glyph.text in _PLAIN_SQUARES and written[n + 1 :].strip()[:2].isalpha()
                if glyph.text in _TICKED_CHARACTERS:
                    glyph.text = TICKED_BOX
                elif not glyph.left_out and (glyph.text in _EMPTY_CHARACTERS or is_square):
                    glyph.text = EMPTY_BOX
                    boxes.append(start + n)
        start += len(line.glyphs)
    if boxes:
        ticks = text.kept() & np.array([glyph.text in _TICKS for glyph in text.glyphs])
        for n in boxes[:_MAX_BOXES] if ticks.any() else ():
            if (inside := ticks & centred_in(text.cores, text.cores[n])).any():
                text.glyphs[n].text = TICKED_BOX
                text.leave_out(inside)


def separate_box_characters(layer: TextLayer) -> TextLayer:
    """Return the layer with a space between each box and its label. A ■ in line with a ☐ becomes ☒."""
    boxed = [n for n, word in enumerate(layer.words) if word[0] in (EMPTY_BOX, TICKED_BOX, "■")]
    if all(layer.words[n][0] == "■" for n in boxed):
        return layer
    firsts = [layer.glyphs[n][0] for n in boxed[:_MAX_BOXES]]
    words, directions, around = list(layer.glyphs), layer.directions.tolist(), Surroundings(layer)
    for n, box in zip(boxed, firsts, strict=False):
        if box.text == "■" and not any(_is_sibling(box, other) for other in firsts):
            continue
        words[n] = [replace(box, text=TICKED_BOX) if box.text == "■" else box]
        if rest := layer.glyphs[n][1:]:
            rest[0].follows_space = rest[0].text.isalnum() and not has_cjk(rest[0].text)
            words.append(rest)
            directions.append(directions[n])
        elif (label := around.either_side(layer.boxes[n], box.size)[1]) is not None:
            first = layer.glyphs[label][0]
            first.follows_space |= first.text.isalnum() and not has_cjk(first.text)
    return replace(layer, glyphs=words, directions=np.array(directions, dtype=np.intp))


def _is_sibling(square: Glyph, other: Glyph) -> bool:
    """Return whether `other` is an empty box of a square's size, on its line or just above or below it."""
    across, down = abs(other.box[0] - square.box[0]), abs(other.baseline - square.baseline)
    is_in_line = down < 2 or (across < 2 and down < 4 * square.size)
    return other.text == EMPTY_BOX and is_in_line and abs(other.size - square.size) < 0.25 * square.size


def find_check_boxes(text: DrawnText, fields: list[Field], around: Surroundings) -> list[Mark]:
    """Return a mark for each check box or radio button that is a field, or is drawn beside a label."""
    taken = as_boxes(field.box_on(text.page) for field in fields)
    marks = [
        Mark(TICKED_BOX if field.kind is FieldKind.TICKED_BOX else EMPTY_BOX, box, box)
        for field, box in zip(fields, taken, strict=True)
        if field.is_box
    ]
    squares = [
        box for box in _find_squares(text) if not (gaps(taken, box) < -1).any() and _is_labelled(box, around)
    ]
    return marks + list(_read_squares(text, as_boxes(squares), around)) if squares else marks


def _find_squares(text: DrawnText) -> Boxes:
    """Return the boxes of the small square shapes that stand apart, unlike the cells of a table."""
    paints = text.paints
    is_shape = paints.are(Kind.RECTANGLE, Kind.FILL, Kind.STROKE, Kind.PLAIN_IMAGE)
    boxes = paints.boxes[is_shape & (paints.thicknesses >= 0)]
    small = boxes[np.maximum(widths(boxes), heights(boxes)) <= _MAX_SIDE_POINTS]
    if not 0 < len(small) <= _MAX_SHAPES:
        return as_boxes([])
    whole = small[_are_square(small)]
    # A square may also be drawn as four lines.
    hulls = group_hulls(small, group_touching(padded(small, 0.3)))
    lines = small[np.minimum(widths(small), heights(small)) < MAX_RULE_THICKNESS_POINTS]
    frames = [it for it in hulls[_are_square(hulls)][:_MAX_BOXES] if centred_in(lines, it).sum() >= 4]
    squares = as_boxes([])
    # A box is drawn before its tick, which may be square too, and may stick out of it.
    for box in np.vstack([as_boxes(frames), whole[: 4 * _MAX_BOXES]]):
        if not (gaps(squares, box) < -2).any():
            squares = np.vstack([squares, box])
    return squares[[(gaps(squares, box) < 0.3).sum() == 1 for box in squares]]


def _are_square(boxes: Boxes) -> Mask:
    shorter, longer = np.sort([widths(boxes), heights(boxes)], axis=0)
    return np.asarray((shorter >= _MIN_SIDE_POINTS) & (longer <= _MAX_SIDE_POINTS) & (longer < 1.2 * shorter))


def _is_labelled(box: Numbers, around: Surroundings) -> bool:
    """Return whether a square is beside a word of about its own size, and holds at most a tick."""
    near = around.level_with(box, _MAX_LABEL_GAP_EMS * around.em)
    if not len(near) or not all(around.layer.words[n] in _TICKS for n in around.inside(box)):
        return False
    is_clear = gaps(around.strips[near[:1]], box)[0] > -1
    return bool(
        is_clear and _MIN_SIDE_EMS < (box[3] - box[1]) / max(around.layer.ems[near[0]], 1) < _MAX_SIDE_EMS
    )


def _read_squares(text: DrawnText, squares: Boxes, around: Surroundings) -> Iterator[Mark]:
    """Yield a mark for each square that the rendered page shows as a box.

    A solid square or a ring may be a bullet, so it counts only among others of its size that differ from it.
    """
    region = Region.around(text.page, padded(enclosing_box(squares)[None], 2), _PIXELS_PER_POINT)
    picture = region.render(text.paints, np.ones(len(text.paints.items), dtype=bool))
    looks = np.array(
        [_look_of(region.crop(picture, box), region.crop(picture, padded(box, 2))) for box in squares]
    )
    for box, look in zip(squares, looks, strict=True):
        alike = set(looks[np.abs(widths(squares) - (box[2] - box[0])) < 1.5])
        if look == "empty" or (look == "ring" and "dotted ring" in alike):
            yield Mark(EMPTY_BOX, box, box, is_certain=False)
        elif look == "ticked" or (look, True) in (
            ("solid", "empty" in alike),
            ("dotted ring", "ring" in alike),
        ):
            yield Mark(TICKED_BOX, box, box, is_certain=False)


def _look_of(crop: Pixels, with_margin: Pixels) -> str:
    """Describe the picture of a square: empty, ticked, solid, a ring, a dotted ring, or other."""
    if min(crop.shape[:2]) < 8:
        return "other"
    paper = np.median(
        np.concatenate([with_margin[[0, -1]], with_margin[:, [0, -1]].swapaxes(0, 1)], axis=1), (0, 1)
    )
    ink = np.abs(crop - paper).max(axis=2) > _MIN_INK_CONTRAST
    rim, inset = max(len(ink) // 7, 2), len(ink) // 4
    sides = [side[:rim].any(axis=0) for side in (ink, ink[::-1], ink.T, ink.T[::-1])]
    middle = crop[inset:-inset, inset:-inset]
    is_marked = (
        np.abs(middle - np.median(middle, (0, 1))).max(axis=2) > _MIN_INK_CONTRAST
    ).mean() > _MIN_TICK_INK_SHARE
    is_filled = ink[inset:-inset, inset:-inset].mean() > 0.9
    corner = len(ink) // 10
    if min(side[corner : -corner or None].mean() for side in sides) > _MIN_SIDE_INK_SHARE:
        is_black = is_filled and middle.max() < 128
        return "ticked" if is_marked else "solid" if is_black else "other" if is_filled else "empty"
    has_corners = ink[: corner + 1, : corner + 1].any() or ink[-corner - 1 :, -corner - 1 :].any()
    if has_corners or min(side[inset + rim : -inset - rim].mean() for side in sides) < 1 or ink.mean() > 0.72:
        return "other"
    return "dotted ring" if is_marked or is_filled else "ring"
