"""Draws tables on PDF pages in the styles of common producers, and reads them back."""

import textwrap
from itertools import accumulate, pairwise

import pymupdf

from domain.documents.content import BlockKind
from engines.layout import assemble
from engines.pdf import count_pages, read_pages

SIZE, LEADING, PADDING = 9, 11, 5
DATA_SHEET = [
    ["Parameter", "Min", "Typ", "Max", "Unit"],
    ["Supply voltage", "1.8", "3.3", "5.5", "V"],
    ["Enable input, low", "", "", "0.4", "V"],
    ["Thermal limits", "", "", "", ""],
    ["Shutdown", "150", "", "", "K"],
    ["", "", "130", "", "K"],
    ["Gain", "", "0.98", "", ""],
]
DATA_SHEET_EDGES = (72, 200, 260, 320, 380, 440)


def draw_table(page, rows, edges, top=150, rules="", align="left", head=1, bold=False, font="helv"):
    """Draw a table, and return its bottom. A cell's lines are parted by newlines.

    `rules` is "grid", "rows", "head" (above, under the first `head` rows, and below), "columns" (those and
    vertical rules) or "". A cell that is "<" or "^" is covered by the cell to its left or above it.
    """
    heights = [LEADING * max(cell.count("\n") + 1 for cell in row) + PADDING for row in rows]
    ys = list(accumulate(heights, initial=top))
    shape = page.new_shape()
    for n, row in enumerate(rows):
        for column, (cell, (left, right)) in enumerate(zip(row, pairwise(edges), strict=True)):
            is_outer = rules and n in (0, head)
            if cell != "^" and (is_outer or rules in ("grid", "rows")):
                shape.draw_line((left, ys[n]), (right, ys[n]))
            if cell != "<" and rules in ("grid", "columns"):
                shape.draw_line((left, ys[n]), (left, ys[n + 1]))
            if cell in ("<", "^"):
                continue
            end = next((m for m in range(column + 1, len(row)) if row[m] != "<"), len(row))
            side = "centre" if end > column + 1 else align if column else "left"
            face = "hebo" if bold and n < head else font
            for line, text in enumerate(cell.splitlines()):
                x = _start_of(text, left + PADDING, edges[end] - PADDING, side, face)
                shape.insert_text((x, ys[n] + LEADING * (line + 1)), text, fontsize=SIZE, fontname=face)
    if rules:
        shape.draw_line((edges[0], ys[-1]), (edges[-1], ys[-1]))
    if rules in ("grid", "columns"):
        shape.draw_line((edges[-1], top), (edges[-1], ys[-1]))
    shape.finish(width=0.6, closePath=False)
    shape.commit()
    return ys[-1]


def _start_of(text, left, right, align, font):
    width, whole = (pymupdf.get_text_length(part, font, SIZE) for part in (text, text.partition(".")[0]))
    middle = (left + right) / 2
    point = middle - whole if text[0].isdigit() else middle - width / 2
    return {"left": left, "right": right - width, "centre": middle - width / 2, "decimal": point}[align]


def wrap(text, width):
    return textwrap.fill(text, width)


def as_text(rows):
    """Return the text that a table should be given."""
    cells = (["" if cell in ("<", "^") else cell.replace("\n", " ") for cell in row] for row in rows)
    return "\n".join("\t".join(row).rstrip("\t") for row in cells)


def read_document(path):
    """Return the readings of a file's pages, and its assembled text."""
    pages = read_pages(path, 1, count_pages(path))
    return pages, assemble(pages)


def tables_in(path):
    """Return the text and the shape of each table in a file."""
    _, document = read_document(path)
    blocks = (block for block in document.blocks if block.kind is BlockKind.TABLE)
    return [(document.text[block.start : block.end], block.shape) for block in blocks]
