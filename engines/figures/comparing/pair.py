"""Resampling of two aligned pictures onto one pixel grid, the "shared view".

The grid starts from the resolution of the coarser picture. Large pictures are reduced, and small drawings are
enlarged.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from domain.documents.content import Box
from domain.figures.comparison import Medium
from engines.figures.artwork import Artwork
from engines.figures.comparing.alignment import Fit
from engines.figures.comparing.optical_flow import Flow, estimate_flow, estimate_slips
from engines.figures.pixels import (
    Matrix,
    Pixels,
    Rect,
    dilated,
    inverse,
    scale_and_shift,
    scale_of,
    threshold,
)

_MAX_VIEW_PIXELS = 3_000_000
_MARGIN_PX = 12
_TARGET_SIDE_PX = 1200
"""The longer side towards which a small drawing with thin strokes is enlarged.

The tolerances for comparing strokes are in pixels, so they assume about this size.
"""
# A drawing is not enlarged beyond the point at which its strokes are this wide.
_TARGET_STROKE_WIDTH_PX = 3
_MAX_ZOOM = 3
_MIN_COPY_CORRELATION = 0.85
"""Pictures that correlate less are no copies of one drawing, and not worth the finest correction."""
_MAX_LABEL_OFFSET_PX = 4


@dataclass(frozen=True)
class Side:
    """One picture of a `Pair`, with its pixels resampled to the grid that the two share."""

    artwork: Artwork
    matrix: Matrix
    """The transform from the shared view to the picture."""
    view: Pixels
    """The artwork's darkness, resampled to the shared view."""

    def to_view(self, box: Box) -> Rect:
        """Convert a box in fractions of the picture to pixels of the shared view."""
        return Rect.of(box, self.artwork.pixels).transformed(inverse(self.matrix))

    def to_picture(self, region: Rect) -> Box:
        """Convert a region of the shared view to a box in fractions of the picture."""
        return region.transformed(self.matrix).as_box(self.artwork.pixels)


@dataclass(frozen=True)
class Pair:
    """Two aligned pictures, resampled so that their views correspond pixel for pixel."""

    one: Side
    other: Side
    medium: Medium
    flow: Flow
    """The optical flow that warps the second picture onto the first, after the affine alignment.

    It has already been applied to `other.view`.
    """

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.one, self.other

    @property
    def longer_side(self) -> int:
        return int(max(self.one.view.shape))


def shared_medium(one: Artwork, other: Artwork) -> Medium:
    """Return whether to compare two artworks as line art or as continuous tone.

    They are compared as line art if either is line art and neither has colour. The other is then taken for a
    greyscale copy, whose greys add no information.
    """
    is_ink = Medium.INK in (one.medium, other.medium) and not (one.is_coloured or other.is_coloured)
    return Medium.INK if is_ink else Medium.TONE


def superimpose(one: Artwork, other: Artwork, fit: Fit) -> Pair:
    """Resample two artworks onto one pixel grid, and correct uneven stretch by optical flow.

    `fit` maps the first one's pixels to the other's. For line art the grid covers both pictures, and
    otherwise only their overlap.
    """
    medium, matrix, to_first = shared_medium(one, other), fit.matrix, inverse(fit.matrix)
    bounds = one.bounds.union(other.bounds.transformed(to_first))
    step = max(1, 1 / scale_of(matrix), (bounds.width * bounds.height / _MAX_VIEW_PIXELS) ** 0.5)
    if medium is Medium.INK:
        # Beyond its edges, line art is blank paper, so the view can cover all of both pictures.
        step /= _choose_zoom(one, bounds, step)
        bounds = bounds.grown(_MARGIN_PX * step)
    else:
        bounds = (
            bounds.intersection(one.whole).intersection(other.whole.transformed(to_first)).grown(-2 * step)
        )
    size = max(round(bounds.width / step), 1), max(round(bounds.height / step), 1)
    to_one = scale_and_shift(step, step, round(bounds.x0), round(bounds.y0))
    view, other_view = one.darkness.view(to_one, *size), other.darkness.view(matrix @ to_one, *size)
    if medium is Medium.INK:
        view, other_view = (
            _with_shared_label_ink(Side(one, to_one, view), other_view),
            _with_shared_label_ink(Side(other, matrix @ to_one, other_view), view),
        )
    flow = estimate_flow(view, other_view)
    other_view = flow.warp(other_view)
    if medium is Medium.INK and fit.correlation >= _MIN_COPY_CORRELATION:
        other_view = estimate_slips(view, other_view).warp(other_view)
    return Pair(Side(one, to_one, view), Side(other, matrix @ to_one, other_view), medium, flow)


def _with_shared_label_ink(side: Side, other_view: Pixels) -> Pixels:
    """Return a side's view, with the ink of its label put back wherever the other view has ink too.

    The other's label may not have been found, or its box may have left out a flourish.
    """
    view = side.view.copy()
    for label in side.artwork.labels:
        region = label.region.transformed(inverse(side.matrix)).clipped_to(view)
        if region.area and other_view[region.slices].any():
            to_picture = side.matrix @ scale_and_shift(1, 1, region.x0, region.y0)
            ink = label.view(to_picture, int(region.width), int(region.height))
            shared = np.minimum(ink, dilated(other_view[region.slices], _MAX_LABEL_OFFSET_PX))
            view[region.slices] = np.maximum(view[region.slices], shared)
    return view


def stroke_width(darkness: Pixels) -> float:
    """Estimate the mean stroke width in pixels, as the ink's area over half the length of its outline."""
    outline = cv2.norm(darkness[1:], darkness[:-1], cv2.NORM_L1) + cv2.norm(
        darkness[:, 1:], darkness[:, :-1], cv2.NORM_L1
    )
    return 2.3 * 255 * cv2.countNonZero(threshold(darkness, 80)) / max(outline, 1)


def _choose_zoom(one: Artwork, bounds: Rect, step: float) -> float:
    """Return the factor by which to enlarge a small drawing that has thin strokes."""
    zoom_for_side = _TARGET_SIDE_PX * step / bounds.longer_side
    if zoom_for_side <= 1:
        return 1
    zoom_for_strokes = _TARGET_STROKE_WIDTH_PX * step / max(stroke_width(one.darkness.pixels), 1)
    return float(np.clip(min(zoom_for_side, zoom_for_strokes), 1, _MAX_ZOOM))
