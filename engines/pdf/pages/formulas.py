# mypy: allow-untyped-calls
"""Tells the formulas among a typeset page's pictures, and gives each its place in the text."""

import re

import numpy as np
import pymupdf

from engines.formats.captions import CAPTION
from engines.ocr.page.ink import is_notation
from engines.ocr.tokens import Rectangle, Row, around, formula, row_above, text_of
from engines.pdf.content.rasters import Raster

_INTRODUCTION = re.compile(
    r"\b(formulae?|formulas|equations?|expressions?|relation(ship)?|structure)\b( \(?\w{1,4}\)?)?( below)?:$"
    r"|\b(of|by|having) (the )?(following |general )*(formula|equation)( \(?\w{1,4}\)?)?,?$",
    re.IGNORECASE,
)
_MASTHEAD = re.compile(r"[(（]1[29][)）]")
# In points. A formula that nothing introduces is a few lines high at most.
_TALLEST = 72
_MOST_PICTURES = 200


def with_formulas(
    page: pymupdf.Page, rows: list[Row], rasters: list[Raster]
) -> tuple[list[Row], list[Raster]]:
    """The rows with the formulas among them, and the pictures that are not formulas."""
    if not rows or not 0 < len(rasters) <= _MOST_PICTURES:
        return rows, rasters
    rows, pictures = list(rows), []
    # Emblems and bar codes are black on white too.
    is_front = any(_MASTHEAD.match(text_of(row)) for row in rows[:8])
    masthead = (0.2 if is_front else 0.085) * page.rect.height
    for raster in rasters:
        box = raster.box
        host, before = _row_beside(rows, box), row_above(rows, box)
        if raster.rect.y1 < masthead:
            pictures.append(raster)
        elif host is not None and _looks_like_notation(page, box):
            rows[host] = sorted([*rows[host], formula(box)], key=lambda token: token.box[0])
        elif raster.is_large and _is_displayed(page, rows, before, box):
            rows.insert(before + 1, [formula(box)])
        else:
            pictures.append(raster)
    return rows, pictures


def _row_beside(rows: list[Row], box: Rectangle) -> int | None:
    """The one row that the picture stands in, as a word would."""
    x0, y0, x1, y1 = box
    hosts = []
    for n, row in enumerate(rows):
        left, top, right, bottom = around(token.box for token in row)
        reach, level = 1.5 * min(token.box[3] - token.box[1] for token in row), (top + bottom) / 2
        is_clear = not any(x0 < (token.box[0] + token.box[2]) / 2 < x1 for token in row)
        if y0 < level < y1 and x0 < right + reach and x1 > left - reach and is_clear:
            # What starts a row and is no wider than it is high is a bullet.
            hosts.append(None if x1 < left + 1 and x1 - x0 < 1.3 * (y1 - y0) else n)
    return hosts[0] if len(hosts) == 1 else None


def _is_displayed(page: pymupdf.Page, rows: list[Row], before: int, box: Rectangle) -> bool:
    near = [text_of(row) for row in rows[max(before, 0) : before + 2]]
    if box[1] > 0.92 * page.rect.height:
        return False
    if any(CAPTION.match(text) for text in near):
        return False
    lead_in = " ".join(text_of(row) for row in rows[max(before - 1, 0) : before + 1])
    if (introduced := _INTRODUCTION.search(lead_in)) and (introduced[1] or "").lower() != "structure":
        return True
    return is_black_on_white(page, box) if introduced else _looks_like_notation(page, box)


def _looks_like_notation(page: pymupdf.Page, box: Rectangle) -> bool:
    if box[3] - box[1] > _TALLEST or not is_black_on_white(page, box):
        return False
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(4, 4), clip=box, colorspace=pymupdf.csGRAY)
    image = np.frombuffer(pixmap.samples, dtype=np.uint8).reshape(pixmap.height, pixmap.width)
    return is_notation(image, letter=4 * 12)


def is_black_on_white(page: pymupdf.Page, box: Rectangle) -> bool:
    scale = min(2, 1000 / max(box[2] - box[0], box[3] - box[1]))
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=box)
    pixels = np.frombuffer(pixmap.samples, dtype=np.uint8).reshape(-1, 3)
    coloured = np.ptp(pixels, axis=1) > 40
    return bool(len(pixels) and coloured.mean() < 0.005 and (pixels.min(axis=1) > 200).mean() > 0.6)
