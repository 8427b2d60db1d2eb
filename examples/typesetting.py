"""Sets words on a page, and saves a PDF that is the same from run to run."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pymupdf

# PyMuPDF's classes are not annotated.
pdf: Any = pymupdf

LETTER = (612, 792)
SERIF, SERIF_BOLD, SANS, SANS_BOLD = "tiro", "tibo", "helv", "hebo"
BLACK = (0.0, 0.0, 0.0)

Colour = tuple[float, float, float]
Piece = tuple[str, str]
"""Some text and its font."""


class Line(NamedTuple):
    text: str
    indent: float = 0
    justified: bool = False
    centred: bool = False


@cache
def font(name: str) -> Any:
    return pdf.Font(name)


def width_of(text: str, face: str, size: float) -> float:
    return float(font(face).text_length(text, size))


def wording(name: str) -> list[str]:
    return (Path(__file__).parent / "wording" / f"{name}.txt").read_text(encoding="utf-8").splitlines()


def wrap(text: str, room: float, face: str, size: float, first: float = 0, rest: float = 0) -> list[Line]:
    """Breaks a paragraph into lines. `first` and `rest` are their indents."""
    lines: list[Line] = []
    line, indent = "", first
    for word in re.split(r"(?<!FIG\.) ", text):
        longer = f"{line} {word}".strip()
        if line and width_of(longer, face, size) > room - indent:
            lines.append(Line(line, indent, justified=True))
            longer, indent = word, rest
        line = longer
    return [*lines, Line(line, indent)]


def write(
    page: Any,
    x: float,
    y: float,
    text: str,
    face: str = SERIF,
    size: float = 10,
    align: float = 0,
    colour: Colour = BLACK,
) -> None:
    """Writes on the baseline `y`. `align` is 0 to start at `x`, 0.5 to centre on it and 1 to end there."""
    writer = pdf.TextWriter(page.rect, color=colour)
    writer.append((x - align * width_of(text, face, size), y), text, font=font(face), fontsize=size)
    writer.write_text(page)


def write_line(
    page: Any, x: float, y: float, room: float, line: Line, size: float, pieces: Callable[[str], list[Piece]]
) -> None:
    """Writes a line of a column, in the fonts that `pieces` chooses."""
    parts = [(word, face) for text, face in pieces(line.text) for word in re.findall(r"\S+| ", text)]
    slack = room - line.indent - sum(width_of(word, face, size) for word, face in parts)
    stretch = slack / max(1, line.text.count(" ")) if line.justified else 0
    x += slack / 2 if line.centred else line.indent
    writer = pdf.TextWriter(page.rect)
    for word, face in parts:
        writer.append((x, y), word, font=font(face), fontsize=size)
        x += width_of(word, face, size) + (stretch if word == " " else 0)
    writer.write_text(page)


def new_page(document: Any) -> Any:
    return document.new_page(width=LETTER[0], height=LETTER[1])


def save(document: Any, title: str, path: Path) -> None:
    document.set_metadata({"title": title, "subject": "A fictitious example for Leadline"})
    for page in document:
        page.clean_contents()
    document.subset_fonts()
    document.save(path, garbage=4, deflate=True, use_objstms=True, no_new_id=True)
