"""Pairs the figures of a document's new revision with those of its earlier revision."""

from collections.abc import Sequence
from typing import NamedTuple

from domain.documents.content import Box

_MIN_MATCH_SCORE = 0.5


class FigureLocation(NamedTuple):
    """A figure's location: its index among its document's figures, its stored file, its page and its box."""

    position: int
    blob: str | None
    page: int | None
    box: Box | None


def match_predecessors(new: Sequence[FigureLocation], old: Sequence[FigureLocation]) -> dict[int, int]:
    """Return a map from each new figure's position to the position of the earlier figure that it replaces.

    The best matches are paired first, and each earlier figure has at most one successor. A new figure with no
    match is left out.
    """
    by_page: dict[int | None, list[FigureLocation]] = {}
    for spot in old:
        by_page.setdefault(spot.page, []).append(spot)
    scores = [
        (_match_score(one, other), one.position, other.position)
        for one in new
        for other in by_page.get(one.page, ())
    ]
    paired: dict[int, int] = {}
    taken: set[int] = set()
    for score, one, other in sorted(scores, reverse=True):
        if score >= _MIN_MATCH_SCORE and one not in paired and other not in taken:
            paired[one] = other
            taken.add(other)
    return paired


def _match_score(one: FigureLocation, other: FigureLocation) -> float:
    """Score how likely two figures from different revisions are to be the same figure.

    If both have a box, the score is the boxes' overlap. Otherwise it comes from having the same stored file
    and the same position.
    """
    if one.box and other.box:
        return _intersection_over_union(one.box, other.box)
    return (one.blob == other.blob) + _MIN_MATCH_SCORE * (one.position == other.position)


def _intersection_over_union(a: Box, b: Box) -> float:
    shared = max(min(a.x1, b.x1) - max(a.x0, b.x0), 0) * max(min(a.y1, b.y1) - max(a.y0, b.y0), 0)
    union = (a.x1 - a.x0) * (a.y1 - a.y0) + (b.x1 - b.x0) * (b.y1 - b.y0) - shared
    return shared / union if union else 0
