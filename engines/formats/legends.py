"""The confidentiality legends of a file with no pages: in its margins, or alone at either end of its text."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from domain.documents.content import BlockKind, DocumentText
from domain.text.normalisation import normalise
from engines.layout.stamps import DESIGNATION, find_legend

_MAX_LEGENDS = 20
_MAX_END_LINES = 8
_MAX_END_LINE_CHARS = 120
_CELL = re.compile(r"[^\n\t|•·]+")
# A notice often opens with its legend, and goes on in prose: "CONFIDENTIAL: This document contains".
_OPENING_CAPITALS = re.compile(r"[^a-z]+?(?=[:.] | [-–—] )")
# These are legends whatever follows them: "Privileged & Confidential, prepared at the request of counsel".
_OPENING_PHRASE = re.compile(
    r"(highly|strictly|privileged (and|&)) (?-i:C)onfidential|confidential (?-i:T)reatment requested",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(r"(©|copyright\b|all rights reserved)[\d\s,©–-]*", re.IGNORECASE)
# An agreement has a section of this name, and a form has a box to tick.
_NOT_A_LEGEND = re.compile(r"\A\W*Confidential (Information|Materials?)\W*\Z|[☐?]|:\Z")


def find_legends(margins: Iterable[str], document: DocumentText) -> tuple[str, ...]:
    """Return the distinct legends in a file's margins, and in the first and last lines of its text."""
    found = [
        *(legend for text in margins for legend in find_in_lines(split_cells(normalise(text)))),
        *(find_legend(cell) for cell in _end_cells(document) if not _NOT_A_LEGEND.search(cell)),
    ]
    distinct: dict[str, str] = {}
    for legend in filter(None, found):
        distinct.setdefault(re.sub(r"\W", "", legend).casefold(), legend)
    return tuple(islice(distinct.values(), _MAX_LEGENDS))


def split_cells(text: str) -> Iterator[str]:
    """Split a text at line ends, tabs, bars and bullets."""
    return (cell[0].strip() for cell in _CELL.finditer(text))


def find_in_lines(lines: Iterable[str]) -> Iterator[str]:
    """Yield the confidentiality legend of each line that has one.

    A legend may be a whole line, the opening of a line ("CONFIDENTIAL: This document…"), or one sentence of a
    copyright notice.
    """
    for line in filter(DESIGNATION.search, lines):
        yield from islice(filter(None, map(find_legend, _candidate_parts(" ".join(line.split())))), 1)


def _candidate_parts(line: str) -> Iterator[str]:
    """Yield the parts of a line that may be a legend by themselves."""
    yield line
    for pattern in (_OPENING_CAPITALS, _OPENING_PHRASE):
        if opening := pattern.match(line):
            yield opening[0]
    if _COPYRIGHT.search(line):  # "© 2020 Acme Corp. All rights reserved. Acme Confidential."
        yield from _COPYRIGHT.sub(".", line).split(".")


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
