"""Partitioning of a sheet's pieces among its labels, by seeded region growing.

A piece is a group of strokes that must belong to one figure (see `pieces`). Each label takes one nearby piece
as its seed, and the other pieces join across the narrowest gaps first. A label is often nearer to a
neighbouring figure than to its own, so several choices of seeds are tried, and the partition with the lowest
cost is kept.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from engines.figures.sheets.geometry import share_inside
from engines.figures.sheets.parting import part_at_necks
from engines.figures.sheets.pieces import Pieces
from engines.layout.boxes import (
    Boxes,
    Indices,
    Numbers,
    as_boxes,
    centre_xs,
    centre_ys,
    enclosing_box,
    heights,
    widths,
)

Seeds = tuple[int, ...]
"""For each label, the index of the piece from which its figure is grown."""

# Sides and gaps are in hundredths of the page's longer side.
_MIN_USUAL_FIGURE_SIDE = 7.0
_MIN_FIGURE_SIDE = 3.0
_MIN_NESTED_FIGURE_GAP = 1.0
_SEARCH_ROUNDS = 3
_MIN_USUAL_INK_SHARE = 0.15
"""The least ink that a figure usually has, as a share of the mean of its sheet's figures."""
_MIN_GAIN_FROM_PARTING = 1.0
_MIN_NESTED_SHARE = 0.9
_MAX_LABELS_FOR_FULL_SEARCH = 12


def partition(pieces: Pieces, labels: Boxes) -> tuple[Pieces, Indices]:
    """Return the pieces, parted where figures touch, and the index of the label that owns each.

    A label owns no piece if it has no figure of its own.
    """
    owners, cost = _search_partitions(pieces, labels)
    if _has_starved_label(owners, pieces, len(labels)) and (parted := part_at_necks(pieces)):
        parted_owners, parted_cost = _search_partitions(parted, labels)
        if parted_cost < cost - _MIN_GAIN_FROM_PARTING:
            pieces, owners = parted, parted_owners
    kept = np.arange(len(labels))
    while spurious := list(_find_spurious_labels(owners, pieces)):
        kept = kept[kept != min(spurious, key=lambda label: pieces.ink[owners == label].sum())]
        owners = kept[_search_partitions(pieces, labels[kept])[0]]
    return pieces, owners


def _has_starved_label(owners: Indices, pieces: Pieces, count: int) -> bool:
    """Return whether a label has much less ink than the others, as it has if its figure touches another."""
    inks = np.bincount(owners, pieces.ink, count)
    return bool(inks.min() < 2 * _MIN_USUAL_INK_SHARE * inks.mean())


def _find_spurious_labels(owners: Indices, pieces: Pieces) -> Iterator[int]:
    """Yield the labels whose share of the pieces is not a real figure.

    Either it is too small, or it lies inside another figure's box and almost touches other ink.
    """
    figures = {int(label): enclosing_box(pieces.boxes[owners == label]) for label in np.unique(owners)}
    for label, box in figures.items() if len(figures) > 1 else ():
        own = owners == label
        gap = next(gap.width for gap in pieces.gaps if own[gap.one] != own[gap.other])
        is_inside = any(
            share_inside(box, other) > _MIN_NESTED_SHARE for n, other in figures.items() if n != label
        )
        if (box[2:] - box[:2]).max() < _MIN_FIGURE_SIDE or (is_inside and gap < _MIN_NESTED_FIGURE_GAP):
            yield label


def _search_partitions(pieces: Pieces, labels: Boxes) -> tuple[Indices, float]:
    """Search for the partition with the lowest cost. Return the index of each piece's label, and the cost.

    The search is local: it changes the seed of one label at a time.
    """
    distances = np.array([pieces.distances(label) for label in labels])

    @cache
    def cost(seeds: Seeds) -> float:
        return _partition_cost(_grow_regions(seeds, pieces), pieces, labels, distances)

    choices = [_candidate_seeds(pieces, label, far) for label, far in zip(labels, distances, strict=True)]
    # A sheet usually keeps one convention, so start with all figures above their labels, below, or nearest.
    starts = [tuple(each[convention] for each in choices) for convention in range(3)]
    best = [min(starts, key=cost)] if len(labels) > _MAX_LABELS_FOR_FULL_SEARCH else starts
    for _ in range(_SEARCH_ROUNDS):
        for position, options in enumerate(choices):
            best = [min(_vary_seed(seeds, position, options), key=cost) for seeds in best]
    seeds = min(best, key=cost)
    return _grow_regions(seeds, pieces), cost(seeds)


def _vary_seed(seeds: Seeds, position: int, options: Sequence[int]) -> Iterator[Seeds]:
    """Yield the seeds as they are, and then with each option in place of the one at `position`."""
    yield seeds
    for option in options:
        yield (*seeds[:position], option, *seeds[position + 1 :])


def _candidate_seeds(pieces: Pieces, label: Numbers, distances: Numbers) -> list[int]:
    """Return the pieces from which a label's figure might be grown.

    The first five are the nearest piece above the label, below it, in any direction, to its left and
    to its right. The last three are the nearest large pieces.
    """
    sizes = np.maximum(widths(pieces.boxes), heights(pieces.boxes))
    x, y = centre_xs(pieces.boxes) - centre_xs(label[None]), centre_ys(pieces.boxes) - centre_ys(label[None])
    sides = [y < 0, y > 0, np.ones(len(x), np.bool_), x < -np.abs(y), x > np.abs(y)]
    nearest = [int(np.argmin(distances + 1000 * ~side)) for side in sides]
    return [*nearest, *np.argsort(distances + 100 * (sizes < _MIN_USUAL_FIGURE_SIDE), kind="stable")[:3].tolist()]


def _grow_regions(seeds: Seeds, pieces: Pieces) -> Indices:
    """Return the index of each piece's label. Of several labels with the same seed, the first gets it."""
    return pieces.grow({seed: label for label, seed in reversed(list(enumerate(seeds)))})


def _partition_cost(
    owners: Indices, pieces: Pieces, labels: Boxes, distances: Numbers
) -> float:
    """Return the cost of a partition.

    It is low when every label has a sizeable figure, the figures are separated by wide gaps and do not
    overlap, and each label is close to its figure and on the usual side.
    """
    used = np.unique(owners)
    figures = as_boxes(enclosing_box(pieces.boxes[owners == label]) for label in used)
    cuts = np.array([gap.width for gap in pieces.tree if owners[gap.one] != owners[gap.other]])
    label_distances = np.array([distances[label, owners == label].min() for label in used])
    sizes = np.maximum(widths(figures), heights(figures))
    inks = np.bincount(owners, pieces.ink)[used]
    overlap = sum(share_inside(figures, figure).sum() - 1 for figure in figures)
    return float(
        20 * (len(labels) - len(used))
        - 2 * np.log(cuts + 0.5).sum()
        + 0.25 * label_distances.sum()
        + np.maximum(_MIN_USUAL_FIGURE_SIDE - sizes, 0).sum()
        + 4 * np.maximum(1 - inks / (_MIN_USUAL_INK_SHARE * inks.mean()), 0).sum()
        + 3 * max(overlap, 0)
        + _label_position_cost(labels[used], figures)
    )


def _label_position_cost(labels: Boxes, figures: Boxes) -> float:
    """Return a penalty for labels in unusual positions.

    It is lowest when the labels are centred, and are all below their figures or all above them.
    """
    down = (centre_ys(labels) - centre_ys(figures)) / np.maximum(heights(figures) / 2, 1)
    across = np.abs(centre_xs(labels) - centre_xs(figures)) / np.maximum(widths(figures) / 2, 1)
    down = np.clip(down, -1, 1)
    inconsistency = min(np.maximum(down, 0).sum() + 0.2, np.maximum(-down, 0).sum())
    return float(1.5 * inconsistency + (1 - np.abs(down)).sum() + 0.7 * np.minimum(across, 3).sum())
