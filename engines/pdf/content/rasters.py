# mypy: allow-untyped-calls
"""Where embedded rasters stand on a page, and the rendering of a page's regions."""

import math
from dataclasses import dataclass

import numpy as np
import pymupdf

from engines.ocr.pixels import Grey
from engines.ocr.tokens import Rectangle

MOST_PIXELS = 16_000_000
_SCAN_SCALE = 300 / 72
_TOUCHING = 0.75
_SMALLEST_SIDE = 16


@dataclass(frozen=True)
class Raster:
    """One embedded image, or the strips of one. `rect` is in points of the page as displayed."""

    rect: pymupdf.Rect
    across: float
    """Its own pixels to a point."""
    down: float

    @property
    def box(self) -> Rectangle:
        return self.rect.x0, self.rect.y0, self.rect.x1, self.rect.y1

    @property
    def is_large(self) -> bool:
        """Whether it could be a picture, and not a bullet or a rule."""
        width, height = self.rect.width, self.rect.height
        return bool(min(width, height, 4 * width * self.across, 4 * height * self.down) >= _SMALLEST_SIDE)


def find_rasters(page: pymupdf.Page) -> list[Raster]:
    """From top to bottom, without those too small to be pictures."""
    return [raster for raster in find_all_rasters(page) if raster.is_large]


def find_all_rasters(page: pymupdf.Page) -> list[Raster]:
    images = page.get_textpage(flags=pymupdf.TEXT_PRESERVE_IMAGES | pymupdf.TEXT_CLIP).extractIMGINFO()
    placed = [raster for info in images if (raster := _placed(page, info))]
    joined: list[Raster] = []
    for raster in sorted(placed, key=lambda raster: (round(raster.rect.y0), raster.rect.x0)):
        while strip := next((other for other in reversed(joined[-64:]) if _continues(other, raster)), None):
            joined.remove(strip)
            raster = Raster(strip.rect | raster.rect, strip.across, strip.down)
        joined.append(raster)
    return sorted(joined, key=lambda raster: (round(raster.rect.y0), raster.rect.x0))


def _placed(page: pymupdf.Page, info: dict[str, float]) -> Raster | None:
    whole, shown = pymupdf.Rect(0, 0, 1, 1) * pymupdf.Matrix(info["transform"]), pymupdf.Rect(info["bbox"])
    # Word processors clip every picture to its own frame, rounded. That is no crop.
    is_cropped = max(abs(side) for side in whole - shown) > _TOUCHING
    rect = ((shown if is_cropped else whole) * page.rotation_matrix) & page.rect
    a, b, c, d, _, _ = pymupdf.Matrix(info["transform"]) * page.rotation_matrix
    if rect.is_empty or a * d == b * c:
        return None
    along, over = info["width"] / math.hypot(a, b), info["height"] / math.hypot(c, d)
    return Raster(rect, along, over) if abs(a) >= abs(b) else Raster(rect, over, along)


def _continues(first: Raster, second: Raster) -> bool:
    """Whether the two share a whole edge and a resolution, or lie in the same place."""
    a, b = first.rect, second.rect

    def meet(*pairs: tuple[float, float]) -> bool:
        return all(abs(one - other) <= _TOUCHING for one, other in pairs)

    same_columns, same_rows = meet((a.x0, b.x0), (a.x1, b.x1)), meet((a.y0, b.y0), (a.y1, b.y1))
    stacked = same_columns and meet((a.y1, b.y0)) and math.isclose(first.across, second.across, rel_tol=0.02)
    abreast = same_rows and meet((a.x1, b.x0)) and math.isclose(first.down, second.down, rel_tol=0.02)
    return stacked or abreast or (same_columns and same_rows)


def scan_scale(page: pymupdf.Page) -> float:
    """Pixels to a point: 300 dpi, or less for a very large page."""
    width, height = page.rect.width, page.rect.height
    return float(min(_SCAN_SCALE, math.sqrt(MOST_PIXELS / (width * height)), 12_000 / max(width, height)))


def render_grey(page: pymupdf.Page) -> Grey:
    scale = scan_scale(page)
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), colorspace=pymupdf.csGRAY)
    return np.frombuffer(pixmap.samples, dtype=np.uint8).reshape(pixmap.height, pixmap.width)
