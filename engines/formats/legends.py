"""The confidentiality legends of a file with no pages: in its margins, or alone at either end of its text."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from domain.documents.content import BlockKind, DocumentText
from domain.text.normalisation import normalise
from engines.formats.reading import Reading
from engines.layout.legends import find_in_lines, find_in_watermark, split_cells
from engines.layout.stamps import find_legend

_MAX_LEGENDS = 20
_MAX_END_LINES = 8
_MAX_END_LINE_CHARS = 120
# An agreement has a section of this name, and a form has a box to tick.
_NOT_A_LEGEND = re.compile(r"\A\W*Confidential (Information|Materials?)\W*\Z|[☐?]|:\Z")
_WIDE_GAP = re.compile(r"[^\S\n]{4,}")
_SPACED_LETTERS = re.compile(r"\b(?:[A-Z] ){3,}[A-Z]\b")
_SEPARATOR = re.compile(r" (?:--?|/) | ?[–—] ?")


def find_legends(reading: Reading, document: DocumentText) -> tuple[str, ...]:
    """Return the distinct legends in a file's margins and watermarks, and at the ends of its text."""
    found = [
        *(legend for text in reading.margins for legend in find_in_margin(text)),
        *(find_in_watermark(normalise(text)) for text in reading.watermarks),
        *(find_legend(cell) for cell in _end_cells(document) if not _NOT_A_LEGEND.search(cell)),
    ]
    distinct: dict[str, str] = {}
    for legend in filter(None, found):
        distinct.setdefault(re.sub(r"\W", "", legend).casefold(), legend)
    return tuple(islice(distinct.values(), _MAX_LEGENDS))


def find_in_margin(text: str) -> Iterator[str]:
    """Yield the legends in a header or a footer, where one may stand beside a name, a date or a title."""
    for cell in split_cells(_WIDE_GAP.sub("\t", text)):
        cell = _SPACED_LETTERS.sub(lambda it: it[0].replace(" ", ""), normalise(cell))
        if legend := find_in_lines([cell]):
            yield legend
        else:
            parts = (part for part in _SEPARATOR.split(cell) if not _NOT_A_LEGEND.search(part))
            yield from filter(None, map(find_legend, parts))


def _end_cells(document: DocumentText) -> Iterator[str]:
    """Yield the pieces of the short lines that come before a text's prose, and of those that follow it."""
    # A table with headings lists other things, as a privilege log does.
    blocks = [
        block
        for block in document.blocks
        if block.kind is not BlockKind.FOOTNOTE and not (block.shape and block.shape.header_rows)
    ]
    for step in (1, -1):
        texts = (document.text[block.start : block.end] for block in blocks[::step])
        lines = (line for text in texts for line in text.split("\n")[::step])
        for line in islice(takewhile(lambda it: len(it) <= _MAX_END_LINE_CHARS, lines), _MAX_END_LINES):
            yield from split_cells(line)
