"""Parting of figures that touch, at the narrow places of their common outline."""

import cv2
import numpy as np

from engines.figures.sheets.components import Ids
from engines.figures.sheets.pieces import Pieces, nearest_owners
from engines.layout.boxes import heights, widths
from engines.ocr.pixels import Grey, closed

# Lengths are in hundredths of the page's longer side.
_MIN_PARTED_SIDE = 10
_MAX_BREAK_IN_OUTLINE = 0.3
_MIN_CORE_AREA = 2.0


def part_at_necks(pieces: Pieces, width: float) -> Pieces | None:
    """Split each large piece wherever its outline narrows to less than `width`. Return None if none does.

    The parts still touch, so they stay together unless each is the seed of a label.
    """
    grid, count = pieces.grid.copy(), len(pieces.boxes)
    for piece in np.flatnonzero(np.maximum(widths(pieces.boxes), heights(pieces.boxes)) > _MIN_PARTED_SIDE):
        x0, y0, x1, y1 = (pieces.boxes[piece] / pieces.scale).astype(int)
        window = grid[y0 : y1 + 1, x0 : x1 + 1]
        own = window == piece
        bodies = np.unique(_find_bodies(own.astype(np.uint8), pieces.scale, width)[own], return_inverse=True)[
            1
        ]
        window[own] = np.where(bodies > 0, count + bodies - 1, piece)
        count += int(bodies.max())
    return Pieces.of_grid(grid, pieces.step, pieces.scale) if count > len(pieces.boxes) else None


def _find_bodies(ink: Grey, scale: float, width: float) -> Ids:
    """Return, for each cell, the number of the nearest body: a part of the filled outline between necks."""
    reach = _MAX_BREAK_IN_OUTLINE / scale
    outline = closed(np.pad(ink, 3), reach, reach)
    cv2.drawContours(
        outline,
        cv2.findContours(outline, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0],
        -1,
        (1,),
        cv2.FILLED,
    )
    depth = cv2.distanceTransform(outline, cv2.DIST_L2, 3)[3:-3, 3:-3] * scale
    _, cores, stats, _ = cv2.connectedComponentsWithStats((depth > width / 2).astype(np.uint8))
    is_body = stats[:, cv2.CC_STAT_AREA] * scale**2 > _MIN_CORE_AREA
    is_body[0] = False
    if is_body.sum() < 2:
        return np.zeros(ink.shape, np.int32)
    return nearest_owners(np.where(is_body[np.asarray(cores, np.int32)], cores, -1).astype(np.int32))[0]
