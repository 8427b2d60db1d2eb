# mypy: allow-untyped-calls
"""Rendering of a page, or part of one, for display."""

import math
from pathlib import Path

from domain.documents.content import Box
from domain.errors import BadInput

_PAGE_DPI = 150
_CROP_DPI = 300
_MAX_PIXELS = 6_000_000


def render_page(path: Path, number: int, crop: Box | None = None, turn: int = 0) -> bytes:
    """Render a page, counted from 1, as a PNG. Raise `BadInput` if it cannot be drawn.

    `crop` selects a part of it, in fractions of the page. `turn` rotates the result clockwise, in degrees.
    A whole page is drawn as a viewer displays it. A part is evidence, so it is drawn without comments.
    """
    import pymupdf

    from engines.pdf.document import open_pdf
    from engines.pdf.visibility.annotations import take_off_annotations

    with open_pdf(path) as document:
        try:
            page = document[number - 1]
            if crop:
                take_off_annotations(page, keep_strikeouts=False)
            width, height = page.rect.width, page.rect.height
            x0, y0, x1, y1 = crop or Box(0, 0, 1, 1)
            region = pymupdf.Rect(x0 * width, y0 * height, x1 * width, y1 * height)
            dpi = _CROP_DPI if crop else _PAGE_DPI
            scale = min(dpi / 72, math.sqrt(_MAX_PIXELS / max(region.get_area(), 1)))
            matrix = pymupdf.Matrix(scale, scale).prerotate(turn)
            return bytes(page.get_pixmap(matrix=matrix, clip=region).tobytes("png"))
        except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase) as error:
            raise BadInput(
                f"has a page that cannot be drawn ({error})", "Open the original instead."
            ) from error
