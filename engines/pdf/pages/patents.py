"""Recognises a patent's front page and drawing sheets, and finds the drawing under a sheet's header."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from domain.content import Box, Line, PageKind, PageReading
from engines.layout.boxes import Boxes, Indices, Mask, centres, clusters, heights, hull, middles, widths
from engines.ocr.page.ink import Ink

_SHEET = re.compile(
    r"\bsh\w{2,3} ?\d+ ?(?:[o0]?f|o) ?\d+"
    r"|sheets? ?[-–—]+ ?sheet ?\w|说 ?明 ?书 ?附 ?图|^\d{1,3} ?/ ?\d{1,3}$",
    re.IGNORECASE,
)
_PATENT = re.compile(
    r"u\.? ?s\.? ?patent|patent application publication|\b\d{1,2}[,.] ?\d{3}[,.] ?\d{3}\b"
    r"|\b(US|EP|WO|CN|JP|KR|DE) ?D?\d[\d ,/]{5,}|PCT/",
    re.IGNORECASE,
)
_RUNNING_HEAD = re.compile(
    r"\W*(\d{1,3} )?((US ?)?(RE ?)?\d{1,2}([,. ]{1,2}\d{3}){1,2}|US ?\d{4} ?/ ?\d{7}"
    r"|(EP|WO|CN|JP) ?\d[\d /-]{6,})"
    r"( ?[ABE] ?[\dIl]?)?( .{1,30})?\W*"
)
_FILED = re.compile(r"filed .{3,16}\d{4}", re.IGNORECASE)
_FIELD_CODE = re.compile(r"[(\[（] ?(1[0129]|2[12]|4[35]|5[12467]|7[1-6]) ?[)\]）]")
_OFFICE = re.compile(r"united ?states ?(design ?)?patent|patent ?application ?publication", re.IGNORECASE)
_HEADER_DEPTH = 0.2


def names_patent(text: str) -> bool:
    return bool(_PATENT.search(text))


def is_patent_header(rows: Sequence[str]) -> bool:
    """Whether the first rows of a page are a patent's running head or masthead, and do not just cite one."""
    return any(
        _RUNNING_HEAD.fullmatch(row) or _OFFICE.search(row) or _FIELD_CODE.match(row) for row in rows
    ) or any(names_patent(row) and len(row) < 50 for row in rows[:2])


def is_sheet_header(rows: Sequence[str]) -> bool:
    """Whether the first rows of a page say that it is one of a patent's drawing sheets."""
    return any(_SHEET.search(row) for row in rows) and any(names_patent(row) for row in rows)


def heads_sheet(text: str) -> bool:
    return bool(_SHEET.search(text) or _FILED.search(text) or names_patent(text))


def is_column_header(rows: Sequence[str]) -> bool:
    """Whether a patent's number is followed by two column numbers, as it is only over the specification."""
    columns = re.fullmatch(r"(\d+) (\d+)", rows[1]) if len(rows) > 1 and names_patent(rows[0]) else None
    return columns is not None and int(columns[2]) == int(columns[1]) + 1


def has_us_masthead(lines: Sequence[Line]) -> bool:
    return any(_OFFICE.search(line.text) for line in lines if line.box.y1 < 0.15)


def is_front_page(lines: Sequence[Line]) -> bool:
    """A front page numbers its fields with the codes that every patent office uses."""
    codes = {code for line in lines for code in _FIELD_CODE.findall(line.text)}
    masthead = has_us_masthead(lines)
    if masthead:
        codes |= {line.text[:2] for line in lines if re.match(r"(21|22|54|57)\W* [A-Z]", line.text)}
    return len(codes) >= (2 if masthead else 5) and bool(codes & {"54", "57", "21", "22"})


def is_specification(page: PageReading) -> bool:
    """Whether a patent's running head has been taken off the page."""
    return page.kind is PageKind.TEXT and any(_RUNNING_HEAD.fullmatch(line.text) for line in page.margins)


def with_lines(page: PageReading, lines: Sequence[Line], numbers: Sequence[Line]) -> PageReading:
    """The page with its kind, its lines, and its line numbers and running head in the margins."""
    if is_front_page(lines):
        return replace(
            page, kind=PageKind.FRONT, lines=_masthead_first(lines), margins=(*page.margins, *numbers)
        )
    body, head = _split_head(lines)
    return replace(page, lines=tuple(body), margins=(*page.margins, *numbers, *head))


def _masthead_first(lines: Sequence[Line]) -> tuple[Line, ...]:
    """A US masthead has a half over each column, and both are read before the title."""
    top = min((line.box.y0 for line in lines if re.match(r"[(\[]54[)\]]", line.text)), default=0)
    return tuple(sorted(lines, key=lambda line: not line.box.y1 < top < _HEADER_DEPTH))


def _split_head(lines: Sequence[Line]) -> tuple[list[Line], list[Line]]:
    """A page's lines without a patent's running head and column numbers, and then those."""
    named = [line for line in lines if line.box.y1 < 0.13 and _RUNNING_HEAD.fullmatch(line.text)]
    named = [line for line in named if not any(other.box.y1 < line.box.y0 for other in _long(lines))]
    if not named:
        return list(lines), []
    head = [line for line in lines if line.box.y0 < named[0].box.y1 - 0.002 and len(line.text) < 60]
    rest = [line for line in lines if line not in head]
    head += [line for line in rest if _is_column_number(line, rest)]
    return [line for line in lines if line not in head], head


def _long(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if len(line.text) > 25 and line.box.y0 > 0.05]


def _is_column_number(line: Line, lines: Sequence[Line]) -> bool:
    """A number over the middle of a column, with none of that column's lines above it."""
    x0, y0, x1, _ = line.box
    if not re.fullmatch(r"[0-9]{1,3}", line.text) or not 0.14 < abs((x0 + x1) / 2 - 0.5) < 0.28:
        return False
    return y0 < 0.13 and not any(other.box.y1 < y0 and other.box.x0 < x0 < other.box.x1 for other in lines)


def without_cover_drawing(ink: Ink, header: Sequence[str]) -> Ink:
    """A front page ends with a copy of one sheet's figure, whose labels are no part of the text."""
    if not any(_OFFICE.search(row) for row in header):
        return ink
    writing = ink.writing
    prose = [writing.boxes[row, 3].max() for row in writing.prose_rows()]
    end = max((bottom for bottom in prose if not is_crossed(ink.graphics, bottom)), default=np.inf)
    tops = ink.graphics[ink.graphics[:, 1] > end, 1]
    if not len(tops):
        return ink
    above = writing.boxes[:, 1] < max(tops.min() - 2 * writing.unit, end)
    return replace(ink, writing=replace(writing, boxes=writing.boxes[above]))


def find_diagrams(ink: Ink, header: Sequence[str]) -> Boxes:
    """A specification holds no drawings, so what is drawn in it is a formula, unless it is a table."""
    if not any(map(_RUNNING_HEAD.fullmatch, header[:1])) or any(map(_OFFICE.search, header)):
        return ink.graphics[:0]
    wide = ink.graphics[widths(ink.graphics) > 3 * ink.writing.unit]
    return wide[[not ink.is_ruled(graphic) for graphic in wide]]


def is_crossed(graphics: Boxes, level: float) -> bool:
    return bool(((graphics[:, 1] < level) & (graphics[:, 3] > level)).any())


def header_rows(ink: Ink) -> list[Indices]:
    boxes, unit = ink.writing.boxes, ink.writing.unit
    top = np.flatnonzero((boxes[:, 3] < _HEADER_DEPTH * len(ink.image)) & (heights(boxes) > 0.5 * unit))
    bands = [top[band] for band in clusters(boxes[top, 1], boxes[top, 3], 0)]
    return [band[np.argsort(boxes[band, 0], kind="stable")] for band in bands if len(band) >= 2][:6]


def read_header(ink: Ink, read: Callable[[Indices], str]) -> list[tuple[str, float]]:
    """The first rows of writing: the text and the bottom of each."""
    header = []
    for row in header_rows(ink):
        header.append((read(row), float(ink.writing.boxes[row, 3].max())))
        if is_sheet_header([text for text, _ in header]):
            break
    return header


def drawing_box(ink: Ink, header: Sequence[tuple[str, float]]) -> Box | None:
    """Around all the ink under the header, leaving out dust."""
    ends = [end for text, end in header if heads_sheet(text)]
    top, unit = max(ends, default=0.0), len(ink.image) / 160
    writing = ink.writing.boxes
    marks = np.vstack(
        [writing[np.maximum(widths(writing), heights(writing)) > unit], ink.graphics, ink.rules]
    )
    marks = marks[(middles(marks) > top) & ~_is_page_number(marks, ink)]
    if not len(marks):
        return None
    box = hull(marks) + np.array([-unit, -unit, unit, unit])
    box[1] = max(box[1], min(top + 1, marks[:, 1].min()))
    return ink.on_page(box)


def _is_page_number(marks: Boxes, ink: Ink) -> Mask:
    """A digit or three, alone at the middle of the foot of the page."""
    height, width = ink.image.shape
    foot: Mask = marks[:, 3] > 0.9 * height
    alone = foot.sum() <= 3 and bool((marks[foot, 1] > 0.9 * height).all())
    return foot & (alone and bool((np.abs(centres(marks[foot]) / width - 0.5) < 0.05).all()))
