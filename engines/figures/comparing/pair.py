"""Two pictures, laid on each other at the resolution of the coarser."""

from dataclasses import dataclass

import cv2
import numpy as np

from domain.documents.content import Box
from domain.figures.comparison import Medium
from engines.figures.artwork import Artwork
from engines.figures.comparing.bending import Bend, find_bend
from engines.figures.planes import Matrix, Pixels, Rect, above, inverse, placing, scale_of

_MOST_PIXELS = 3_000_000
_BORDER = 12
# Tolerances are in pixels of the view, so a small picture with fine strokes is enlarged towards these.
_AMPLE_SIDE = 1200
_AMPLE_STROKE = 3
_MOST_ZOOM = 3


@dataclass(frozen=True)
class Side:
    artwork: Artwork
    matrix: Matrix
    """From the shared view to the picture."""
    view: Pixels
    """Of its shade."""

    def place(self, box: Box) -> Rect:
        return Rect.of(box, self.artwork.pixels).mapped(inverse(self.matrix))

    def box(self, place: Rect) -> Box:
        return place.mapped(self.matrix).as_box(self.artwork.pixels)


@dataclass(frozen=True)
class Pair:
    one: Side
    other: Side
    medium: Medium
    bend: Bend
    """What has been applied to the other's view, after its matrix."""

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.one, self.other

    @property
    def extent(self) -> int:
        return int(max(self.one.view.shape))


def shared_medium(one: Artwork, other: Artwork) -> Medium:
    """A grey copy of a halftone or of a drawing has tones, yet holds no more than its ink did."""
    is_ink = Medium.INK in (one.medium, other.medium) and not (one.is_coloured or other.is_coloured)
    return Medium.INK if is_ink else Medium.TONE


def lay_together(one: Artwork, other: Artwork, matrix: Matrix) -> Pair:
    medium, back = shared_medium(one, other), inverse(matrix)
    bounds = one.bounds.joined(other.bounds.mapped(back))
    step = max(1, 1 / scale_of(matrix), (bounds.width * bounds.height / _MOST_PIXELS) ** 0.5)
    if medium is Medium.INK:
        # Paper goes on for ever, so the view can hold all of both.
        step /= _zoom(one, bounds, step)
        bounds = bounds.grown(_BORDER * step)
    else:
        bounds = bounds.common(one.whole).common(other.whole.mapped(back)).grown(-2 * step)
    size = max(round(bounds.width / step), 1), max(round(bounds.height / step), 1)
    to_one = placing(step, step, round(bounds.x0), round(bounds.y0))
    view, other_view = one.shade.view(to_one, *size), other.shade.view(matrix @ to_one, *size)
    bend = find_bend(view, other_view)
    return Pair(Side(one, to_one, view), Side(other, matrix @ to_one, bend.applied(other_view)), medium, bend)


def stroke_width(shade: Pixels) -> float:
    """The mean: ink is as long as half its outline."""
    outline = cv2.norm(shade[1:], shade[:-1], cv2.NORM_L1) + cv2.norm(
        shade[:, 1:], shade[:, :-1], cv2.NORM_L1
    )
    return 2.3 * 255 * cv2.countNonZero(above(shade, 80)) / max(outline, 1)


def _zoom(one: Artwork, bounds: Rect, step: float) -> float:
    room = _AMPLE_SIDE * step / bounds.extent
    if room <= 1:
        return 1
    need = _AMPLE_STROKE * step / max(stroke_width(one.shade.pixels), 1)
    return float(np.clip(min(room, need), 1, _MOST_ZOOM))
