"""Joins the lines of every page into a document's one text."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from statistics import median

from domain.content import Box, DocumentText, Line, PageReading, PageSpan
from domain.text import normalise
from engines.layout.furniture import body_lines
from engines.layout.hyphens import SOFT_HYPHEN, Spelling

_SENTENCE_END = re.compile(r"[.:;!?。：；][\"'”’)]*$|; (and|or)$")
_ITEM_START = re.compile(r"[•▪◦●■]|\[\d{2,5}\]|\(?(\d{1,3}|[a-z])[.)] |[-–] ")
_CERTAIN_START = re.compile(r"[•▪◦●■]|\[\d{4,5}\] ?[^\sa-z,.;)]|(\d{1,2}\.){2,4} [A-Z]")
_CONTENTS_ENTRY = re.compile(r"\.{5} ?\d+$")
_NEIGHBOURS = 6


@dataclass(frozen=True, slots=True)
class _Placed:
    """A line, and how it sits among its neighbours. Distances are in line heights."""

    text: str
    page: int
    indent: float
    room: float
    """What is left of the column after the line, in characters."""
    spaced: bool
    """Whether a wider gap than usual stands above it."""
    opens_column: bool
    sparse: bool
    """Whether it is spread out like a row of a table."""


def assemble(pages: Sequence[PageReading]) -> DocumentText:
    """The text of the pages in paragraphs, which run on over columns and pages."""
    pages = sorted(pages, key=lambda page: page.number)
    lines = [line for page, body in zip(pages, body_lines(pages), strict=True) for line in _place(page, body)]
    spelling = Spelling([line.text for line in lines])
    unread = {page.number for page in pages if page.problem}
    parts: list[str] = []
    spans: dict[int, PageSpan] = {}
    offset = 0
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if following is None:
            part = line.text
        elif (line.page + 1 in unread and following.page > line.page) or _starts_paragraph(line, following):
            part = line.text + "\n\n"
        else:
            part = spelling.lead_into(line.text, following.text)
        part = part.replace(SOFT_HYPHEN, "")
        if following and not unicodedata.is_normalized("NFC", part + following.text):
            # A mark that starts the next line would otherwise compose with the end of this one.
            part += " "
        start = spans[line.page].start if line.page in spans else offset
        spans[line.page] = PageSpan(line.page, start, offset + len(part.rstrip()))
        parts.append(part)
        offset += len(part)
    return DocumentText("".join(parts), tuple(spans.values()))


def _clean(text: str) -> str:
    """Normal on its own, so that joining lines cannot change a length."""
    cleaned = " ".join(normalise(text.replace(SOFT_HYPHEN, "")).split())
    return cleaned + SOFT_HYPHEN if cleaned and text.rstrip().endswith(SOFT_HYPHEN) else cleaned


def _place(page: PageReading, body: list[Line]) -> list[_Placed]:
    kept = [(text, line.box) for line in body if (text := _clean(line.text))]
    if not kept:
        return []
    boxes = [box for _, box in kept]
    height = max(median(box.y1 - box.y0 for box in boxes), 1e-4)
    em = height * page.height / page.width
    steps = [_middle(below) - _middle(above) for above, below in pairwise(boxes)]
    pitch = _usual_step([step for step in steps if step > height / 2], height)
    spread = median(_spread(text, box) for text, box in kept)
    placed = []
    for n, (text, box) in enumerate(kept):
        near = boxes[max(n - _NEIGHBOURS, 0) : n + _NEIGHBOURS + 1]
        column = [other for other in near if other.x0 <= box.x1 and other.x1 >= box.x0] or [box]
        right = sorted(other.x1 for other in column)[len(column) * 3 // 4]
        opens_column = n == 0 or steps[n - 1] < -height
        left = min(other.x0 for other in column) if opens_column else boxes[n - 1].x0
        room = (right - box.x1) * len(text) / max(box.x1 - box.x0, 1e-4)
        spaced = not opens_column and steps[n - 1] > 1.4 * max(pitch, box.y1 - box.y0)
        indent = (box.x0 - left) / em
        if abs(indent) < 0.6 and n < len(steps) and 0 < steps[n] < 1.4 * pitch:
            # After a paragraph of one line, only the line below shows that this one is indented.
            indent = max(indent, (box.x0 - boxes[n + 1].x0) / em)
        if n == len(kept) - 1 and box.y1 < 0.7:
            # Whatever ends its page early ends its paragraph too.
            room = inf
        sparse = _spread(text, box) > 1.6 * spread and not text.isupper()
        placed.append(_Placed(text, page.number, indent, room, spaced, opens_column, sparse))
    return placed


def _usual_step(steps: list[float], height: float) -> float:
    """From one line of a paragraph to the next. Even double spacing stays under three line heights."""
    return min(sorted(steps)[len(steps) // 4], 3 * height) if steps else height


def _spread(text: str, box: Box) -> float:
    return (box.x1 - box.x0) / len(text)


def _middle(box: Box) -> float:
    return (box.y0 + box.y1) / 2


def _starts_paragraph(before: _Placed, line: _Placed) -> bool:
    if before.text.endswith((SOFT_HYPHEN, "-")) and line.text[0].islower():
        return False
    if line.spaced or _CERTAIN_START.match(line.text) or _CONTENTS_ENTRY.search(before.text):
        return True
    ended = bool(_SENTENCE_END.search(before.text))
    if ended and (line.indent > 0.6 or (line.indent < -0.6 and _ITEM_START.match(line.text))):
        return True
    if not ended and line.text[0].islower():
        return False
    if before.sparse and line.sparse:
        return True
    if before.text.isupper() and line.text.isupper() and not ended and not line.opens_column:
        return False
    # A line that had room for the next word was ended on purpose.
    return before.room > min(len(line.text.split()[0]), 20) + (2 if ended else 8)
