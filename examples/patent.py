"""Lays out a document like a granted US patent."""

import re
from dataclasses import dataclass
from typing import Any

from typesetting import (
    SERIF,
    SERIF_BOLD,
    Line,
    Piece,
    new_page,
    pdf,
    wording,
    wrap,
    write,
    write_line,
)

LEFT, MIDDLE, RIGHT = 66, 306, 546
COLUMN_WIDTH = 228
COLUMNS = (LEFT, RIGHT - COLUMN_WIDTH)
LINES_IN_COLUMN = 65
SIZE, LEADING = 9.4, 10.2

OWNER = "Example Garden Works, Inc., Exampleton, OR (US)"
# Reference numerals, figure numbers and claim numbers are printed in bold.
_BOLD = re.compile(r"(\b1[0-3]\d\b|(?<=FIG\. )\d|(?<=claim )\d|^\d(?=\. [A-Z]))")


@dataclass(frozen=True)
class Patent:
    number: str
    title: str
    granted: str
    application: str
    filed: str
    abstract: str
    claims: list[str]
    pinch_member: str
    """What FIG. 2 shows on the tube."""
    figures: tuple[bytes, ...]
    continues: str | None = None


def lay_out(patent: Patent) -> Any:
    document = pdf.open()
    _front_page(new_page(document), patent)
    for number, figure in enumerate(patent.figures, start=1):
        _drawing_sheet(new_page(document), patent, number, figure)
    lines = _specification(patent)
    for start in range(0, len(lines), 2 * LINES_IN_COLUMN):
        on_page = lines[start : start + 2 * LINES_IN_COLUMN]
        _text_page(new_page(document), patent, start // LINES_IN_COLUMN + 1, on_page)
    return document


def _front_page(page: Any, patent: Patent) -> None:
    write(page, LEFT, 78, "(12)")
    write(page, LEFT + 22, 78, "United States Patent", SERIF_BOLD, 20)
    write(page, LEFT + 22, 94, "A fictitious example", SERIF_BOLD, 11)
    for y, code, name, entry in (
        (78, 10, "Patent No.:", patent.number),
        (94, 45, "Date of Patent:", patent.granted),
    ):
        write(page, COLUMNS[1], y, f"({code})")
        write(page, COLUMNS[1] + 21, y, name, SERIF_BOLD, 12)
        write(page, RIGHT, y, entry, SERIF_BOLD, 13, align=1)
    page.draw_line((LEFT, 102), (RIGHT, 102), width=1.4)
    _bibliography(page, patent)
    _abstract(page, patent)
    page.insert_image((130, 350, 482, 748), stream=patent.figures[0])


def _bibliography(page: Any, patent: Patent) -> None:
    entries = [
        (54, patent.title),
        (71, f"Applicant: {OWNER}"),
        (73, f"Assignee: {OWNER}"),
        (21, f"Appl. No.: {patent.application}"),
        (22, f"Filed: {patent.filed}"),
        *([(63, f"Continuation of {patent.continues}.")] if patent.continues else []),
        (51, "Int. Cl.: A01G 27/00; F16K 7/06"),
        (52, "U.S. Cl.: CPC A01G 27/003; F16K 7/063"),
    ]
    y = 122.0
    for code, text in entries:
        face = SERIF_BOLD if code == 54 else SERIF
        write(page, LEFT, y, f"({code})", size=SIZE)
        for line in wrap(text, COLUMN_WIDTH - 26, face, SIZE):
            write(page, LEFT + 26, y, line.text, face, SIZE)
            y += 11
        y += 9


def _abstract(page: Any, patent: Patent) -> None:
    left, centre = COLUMNS[1], COLUMNS[1] + COLUMN_WIDTH / 2
    write(page, left, 122, "(57)", size=SIZE)
    write(page, centre, 122, "ABSTRACT", SERIF_BOLD, SIZE, align=0.5)
    y = 140.0
    for line in wrap(patent.abstract, COLUMN_WIDTH, SERIF, SIZE):
        write_line(page, left, y, COLUMN_WIDTH, line, SIZE, lambda text: [(text, SERIF)])
        y += 11
    claims = sum(not claim.startswith(">") for claim in patent.claims)
    tally = f"{claims} Claims, {len(patent.figures)} Drawing Sheets"
    write(page, centre, y + 12, tally, SERIF_BOLD, SIZE, align=0.5)


def _drawing_sheet(page: Any, patent: Patent, number: int, figure: bytes) -> None:
    write(page, LEFT, 60, "U.S. Patent", SERIF_BOLD, 18)
    write(page, 196, 60, patent.granted, SERIF_BOLD, 12)
    write(page, 312, 60, f"Sheet {number} of {len(patent.figures)}", SERIF_BOLD, 12)
    write(page, RIGHT, 60, patent.number, SERIF_BOLD, 14, align=1)
    page.insert_image((76, 130, 536, 690), stream=figure)


def _specification(patent: Patent) -> list[Line]:
    paragraphs = [line.replace("$pinch_member", patent.pinch_member) for line in wording("description")]
    if patent.continues:
        reference = (
            f"This application is a continuation of {patent.continues}, which is incorporated by reference."
        )
        paragraphs = ["# CROSS-REFERENCE TO RELATED APPLICATION", reference, *paragraphs]
    lines = _heading(patent.title)[1:-1]
    for paragraph in [*paragraphs, "What is claimed is:", *patent.claims]:
        if paragraph.startswith("# "):
            lines += _heading(paragraph[2:])
        elif paragraph.startswith("> "):
            lines += wrap(paragraph[2:], COLUMN_WIDTH, SERIF, SIZE, first=10, rest=20)
        else:
            lines += wrap(paragraph, COLUMN_WIDTH, SERIF, SIZE, first=10)
    return lines


def _heading(text: str) -> list[Line]:
    lines = wrap(text, COLUMN_WIDTH, SERIF, SIZE)
    return [Line(""), *(Line(line.text, centred=True) for line in lines), Line("")]


def _text_page(page: Any, patent: Patent, first_column: int, lines: list[Line]) -> None:
    write(page, MIDDLE, 52, patent.number, size=13, align=0.5)
    # The last page's columns are cut to the same depth.
    depth = (len(lines) + 1) // 2

    def baseline(line_number: int) -> float:
        return 76 + line_number * LEADING

    for index, left in enumerate(COLUMNS):
        write(page, left + COLUMN_WIDTH / 2, 70, str(first_column + index), SERIF_BOLD, 12, align=0.5)
        for number, line in enumerate(lines[index * depth : (index + 1) * depth], start=1):
            write_line(page, left, baseline(number), COLUMN_WIDTH, line, SIZE, _with_bold_numerals)
    for number in range(5, depth + 1, 5):
        write(page, MIDDLE, baseline(number), str(number), size=7.5, align=0.5)


def _with_bold_numerals(text: str) -> list[Piece]:
    return [(piece, SERIF_BOLD if index % 2 else SERIF) for index, piece in enumerate(_BOLD.split(text))]
