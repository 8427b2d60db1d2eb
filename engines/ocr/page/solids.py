"""The areas of solid ink on a scanned page: how they are found, divided and erased."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from engines.layout.boxes import Numbers, cluster_intervals
from engines.ocr.page.ink import Ink
from engines.ocr.pixels import Grey, component_boxes, connected_components, crop, dilated, opened

STEP = 3
"""Solid areas are sought in every third row and column of pixels."""
MAX_BAR_X_HEIGHTS = 3.6
"""The height of the tallest bar over one line of text. Anything taller is a block."""

# No stroke of a letter is as thick as this, and nothing thinner can hide a word.
_MIN_THICKNESS_X_HEIGHTS = 0.8
_MIN_LENGTH_X_HEIGHTS = 1.8
_MIN_EDGE_DISTANCE_PAGE_SHARE = 0.02
# A limit on the work for one page.
_MAX_SOLIDS = 300


class Solid(NamedTuple):
    """An area of solid ink."""

    box: Numbers
    mask: Grey
    """Its shape within `box`, at reduced size, with any holes filled."""
    host: Numbers
    """The box of all the ink that is connected to it."""
    share: float
    """The share of that ink which is solid."""


def find_solids(ink: Ink) -> list[Solid]:
    """Return the areas of solid ink that are large enough to hide a word, and clear of the page's edges."""
    x_height, (height, width) = ink.writing.unit / STEP, ink.picture.shape
    dark = (ink.picture[::STEP, ::STEP] <= ink.threshold).view(np.uint8)
    thickness = max(_MIN_THICKNESS_X_HEIGHTS * x_height, 3)
    # The median removes the white specks that a copier leaves in black.
    speckless = np.asarray(cv2.medianBlur(dark, 3), np.uint8)
    if not opened(speckless, thickness, _MIN_LENGTH_X_HEIGHTS * x_height - 1).any():
        return []
    hosts, host_stats = connected_components(dark | speckless)
    solid = opened(speckless, thickness, thickness)
    solid_areas = np.bincount(hosts[solid > 0], minlength=len(host_stats))
    host_boxes = component_boxes(host_stats) * STEP
    outlines, _ = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    margin = _MIN_EDGE_DISTANCE_PAGE_SHARE * min(width, height)
    solids = []
    # The outlines of holes run the other way round.
    for outline in (it for it in outlines if cv2.contourArea(it, oriented=True) < 0):
        x, y, w, h = cv2.boundingRect(outline)
        box = np.array([x, y, x + w, y + h], dtype=np.float64) * STEP
        is_inside = box[:2].min() > margin and (box[2:] < (width - margin, height - margin)).all()
        if is_inside and w >= _MIN_LENGTH_X_HEIGHTS * x_height:
            mask = np.zeros((h, w), np.uint8)
            cv2.drawContours(mask, [outline], 0, (1,), cv2.FILLED, offset=(-x, -y))
            host = hosts[outline[0, 0, 1], outline[0, 0, 0]]
            solids.append(Solid(box, mask, host_boxes[host - 1], solid_areas[host] / host_stats[host, 4]))
    return solids[:_MAX_SOLIDS]


def sample_greys(solid: Solid, ink: Ink) -> Grey:
    """Return the greys well inside a solid, from other pixels than those by which it was found."""
    greys = crop(ink.picture, solid.box)[1::STEP, 1::STEP]
    inside = cv2.erode(solid.mask, np.ones((3, 3), np.uint8), borderValue=(0,))
    return greys[inside[: len(greys), : greys.shape[1]] > 0]


def erase_solid(picture: Grey, solid: Solid, ink: Ink) -> None:
    """Paint out a solid, with its ragged edge and the tips of the letters that stick out from under it."""
    x_height = ink.writing.unit
    margin = STEP * round(x_height)
    patch = crop(picture, solid.box, margin)
    left, top = np.minimum(solid.box[:2], margin).astype(int)
    shape = np.zeros_like(patch)
    enlarged = solid.mask.repeat(STEP, axis=0).repeat(STEP, axis=1)[
        : len(patch) - top, : patch.shape[1] - left
    ]
    shape[top : top + len(enlarged), left : left + enlarged.shape[1]] = enlarged
    labels, stats = connected_components((patch <= ink.threshold).view(np.uint8))
    is_joined = np.bincount(labels[shape > 0], minlength=len(stats)) > 0
    is_joined[0] = True
    shape = dilated(shape, 2 * STEP + 2, 2 * STEP + 2)
    patch[(shape > 0) & is_joined[labels]] = ink.paper
    erased = (shape > 0) & is_joined[labels] & (labels > 0)
    labels, stats = connected_components((patch <= ink.threshold).view(np.uint8))
    count = len(stats)
    touches = np.bincount(labels[dilated(erased.view(np.uint8), 3, 3) > 0], minlength=count) > 0
    is_within = np.bincount(labels[dilated(shape, 1.5 * x_height, 0.5 * x_height) == 0], minlength=count) == 0
    patch[dilated((touches & is_within)[labels].view(np.uint8), 3, 3) > 0] = ink.paper


def split_into_rectangles(solid: Solid, ink: Ink) -> list[Numbers]:
    """Split a solid where its ends step in or out, as they do where the bars of several lines have merged."""
    x_height = ink.writing.unit / STEP
    if len(solid.mask) <= MAX_BAR_X_HEIGHTS * x_height:
        return [solid.box]
    changes = (solid.mask[1:] != solid.mask[:-1]).sum(axis=1)
    cuts = [0]
    for y in np.flatnonzero(changes > 1.5 * x_height).tolist():
        if y - cuts[-1] > 1.2 * x_height and len(solid.mask) - y > 1.2 * x_height:
            cuts.append(y + 1)
    parts = []
    for top, bottom in zip(cuts, [*cuts[1:], len(solid.mask)], strict=True):
        xs = np.flatnonzero(solid.mask[top:bottom].mean(axis=0) > 0.5).astype(np.float64)
        for run in cluster_intervals(xs, xs, x_height):
            part = np.array([xs[run[0]], top, xs[run[-1]] + 1, bottom])
            parts.append(part * STEP + np.tile(solid.box[:2], 2))
    return parts or [solid.box]


def find_rules_through(solid: Solid, ink: Ink) -> tuple[list[Numbers], list[Numbers]]:
    """Return the boxes of the horizontal rules of a table that a solid hides, and those of the vertical."""
    found: tuple[list[Numbers], list[Numbers]] = [], []
    margin, reach = 3 * STEP, round(1.8 * ink.writing.unit)
    for rules, picture, order in zip(
        found, (ink.picture, ink.picture.T), ([0, 1, 2, 3], [1, 0, 3, 2]), strict=True
    ):
        x0, y0, x1, y1 = solid.box[order] + np.array([-margin, -margin, margin, margin])
        ends = (crop(picture, (x, y0, x + reach, y1)) <= ink.threshold for x in (x0 - reach, x1))
        ys = np.flatnonzero(np.any([end.mean(axis=1) > 0.9 for end in ends], axis=0)) + max(y0, 0)
        rules += [np.array([x0, ys[it[0]], x1, ys[it[-1]] + 1])[order] for it in cluster_intervals(ys, ys, 2)]
    return found


def split_at_rules(
    box: Numbers, rules: tuple[list[Numbers], list[Numbers]], x_height: float
) -> list[Numbers]:
    """Return the part of a box that is in each of a table's cells."""
    ys = [box[1], *(rule[1] for rule in rules[0] if box[1] + x_height < rule[1] < box[3] - x_height), box[3]]
    xs = [box[0], *(rule[0] for rule in rules[1] if box[0] + x_height < rule[0] < box[2] - x_height), box[2]]
    inset = np.array([1, 0, -1, 0]) * min(x_height, (box[2] - box[0]) / 4) / 2
    return [np.array([x0, y0, x1, y1]) + inset for y0, y1 in pairwise(ys) for x0, x1 in pairwise(xs)]
