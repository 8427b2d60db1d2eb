# mypy: allow-untyped-calls
"""Cuts a picture from the rendered page, so that masks, strips, callouts and redactions are as displayed."""

import io
import math
import re

import pymupdf
from PIL import Image, ImageChops

from domain.content import Box, Line, PageKind, PageReading, Picture
from domain.text import normalise
from engines.pdf.document import Damaged, strictly
from engines.pdf.rasters import MOST_PIXELS, Raster, find_rasters, scan_scale

CAPTION = re.compile(
    r"(fig(ure)?s?|photo|image|diagram|illustration|exhibit|图|図)\.? ?[A-Z]?-?\d", re.IGNORECASE
)
_CAPTION_REACH = 0.06
# MuPDF stretches an image outwards to whole pixels. Aiming just inside leaves rounding nothing to decide.
_INSET = 0.02


def cut_picture(document: pymupdf.Document, reading: PageReading, box: Box) -> Picture:
    caption = _caption(reading.lines, box)
    try:
        with strictly():
            image = _render(document[reading.number - 1], box, reading.kind)
    except Damaged as damage:
        return Picture(None, reading.number, box, caption, f"The picture could not be decoded ({damage}).")
    return Picture(_png(image), reading.number, box, caption)


def _render(page: pymupdf.Page, box: Box, kind: PageKind) -> Image.Image:
    rect = pymupdf.Rect(box) * pymupdf.Matrix(page.rect.width, page.rect.height)
    rasters = find_rasters(page)
    for raster in rasters:
        if max(abs(side) for side in raster.rect - rect) < 0.1:
            return _draw(page, raster.rect, _natural_size(raster), raster.rect)
    # Part of a scan is cut on the scan's own grid, so that it too is the same wherever the scan is placed.
    holders = [raster for raster in rasters if (raster.rect + pymupdf.Rect(-1, -1, 1, 1)).contains(rect)]
    if kind is PageKind.DRAWING and len(holders) == 1 and min(holders[0].across, holders[0].down) > 2:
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


def _caption(lines: tuple[Line, ...], box: Box) -> str | None:
    """The nearest line that starts like a caption, below the picture for choice, with its continuation."""
    beside = [line for line in lines if line.box.x0 < box.x1 and line.box.x1 > box.x0]
    below = sorted((line for line in beside if line.box.y0 > box.y1 - 0.01), key=lambda line: line.box.y0)
    above = sorted((line for line in beside if line.box.y1 < box.y0 + 0.01), key=lambda line: line.box.y0)
    if below and below[0].box.y0 - box.y1 < _CAPTION_REACH and CAPTION.match(below[0].text):
        caption = below[:1]
        for line in below[1:4]:
            last = caption[-1]
            if last.text.endswith(".") or line.box.y0 - last.box.y1 > 0.5 * (last.box.y1 - last.box.y0):
                break
            caption.append(line)
        return normalise(" ".join(line.text for line in caption))
    if above and box.y0 - above[-1].box.y1 < _CAPTION_REACH and CAPTION.match(above[-1].text):
        return normalise(above[-1].text)
    return None
