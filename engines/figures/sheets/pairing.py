"""Pairing of a sheet's labels with its drawings, over the whole sheet at once.

A label is often nearer to a neighbouring drawing than to its own. But each drawing has one label, and a
draftsman tends to put all the labels on the same side.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment  # type: ignore[import-untyped, unused-ignore]

from engines.layout.boxes import Boxes, Indices, Numbers

_DISTANCE_WEIGHT = 0.4
_SIDE_COSTS = np.array([0, 0, 0.25, 0.25])
"""The cost of a label below, above, right of and left of its drawing. The last two are less usual."""
_BREAK_OF_HABIT_COST = 1.0
"""The cost of a label that is on another side than most of its sheet's."""


def pair_labels(labels: Boxes, drawings: Boxes, distances: Numbers) -> tuple[Indices, float]:
    """Return the index of each drawing's label, and the cost of that pairing.

    There must be a label for each drawing. `distances` has a row for each label, with its distance to the ink
    of each drawing. Lengths are in hundredths of the page's longer side.
    """
    sides = _side_costs(labels, drawings)
    costs = np.minimum(sides, sides.min(axis=0) + _BREAK_OF_HABIT_COST) + _DISTANCE_WEIGHT * distances
    pairings = [(linear_sum_assignment(each.T), each.T) for each in costs]
    totals = [float(each[pairs].sum()) for pairs, each in pairings]
    return pairings[int(np.argmin(totals))][0][1], min(totals)


def offsets_from(drawings: Boxes, labels: Boxes) -> Numbers:
    """Return how far right and down labels are from drawings: 0 at the centre, and 1 just past the edge."""
    apart = labels[..., :2] + labels[..., 2:] - drawings[..., :2] - drawings[..., 2:]
    return np.asarray(apart / (labels[..., 2:] - labels[..., :2] + drawings[..., 2:] - drawings[..., :2]))


def _side_costs(labels: Boxes, drawings: Boxes) -> Numbers:
    """Return how badly each label is placed to be below, above, right of and left of each drawing."""
    x, y = np.moveaxis(offsets_from(drawings, labels[:, None]), -1, 0)
    along, across = np.array([y, -y, x, -x]), np.abs([x, x, y, y])
    # Beyond an offset of 1 across, the label is off the drawing's corner.
    off_centre = across + np.maximum(across - 1, 0)
    return np.asarray(1 - np.clip(along, -1, 1) + off_centre + _SIDE_COSTS[:, None, None])
