"""Pairs the figures of a document's new reading with those of its earlier one."""

from collections.abc import Sequence
from typing import NamedTuple

from domain.documents.content import Box

_LEAST_OVERLAP = 0.5


class Spot(NamedTuple):
    position: int
    blob: str | None
    page: int | None
    box: Box | None


def predecessors(new: Sequence[Spot], old: Sequence[Spot]) -> dict[int, int]:
    """By position. Each earlier figure has at most one successor: the one most nearly in its place."""
    by_page: dict[int | None, list[Spot]] = {}
    for spot in old:
        by_page.setdefault(spot.page, []).append(spot)
    fits = [
        (_fit(one, other), one.position, other.position) for one in new for other in by_page.get(one.page, ())
    ]
    paired: dict[int, int] = {}
    taken: set[int] = set()
    for fit, one, other in sorted(fits, reverse=True):
        if fit >= _LEAST_OVERLAP and one not in paired and other not in taken:
            paired[one] = other
            taken.add(other)
    return paired


def _fit(one: Spot, other: Spot) -> float:
    if one.box and other.box:
        return _overlap(one.box, other.box)
    return (one.blob == other.blob) + _LEAST_OVERLAP * (one.position == other.position)


def _overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = max(min(a.x1, b.x1) - max(a.x0, b.x0), 0) * max(min(a.y1, b.y1) - max(a.y0, b.y0), 0)
    union = (a.x1 - a.x0) * (a.y1 - a.y0) + (b.x1 - b.x0) * (b.y1 - b.y0) - shared
    return shared / union if union else 0
