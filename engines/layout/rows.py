"""Measures how each line of a page sits among its neighbours."""

from dataclasses import dataclass
from itertools import pairwise
from math import inf
from statistics import median

from domain.content import Box, LineRole, PageReading
from domain.text import normalise
from engines.layout.hyphens import SOFT_HYPHEN

_NEIGHBOURS = 6


@dataclass(slots=True)
class Row:
    """A line, and how it sits among its neighbours. Distances are in line heights."""

    text: str
    page: int
    position: int
    offset: int
    role: LineRole
    empty_cells: int
    indent: float
    room: float
    """What is left of the column after the line, in characters."""
    spaced: bool
    """Whether a wider gap than usual stands above it."""
    opens_column: bool
    sparse: bool
    """Whether it is spread out like a row of a table."""
    cite: tuple[int | None, int | None] = (None, None)


def _clean(text: str) -> str:
    """The line itself wherever it is in normal form, as a reader's lines are."""
    solid = normalise(text.replace(SOFT_HYPHEN, "")).replace("\n", " ")
    if not solid or solid == text:
        return solid
    trimmed = text.strip()
    return trimmed if trimmed.replace(SOFT_HYPHEN, "") == solid else solid


def measure(page: PageReading, body: list[int]) -> list[Row]:
    body = [n for n in body if _clean(page.lines[n].text)]
    kept = [(_clean(page.lines[n].text), page.lines[n].box) for n in body]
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
        line = page.lines[body[n]]
        offset = max(line.text.find(text), 0)
        empty = line.text[:offset].count("\t")
        placed.append(
            Row(
                text,
                page.number,
                body[n],
                offset,
                line.role,
                empty,
                indent,
                room,
                spaced,
                opens_column,
                sparse,
            )
        )
    return placed


def _usual_step(steps: list[float], height: float) -> float:
    """From one line of a paragraph to the next. Even double spacing stays under three line heights."""
    return min(sorted(steps)[len(steps) // 4], 3 * height) if steps else height


def _spread(text: str, box: Box) -> float:
    return (box.x1 - box.x0) / len(text)


def _middle(box: Box) -> float:
    return (box.y0 + box.y1) / 2
