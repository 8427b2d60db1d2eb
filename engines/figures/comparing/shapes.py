"""Telling by its shape whether a small difference was drawn, or is dirt or wear.

A prime, a tick or a junction dot has no more ink than a speck of dirt, so size cannot tell them apart.
Lengths are in pixels of the pair's view.
"""

from enum import Enum, auto

import cv2
import numpy as np
from numpy.typing import NDArray

from engines.figures.pixels import FloatPixels, Pixels, Rect, dilated, find_components, threshold

_ZOOM = 2
"""The enlargement of a close-up, which lets it measure strokes to half a pixel."""
_CONTEXT_PX = 20
_MIN_INK_DARKNESS = 100
_RAGGED_EDGE_PX = 1
_BLEEDING_RADIUS_PX = 2.5
"""Half the width of the widest gap that ink fills when it bleeds."""
_MIN_SWELLING_PX = 1.5
_MIN_SWELLING_RATIO = 1.5
_MIN_STROKE_LENGTH_PX = 5
_MIN_DASH_ASPECT_RATIO = 1.7
_MIN_TICK_ASPECT_RATIO = 1.5
_MIN_ROOT_WIDTH_SHARE = 0.7
_MAX_BLEMISH_SIDE_PX = 9
_MIN_CHARACTER_HEIGHT_PX = 10
_MAX_CHARACTER_SIDE_PX = 100
_MAX_SIGN_SPACING = 0.6
"""The widest space between a sign and its character, in the character's heights."""
_TEXTURE_AREA_PER_DOT_PX = 150


class Shape(Enum):
    """The shape of a small piece of ink that only one view has."""

    DASH = auto()
    """A short stroke that touches nothing, such as a prime or a minus sign."""
    TICK = auto()
    """A short stroke that leaves the side of a line."""
    SWELLING = auto()
    """A dot or an arrowhead that is centred on a line."""
    BLEMISH = auto()
    """One compact blot, or the like missing from a stroke."""
    FILLED_HOLE = auto()
    """A narrow hole, such as the eye of an e, that heavy print has filled."""
    TEXTURE = auto()
    """A piece of stipple or halftone, whose dots fall differently in every copy."""
    OTHER = auto()


def classify_difference(region: Rect, one: Pixels, other: Pixels) -> Shape:
    """Return the shape of the difference between two views in a small region."""
    close_up = _CloseUp(region, one, other)
    if close_up.is_texture():
        return Shape.TEXTURE
    if not close_up.piece.any():
        return Shape.OTHER
    if close_up.is_filled_hole():
        return Shape.FILLED_HOLE
    if close_up.is_swelling():
        return Shape.SWELLING
    if close_up.is_dash():
        return Shape.DASH
    if close_up.is_tick():
        return Shape.TICK
    return Shape.BLEMISH if close_up.is_compact() else Shape.OTHER


def is_beside_character(dash: Rect, one: Pixels, other: Pixels) -> bool:
    """Return whether both views have a mark of a character's size next to a dash, and level with it."""
    around = dash.grown(_MAX_CHARACTER_SIDE_PX).clipped_to(one)
    shared = threshold(
        np.minimum(*(dilated(view[around.slices], 1) for view in (one, other))), _MIN_INK_DARKNESS
    )
    dash = dash.shifted(-around.x0, -around.y0)
    marks = [mark for mark, _ in find_components(shared) if mark.longer_side < _MAX_CHARACTER_SIDE_PX]
    return any(_is_level(dash, mark) or _is_level(_transposed(dash), _transposed(mark)) for mark in marks)


def _is_level(dash: Rect, mark: Rect) -> bool:
    """Return whether a dash could be the neighbour of a mark in a horizontal line of text."""
    return (
        mark.height >= max(dash.longer_side, _MIN_CHARACTER_HEIGHT_PX)
        and mark.y0 - mark.height / 8 <= (dash.y0 + dash.y1) / 2 <= mark.y1 + mark.height / 8
        and 0 <= max(dash.x1 - mark.x1, mark.x0 - dash.x0) <= dash.width + _MAX_SIGN_SPACING * mark.height
    )


def _transposed(rect: Rect) -> Rect:
    return Rect(rect.y0, rect.x0, rect.y1, rect.x1)


class _CloseUp:
    """Masks of the ink around a difference: `ink` in the view that has more there, and `bare` in the other.

    `piece` is the ink that makes the difference. `spread` is how much further each stroke's edge reaches in
    `ink` than in `bare`, as measured beside the difference.
    """

    def __init__(self, region: Rect, one: Pixels, other: Pixels) -> None:
        around = region.grown(_CONTEXT_PX).clipped_to(one)
        masks = [
            threshold(
                np.asarray(cv2.resize(view[around.slices], None, fx=_ZOOM, fy=_ZOOM)), _MIN_INK_DARKNESS
            )
            for view in (one, other)
        ]
        self.place = np.zeros(masks[0].shape, np.bool_)
        self.place[Rect(*np.multiply(region.grown(1).shifted(-around.x0, -around.y0), _ZOOM)).slices] = True
        gaps = [_depth(~mask) for mask in masks]
        # The view whose ink strays furthest from the other's is the one that has the extra ink.
        strays = [gap[self.place & (mask > 0)].sum() for mask, gap in zip(masks, gaps[::-1], strict=True)]
        fuller = int(np.argmax(strays))
        self.ink, self.bare, self.gap = masks[fuller], masks[1 - fuller], gaps[1 - fuller]
        self.spread = self._measure_spread()
        self.extra = (self.ink > 0) & (self.gap > max(self.spread, 0) + _RAGGED_EDGE_PX)
        self.piece = _components_meeting(self.extra, self.place)
        self.depth = _depth(self.ink)

    def is_texture(self) -> bool:
        """Return whether both views have more dots and holes here than lettering or line work has."""
        outlines = (
            cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
            for mask in (self.ink, self.bare)
        )
        return min(map(len, outlines)) * _TEXTURE_AREA_PER_DOT_PX * _ZOOM**2 >= self.ink.size

    def is_filled_hole(self) -> bool:
        """Return whether the piece fills the whole of a narrow hole, in the view with the heavier strokes."""
        hole = _components_meeting(self.bare == 0, self.piece)
        return bool(
            self.spread > 0
            and self.ink[hole].all()
            and self.gap[hole].max() <= _BLEEDING_RADIUS_PX + self.spread
        )

    def is_swelling(self) -> bool:
        """Return whether a line is much thicker here in one view, on both of its sides."""
        y, x = _peak(self.depth, self.place)
        radius = float(self.depth[y, x])
        rows, columns = np.nonzero(self.extra)
        is_near = np.hypot(rows - y, columns - x) <= _ZOOM * (radius + _RAGGED_EDGE_PX)
        if self.gap[y, x] > 0 or not is_near.any():
            return False
        # Ink on one side only has its centre off the line.
        if self.gap[round(rows[is_near].mean()), round(columns[is_near].mean())] > _RAGGED_EDGE_PX:
            return False
        reach = _BLEEDING_RADIUS_PX + max(self.spread, 0)
        bled = _depth(np.asarray(self.gap <= reach, np.uint8)) - reach
        line = float(bled[Rect(x, y, x + 1, y + 1).grown(_ZOOM * radius / 2).slices].max()) + self.spread
        return radius >= max(line + _MIN_SWELLING_PX, _MIN_SWELLING_RATIO * line)

    def is_dash(self) -> bool:
        """Return whether the piece is a lone stroke, clearly longer than it is wide."""
        whole = _components_meeting(self.ink > 0, self.piece)
        if self.bare[whole].any() or cv2.connectedComponents(whole.astype(np.uint8))[0] > 2:
            return False
        # A solid ellipse is four standard deviations across.
        width, length = 4 * np.sqrt(np.linalg.eigvalsh(np.cov(np.nonzero(whole), bias=True)).clip(0)) / _ZOOM
        return bool(length >= max(_MIN_STROKE_LENGTH_PX, _MIN_DASH_ASPECT_RATIO * width))

    def is_tick(self) -> bool:
        """Return whether the piece is a stroke that stands on the side of a line, and not on a worn end."""
        tip = _peak(self.gap, self.piece)
        length, width = self.gap[tip] - self.spread, 2 * self.depth[self.piece].max()
        if length < max(_MIN_STROKE_LENGTH_PX, _MIN_TICK_ASPECT_RATIO * width):
            return False
        # A speck that lies against a line is joined to it by a neck, if at all.
        root = self.piece & (self.gap <= max(self.spread, 0) + 2 * _RAGGED_EDGE_PX)
        if not root.any() or 2 * self.depth[root].max() < _MIN_ROOT_WIDTH_SHARE * width:
            return False
        inked = np.argwhere(self.bare)
        foot = inked[np.linalg.norm(inked - tip, axis=1).argmin()]
        across = (foot - tip)[::-1] * (1, -1) / np.linalg.norm(foot - tip) * _ZOOM * (width + 2)
        sides = np.clip(np.round([foot + across, foot - across]), 0, np.subtract(self.gap.shape, 1))
        return bool(self.gap[tuple(sides.astype(int).T)].max() <= 2 * _RAGGED_EDGE_PX)

    def is_compact(self) -> bool:
        return Rect.around(self.piece.astype(np.uint8)).longer_side <= _ZOOM * _MAX_BLEMISH_SIDE_PX

    def _measure_spread(self) -> float:
        shared = dilated(self.ink, 3 * _ZOOM) & dilated(self.bare, 3 * _ZOOM)
        beside = (shared > 0) & (dilated(self.place.astype(np.uint8), 3 * _ZOOM) == 0)
        areas = [np.count_nonzero(mask[beside]) for mask in (self.ink, self.bare)]
        outlines = sum(np.count_nonzero((dilated(mask, 1) - mask)[beside]) for mask in (self.ink, self.bare))
        return float(2 * (areas[0] - areas[1]) / max(outlines, 1) / _ZOOM)


def _depth(mask: Pixels) -> FloatPixels:
    """Return how far each pixel of an enlarged mask is from the nearest blank one, in the view's pixels."""
    distances = cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray(np.minimum(distances, sum(mask.shape)) / _ZOOM, np.float32)


def _peak(values: FloatPixels, mask: NDArray[np.bool_]) -> tuple[int, int]:
    """Return the row and column of the greatest value within a mask."""
    x, y = cv2.minMaxLoc(values, mask.astype(np.uint8))[3]
    return y, x


def _components_meeting(mask: NDArray[np.bool_], place: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return the connected components of a mask that overlap `place`."""
    components = cv2.connectedComponents(mask.astype(np.uint8))[1]
    return np.isin(components, np.unique(components[mask & place]))
