"""Gives the pictures on a page their captions. Boxes are in points, and the page stands upright."""

import re
from collections.abc import Callable, Sequence
from statistics import median

from domain.content import Box, Line
from domain.text import normalise
from engines.formats.captions import starts_caption

_LONGEST = 12
# In ems of the caption's own type.
_REACH = 4.5

_Distance = Callable[[Box, Box], float | None]
"""From a picture to a line, if the line is on that side of it."""


def find_captions(pictures: Sequence[Box], lines: Sequence[Line]) -> list[str | None]:
    """A page sets its captions all on one side, so the side that serves most pictures is served first."""
    starts = [line for line in lines if starts_caption(line.text)]
    sides = [_nearest(pictures, starts, lines, side) for side in (_below, _above, _beside)]
    found: dict[int, Line] = {}
    for side in sorted(sides, key=lambda side: -len(set(side.values()))):
        taken = set(found.values())
        found = {n: line for n, line in side.items() if line not in taken} | found
    return [
        _joined(_paragraph(found[n], lines) if n in found else _unnumbered(picture, lines, pictures))
        for n, picture in enumerate(pictures)
    ]


def _nearest(
    pictures: Sequence[Box], starts: Sequence[Line], lines: Sequence[Line], distance: _Distance
) -> dict[int, Line]:
    """By picture. Pictures abreast may share a caption."""
    extents = {start: _extent(_paragraph(start, lines)) for start in starts}
    found = {}
    for n, picture in enumerate(pictures):
        near = [
            (gap, start)
            for start, extent in extents.items()
            if (gap := distance(picture, extent)) is not None
            and gap < _REACH * _em(start)
            and not _is_parted(picture, extent, lines)
        ]
        if near:
            found[n] = min(near, key=lambda pair: pair[0])[1]
    return found


def _below(picture: Box, text: Box) -> float | None:
    is_below = text.y0 > picture.y1 - 0.1 * _height(picture) and _shares_columns(picture, text)
    return text.y0 - picture.y1 if is_below else None


def _above(picture: Box, text: Box) -> float | None:
    return picture.y0 - text.y1 if text.y1 < picture.y0 + 6 and _shares_columns(picture, text) else None


def _beside(picture: Box, text: Box) -> float | None:
    is_level = text.y0 < picture.y1 and text.y1 > picture.y0
    # One that stands in the margin may be twice as far off.
    return max(text.x0 - picture.x1, picture.x0 - text.x1) / 2 if is_level else None


def _is_parted(picture: Box, caption: Box, lines: Sequence[Line]) -> bool:
    """Whether a line of the body stands between them."""
    top, bottom = min(picture.y1, caption.y1), max(picture.y0, caption.y0)
    return any(
        top < (line.box.y0 + line.box.y1) / 2 < bottom
        and len(line.text) > 60
        and _shares_columns(picture, line.box)
        for line in lines
    )


def _paragraph(first: Line, lines: Sequence[Line]) -> list[Line]:
    paragraph = [first]
    while len(paragraph) < _LONGEST and (line := _next_line(paragraph[-1], lines)):
        if not _runs_on(paragraph, line):
            break
        paragraph.append(line)
    return paragraph


def _next_line(last: Line, lines: Sequence[Line]) -> Line | None:
    middle = (last.box.y0 + last.box.y1) / 2
    under = [
        line
        for line in lines
        if middle < line.box.y0 < last.box.y1 + 0.65 * _em(last) and _shares_columns(last.box, line.box)
    ]
    return min(under, key=lambda line: (round(line.box.y0 / 3), line.box.x0), default=None)


def _runs_on(paragraph: Sequence[Line], line: Line) -> bool:
    last = paragraph[-1]
    if starts_caption(line.text) or _em(line) > 1.08 * _em(last) + (0 if line.confidence == 1 else 2):
        return False
    is_label = len(paragraph) == 1 and len(last.text) < 14
    is_full = last.box.x1 > line.box.x1 - 4 * _em(line) and len(last.text) > 36
    return is_label or is_full or not (last.text.endswith((".", "。")) or (last.bold and not line.bold))


def _unnumbered(picture: Box, lines: Sequence[Line], pictures: Sequence[Box]) -> list[Line]:
    """A few lines close under a picture, centred on it or in smaller type than the body."""
    under = [
        line
        for line in lines
        if (gap := _below(picture, line.box)) is not None and -2 < gap < 1.5 * _em(line)
    ]
    if len(under) == 0 or min(_height(picture), picture.x1 - picture.x0) < 48:
        return []
    first = min(under, key=lambda line: line.box.y0)
    paragraph, em = _paragraph(first, lines), _em(first)
    # What is nearer to the next picture is the title of that one.
    ahead = (gap for other in pictures if (gap := _above(other, first.box)) is not None)
    if any(gap < first.box.y0 - picture.y1 for gap in ahead):
        return []
    x0, _, x1, _ = _extent(paragraph)
    body = [line for line in lines if len(line.text) > 45 and line not in paragraph]
    is_flush = any(abs(line.box.x0 - x0) < 2 for line in body) or abs(x0 - picture.x0) < 2
    is_centred = abs(x0 + x1 - picture.x0 - picture.x1) < 1.5 * em and not is_flush
    is_small = bool(body) and first.confidence == 1 and em < 0.92 * median(map(_em, body))
    is_within = x0 > picture.x0 - em and x1 < picture.x1 + em
    is_caption = (
        len(paragraph) <= 3 and is_within and (is_centred or is_small) and not first.text.endswith(":")
    )
    is_wordy = re.search(r"[^\W\d]{3}", first.text) and not re.match(
        r"tab(le|\.)|page \d", first.text, re.IGNORECASE
    )
    return paragraph if is_caption and is_wordy and not starts_caption(first.text) else []


def _joined(lines: Sequence[Line]) -> str | None:
    text = re.sub(r"(?<=[a-z])[-\xad]\n(?=[a-z])", "", "\n".join(line.text for line in lines))
    return " ".join(normalise(text).split()) or None


def _extent(lines: Sequence[Line]) -> Box:
    x0, y0, x1, y1 = zip(*(line.box for line in lines), strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))


def _shares_columns(one: Box, other: Box) -> bool:
    return one.x0 < other.x1 and other.x0 < one.x1


def _height(box: Box) -> float:
    return box.y1 - box.y0


def _em(line: Line) -> float:
    return line.size or _height(line.box)
