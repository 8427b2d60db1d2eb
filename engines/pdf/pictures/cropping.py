# mypy: allow-untyped-calls
"""Cropping of pictures from the rendered page.

The page is rendered, instead of its images being extracted, so that a picture looks as it does in a viewer:
with its masks, callouts and redactions, and in one piece even if it is stored as several strips.
Annotations are left off, except those that hide part of the page.
"""

import io
import math

import pymupdf
from PIL import Image, ImageChops

from domain.documents.content import Box, PageReading, Picture
from engines.pdf.content.rasters import MAX_RENDER_PIXELS, Raster, find_large_rasters, render_scale
from engines.pdf.document import DamagedPage, detect_damage
from engines.pdf.pictures.text import PictureText, find_picture_texts
from engines.pdf.visibility.annotations import take_off_annotations

# MuPDF rounds an image's edges outwards to whole pixels. Aiming just inside them makes the size exact.
_INSET_PIXELS = 0.02
# Rendering at a raster's own resolution, if lower than this, would blur what is printed over it.
_MIN_SHARP_PIXELS_PER_POINT = 2
_MAX_SIDE_PIXELS = 16_000


def crop_pictures(document: pymupdf.Document, reading: PageReading) -> list[Picture]:
    """Return a picture for each box in `reading.pictures`. One that cannot be decoded has a `problem`."""
    try:
        with detect_damage():
            page = document[reading.number - 1]
            take_off_annotations(page, keep_strikeouts=False)
    except DamagedPage as damage:
        return [_undecoded(reading.number, box, None, damage) for box in reading.pictures]
    try:
        with detect_damage():
            texts = find_picture_texts(page, reading)
    except DamagedPage:
        texts = [PictureText()] * len(reading.pictures)
    return [_crop_picture(page, reading, *pair) for pair in zip(reading.pictures, texts, strict=True)]


def _undecoded(number: int, box: Box, caption: str | None, damage: DamagedPage) -> Picture:
    return Picture(None, number, box, caption, f"The picture could not be decoded ({damage}).")


def _crop_picture(page: pymupdf.Page, reading: PageReading, box: Box, text: PictureText) -> Picture:
    number, caption = reading.number, text.caption
    try:
        with detect_damage():
            image = _render(page, box, text.has_layer_text)
    except DamagedPage as damage:
        return _undecoded(number, box, caption, damage)
    png = _encode_png(image.rotate(-text.turn, expand=True))
    return Picture(png, number, box, caption, lines=text.lines, turned=text.turn)


def _render(page: pymupdf.Page, box: Box, has_layer_text: bool) -> Image.Image:
    """Render a box of the page, at the resolution of the raster image that it shows or else at 300 dpi.

    A coarse raster's resolution is used only if the box is exactly that raster, with no text printed on it.
    """
    rect = pymupdf.Rect(box) * pymupdf.Matrix(page.rect.width, page.rect.height)
    rasters = [
        it
        for it in find_large_rasters(page)
        if not has_layer_text or min(it.x_scale, it.y_scale) > _MIN_SHARP_PIXELS_PER_POINT
    ]
    for raster in rasters:
        if max(abs(side) for side in raster.rect - rect) < 0.1:
            return _render_part(page, raster.rect, _native_size(raster), raster.rect)
    # Part of a scan is rendered on the scan's pixel grid, so its pixels do not depend on the scan's position.
    containing = [raster for raster in rasters if (raster.rect + pymupdf.Rect(-1, -1, 1, 1)).contains(rect)]
    if (
        len(containing) == 1
        and min(containing[0].x_scale, containing[0].y_scale) > _MIN_SHARP_PIXELS_PER_POINT
    ):
        return _render_part(page, containing[0].rect, _native_size(containing[0]), rect)
    scale = render_scale(page)
    size = (max(round(rect.width * scale), 1), max(round(rect.height * scale), 1))
    return _render_part(page, rect, size, rect)


def _native_size(raster: Raster) -> tuple[int, int]:
    """Return the width and height, in pixels, at which to render a raster at its own resolution.

    If its pixels are not square, as in a fax, one side is multiplied by a whole number to compensate. If it
    is too large, both sides are divided by a whole number.
    """
    width = round(raster.rect.width * raster.x_scale) * max(round(raster.y_scale / raster.x_scale), 1)
    height = round(raster.rect.height * raster.y_scale) * max(round(raster.x_scale / raster.y_scale), 1)
    shrink = max(
        math.ceil(math.sqrt(width * height / MAX_RENDER_PIXELS)),
        math.ceil(max(width, height) / _MAX_SIDE_PIXELS),
        1,
    )
    return max(width // shrink, 1), max(height // shrink, 1)


def _render_part(
    page: pymupdf.Page, frame: pymupdf.Rect, size: tuple[int, int], part: pymupdf.Rect
) -> Image.Image:
    """Render the rectangle `frame` of a page at `size` pixels, and return the `part` that lies in it."""
    matrix = frame.torect(
        pymupdf.Rect(_INSET_PIXELS, _INSET_PIXELS, size[0] - _INSET_PIXELS, size[1] - _INSET_PIXELS)
    )
    pixmap = page.get_pixmap(matrix=matrix, clip=frame)
    x0, y0, x1, y1 = (round(side) for side in part * matrix)
    image = Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples_mv)
    x0, y0 = max(x0 - pixmap.x, 0), max(y0 - pixmap.y, 0)
    return image.crop((x0, y0, min(x1 - pixmap.x, image.width), min(y1 - pixmap.y, image.height)))


def _encode_png(image: Image.Image) -> bytes:
    """Encode an RGB image as a PNG, in greyscale if it has no colour."""
    red, green, blue = image.split()
    coloured = ImageChops.difference(red, green).getbbox() or ImageChops.difference(red, blue).getbbox()
    buffer = io.BytesIO()
    (image if coloured else red).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()
