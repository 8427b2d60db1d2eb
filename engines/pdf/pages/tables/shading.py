# mypy: allow-untyped-calls
"""The shaded rectangles on a typeset page, which may mark a table's header or part its rows."""

from collections.abc import Sequence

import numpy as np
import pymupdf

from engines.layout.boxes import Boxes, as_boxes, heights, widths
from engines.pdf.content.paths import Drawing, is_visible, to_displayed

_MIN_SIDE_POINTS = 6
_MAX_HEIGHT_PAGE_SHARE = 0.5
_MAX_OVERHANG_POINTS = 0.6
_MAX_RECTANGLES = 1500


def find_shading(page: pymupdf.Page, drawings: Sequence[Drawing]) -> Boxes:
    """Return the page's filled rectangles, in points, without its background or those that lie in others.

    Word shades a cell, and then shades each of the cell's lines again.
    """
    filled = (path for path in drawings if path.get("fill") and is_visible(path))
    boxes = to_displayed(
        page, as_boxes(item[1] for path in filled for item in path["items"] if item[0] == "re")
    )
    is_large = np.minimum(widths(boxes), heights(boxes)) > _MIN_SIDE_POINTS
    boxes = np.unique(boxes[is_large & (heights(boxes) < _MAX_HEIGHT_PAGE_SHARE * page.rect.height)], axis=0)
    if len(boxes) > _MAX_RECTANGLES:
        return boxes[:0]
    corners = boxes * (1, 1, -1, -1)
    is_within = np.asarray((corners[:, None] > corners - _MAX_OVERHANG_POINTS).all(axis=2))
    return boxes[~(is_within & ~is_within.T).any(axis=1)]
