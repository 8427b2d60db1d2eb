"""The search for a confidentiality legend in lines of text, or in a watermark."""

import re
from collections.abc import Iterable, Iterator

from engines.layout.stamps import DESIGNATION, find_legend

_CELL = re.compile(r"[^\n\t|•·]+")
# A notice often opens with its legend, and goes on in prose: "CONFIDENTIAL: This document contains".
_OPENING_CAPITALS = re.compile(r"[^a-z]+?(?=[:.] | [-–—] )")
# These are legends whatever follows them: "Privileged & Confidential, prepared at the request of counsel".
_OPENING_PHRASE = re.compile(
    r"(highly|strictly|privileged (and|&)) (?-i:C)onfidential|confidential (?-i:T)reatment requested",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(r"(©|copyright\b|all rights reserved)[\d\s,©–-]*", re.IGNORECASE)
_WATERMARK_PART = re.compile(r"(?:(?! - )[^|•·–—,;:/()])+")
_DESIGNATING_PHRASE = re.compile(
    r"(\b(highly|strictly|confidential|privileged|outside|attorneys?|counsels?|eyes|only|and|s)\b\W*){2,}(?<=\w)",
    re.IGNORECASE,
)
_MAX_WATERMARK_CHARS = 1000


def find_in_lines(lines: Iterable[str]) -> str | None:
    """Return the first confidentiality legend in the lines, or None.

    A legend may be a whole line, the opening of a line ("CONFIDENTIAL: This document…"), or one sentence of a
    copyright notice.
    """
    for line in filter(DESIGNATION.search, lines):
        for part in _candidate_parts(" ".join(line.split())):
            if legend := find_legend(part):
                return legend
    return None


def _candidate_parts(line: str) -> Iterator[str]:
    """Yield the parts of a line that may be a legend by themselves."""
    yield line
    for pattern in (_OPENING_CAPITALS, _OPENING_PHRASE):
        if opening := pattern.match(line):
            yield opening[0]
    if _COPYRIGHT.search(line):  # "© 2020 Acme Corp. All rights reserved. Acme Confidential."
        yield from _COPYRIGHT.sub(".", line).split(".")


def find_in_watermark(text: str) -> str | None:
    """Return the confidentiality legend in a watermark, without any reader's name or date beside it.

    A watermark is not prose, so a designation anywhere in it is a legend.
    """
    text = " ".join(text.split())[:_MAX_WATERMARK_CHARS]
    if not (designation := DESIGNATION.search(text)):
        return None
    parts = [part for part in _WATERMARK_PART.finditer(text) if DESIGNATION.search(part[0])]
    spans = [text[parts[0].start() : parts[-1].end()], *(part[0] for part in parts)] if parts else []
    phrase = _DESIGNATING_PHRASE.search(text) or designation
    candidates = (text, *spans, phrase[0].upper(), designation[0].upper())
    return next(filter(None, (find_legend(candidate.strip()) for candidate in candidates)), None)


def find_in_text(text: str) -> str | None:
    """Return the first legend among a text's lines and table cells."""
    return find_in_lines(split_cells(text))


def split_cells(text: str) -> Iterator[str]:
    """Split a text at line ends, tabs, bars and bullets."""
    return (cell[0].strip() for cell in _CELL.finditer(text))
