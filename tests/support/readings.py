"""Builds synthetic page readings, for the tests that assemble pages into a document's text."""

import math
from dataclasses import replace

from domain.documents.content import Box, Line, PageKind, PageReading, ReadMethod

PITCH = 0.0126
"""The distance between lines, as a fraction of the page's height."""
HEIGHT = 0.01
CHARACTER = 0.006
"""The width of one character, as a fraction of the page's width."""
FULL = "the spring presses the valve against its seat until the lever"
"""A line of text that fills a column's width."""


def line(text, x, y, **traits):
    """Return a line of text whose left edge is at `x` and whose vertical middle is at `y`."""
    box = Box(x, y - HEIGHT / 2, x + CHARACTER * len(text), y + HEIGHT / 2)
    return Line(text, box, traits.pop("confidence", 1.0), **traits)


def column(*texts, x=0.12, top=0.75):
    """Return the texts as consecutive lines of one column.

    Leading spaces indent a line, and "" leaves one blank. An entry may be a pair of a text and `line`'s
    keyword arguments.
    """
    lines = []
    for n, entry in enumerate(texts):
        text, traits = (entry, {}) if isinstance(entry, str) else entry
        indent = CHARACTER * (len(text) - len(text.lstrip(" ")))
        if text:
            lines.append(line(text.lstrip(" "), x + indent, top + PITCH * n, **traits))
    return lines


def reading(number, lines, margins=(), kind=PageKind.TEXT, method=ReadMethod.TEXT_LAYER):
    """Return the reading of a US Letter page that has these lines."""
    return PageReading(number, 612, 792, kind, method, tuple(lines), margins=tuple(margins))


def skewed(page, degrees):
    """Return a page's reading with its lines rotated about the page's centre, as in a crooked scan."""
    sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))

    def move(one):
        x0, y0, x1, y1 = one.box
        corners = [((x - 0.5) * page.width, (y - 0.5) * page.height) for x in (x0, x1) for y in (y0, y1)]
        xs = [(x * cos - y * sin) / page.width + 0.5 for x, y in corners]
        ys = [(x * sin + y * cos) / page.height + 0.5 for x, y in corners]
        return replace(one, box=Box(min(xs), min(ys), max(xs), max(ys)))

    return replace(page, lines=tuple(map(move, page.lines)), margins=tuple(map(move, page.margins)))


def blocks(document):
    """Return the text of each of an assembled document's blocks."""
    return [document.text[block.start : block.end] for block in document.blocks]
