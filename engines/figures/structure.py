"""Where a picture's edges lie and which way they run, in a frame that margins and scale do not move."""

import cv2
import numpy as np

from engines.figures.artwork import Artwork
from engines.figures.planes import Field, Matrix, blurred, placing
from engines.figures.shortlist import CELLS, DIRECTIONS

_SIDE = 256
_SPREADS = 2.4


def find_frame(artwork: Artwork) -> Matrix:
    """The map from the square of side 1 to the part of the picture that holds most of its edges."""
    bounds = artwork.bounds.grown(artwork.bounds.extent / 50)
    step = bounds.extent / _SIDE
    to_picture = placing(step, step, bounds.x0, bounds.y0)
    view = artwork.shade.view(to_picture, round(bounds.width / step), round(bounds.height / step))
    edges = np.sqrt(np.hypot(*_gradients(blurred(view, 0.8))))
    (x, across), (y, down) = (_middle_and_spread(edges.sum(axis=axis)) for axis in (0, 1))
    return to_picture @ placing(2 * across, 2 * down, x - across, y - down)


def _middle_and_spread(weights: Field) -> tuple[float, float]:
    places = np.arange(len(weights)) + 0.5
    middle = float(np.average(places, weights=weights + 1e-6))
    return middle, _SPREADS * max(float(np.average(abs(places - middle), weights=weights + 1e-6)), 1)


def _gradients(image: Field) -> tuple[Field, Field]:
    across, down = (np.asarray(cv2.Sobel(image, cv2.CV_32F, dx, 1 - dx), dtype=np.float32) for dx in (1, 0))
    return across, down


def framed(artwork: Artwork, frame: Matrix, side: int) -> Field:
    return blurred(artwork.shade.view(frame @ placing(1 / side, 1 / side), side, side), 0.8)


def embed(view: Field) -> bytes:
    across, down = _gradients(view)
    strength, angle = np.hypot(across, down), np.arctan2(down, across)
    grids = []
    for direction in range(DIRECTIONS):
        along = strength * np.cos(angle - direction * np.pi / DIRECTIONS) ** 8
        fine = np.asarray(cv2.resize(along, (4 * CELLS,) * 2, interpolation=cv2.INTER_AREA), np.float32)
        grid = np.sqrt(cv2.resize(blurred(fine, 1), (CELLS,) * 2, interpolation=cv2.INTER_AREA))
        grids.append(grid - grid.mean())
    return bytes(np.round(127 * np.array(grids) / max(np.abs(grids).max(), 1e-6)).astype(np.int8).tobytes())
