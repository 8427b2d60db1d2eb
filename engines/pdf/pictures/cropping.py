# mypy: allow-untyped-calls
"""Cuts a picture from the rendered page, so that masks, strips, callouts and redactions are as displayed."""

import io
import math

import pymupdf
from PIL import Image, ImageChops

from domain.content import Box, PageReading, Picture
from engines.pdf.content.rasters import MOST_PIXELS, Raster, find_rasters, scan_scale
from engines.pdf.document import Damaged, strictly
from engines.pdf.pictures.text import Wording, find_wording

# MuPDF stretches an image outwards to whole pixels. Aiming just inside leaves rounding nothing to decide.
_INSET = 0.02
# Pixels to a point, below which a raster's own grid would blur what is printed over it.
_SHARP = 2


def cut_all(document: pymupdf.Document, reading: PageReading) -> list[Picture]:
    try:
        with strictly():
            wordings = find_wording(document[reading.number - 1], reading)
    except Damaged:
        wordings = [Wording()] * len(reading.pictures)
    return [_cut(document, reading, *pair) for pair in zip(reading.pictures, wordings, strict=True)]


def _cut(document: pymupdf.Document, reading: PageReading, box: Box, wording: Wording) -> Picture:
    number, caption = reading.number, wording.caption
    try:
        with strictly():
            image = _render(document[number - 1], box, wording.is_lettered)
    except Damaged as damage:
        return Picture(None, number, box, caption, f"The picture could not be decoded ({damage}).")
    png = _png(image.rotate(-wording.turn, expand=True))
    return Picture(png, number, box, caption, lines=wording.lines, turned=wording.turn)


def _render(page: pymupdf.Page, box: Box, is_lettered: bool) -> Image.Image:
    rect = pymupdf.Rect(box) * pymupdf.Matrix(page.rect.width, page.rect.height)
    rasters = [it for it in find_rasters(page) if not is_lettered or min(it.across, it.down) > _SHARP]
    for raster in rasters:
        if max(abs(side) for side in raster.rect - rect) < 0.1:
            return _draw(page, raster.rect, _natural_size(raster), raster.rect)
    # Part of a scan is cut on the scan's own grid, so that it too is the same wherever the scan is placed.
    holders = [raster for raster in rasters if (raster.rect + pymupdf.Rect(-1, -1, 1, 1)).contains(rect)]
    if len(holders) == 1 and min(holders[0].across, holders[0].down) > _SHARP:
        return _draw(page, holders[0].rect, _natural_size(holders[0]), rect)
    scale = scan_scale(page)
    return _draw(page, rect, (max(round(rect.width * scale), 1), max(round(rect.height * scale), 1)), rect)


def _natural_size(raster: Raster) -> tuple[int, int]:
    """The raster's own size in pixels, changed only by whole factors, to square its pixels or to bound it."""
    width = round(raster.rect.width * raster.across) * max(round(raster.down / raster.across), 1)
    height = round(raster.rect.height * raster.down) * max(round(raster.across / raster.down), 1)
    shrink = max(
        math.ceil(math.sqrt(width * height / MOST_PIXELS)), math.ceil(max(width, height) / 16_000), 1
    )
    return max(width // shrink, 1), max(height // shrink, 1)


def _draw(page: pymupdf.Page, frame: pymupdf.Rect, size: tuple[int, int], part: pymupdf.Rect) -> Image.Image:
    """Renders `part` of the page at the scale at which `frame` is `size` pixels."""
    matrix = frame.torect(pymupdf.Rect(_INSET, _INSET, size[0] - _INSET, size[1] - _INSET))
    pixmap = page.get_pixmap(matrix=matrix, clip=frame)
    x0, y0, x1, y1 = (round(side) for side in part * matrix)
    image = Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples_mv)
    x0, y0 = max(x0 - pixmap.x, 0), max(y0 - pixmap.y, 0)
    return image.crop((x0, y0, min(x1 - pixmap.x, image.width), min(y1 - pixmap.y, image.height)))


def _png(image: Image.Image) -> bytes:
    red, green, blue = image.split()
    coloured = ImageChops.difference(red, green).getbbox() or ImageChops.difference(red, blue).getbbox()
    buffer = io.BytesIO()
    (image if coloured else red).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()
