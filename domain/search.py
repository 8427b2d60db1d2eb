"""What the search index holds and returns, and how its two rankings become one."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

VECTOR_SHARE = 0.6
UNRELATED_BELOW = 0.2
"""Cosine similarity. Every text is somebody's nearest neighbour; below this it is no answer."""


class MatchKind(StrEnum):
    KEYWORD = "KEYWORD"
    VECTOR = "VECTOR"


@dataclass(frozen=True, slots=True)
class Match:
    id: UUID
    score: float
    by: tuple[MatchKind, ...]
    text_hash: str | None = None
    """Of the text that was matched, which the database may have replaced since."""


def fuse(keyword: Mapping[UUID, float], vector: Mapping[UUID, float]) -> list[Match]:
    """Best first, scored from 0 to 1. Unlike ranks, scaled scores keep a clear winner's lead."""
    vector = {id_: score - UNRELATED_BELOW for id_, score in vector.items() if score > UNRELATED_BELOW}
    scores: dict[UUID, dict[MatchKind, float]] = {}
    vector_share = VECTOR_SHARE if keyword and vector else float(bool(vector))
    for kind, ranking, share in (
        (MatchKind.KEYWORD, keyword, 1 - vector_share),
        (MatchKind.VECTOR, vector, vector_share),
    ):
        best = max(ranking.values(), default=0) or 1
        for id_, score in ranking.items():
            scores.setdefault(id_, {})[kind] = share * score / best
    matches = [Match(id_, sum(parts.values()), tuple(parts)) for id_, parts in scores.items()]
    return sorted(matches, key=lambda match: (-match.score, match.id))
