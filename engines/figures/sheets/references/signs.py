"""Finds the ink of each reference sign (a numeral or a letter) on a sheet, without the lines around it.

Lengths are in character heights, unless they are said to be in pixels.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import gaps, grown, share_inside
from engines.figures.sheets.references.lettering import Lettering
from engines.layout.boxes import (
    Indices,
    Mask,
    Numbers,
    centre_xs,
    centre_ys,
    cluster_intervals,
    enclosing_box,
    heights,
    widths,
)
from engines.ocr.pixels import Grey, connected_components, crop, dilated

_MIN_CHARACTER_HEIGHT = 0.55
_MAX_CHARACTER_HEIGHT = 1.6
_MAX_SIGN_WIDTH = 6
_MAX_SIGN_HEIGHT = 2.2
_MAX_CHARACTER_GAP = 0.45
_MIN_CHARACTER_INK_SHARE = 0.1
_MAX_STROKE_THICKNESS = 0.2
"""The ratio of breadth to length below which a component is one stroke: a 1, a lead line, or hatching."""
_MAX_SLANT_ERROR_RADIANS = 0.3
_MAX_MISALIGNMENT = 0.3
_MIN_PRIME_HEIGHT = 0.25
_MAX_MARK_SIZE = 1.3
_MAX_SUFFIX_GAP = 0.6
_MIN_TOUCHING_CHARACTER_HEIGHT = 0.65
_MAX_COMPONENTS = 3000
"""More components of a character's size than this are stipple or hatching, and are not searched."""


class Shape(NamedTuple):
    """What a component's moments say of it."""

    is_stroke: bool
    lean: float
    """The angle of its long axis, in radians clockwise from upright."""


@dataclass(frozen=True, eq=False)
class Sign:
    """Components that stand side by side as the characters of a numeral do."""

    characters: Indices
    marks: Indices
    """The smaller components that go with them: primes, raised letters, and pieces of broken characters."""
    box: Numbers
    is_strokes: bool
    """Whether it has only single strokes, so that it may be 1 or 11, but also hatching or a dashed line."""
    has_prime: bool
    """Whether it ends in a short raised stroke."""


def find_signs(components: Components, free: Mask, lettering: Lettering) -> list[Sign]:
    """Group the `free` components that have the size and the shape of characters into signs."""
    size, boxes = lettering.height, components.boxes
    tall, wide = heights(boxes), widths(boxes)
    sized = np.flatnonzero(
        free
        & (tall > _MIN_CHARACTER_HEIGHT * size)
        & (tall < _MAX_CHARACTER_HEIGHT * size)
        & (wide < _MAX_SIGN_WIDTH * size)
        & (components.areas > _MIN_CHARACTER_INK_SHARE * tall * wide)
    )
    if len(sized) > _MAX_COMPONENTS:
        return []
    is_stroke, is_character = components.empty_mask(), components.empty_mask()
    for each in sized.tolist():
        is_stroke[each], lean = _shape(components, each)
        leans_as_one = abs(lean - math.atan(lettering.slant)) < _MAX_SLANT_ERROR_RADIANS
        is_character[each] = leans_as_one or not is_stroke[each]
    groups = _side_by_side(components, np.flatnonzero(is_character), size)
    is_small = free & (components.sizes < _MAX_MARK_SIZE * size) & (components.areas > size / 2)
    for group in groups:
        is_small[group] &= len(group) == 1
    small, signs, is_mark = np.flatnonzero(is_small), [], components.empty_mask()
    for group in sorted(groups, key=lambda group: boxes[group, 0].min()):
        if is_mark[group].all():
            continue
        if len(solid := group[~is_stroke[group]]):
            # A 1 stands level with the other digits. A lead line that leans as they do seldom does.
            misalignment = np.abs(centre_ys(boxes[group]) - np.median(centre_ys(boxes[solid])))
            group = group[~is_stroke[group] | (misalignment < _MAX_MISALIGNMENT * size)]
        marks, has_prime = _marks(
            components, np.setdiff1d(small, group, True), enclosing_box(boxes[group]), size
        )
        box = enclosing_box(boxes[np.concatenate([group, marks])])
        if box[2] - box[0] < _MAX_SIGN_WIDTH * size and box[3] - box[1] < _MAX_SIGN_HEIGHT * size:
            signs.append(Sign(group, marks, box, is_strokes=not len(solid), has_prime=has_prime))
            is_mark[marks] = True
    return signs


def picture_of(components: Components, sign: Sign) -> Grey:
    """Return a sign's picture, with all other ink erased."""
    return components.patch(sign.box, components.mask_of(np.concatenate([sign.characters, sign.marks])))


def picture_with_touching(
    components: Components, sign: Sign | None, box: Numbers, size: float
) -> Grey | None:
    """Return a picture of a sign and of the characters beside it that touch a line, or None if none does.

    Such a character is part of a large component, so it is cut out at the sign's top and bottom. `box` is
    where the detector saw text, and `size` is a character's height in pixels. `sign` is None if every
    character there may touch a line.
    """
    own = components.empty_mask()
    middle = (box[1] + box[3]) / 2
    top, bottom = middle - 0.65 * size, middle + 0.65 * size
    if sign:
        own[sign.characters] = own[sign.marks] = True
        top, bottom = sign.box[1] - 0.1 * size, sign.box[3] + 0.1 * size
    left, right = (min(box[0], sign.box[0]), max(box[2], sign.box[2])) if sign else box[::2]
    band = np.array([left, top, right, bottom])
    ids = components.ids_in(band)
    pieces, stats = connected_components(((ids > 0) & ~own[ids]).astype(np.uint8))
    height, area = stats[:, 3], stats[:, 4]
    # A line that passes by leaves the band at both its top and its bottom, and is thin.
    passes = (height == len(ids)) & (area < 0.3 * size * height)
    is_character = (height > _MIN_TOUCHING_CHARACTER_HEIGHT * size) & ~passes
    is_character[0] = False
    if not is_character.any():
        return None
    kept = dilated((is_character[pieces] | own[ids]).astype(np.uint8), 3, 3)
    return np.where(kept, crop(components.grey, band), np.uint8(components.paper))


def neighbours(components: Components, sign: Sign, size: float) -> tuple[int, int]:
    """Count the dashes and the longer lines near a sign, whose characters are `size` pixels high."""
    near = np.setdiff1d(components.ids_in(grown(sign.box, 0.7 * size)), [0, *sign.characters, *sign.marks])
    lengths = components.sizes[near] / size
    lines = int((lengths > _MAX_CHARACTER_HEIGHT).sum())
    return int((lengths > _MIN_PRIME_HEIGHT).sum()) - lines, lines


def _shape(components: Components, component: int) -> Shape:
    ink = components.ids_in(components.boxes[component]) == component
    moments = cv2.moments(ink.astype(np.uint8), binaryImage=True)
    across, down, both = moments["mu20"], moments["mu02"], moments["mu11"]
    spread = math.hypot(across - down, 2 * both)
    is_stroke = across + down - spread < _MAX_STROKE_THICKNESS**2 * (across + down + spread)
    return Shape(is_stroke, math.atan2(-2 * both, down - across) / 2)


def _side_by_side(components: Components, chosen: Indices, size: float) -> list[Indices]:
    """Group the chosen components that are level with each other and close."""
    step = max(size / 12, 1)
    grid = np.zeros([int(side / step) + 2 for side in components.ids.shape], np.uint8)
    boxes = components.boxes[chosen]
    for box, height in zip(boxes, heights(boxes), strict=True):
        crop(grid, grown(box, _MAX_CHARACTER_GAP / 2 * size, -0.3 * height) / step)[:] = 1
    rows, columns = ((middles / step).astype(np.intp) for middles in (centre_ys(boxes), centre_xs(boxes)))
    groups = cv2.connectedComponents(grid)[1][rows, columns].astype(np.float64)
    return [chosen[group] for group in cluster_intervals(groups, groups, 0) if groups[group[0]]]


def _marks(components: Components, small: Indices, box: Numbers, size: float) -> tuple[Indices, bool]:
    """Return the `small` components that lie within a sign's box or follow it, and whether one is a prime."""
    small = small[gaps(components.boxes[small], box) < _MAX_SUFFIX_GAP * size]
    boxes = components.boxes[small]
    is_mark = share_inside(boxes, grown(box, 0.1 * size)) > 0.8
    follows = (centre_xs(boxes) > box[2] - 0.3 * size) & (heights(boxes) > _MIN_PRIME_HEIGHT * size)
    follows &= (boxes[:, 3] > box[1]) & (boxes[:, 1] < box[3] - 0.2 * size)
    has_prime = False
    for at in np.flatnonzero(follows & ~is_mark):
        is_stroke, lean = _shape(components, small[at])
        is_raised = boxes[at, 3] < box[3] - 0.3 * size
        is_level = abs(boxes[at, 1] - box[1]) < 0.2 * size and boxes[at, 3] > box[3] - 0.2 * size
        is_prime = is_raised and -0.2 < lean < 0.9 and components.sizes[small[at]] < 0.8 * size
        is_mark[at] = is_prime if is_stroke else not is_level
        has_prime |= bool(is_prime and (is_stroke or components.sizes[small[at]] < 0.5 * size))
    return small[is_mark], has_prime
