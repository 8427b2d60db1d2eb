"""Matching of captions to the pictures on a page. Boxes are in points, and the page is upright."""

import re
from collections.abc import Callable, Sequence
from statistics import median

from domain.documents.content import Box, Line
from domain.text.normalisation import normalise
from engines.formats.captions import starts_caption

_MAX_CAPTION_LINES = 12
# In ems of the caption's own type.
_MAX_CAPTION_GAP_EMS = 4.5
_MAX_LINE_GAP_EMS = 0.65

# Lengths of a line: a bare label such as "Figure 2.", a line that fills its column, a line that shows the
# body's type, and a line that is surely not a label in the figure.
_MAX_LABEL_CHARACTERS = 14
_MIN_FULL_LINE_CHARACTERS = 36
_MIN_BODY_LINE_CHARACTERS = 45
_MIN_SEPARATING_LINE_CHARACTERS = 60

# Limits for a caption that has no "Figure N" label.
_MAX_UNNUMBERED_LINES = 3
_MAX_UNNUMBERED_GAP_EMS = 1.5
_MIN_UNNUMBERED_PICTURE_SIDE_POINTS = 48
_MAX_SMALL_TYPE_RATIO = 0.92

_Distance = Callable[[Box, Box], float | None]
"""A function that measures the gap from a picture to a box of text on one side of it, such as below.

It returns None if the text is not on that side.
"""


def find_captions(pictures: Sequence[Box], lines: Sequence[Line]) -> list[str | None]:
    """Return each picture's caption, or None if it has none.

    Captions are sought below, above and beside the pictures. A page tends to put them all on one side, so the
    side with the most matches takes priority.
    """
    starts = [line for line in lines if starts_caption(line.text)]
    sides = [_match_nearest(pictures, starts, lines, side) for side in (_gap_below, _gap_above, _gap_beside)]
    found: dict[int, Line] = {}
    for side in sorted(sides, key=lambda side: -len(set(side.values()))):
        taken = set(found.values())
        found = {n: line for n, line in side.items() if line not in taken} | found
    return [
        _join_lines(
            _collect_paragraph(found[n], lines)
            if n in found
            else _find_unnumbered_caption(picture, lines, pictures)
        )
        for n, picture in enumerate(pictures)
    ]


def _match_nearest(
    pictures: Sequence[Box], starts: Sequence[Line], lines: Sequence[Line], distance: _Distance
) -> dict[int, Line]:
    """Match each picture to its nearest caption on the side that `distance` measures, such as below.

    Return the first line of each caption, keyed by the picture's index. A picture with no caption nearby is
    left out. Pictures that are side by side may share a caption.
    """
    extents = {start: _bounding_box(_collect_paragraph(start, lines)) for start in starts}
    found = {}
    for n, picture in enumerate(pictures):
        near = [
            (gap, start)
            for start, extent in extents.items()
            if (gap := distance(picture, extent)) is not None
            and gap < _MAX_CAPTION_GAP_EMS * _font_size(start)
            and not _has_body_text_between(picture, extent, lines)
        ]
        if near:
            found[n] = min(near, key=lambda pair: pair[0])[1]
    return found


def _gap_below(picture: Box, text: Box) -> float | None:
    is_below = text.y0 > picture.y1 - 0.1 * _height(picture) and _overlap_horizontally(picture, text)
    return text.y0 - picture.y1 if is_below else None


def _gap_above(picture: Box, text: Box) -> float | None:
    return picture.y0 - text.y1 if text.y1 < picture.y0 + 6 and _overlap_horizontally(picture, text) else None


def _gap_beside(picture: Box, text: Box) -> float | None:
    is_beside = text.y0 < picture.y1 and text.y1 > picture.y0
    # The gap is halved, because a caption in the margin may be twice as far away.
    return max(text.x0 - picture.x1, picture.x0 - text.x1) / 2 if is_beside else None


def _has_body_text_between(picture: Box, caption: Box, lines: Sequence[Line]) -> bool:
    top, bottom = min(picture.y1, caption.y1), max(picture.y0, caption.y0)
    return any(
        top < (line.box.y0 + line.box.y1) / 2 < bottom
        and len(line.text) > _MIN_SEPARATING_LINE_CHARACTERS
        and _overlap_horizontally(picture, line.box)
        for line in lines
    )


def _collect_paragraph(first: Line, lines: Sequence[Line]) -> list[Line]:
    """Return the lines of the caption that starts at `first`."""
    paragraph = [first]
    while len(paragraph) < _MAX_CAPTION_LINES and (line := _next_line(paragraph[-1], lines)):
        if not _continues_caption(paragraph, line):
            break
        paragraph.append(line)
    return paragraph


def _next_line(last: Line, lines: Sequence[Line]) -> Line | None:
    """Return the line directly under `last`, or None."""
    middle = (last.box.y0 + last.box.y1) / 2
    under = [
        line
        for line in lines
        if middle < line.box.y0 < last.box.y1 + _MAX_LINE_GAP_EMS * _font_size(last)
        and _overlap_horizontally(last.box, line.box)
    ]
    return min(under, key=lambda line: (round(line.box.y0 / 3), line.box.x0), default=None)


def _continues_caption(paragraph: Sequence[Line], line: Line) -> bool:
    """Return whether `line` continues the caption whose lines so far are `paragraph`.

    This is judged by the line's type, and by the length and punctuation of the line before it.
    """
    last = paragraph[-1]
    # A confidence below 1 means OCR, whose font sizes are only estimates.
    tolerance = 0 if line.confidence == 1 else 2
    if starts_caption(line.text) or _font_size(line) > 1.08 * _font_size(last) + tolerance:
        return False
    is_label = len(paragraph) == 1 and len(last.text) < _MAX_LABEL_CHARACTERS
    is_full = last.box.x1 > line.box.x1 - 4 * _font_size(line) and len(last.text) > _MIN_FULL_LINE_CHARACTERS
    return is_label or is_full or not (last.text.endswith((".", "。")) or (last.bold and not line.bold))


def _find_unnumbered_caption(picture: Box, lines: Sequence[Line], pictures: Sequence[Box]) -> list[Line]:
    """Return the lines of a caption that has no "Figure N" label, or an empty list.

    It is a few lines just under the picture, either centred on it or in smaller type than the body.
    """
    under = [
        line
        for line in lines
        if (gap := _gap_below(picture, line.box)) is not None
        and -2 < gap < _MAX_UNNUMBERED_GAP_EMS * _font_size(line)
    ]
    if (
        len(under) == 0
        or min(_height(picture), picture.x1 - picture.x0) < _MIN_UNNUMBERED_PICTURE_SIDE_POINTS
    ):
        return []
    first = min(under, key=lambda line: line.box.y0)
    paragraph, em = _collect_paragraph(first, lines), _font_size(first)
    # Text that is nearer to the next picture is that picture's title.
    gaps_to_others = (gap for other in pictures if (gap := _gap_above(other, first.box)) is not None)
    if any(gap < first.box.y0 - picture.y1 for gap in gaps_to_others):
        return []
    x0, _, x1, _ = _bounding_box(paragraph)
    body = [line for line in lines if len(line.text) > _MIN_BODY_LINE_CHARACTERS and line not in paragraph]
    is_flush = any(abs(line.box.x0 - x0) < 2 for line in body) or abs(x0 - picture.x0) < 2
    is_centred = abs(x0 + x1 - picture.x0 - picture.x1) < 1.5 * em and not is_flush
    is_small = (
        bool(body) and first.confidence == 1 and em < _MAX_SMALL_TYPE_RATIO * median(map(_font_size, body))
    )
    is_within = x0 > picture.x0 - em and x1 < picture.x1 + em
    is_caption = (
        len(paragraph) <= _MAX_UNNUMBERED_LINES
        and is_within
        and (is_centred or is_small)
        and not first.text.endswith(":")
    )
    has_caption_words = re.search(r"[^\W\d]{3}", first.text) and not re.match(
        r"tab(le|\.)|page \d", first.text, re.IGNORECASE
    )
    return paragraph if is_caption and has_caption_words and not starts_caption(first.text) else []


def _join_lines(lines: Sequence[Line]) -> str | None:
    """Join lines into one string, undoing hyphenation at their ends. Return None if there is no text."""
    text = re.sub(r"(?<=[a-z])[-\xad]\n(?=[a-z])", "", "\n".join(line.text for line in lines))
    return " ".join(normalise(text).split()) or None


def _bounding_box(lines: Sequence[Line]) -> Box:
    x0, y0, x1, y1 = zip(*(line.box for line in lines), strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))


def _overlap_horizontally(one: Box, other: Box) -> bool:
    return one.x0 < other.x1 and other.x0 < one.x1


def _height(box: Box) -> float:
    return box.y1 - box.y0


def _font_size(line: Line) -> float:
    """Return a line's font size in points or, for a line from OCR, its height."""
    return line.size or _height(line.box)
