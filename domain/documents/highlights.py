"""From a span of the text to the boxes that cover it on a page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from domain.documents.citations import touched
from domain.documents.content import Box, Line, PlacedLine, Word


class Highlight(NamedTuple):
    page: int
    box: Box


def words_in(placed: PlacedLine, line: Line) -> Iterator[Word]:
    """A line's words, with their offsets in the document's text. A line with none is one word."""
    shift = placed.start - placed.offset
    for word in line.words or (Word(0, len(line.text), line.box, line.confidence),):
        start, end = max(word.start + shift, placed.start), min(word.end + shift, placed.end)
        if start < end:
            yield word._replace(start=start, end=end)


def highlights(start: int, end: int, placed: Sequence[PlacedLine], lines: Sequence[Line]) -> list[Highlight]:
    """A box for each line of one page that the span touches, cut to the words that it touches."""
    found = []
    for each in touched(placed, start, end):
        words = words_in(each, lines[each.position])
        if boxes := [word.box for word in words if word.start < end and start < word.end]:
            found.append(Highlight(each.page, around(boxes)))
    return found


def around(boxes: Sequence[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return Box(min(left), min(top), max(right), max(bottom))
