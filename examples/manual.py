"""Lays out the product's manual, with a scanned service bulletin as its last page."""

import random
from itertools import groupby
from typing import Any

from drawings import GREEN, WHITE, as_png, render
from PIL import Image, ImageDraw
from typesetting import BLACK, SANS, SANS_BOLD, SERIF, SERIF_BOLD, new_page, pdf, wording, wrap, write

TITLE = "Sipstand S2 Owner’s Manual"
MAKER = "Example Garden Works, Inc."
LEFT, RIGHT = 72, 540
GREY = (0.4, 0.4, 0.4)


def lay_out(figure: bytes, logo: bytes) -> Any:
    document = pdf.open()
    for number, source in enumerate("\n".join(wording("manual")).split("\n@page\n"), start=1):
        page = new_page(document)
        _furniture(page, number, logo)
        y = _title(page) if number == 1 else 96.0
        for is_table, lines in groupby(source.splitlines(), key=lambda line: line.startswith("|")):
            if is_table:
                y = _table(page, y, [line[2:].split(" | ") for line in lines])
                continue
            for line in lines:
                y = _figure(page, y, figure) if line == "@figure" else _paragraph(page, y, line)
    page = new_page(document)
    page.insert_image(page.rect, stream=_scan(_bulletin()))
    return document


def _furniture(page: Any, number: int, logo: bytes) -> None:
    page.insert_image((RIGHT - 34, 32, RIGHT, 66), stream=logo)
    write(page, LEFT, 54, MAKER, SANS_BOLD, 10, colour=GREEN)
    page.draw_line((LEFT, 72), (RIGHT, 72), color=GREEN, width=0.8)
    write(page, LEFT, 756, TITLE, SANS, 8.5, colour=GREY)
    write(page, RIGHT, 756, str(number), SANS, 8.5, align=1, colour=GREY)


def _title(page: Any) -> float:
    write(page, LEFT, 116, TITLE, SANS_BOLD, 26, colour=GREEN)
    write(
        page,
        LEFT,
        138,
        "The plant stand that knows when to water. A fictitious example.",
        SANS,
        12,
        colour=GREY,
    )
    return 164


def _paragraph(page: Any, y: float, text: str) -> float:
    if text.startswith("# "):
        write(page, LEFT, y + 10, text[2:], SANS_BOLD, 14, colour=GREEN)
        return y + 30
    for line in wrap(text, RIGHT - LEFT, SANS, 10.5, rest=12 if text[0].isdigit() else 0):
        write(page, LEFT + line.indent, y, line.text, SANS, 10.5)
        y += 14
    return y + 6


def _figure(page: Any, y: float, figure: bytes) -> float:
    page.insert_image((LEFT, y, RIGHT, y + 400), stream=figure)
    caption = "Figure 1. The Sipstand S2 from the side, with its arm down."
    write(page, (LEFT + RIGHT) / 2, y + 416, caption, SANS_BOLD, 9.5, align=0.5)
    return y + 444


def _table(page: Any, y: float, rows: list[list[str]]) -> float:
    edges = {2: (0, 190), 3: (0, 162, 292), 4: (0, 90, 190, 280)}[len(rows[0])]
    page.draw_rect((LEFT, y - 10, RIGHT, y + 7), color=None, fill=GREEN)
    for index, row in enumerate(rows):
        face, colour = (SANS, BLACK) if index else (SANS_BOLD, WHITE)
        for edge, cell in zip(edges, row, strict=True):
            write(page, LEFT + 6 + edge, y + 2, cell, face, 10, colour=colour)
        page.draw_line((LEFT, y + 7), (RIGHT, y + 7), color=GREY, width=0.4)
        y += 17
    return y + 12


def _bulletin() -> Image.Image:
    document = pdf.open()
    page = new_page(document)
    write(page, 306, 110, "SERVICE BULLETIN 7", SERIF_BOLD, 20, align=0.5)
    write(page, 306, 134, f"{MAKER}, for owners of the Sipstand S2", SERIF, 13, align=0.5)
    y = 190.0
    for paragraph in wording("bulletin"):
        face = SERIF_BOLD if paragraph.startswith("# ") else SERIF
        for line in wrap(paragraph.removeprefix("# "), 432, face, 13):
            write(page, 90, y, line.text, face, 13)
            y += 19
        y += 12
    return render(page, dpi=200)


def _scan(page: Image.Image) -> bytes:
    """The page as an office scanner returns it: a little askew, dusty, and one bit deep."""
    scan = page.convert("L").rotate(0.4, Image.Resampling.BICUBIC, fillcolor=255)
    dust, pen = random.Random(7), ImageDraw.Draw(scan)
    for _ in range(60):
        x, y = dust.random() * scan.width, dust.random() * scan.height
        pen.ellipse((x, y, x + 1, y + 1), fill=0)
    return as_png(scan.point(lambda grey: 255 * (grey > 150), "1"))
