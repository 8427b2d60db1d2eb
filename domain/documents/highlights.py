"""Finds the boxes that cover a span of the text on its page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from domain.documents.citations import overlapping_spans
from domain.documents.content import Box, Line, PlacedLine, Word


class Highlight(NamedTuple):
    page: int
    box: Box


def placed_words(placed: PlacedLine, line: Line) -> Iterator[Word]:
    """Yield a line's words, with their offsets converted to offsets in the document's text.

    A line that has no word boxes is yielded as one word.
    """
    shift = placed.start - placed.offset
    for word in line.words or (Word(0, len(line.text), line.box, line.confidence),):
        start, end = max(word.start + shift, placed.start), min(word.end + shift, placed.end)
        if start < end:
            yield word._replace(start=start, end=end)


def highlight_boxes(
    start: int, end: int, placed: Sequence[PlacedLine], lines: Sequence[Line]
) -> list[Highlight]:
    """Return the boxes that highlight the span `start` to `end` on one page, one box for each line.

    Each box covers only the words that the span overlaps. `lines` are the page's lines, and `placed` links
    them to the document's text.
    """
    found = []
    for each in overlapping_spans(placed, start, end):
        words = placed_words(each, lines[each.position])
        if boxes := [word.box for word in words if word.start < end and start < word.end]:
            found.append(Highlight(each.page, bounding_box(boxes)))
    return found


def bounding_box(boxes: Sequence[Box]) -> Box:
    """Return the smallest box that contains all the boxes."""
    left, top, right, bottom = zip(*boxes, strict=True)
    return Box(min(left), min(top), max(right), max(bottom))
