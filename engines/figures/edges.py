"""The edges of a picture, and the embedding that describes where they lie and which way they run.

The embedding covers only the "frame": a rectangle that is centred on the edges and sized by their spread. It
therefore does not depend on the picture's margins or scale.
"""

from functools import cached_property

import cv2
import numpy as np

from domain.figures.comparison import Medium
from engines.figures.artwork import Artwork
from engines.figures.pixels import (
    FloatPixels,
    Matrix,
    Pyramid,
    Rect,
    blur_to_floats,
    dilated,
    gradients,
    inverse,
    scale_and_shift,
)
from engines.figures.shortlist import EDGE_DIRECTIONS, GRID_SIDE_CELLS

_VIEW_SIDE_PX = 192
_THUMBNAIL_SIDE_PX = 320
_FRAME_RADIUS_DEVIATIONS = 2.3
"""Half the side of the frame, in mean absolute deviations of the edges from their centroid."""
_MIN_EDGE_GRADIENT = 12
_MIN_FULL_WEIGHT_SPAN = 0.45
"""The size at which a cluster of edges gets full weight, as a share of the largest cluster's size.

A smaller cluster may be a figure label.
"""


class EdgeMap:
    """The edges in a thumbnail of the artwork, grouped into clusters of edges that nearly touch.

    In line art, small clusters get less weight, since one of them may be a figure label.
    """

    def __init__(self, artwork: Artwork) -> None:
        self._is_ink = artwork.medium is Medium.INK
        # A photograph is cropped slightly, so that its boundary with the margin is not counted as an edge.
        bounds = artwork.bounds.grown(artwork.bounds.longer_side * (0.02 if self._is_ink else -0.002))
        step = bounds.longer_side / _THUMBNAIL_SIDE_PX
        self._to_picture = scale_and_shift(step, step, bounds.x0, bounds.y0)
        size = (max(round(side / step), 2) for side in (bounds.width, bounds.height))
        self._thumbnail = artwork.darkness.view(self._to_picture, *size)
        self._edges = np.maximum(
            np.hypot(*gradients(blur_to_floats(self._thumbnail, 0.8))) - _MIN_EDGE_GRADIENT, 0
        )
        _, self._clusters, self._stats, _ = cv2.connectedComponentsWithStats(
            dilated((self._edges > 0).astype(np.uint8), 2)
        )

    @cached_property
    def frame(self) -> Matrix:
        """The transform from the unit square to the part of the picture that holds most of its edges."""
        mass = np.sqrt(self._edges) * self._weights
        (x, across), (y, down) = (_centroid_and_radius(mass.sum(axis=axis)) for axis in (0, 1))
        return self._to_picture @ scale_and_shift(2 * across, 2 * down, x - across, y - down)

    @property
    def outliers(self) -> list[Rect]:
        """The boxes of the large clusters near the border, in the picture's pixels, the largest first.

        Such a cluster may be a figure label, which would pull `frame` away from the drawing.
        """
        interior = Rect(0, 0, *self._thumbnail.shape[::-1]).grown(-_THUMBNAIL_SIDE_PX / 10)
        regions = (Rect(x, y, x + width, y + height) for x, y, width, height, _ in self._stats[1:].tolist())
        large = (
            region
            for region in regions
            if region.longer_side > _THUMBNAIL_SIDE_PX / 7 and not interior.holds(region)
        )
        return [
            region.transformed(self._to_picture) for region in sorted(large, key=lambda region: -region.area)
        ]

    def normalised_view(self) -> FloatPixels:
        """Return the part of the picture inside `frame`, resampled to a square of fixed size.

        It is slightly blurred, and small clusters are faded.
        """
        faded = (self._thumbnail * np.sqrt(self._weights)).astype(np.uint8)
        to_thumbnail = (
            inverse(self._to_picture) @ self.frame @ scale_and_shift(1 / _VIEW_SIDE_PX, 1 / _VIEW_SIDE_PX)
        )
        return blur_to_floats(
            Pyramid(faded, zero_border=self._is_ink).view(to_thumbnail, _VIEW_SIDE_PX, _VIEW_SIDE_PX), 1
        )

    @cached_property
    def _weights(self) -> FloatPixels:
        """The weight of each pixel of the thumbnail, from 0 to 1.

        In line art it grows with the size of the pixel's cluster. In other pictures it is always 1.
        """
        if not self._is_ink:
            return np.ones(self._edges.shape, np.float32)
        spans = self._stats[:, 2:4].max(axis=1)
        weights = np.minimum(spans / (_MIN_FULL_WEIGHT_SPAN * spans[1:].max(initial=1)), 1) ** 3
        return np.asarray(weights[self._clusters], dtype=np.float32)


def embed(view: FloatPixels) -> bytes:
    """Return the embedding of a normalised view, as signed bytes.

    It has one grid for each of four edge directions. A cell says how strong the edges of that direction are
    in that part of the view.
    """
    across, down = gradients(view)
    strength, angle = np.hypot(across, down), np.arctan2(down, across)
    grids = np.array(
        [_pool(strength * np.cos(angle - n * np.pi / EDGE_DIRECTIONS) ** 8) for n in range(EDGE_DIRECTIONS)]
    )
    grids -= grids.mean(axis=(1, 2), keepdims=True)
    return bytes(np.round(127 * grids / max(np.abs(grids).max(), 1e-6)).astype(np.int8).tobytes())


def _pool(edges: FloatPixels) -> FloatPixels:
    """Average edge strengths into the cells of the embedding's grid, and return the square roots.

    They are blurred first, or a line on the border of two cells would count for one or the other by chance.
    """
    fine = np.asarray(
        cv2.resize(edges, (4 * GRID_SIDE_CELLS,) * 2, interpolation=cv2.INTER_AREA), dtype=np.float32
    )
    return np.asarray(
        np.sqrt(blur_to_floats(fine, 1).reshape(GRID_SIDE_CELLS, 4, GRID_SIDE_CELLS, 4).mean(axis=(1, 3))),
        np.float32,
    )


def _centroid_and_radius(mass: FloatPixels) -> tuple[float, float]:
    """Return the centre of the frame along one axis, and half its length.

    `mass` holds the total edge strength at each position on that axis.
    """
    positions, weights = np.arange(len(mass)) + 0.5, mass + 1e-6
    centroid = float(np.average(positions, weights=weights))
    deviation = float(np.average(abs(positions - centroid), weights=weights))
    return centroid, _FRAME_RADIUS_DEVIATIONS * max(deviation, 1)
