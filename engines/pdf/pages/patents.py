"""Recognition of a patent's page types and their parts: front page, drawing sheets and running heads.

The masthead is the issuing office's banner on the front page. The specification is the description and the
claims.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from domain.documents.content import Box, Line, PageKind, PageReading
from domain.text.misreadings import letters_of, starts_like, with_plain_digits
from engines.layout.boxes import (
    Boxes,
    Indices,
    Mask,
    centre_xs,
    centre_ys,
    cluster_intervals,
    enclosing_box,
    heights,
    widths,
)
from engines.ocr.page.ink import Ink

# "Sheet 1 of 2", "2 Sheets—Sheet 1", the Chinese heading or "1/2", allowing for OCR errors.
_SHEET_NUMBER = re.compile(
    r"\bsh\w{2,3} ?\d+ ?(?:[o0]?f|o) ?\d+|\bsheet\W{1,4}of ?\d"
    r"|(?:sheets?|\d ?sh\w{3,5}) ?[-–—]+ ?sh\w{2,4} ?\w|说 ?明 ?书 ?附 ?图|^\d{1,3} ?/ ?\d{1,3}$",
    re.IGNORECASE,
)
_PATENT_MENTION = re.compile(
    r"u\.? ?s\.? ?patent|patent application publication|\b\d{1,2}[,.] ?\d{3}[,.] ?\d{3}\b"
    r"|\b(US|EP|WO|CN|JP|KR|DE) ?D?\d[\d ,/]{5,}|PCT/"
    # Until 1911 a patent's number had at most six digits, as has that of a design, a reissue or a plant.
    r"|\bpatented ?[a-z]{3,9}[.,]* ?\d|^(n[o0][.,]* ?)?\d{2,3}[,.] ?\d{3}\b.{8,30}\b1(8\d|9[01])\d\b"
    r"|\b(des|re|plant( pat)?)[.,] ?\d{1,3}[,.] ?\d{3}\b",
    re.IGNORECASE,
)
# A whole line that is a patent's number, perhaps with a kind code, a page number or a date.
_RUNNING_HEAD = re.compile(
    r"\W*(\d{1,3} )?((US ?)?(RE ?)?\d{1,2}([,. ]{1,2}\d{3}){1,2}|US ?\d{4} ?/ ?\d{7}"
    r"|(US ?(D|PP)|Des\.|Re\.|Plant) ?\d{1,3}([,. ]{1,2}\d{3}){1,2}"
    r"|(EP|WO|CN|JP) ?\d[\d /-]{6,})"
    r"( ?[ABEPS] ?[\dIl]?)?( .{1,30})?\W*"
)
# Until 1911, a US patent's number had at most six digits. A page number may stand beside it.
_EARLY_RUNNING_HEAD = re.compile(r"\W*(\w{1,2}\W* )?\d{3}[,.₁] ?\d{3}\W*( \w{1,2}\W*)?")
_FILED = re.compile(r"filed .{3,16}\d{4}|\(no model", re.IGNORECASE)
# The INID codes that number a front page's fields, such as (54) for the title.
_INID_CODE = re.compile(r"[(\[（] ?(1[0129]|2[12]|4[35]|5[12467]|7[1-6]) ?[)\]）]")
_US_MASTHEAD = re.compile(
    r"united ?states ?(design ?)?patent|patent ?application ?publication", re.IGNORECASE
)
_MAX_MASTHEAD_ERRORS = 2

# How far down the page each part may reach.
RUNNING_HEAD_PAGE_SHARE = 0.13
_US_MASTHEAD_PAGE_SHARE = 0.15
_HEADER_PAGE_SHARE = 0.2
_SIDE_MARGIN_PAGE_SHARE = 0.1

_MAX_HEADER_ROWS = 6
# A longer line that has a patent's number in it is citing that patent.
_MAX_PATENT_HEADER_CHARACTERS = 50
_MAX_RUNNING_HEAD_CHARACTERS = 60


def mentions_patent(text: str) -> bool:
    """Return whether the text has a patent's number, or a phrase such as "U.S. Patent"."""
    return bool(_PATENT_MENTION.search(with_plain_digits(text)))


def is_published(header: Sequence[str], stamps: Sequence[str]) -> bool:
    """Return whether a scanned page is a published patent's. Its running head may be typeset, as a stamp."""
    is_early = any(map(_EARLY_RUNNING_HEAD.fullmatch, header[:1]))
    return is_early or is_patent_header(header) or any(map(_RUNNING_HEAD.fullmatch, stamps))


def _is_us_masthead(text: str) -> bool:
    """Return whether a line has the words of a US masthead, or starts with them slightly misread."""
    letters = letters_of(text)
    return bool(_US_MASTHEAD.search(text)) or starts_like(letters, "unitedstatespatent", _MAX_MASTHEAD_ERRORS)


def is_patent_header(rows: Sequence[str]) -> bool:
    """Return whether a page's first rows are a patent's running head or masthead.

    A long line that merely cites a patent does not count.
    """
    return any(
        _RUNNING_HEAD.fullmatch(row) or _is_us_masthead(row) or _INID_CODE.match(row) for row in rows
    ) or any(mentions_patent(row) and len(row) < _MAX_PATENT_HEADER_CHARACTERS for row in rows[:2])


def is_sheet_header(rows: Sequence[str]) -> bool:
    """Return whether a page's first rows identify it as one of a patent's drawing sheets."""
    return any(_SHEET_NUMBER.search(row) for row in rows) and any(mentions_patent(row) for row in rows)


def is_sheet_header_line(text: str) -> bool:
    """Return whether a line could be part of a drawing sheet's header.

    It could if it has a sheet number or a filing date, or mentions a patent.
    """
    return bool(_SHEET_NUMBER.search(text) or _FILED.search(with_plain_digits(text)) or mentions_patent(text))


def find_sheet_header(lines: Sequence[Line]) -> list[Line]:
    """Return the lines of a drawing sheet's header, given its first lines.

    An early header has the inventor's name and the title between its other lines, and they are kept too.
    """
    own = [at for at, line in enumerate(lines) if is_sheet_header_line(line.text)]
    if own and any(mentions_patent(line.text) for line in lines):
        return list(lines[own[0] : own[-1] + 1])
    return [lines[at] for at in own]


def is_column_header(rows: Sequence[str]) -> bool:
    """Return whether a page starts with a patent's number and then two consecutive column numbers.

    The two-column text pages of a US patent start that way.
    """
    columns = re.fullmatch(r"(\d+) (\d+)", rows[1]) if len(rows) > 1 and mentions_patent(rows[0]) else None
    return columns is not None and int(columns[2]) == int(columns[1]) + 1


def has_us_masthead(lines: Sequence[Line]) -> bool:
    return any(_is_us_masthead(line.text) for line in lines if line.box.y1 < _US_MASTHEAD_PAGE_SHARE)


def is_front_page(lines: Sequence[Line]) -> bool:
    """Return whether the lines are those of a patent's front page.

    It is recognised by its INID codes, the standard numbers of its fields, such as (54) for the title.
    """
    codes = {code for line in lines for code in _INID_CODE.findall(line.text)}
    masthead = has_us_masthead(lines)
    if masthead:
        codes |= {line.text[:2] for line in lines if re.match(r"(21|22|54|57)\W* [A-Z]", line.text)}
    return len(codes) >= (2 if masthead else 5) and bool(codes & {"54", "57", "21", "22"})


def is_specification(page: PageReading) -> bool:
    """Return whether a page is from a patent's description or claims, judged by its running head."""
    return page.kind is PageKind.TEXT and any(map(_is_running_head, page.margins))


def _is_running_head(line: Line) -> bool:
    """Return whether a line is a patent's running head.

    Any document may have a number of six digits, so an early one must be over the middle of the page.
    """
    is_central = line.box.x0 < 0.6 and line.box.x1 > 0.4
    return bool(
        _RUNNING_HEAD.fullmatch(line.text) or (is_central and _EARLY_RUNNING_HEAD.fullmatch(line.text))
    )


def with_lines(page: PageReading, lines: Sequence[Line], numbers: Sequence[Line]) -> PageReading:
    """Return a copy of `page` that holds `lines`, and has the line `numbers` added to its `margins`.

    A patent's running head is moved to `margins` too. If the lines are a patent's front page, the kind is set
    to `FRONT` and the masthead is put first.
    """
    if is_front_page(lines):
        return replace(
            page, kind=PageKind.FRONT, lines=_put_masthead_first(lines), margins=(*page.margins, *numbers)
        )
    body, head = _split_running_head(lines)
    return replace(page, lines=tuple(body), margins=(*page.margins, *head, *numbers))


def _put_masthead_first(lines: Sequence[Line]) -> tuple[Line, ...]:
    """Move the lines that are printed above a front page's title to the start of the reading order.

    A US masthead spans both columns, so its right half would otherwise come after the whole left column.
    """
    top = min((line.box.y0 for line in lines if re.match(r"[(\[]54[)\]]", line.text)), default=0)
    return tuple(sorted(lines, key=lambda line: not line.box.y1 < top < _HEADER_PAGE_SHARE))


def _split_running_head(lines: Sequence[Line]) -> tuple[list[Line], list[Line]]:
    """Return the body's lines, and separately those of a patent's running head and column numbers."""
    # Where a table is printed sideways, the running head and the page number end up at the sides.
    sides = [line for line in lines if min(line.box.x1, 1 - line.box.x0) < _SIDE_MARGIN_PAGE_SHARE]
    if any(
        _RUNNING_HEAD.fullmatch(it.text) and it.box.y1 - it.box.y0 > it.box.x1 - it.box.x0 for it in sides
    ):
        head = [line for line in sides if _RUNNING_HEAD.fullmatch(line.text) or line.text.isdecimal()]
        return [line for line in lines if line not in head], head
    numbered = [line for line in lines if line.box.y1 < RUNNING_HEAD_PAGE_SHARE and _is_running_head(line)]
    numbered = [
        line for line in numbered if not any(other.box.y1 < line.box.y0 for other in _body_lines(lines))
    ]
    if not numbered:
        return list(lines), []
    head = [
        line
        for line in lines
        if line.box.y0 < numbered[0].box.y1 - 0.002 and len(line.text) < _MAX_RUNNING_HEAD_CHARACTERS
    ]
    rest = [line for line in lines if line not in head]
    head += [line for line in rest if _is_column_number(line, rest)]
    return [line for line in lines if line not in head], head


def _body_lines(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if len(line.text) > 25 and line.box.y0 > 0.05]


def _is_column_number(line: Line, lines: Sequence[Line]) -> bool:
    """Return whether a line is a number over the middle of a column, with no text above it.

    Over a listing that is as wide as the page, both columns' numbers are read as one line.
    """
    x0, y0, x1, _ = line.box
    if not (found := re.fullmatch(r"([0-9]{1,3})(?:\s+([0-9]{1,3}))?", line.text)):
        return False
    if found[2] and (int(found[2]) != int(found[1]) + 1 or not x0 < 0.5 < x1):
        return False
    if not all(0.14 < abs(x - 0.5) < 0.28 for x in ((x0, x1) if found[2] else [(x0 + x1) / 2])):
        return False
    return y0 < RUNNING_HEAD_PAGE_SHARE and not any(
        other.box.y1 < y0 and other.box.x0 < x0 < other.box.x1 for other in lines
    )


def without_drawing_labels(ink: Ink, header: Sequence[str]) -> Ink:
    """Return the ink without the labels of the drawing at the foot of a US patent's front page.

    Return `ink` itself, not a copy, if the page has no such drawing.
    """
    if not any(map(_is_us_masthead, header)):
        return ink
    writing = ink.writing
    prose = [writing.boxes[row, 3].max() for row in writing.prose_rows()]
    end = max((bottom for bottom in prose if not crosses_graphic(ink.graphics, bottom)), default=np.inf)
    tops = ink.graphics[ink.graphics[:, 1] > end, 1]
    if not len(tops):
        return ink
    above = writing.boxes[:, 1] < max(tops.min() - 2 * writing.unit, end)
    return replace(ink, writing=replace(writing, boxes=writing.boxes[above]))


def find_drawn_formulas(ink: Ink, header: Sequence[str]) -> Boxes:
    """Return the boxes of the graphics that are formulas, if the page is from a patent's specification.

    A specification has no drawings, so every wide graphic that is not a table is taken for a formula. Any
    other page gives no boxes.
    """
    if not any(map(_RUNNING_HEAD.fullmatch, header[:1])) or any(map(_is_us_masthead, header)):
        return ink.graphics[:0]
    wide = ink.graphics[widths(ink.graphics) > 3 * ink.writing.unit]
    return wide[[not ink.is_ruled(graphic) for graphic in wide]]


def crosses_graphic(graphics: Boxes, y: float) -> bool:
    """Return whether a horizontal line at `y` passes through any of the graphics."""
    return bool(((graphics[:, 1] < y) & (graphics[:, 3] > y)).any())


def find_header_rows(ink: Ink) -> list[Indices]:
    """Return the first rows of writing at the top of a page, as indexes of components."""
    boxes, x_height = ink.writing.boxes, ink.writing.unit
    top = np.flatnonzero(
        (boxes[:, 3] < _HEADER_PAGE_SHARE * len(ink.picture)) & (heights(boxes) > 0.5 * x_height)
    )
    bands = [top[band] for band in cluster_intervals(boxes[top, 1], boxes[top, 3], 0)]
    rows = [band[np.argsort(boxes[band, 0], kind="stable")] for band in bands if len(band) >= 2]
    return rows[:_MAX_HEADER_ROWS]


def read_header(ink: Ink, read: Callable[[Indices], str]) -> list[tuple[str, float]]:
    """Read the rows at the top of a page with `read`, and return the text and the bottom y of each.

    Reading stops as soon as the rows so far identify a patent's drawing sheet.
    """
    header = []
    for row in find_header_rows(ink):
        header.append((read(row), float(ink.writing.boxes[row, 3].max())))
        if is_sheet_header([text for text, _ in header]):
            break
    return header


def find_drawing_box(ink: Ink, header: Sequence[tuple[str, float]]) -> Box | None:
    """Return the box of the drawing on a drawing sheet, in fractions of the page, or None if it is empty.

    The box encloses all the ink below the header, except dust and a page number.
    """
    ends = [end for text, end in header if is_sheet_header_line(text)]
    top, margin = max(ends, default=0.0), len(ink.picture) / 160
    writing = ink.writing.boxes
    components = np.vstack(
        [writing[np.maximum(widths(writing), heights(writing)) > 0.7 * margin], ink.graphics, ink.rules]
    )
    components = components[(centre_ys(components) > top) & ~_are_page_number(components, ink)]
    if not len(components):
        return None
    box = enclosing_box(components) + np.array([-margin, -margin, margin, margin])
    # A drawing may reach up beside the header, but a streak along the scan's edge is no reason to include it.
    wide = components[widths(components) > 2 * margin]
    box[1] = max(box[1], wide[:, 1].min(initial=top + 1))
    return ink.to_page_box(box)


def _are_page_number(components: Boxes, ink: Ink) -> Mask:
    """Return a mask of the components that form a page number: up to three, alone at the bottom centre."""
    height, width = ink.picture.shape
    foot: Mask = components[:, 3] > 0.9 * height
    alone = foot.sum() <= 3 and bool((components[foot, 1] > 0.9 * height).all())
    return foot & (alone and bool((np.abs(centre_xs(components[foot]) / width - 0.5) < 0.05).all()))
