# mypy: allow-untyped-calls
"""The raster images embedded in a page, and the rendering of a page for OCR."""

import math
from dataclasses import dataclass

import numpy as np
import pymupdf

from engines.ocr.pixels import Grey
from engines.ocr.tokens import Rectangle

MAX_RENDER_PIXELS = 16_000_000
_MAX_RENDER_SIDE_PIXELS = 12_000
_OCR_PIXELS_PER_POINT = 300 / 72
_EDGE_TOLERANCE_POINTS = 0.75
_MIN_PICTURE_SIDE_POINTS = 16


@dataclass(frozen=True)
class Raster:
    """An embedded image, or several adjoining images that form one picture.

    `rect` is its position, in points on the page as displayed.
    """

    rect: pymupdf.Rect
    x_scale: float
    """The image's horizontal resolution, in pixels per point. `y_scale` is the vertical one."""
    y_scale: float

    @property
    def box(self) -> Rectangle:
        return self.rect.x0, self.rect.y0, self.rect.x1, self.rect.y1

    @property
    def is_large(self) -> bool:
        """Whether the raster is large enough to be a picture, and not just a bullet or a line."""
        width, height = self.rect.width, self.rect.height
        return bool(
            min(width, height, 4 * width * self.x_scale, 4 * height * self.y_scale)
            >= _MIN_PICTURE_SIDE_POINTS
        )


def find_large_rasters(page: pymupdf.Page) -> list[Raster]:
    """Return the rasters that are large enough to be pictures, from top to bottom."""
    return [raster for raster in find_all_rasters(page) if raster.is_large]


def find_all_rasters(page: pymupdf.Page) -> list[Raster]:
    """Return the page's rasters from top to bottom, with adjoining strips joined."""
    images = page.get_textpage(flags=pymupdf.TEXT_PRESERVE_IMAGES | pymupdf.TEXT_CLIP).extractIMGINFO()
    placed = [raster for info in images if (raster := _locate_image(page, info))]
    joined: list[Raster] = []
    for raster in sorted(placed, key=lambda raster: (round(raster.rect.y0), raster.rect.x0)):
        while strip := next(
            (other for other in reversed(joined[-64:]) if _are_one_picture(other, raster)), None
        ):
            joined.remove(strip)
            raster = Raster(strip.rect | raster.rect, strip.x_scale, strip.y_scale)
        joined.append(raster)
    return sorted(joined, key=lambda raster: (round(raster.rect.y0), raster.rect.x0))


def _locate_image(page: pymupdf.Page, info: dict[str, float]) -> Raster | None:
    """Return an image's position on the page and its resolution, or None if no part of it is visible."""
    whole, shown = pymupdf.Rect(0, 0, 1, 1) * pymupdf.Matrix(info["transform"]), pymupdf.Rect(info["bbox"])
    # Word processors clip every image to its own frame, with rounding. That does not count as a crop.
    is_cropped = max(abs(side) for side in whole - shown) > _EDGE_TOLERANCE_POINTS
    rect = ((shown if is_cropped else whole) * page.rotation_matrix) & page.rect
    a, b, c, d, _, _ = pymupdf.Matrix(info["transform"]) * page.rotation_matrix
    if rect.is_empty or a * d == b * c:
        return None
    along_width, along_height = info["width"] / math.hypot(a, b), info["height"] / math.hypot(c, d)
    return (
        Raster(rect, along_width, along_height)
        if abs(a) >= abs(b)
        else Raster(rect, along_height, along_width)
    )


def _are_one_picture(first: Raster, second: Raster) -> bool:
    """Return whether two rasters are parts of one picture.

    They are if they meet along a whole edge and have the same resolution, or if they cover the same area.
    """
    a, b = first.rect, second.rect

    def all_match(*pairs: tuple[float, float]) -> bool:
        return all(abs(one - other) <= _EDGE_TOLERANCE_POINTS for one, other in pairs)

    same_columns, same_rows = all_match((a.x0, b.x0), (a.x1, b.x1)), all_match((a.y0, b.y0), (a.y1, b.y1))
    stacked = (
        same_columns and all_match((a.y1, b.y0)) and math.isclose(first.x_scale, second.x_scale, rel_tol=0.02)
    )
    side_by_side = (
        same_rows and all_match((a.x1, b.x0)) and math.isclose(first.y_scale, second.y_scale, rel_tol=0.02)
    )
    return stacked or side_by_side or (same_columns and same_rows)


def render_scale(page: pymupdf.Page) -> float:
    """Return the pixels per point at which to render a page: 300 dpi, or less if it is very large."""
    width, height = page.rect.width, page.rect.height
    return float(
        min(
            _OCR_PIXELS_PER_POINT,
            math.sqrt(MAX_RENDER_PIXELS / (width * height)),
            _MAX_RENDER_SIDE_PIXELS / max(width, height),
        )
    )


def render_grey(page: pymupdf.Page) -> Grey:
    """Render a page in greyscale, for OCR."""
    scale = render_scale(page)
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), colorspace=pymupdf.csGRAY)
    return np.frombuffer(pixmap.samples, dtype=np.uint8).reshape(pixmap.height, pixmap.width)
