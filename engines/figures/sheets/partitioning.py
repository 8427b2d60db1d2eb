"""Partitioning of a sheet's pieces among its labels, by seeded region growing.

Each figure is grown from one piece (see `pieces`), its seed, and the other pieces join across the narrowest
gaps first. The regions are then paired with the labels (see `pairing`). Many choices of seeds are tried, and
the partition with the lowest cost is kept.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from engines.figures.sheets.geometry import enclosing_boxes, share_inside
from engines.figures.sheets.pairing import offsets_from, pair_labels
from engines.figures.sheets.parting import part_at_necks
from engines.figures.sheets.pieces import Pieces
from engines.layout.boxes import Boxes, Indices, Numbers, centre_xs, centre_ys, enclosing_box, heights, widths

Seeds = frozenset[int]
"""The pieces from which the figures are grown, one for each."""

# Sides and gaps are in hundredths of the page's longer side, and ink in their squares.
_MIN_USUAL_FIGURE_SIDE = 7.0
_MIN_FIGURE_SIDE = 3.0
_MIN_FIGURE_INK = 1.0
_MIN_NESTED_FIGURE_GAP = 1.0
_MAX_USUAL_DETOUR = 2.0
"""How much further a label may be from its own figure than from the nearest ink, without suspicion."""
_NECKS = ((3.0, 2.0), (4.5, 3.0), (10.0, 4.0))
"""The widths of neck at which touching figures are parted, each with how far the cost must then fall."""
_MIN_NESTED_SHARE = 0.9
_MIN_USUAL_INK_SHARE = 0.15
"""The least ink that a figure usually has, as a share of the mean of its sheet's figures."""
_MIN_USUAL_LABEL_OFFSET = 0.5
_SEARCH_ROUNDS = 3

# The weights in a partition's cost. A label with no figure is better than a row of labels that each have
# their neighbour's.
_UNUSED_LABEL_COST = 8
_GAP_WEIGHT = 2
_LITTLE_INK_WEIGHT = 3
_OVERLAP_WEIGHT = 3


class Partition(NamedTuple):
    pieces: Pieces
    owners: Indices
    """The index of each piece's label."""
    cost: float


def partition(pieces: Pieces, labels: Boxes) -> tuple[Pieces, Indices]:
    """Return the pieces, parted where figures touch, and the index of the label that owns each.

    A label owns no piece if it has no figure of its own.
    """
    best = _search(pieces, labels)
    may_touch = _may_touch(best, labels)
    for width, gain in _NECKS:
        if may_touch and (parted := part_at_necks(best.pieces, width)):
            other = _search(parted, labels)
            if other.cost < best.cost - gain and _is_sound(other, best, labels):
                best = other
        # A wide neck is as often within one figure, so it is cut only for a label that has none.
        may_touch = len(np.unique(best.owners)) < len(labels)
    pieces, owners, kept = best.pieces, best.owners, np.arange(len(labels))
    while spurious := _find_spurious_labels(owners, pieces):
        kept = kept[kept != spurious[np.bincount(owners, pieces.ink)[spurious].argmin()]]
        owners = kept[_search(pieces, labels[kept]).owners]
    return pieces, owners


def _may_touch(found: Partition, labels: Boxes) -> bool:
    """Return whether a label has little ink or a distant figure, as it has if its own touches another."""
    inks = np.bincount(found.owners, found.pieces.ink, len(labels))
    return bool(inks.min() < _MIN_USUAL_INK_SHARE * inks.mean()) or any(
        distances[found.owners == n].min() > distances.min() + _MAX_USUAL_DETOUR
        for n, distances in enumerate(map(found.pieces.distances, labels))
    )


def _is_sound(parted: Partition, before: Partition, labels: Boxes) -> bool:
    """Return whether parting made only real figures, and none with its new label in the middle of it."""
    gained = np.setdiff1d(parted.owners, before.owners)
    figures = enclosing_boxes(parted.pieces.boxes, parted.owners)[gained]
    is_outside = np.abs(offsets_from(figures, labels[gained])).max(axis=-1) > _MIN_USUAL_LABEL_OFFSET
    return bool(is_outside.all()) and not _find_spurious_labels(parted.owners, parted.pieces)


def _find_spurious_labels(owners: Indices, pieces: Pieces) -> list[int]:
    """Return the labels whose share of the pieces is not a real figure.

    Either it is too small, or it lies inside another figure's box and almost touches other ink.
    """
    figures = {int(label): enclosing_box(pieces.boxes[owners == label]) for label in np.unique(owners)}
    found = []
    for label, box in figures.items() if len(figures) > 1 else ():
        own = owners == label
        gap = next(gap.width for gap in pieces.gaps if own[gap.one] != own[gap.other])
        is_inside = any(
            share_inside(box, other) > _MIN_NESTED_SHARE for n, other in figures.items() if n != label
        )
        is_small = (box[2:] - box[:2]).max() < _MIN_FIGURE_SIDE or pieces.ink[own].sum() < _MIN_FIGURE_INK
        if is_small or (is_inside and gap < _MIN_NESTED_FIGURE_GAP):
            found.append(label)
    return found


def _search(pieces: Pieces, labels: Boxes) -> Partition:
    """Return the partition with the lowest cost that changing one seed at a time leads to."""
    distances = np.array([pieces.distances(label) for label in labels])
    choices = np.array([_candidate_seeds(pieces, *each) for each in zip(labels, distances, strict=True)])
    gaps = np.array([gap.width for gap in pieces.tree])
    ones, others = np.array([gap[1:] for gap in pieces.tree], np.intp).reshape(-1, 2).T
    judged: dict[bytes, Partition] = {}

    @cache
    def grow(seeds: Seeds) -> Partition:
        regions = pieces.grow({seed: n for n, seed in enumerate(seeds)})
        is_cut = regions[ones] != regions[others]
        # Many choices of seeds give the same regions.
        if (key := is_cut.tobytes()) not in judged:
            judged[key] = _judge(pieces, regions, gaps[is_cut], labels, distances)
        return judged[key]

    def cost(seeds: Seeds) -> float:
        return grow(seeds).cost

    best = min(map(Seeds, choices.T.tolist()), key=cost)
    for _ in range(_SEARCH_ROUNDS):
        before = best
        for candidate in np.unique(choices).tolist():
            best = min(_vary_seeds(best, candidate, len(labels)), key=cost)
        if best == before:
            break
    return grow(best)


def _vary_seeds(seeds: Seeds, candidate: int, most: int) -> Iterator[Seeds]:
    """Yield the seeds as they are, and then with a candidate removed, added, or put in place of each."""
    yield seeds
    if 0 < len(toggled := seeds ^ {candidate}) <= most:
        yield toggled
    if candidate not in seeds:
        yield from (toggled - {seed} for seed in seeds)


def _candidate_seeds(pieces: Pieces, label: Numbers, distances: Numbers) -> list[int]:
    """Return the pieces from which a label's figure might be grown.

    The first four are the nearest above the label, below it, to its left and to its right. The last two are
    the nearest large pieces.
    """
    sizes = np.maximum(widths(pieces.boxes), heights(pieces.boxes))
    x, y = centre_xs(pieces.boxes) - centre_xs(label[None]), centre_ys(pieces.boxes) - centre_ys(label[None])
    nearest = [int(np.argmin(distances + 1000 * ~side)) for side in (y < 0, y > 0, x < -abs(y), x > abs(y))]
    large = np.argsort(distances + 1000 * (sizes < _MIN_USUAL_FIGURE_SIDE), kind="stable")
    return [*nearest, *np.resize(large, 2).tolist()]


def _judge(pieces: Pieces, regions: Indices, cuts: Numbers, labels: Boxes, distances: Numbers) -> Partition:
    """Pair regions with labels, and return that partition with its cost.

    The cost is low when every label has a sizeable figure, the gaps that are `cuts` between the figures are
    wide, the figures do not overlap, and the labels are well placed.
    """
    figures, inks = enclosing_boxes(pieces.boxes, regions), np.bincount(regions, pieces.ink)
    order = np.argsort(regions, kind="stable")
    starts = np.searchsorted(regions[order], np.arange(len(figures)))
    paired, placing = pair_labels(labels, figures, np.minimum.reduceat(distances[:, order], starts, axis=1))
    cost = (
        _UNUSED_LABEL_COST * (len(labels) - len(figures))
        - _GAP_WEIGHT * np.log(cuts + 0.5).sum()
        + np.maximum(_MIN_USUAL_FIGURE_SIDE - np.maximum(widths(figures), heights(figures)), 0).sum()
        + _LITTLE_INK_WEIGHT * np.maximum(1 - inks / (_MIN_USUAL_INK_SHARE * inks.mean()), 0).sum()
        + _OVERLAP_WEIGHT * max(share_inside(figures[:, None], figures).sum() - len(figures), 0)
        + placing
    )
    return Partition(pieces, paired[regions], float(cost))
