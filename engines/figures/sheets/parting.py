"""Decides which label each piece of a sheet belongs to.

Each label takes one piece near it as a seed, and the rest join across the narrowest gaps first. A label often
stands nearer to a neighbour than to its own figure, so several choices of seeds are tried, and the one whose
figures look most like figures is kept.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from scipy.cluster.hierarchy import DisjointSet  # type: ignore[import-untyped, unused-ignore]

from engines.figures.sheets.geometry import covered
from engines.figures.sheets.pieces import Gap, Pieces
from engines.layout.boxes import Boxes, Indices, Numbers, as_boxes, centres, heights, hull, middles, widths

Seeds = tuple[int, ...]

# Lengths are in hundredths of the page.
_LEAST_SEED = 2.5
_LEAST_FIGURE = 7.0
_SCRAP = 3.0
_CLOSE = 1.0
_ROUNDS = 3


def part(pieces: Pieces, labels: Boxes) -> Indices:
    """The label of each piece. A label has none if it has no figure of its own, as when two figures touch."""
    owners = _best_parting(pieces, labels)
    spurious = min(
        _spurious(owners, pieces), key=lambda label: pieces.ink[owners == label].sum(), default=None
    )
    if spurious is None:
        return owners
    others = np.delete(np.arange(len(labels)), spurious)
    return others[part(pieces, labels[others])]


def _spurious(owners: Indices, pieces: Pieces) -> Iterator[int]:
    """The labels whose share is a mere scrap, or lies close inside another's."""
    figures = {int(label): hull(pieces.boxes[owners == label]) for label in np.unique(owners)}
    for label, box in figures.items() if len(figures) > 1 else ():
        own = owners == label
        gap = next(gap.width for gap in pieces.gaps if own[gap.one] != own[gap.other])
        is_inside = any(covered(box, other) > 0.9 for n, other in figures.items() if n != label)
        if (box[2:] - box[:2]).max() < _SCRAP or (is_inside and gap < _CLOSE):
            yield label


def _best_parting(pieces: Pieces, labels: Boxes) -> Indices:
    distances = np.array([pieces.distances(label) for label in labels])
    tree = _spanning(pieces.gaps, len(pieces.boxes))

    @cache
    def cost(seeds: Seeds) -> float:
        return _cost(_grow(seeds, tree), pieces, tree, labels, distances)

    choices = [_choices(pieces, label, far) for label, far in zip(labels, distances, strict=True)]
    # Draughtsmen keep to a habit: all labels below their figures, or all above.
    starts = [tuple(each[habit] for each in choices) for habit in range(3)]
    best = [min(starts, key=cost)] if len(labels) > 12 else starts
    for _ in range(_ROUNDS):
        for position, options in enumerate(choices):
            best = [min(_varied(seeds, position, options), key=cost) for seeds in best]
    return _grow(min(best, key=cost), tree)


def _varied(seeds: Seeds, position: int, options: Sequence[int]) -> Iterator[Seeds]:
    yield seeds
    for option in options:
        yield (*seeds[:position], option, *seeds[position + 1 :])


def _choices(pieces: Pieces, label: Numbers, distances: Numbers) -> list[int]:
    """The nearest sizeable piece above a label, below it, anywhere and to each side; then large ones."""
    sizes = np.maximum(widths(pieces.boxes), heights(pieces.boxes))
    far = distances + 100 * (sizes < _LEAST_SEED)
    x, y = centres(pieces.boxes) - centres(label[None]), middles(pieces.boxes) - middles(label[None])
    sides = [y < 0, y > 0, np.ones(len(x), np.bool_), x < -np.abs(y), x > np.abs(y)]
    nearest = [int(np.argmin(far + 1000 * ~side)) for side in sides]
    return [*nearest, *np.argsort(far + 100 * (sizes < _LEAST_FIGURE), kind="stable")[:3].tolist()]


def _spanning(gaps: Sequence[Gap], count: int) -> list[Gap]:
    """The narrowest gaps that join all pieces. No other gap is ever crossed."""
    joined = DisjointSet(range(count))
    return [gap for gap in gaps if joined.merge(gap.one, gap.other)]


def _grow(seeds: Seeds, tree: Sequence[Gap]) -> Indices:
    """Kruskal's algorithm, which here never joins two seeds."""
    joined = DisjointSet(range(len(tree) + 1))
    seeded = {seed: label for label, seed in reversed(list(enumerate(seeds)))}
    for gap in tree:
        roots = [root for root in (joined[gap.one], joined[gap.other]) if root in seeded]
        if len(roots) < 2:
            joined.merge(gap.one, gap.other)
            if roots:
                seeded[joined[gap.one]] = seeded.pop(roots[0])
    return np.array([seeded[joined[piece]] for piece in range(len(tree) + 1)], np.intp)


def _cost(owners: Indices, pieces: Pieces, tree: Sequence[Gap], labels: Boxes, distances: Numbers) -> float:
    """Low for sizeable figures that wide gaps part, each with its label close by and on the usual side."""
    served = np.unique(owners)
    figures = as_boxes(hull(pieces.boxes[owners == label]) for label in served)
    cuts = np.array([gap.width for gap in tree if owners[gap.one] != owners[gap.other]])
    reach = np.array([distances[label, owners == label].min() for label in served])
    sizes = np.maximum(widths(figures), heights(figures))
    inks = np.bincount(owners, pieces.ink)[served]
    overlap = sum(covered(figures, figure).sum() - 1 for figure in figures)
    return float(
        20 * (len(labels) - len(served))
        - 2 * np.log(cuts + 0.5).sum()
        + 0.25 * reach.sum()
        + np.maximum(_LEAST_FIGURE - sizes, 0).sum()
        + 4 * np.maximum(1 - inks / (0.15 * inks.mean()), 0).sum()
        + 3 * max(overlap, 0)
        + _misplacement(labels[served], figures)
    )


def _misplacement(labels: Boxes, figures: Boxes) -> float:
    """A label stands above or below its figure rather than beside it, and on the same side as the others."""
    down = (middles(labels) - middles(figures)) / np.maximum(heights(figures) / 2, 1)
    across = np.abs(centres(labels) - centres(figures)) / np.maximum(widths(figures) / 2, 1)
    down = np.clip(down, -1, 1)
    against_habit = min(np.maximum(down, 0).sum() + 0.2, np.maximum(-down, 0).sum())
    return float(1.5 * against_habit + (1 - np.abs(down)).sum() + 0.7 * np.minimum(across, 3).sum())
