"""Finds a confidentiality legend in a document's text, or in what the text leaves out."""

import re
from collections.abc import Iterable
from pathlib import Path

from domain.content import ContentType
from engines.layout.stamps import DESIGNATION, find_legend

_CELL = re.compile(r"[^\n\t|]+")
# A notice often opens with its legend, and goes on in prose: "CONFIDENTIAL: This document contains".
_OPENING_CAPITALS = re.compile(r"[^a-z]+?(?=[:.] | [-–—] )")


def in_lines(lines: Iterable[str]) -> str | None:
    """Return the first legend that is a line, or that opens one in capitals."""
    for line in filter(DESIGNATION.search, lines):
        line = " ".join(line.split())
        opening = _OPENING_CAPITALS.match(line)
        if legend := find_legend(line) or (opening and find_legend(opening[0])):
            return legend
    return None


def in_text(text: str) -> str | None:
    """Return the first legend among a text's lines and table cells."""
    return in_lines(cell[0] for cell in _CELL.finditer(text))


def in_furniture(path: Path, content_type: ContentType) -> str | None:
    """Return the first legend in a Word file's headers, footers and watermarks, or on a web page."""
    if content_type is ContentType.DOCX:
        from engines.formats.docx.furniture import furniture_lines

        return in_text("\n".join(furniture_lines(path)))
    from engines.formats.html.lines import all_lines

    return in_text("\n".join(all_lines(path)))
