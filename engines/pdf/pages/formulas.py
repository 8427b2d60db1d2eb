# mypy: allow-untyped-calls
"""Detection of the raster images on a typeset page that are formulas, and their placement in the text."""

import re

import numpy as np
import pymupdf

from engines.formats.captions import CAPTION_LABEL
from engines.ocr.page.ink import looks_like_mathematics
from engines.ocr.tokens import Rectangle, Row, bounding_box, formula_token, row_above, text_of
from engines.pdf.content.rasters import Raster

# The end of a sentence that introduces a formula, such as "the following equation:".
_INTRODUCTION = re.compile(
    r"\b(formulae?|formulas|equations?|expressions?|relation(ship)?|structure)\b( \(?\w{1,4}\)?)?( below)?:$"
    r"|\b(of|by|having) (the )?(following |general )*(formula|equation)( \(?\w{1,4}\)?)?,?$",
    re.IGNORECASE,
)
# The INID codes (12) and (19), which start a patent's front page.
_MASTHEAD = re.compile(r"[(（]1[29][)）]")

# A formula that no sentence introduces is at most a few lines high.
_MAX_FORMULA_HEIGHT_POINTS = 72
# A page with more rasters than this is not searched.
_MAX_RASTERS = 200
# Positions down the page.
_MASTHEAD_END_PAGE_SHARE = 0.2
_HEADER_END_PAGE_SHARE = 0.085
_FOOTER_START_PAGE_SHARE = 0.92
_MAX_COLOURED_SHARE = 0.005
_MIN_WHITE_SHARE = 0.6


def place_formulas(
    page: pymupdf.Page, rows: list[Row], rasters: list[Raster]
) -> tuple[list[Row], list[Raster]]:
    """Return the rows with a placeholder for each formula, and the rasters that are not formulas."""
    if not rows or not 0 < len(rasters) <= _MAX_RASTERS:
        return rows, rasters
    rows, pictures = list(rows), []
    # Rasters in the header are never formulas, though emblems and bar codes are black on white too.
    is_front = any(_MASTHEAD.match(text_of(row)) for row in rows[:8])
    header_end = (_MASTHEAD_END_PAGE_SHARE if is_front else _HEADER_END_PAGE_SHARE) * page.rect.height
    for raster in rasters:
        box = raster.box
        host, before = _find_host_row(rows, box), row_above(rows, box)
        if raster.rect.y1 < header_end:
            pictures.append(raster)
        elif host is not None and _looks_like_formula(page, box):
            rows[host] = sorted([*rows[host], formula_token(box)], key=lambda token: token.box[0])
        elif raster.is_large and _is_displayed_formula(page, rows, before, box):
            rows.insert(before + 1, [formula_token(box)])
        else:
            pictures.append(raster)
    return rows, pictures


def _find_host_row(rows: list[Row], box: Rectangle) -> int | None:
    """Return the index of the row of text in which an image's box sits inline, like a word.

    Return None if there is no such row or more than one, or if the image looks like a bullet.
    """
    x0, y0, x1, y1 = box
    hosts = []
    for n, row in enumerate(rows):
        left, top, right, bottom = bounding_box(token.box for token in row)
        reach, middle_y = 1.5 * min(token.box[3] - token.box[1] for token in row), (top + bottom) / 2
        is_clear = not any(x0 < (token.box[0] + token.box[2]) / 2 < x1 for token in row)
        if y0 < middle_y < y1 and x0 < right + reach and x1 > left - reach and is_clear:
            # A roughly square image at the start of a row is a bullet.
            hosts.append(None if x1 < left + 1 and x1 - x0 < 1.3 * (y1 - y0) else n)
    return hosts[0] if len(hosts) == 1 else None


def _is_displayed_formula(page: pymupdf.Page, rows: list[Row], before: int, box: Rectangle) -> bool:
    """Return whether the raster in `box` is a formula that is set on a line of its own.

    `before` is the index of the row above it. The raster must have no caption and not be in the footer. Then
    it is a formula if it looks like mathematics, or if words such as "the following equation:" introduce it.
    If the word is "structure", the raster must be black on white, as a chemical structure is.
    """
    near = [text_of(row) for row in rows[max(before, 0) : before + 2]]
    if box[1] > _FOOTER_START_PAGE_SHARE * page.rect.height:
        return False
    if any(CAPTION_LABEL.match(text) for text in near):
        return False
    lead_in = " ".join(text_of(row) for row in rows[max(before - 1, 0) : before + 1])
    if (introduced := _INTRODUCTION.search(lead_in)) and (introduced[1] or "").lower() != "structure":
        return True
    return is_black_on_white(page, box) if introduced else _looks_like_formula(page, box)


def _looks_like_formula(page: pymupdf.Page, box: Rectangle) -> bool:
    if box[3] - box[1] > _MAX_FORMULA_HEIGHT_POINTS or not is_black_on_white(page, box):
        return False
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(4, 4), clip=box, colorspace=pymupdf.csGRAY)
    picture = np.frombuffer(pixmap.samples, dtype=np.uint8).reshape(pixmap.height, pixmap.width)
    return looks_like_mathematics(picture, font_size=4 * 12)


def is_black_on_white(page: pymupdf.Page, box: Rectangle) -> bool:
    """Return whether a region of the page is mostly white and has almost no colour."""
    scale = min(2, 1000 / max(box[2] - box[0], box[3] - box[1]))
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=box)
    pixels = np.frombuffer(pixmap.samples, dtype=np.uint8).reshape(-1, 3)
    coloured = np.ptp(pixels, axis=1) > 40
    return bool(
        len(pixels)
        and coloured.mean() < _MAX_COLOURED_SHARE
        and (pixels.min(axis=1) > 200).mean() > _MIN_WHITE_SHARE
    )
