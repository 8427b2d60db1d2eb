"""Where a picture's edges lie and which way they run, in a frame that margins and scale do not move."""

from functools import cached_property

import cv2
import numpy as np

from domain.figures.comparison import Medium
from engines.figures.artwork import Artwork
from engines.figures.planes import Field, Matrix, Pyramid, Rect, blurred, dilated, gradients, inverse, placing
from engines.figures.shortlist import CELLS, DIRECTIONS

SIDE = 192
_SURVEY_SIDE = 320
# Half the frame, in mean deviations of the edges from their middle.
_SPREADS = 2.3
_FAINTEST_EDGE = 12
# A cluster of marks that spans less of the picture than this may be a label, and counts for less.
_BODY = 0.45


class Outline:
    """A small view of the artwork, in which outlying scraps count for little, since one may be a label."""

    def __init__(self, artwork: Artwork) -> None:
        self._is_ink = artwork.medium is Medium.INK
        # The edge between a photograph and its margin is no part of it.
        bounds = artwork.bounds.grown(artwork.bounds.extent * (0.02 if self._is_ink else -0.002))
        step = bounds.extent / _SURVEY_SIDE
        self._to_picture = placing(step, step, bounds.x0, bounds.y0)
        size = (max(round(side / step), 2) for side in (bounds.width, bounds.height))
        self._view = artwork.shade.view(self._to_picture, *size)
        self._edges = np.maximum(np.hypot(*gradients(blurred(self._view, 0.8))) - _FAINTEST_EDGE, 0)
        _, self._clusters, self._stats, _ = cv2.connectedComponentsWithStats(
            dilated((self._edges > 0).astype(np.uint8), 2)
        )

    @cached_property
    def frame(self) -> Matrix:
        """The map from the square of side 1 to the part of the picture that holds most of its edges."""
        mass = np.sqrt(self._edges) * self._weights
        (x, across), (y, down) = (_middle_and_spread(mass.sum(axis=axis)) for axis in (0, 1))
        return self._to_picture @ placing(2 * across, 2 * down, x - across, y - down)

    @property
    def outliers(self) -> list[Rect]:
        """The clusters at its rim that are large enough to move the frame, in the picture's pixels."""
        inland = Rect(0, 0, *self._view.shape[::-1]).grown(-_SURVEY_SIDE / 10)
        places = (Rect(x, y, x + width, y + height) for x, y, width, height, _ in self._stats[1:].tolist())
        large = (place for place in places if place.extent > _SURVEY_SIDE / 7 and not inland.holds(place))
        return [place.mapped(self._to_picture) for place in sorted(large, key=lambda place: -place.area)]

    def framed(self) -> Field:
        """`SIDE` pixels square."""
        faded = (self._view * np.sqrt(self._weights)).astype(np.uint8)
        to_view = inverse(self._to_picture) @ self.frame @ placing(1 / SIDE, 1 / SIDE)
        return blurred(Pyramid(faded, on_blank=self._is_ink).view(to_view, SIDE, SIDE), 1)

    @cached_property
    def _weights(self) -> Field:
        if not self._is_ink:
            return np.ones(self._edges.shape, np.float32)
        spans = self._stats[:, 2:4].max(axis=1)
        weights = np.minimum(spans / (_BODY * spans[1:].max(initial=1)), 1) ** 3
        return np.asarray(weights[self._clusters], dtype=np.float32)


def embed(framed: Field) -> bytes:
    """For each direction, a grid of the strength of the edges that run that way, as signed bytes."""
    across, down = gradients(framed)
    strength, angle = np.hypot(across, down), np.arctan2(down, across)
    grids = np.array(
        [_pooled(strength * np.cos(angle - n * np.pi / DIRECTIONS) ** 8) for n in range(DIRECTIONS)]
    )
    grids -= grids.mean(axis=(1, 2), keepdims=True)
    return bytes(np.round(127 * grids / max(np.abs(grids).max(), 1e-6)).astype(np.int8).tobytes())


def _pooled(edges: Field) -> Field:
    """Softly, or a line on the border of two cells would count for one or the other by chance."""
    fine = np.asarray(cv2.resize(edges, (4 * CELLS,) * 2, interpolation=cv2.INTER_AREA), dtype=np.float32)
    return np.asarray(np.sqrt(blurred(fine, 1).reshape(CELLS, 4, CELLS, 4).mean(axis=(1, 3))), np.float32)


def _middle_and_spread(mass: Field) -> tuple[float, float]:
    places, weights = np.arange(len(mass)) + 0.5, mass + 1e-6
    middle = float(np.average(places, weights=weights))
    return middle, _SPREADS * max(float(np.average(abs(places - middle), weights=weights)), 1)
