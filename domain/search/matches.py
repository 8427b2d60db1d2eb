"""What the search index holds and returns, and how its two rankings become one."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from heapq import nlargest
from typing import NamedTuple
from uuid import UUID

from domain.documents.kinds import DocumentKind, SectionKind

DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
UNRELATED_BELOW = 0.2
"""Cosine similarity. Every text is somebody's nearest neighbour; below this it is no answer."""

_VECTOR_SHARE_FOR_NAME, _VECTOR_SHARE_FOR_PROSE = 0.6, 0.8
_FEWEST_WORDS_OF_PROSE = 5
_ONE_KEPT_FOR_KEYWORDS_IN = 5


class MatchKind(StrEnum):
    KEYWORD = "KEYWORD"
    VECTOR = "VECTOR"


class HitKind(StrEnum):
    PASSAGE = "PASSAGE"
    FIGURE = "FIGURE"


class VectorSpace(NamedTuple):
    """Vectors can be compared only within one."""

    model: str
    dimensions: int

    def misfit(self, dimensions: int) -> str | None:
        if dimensions == self.dimensions:
            return None
        return (
            f"{self.model} now gives vectors of {dimensions} dimensions, but the index holds "
            f"{self.dimensions}. Run `leadline reindex`."
        )


@dataclass(frozen=True, slots=True)
class Scope:
    """What a search is limited to. None is no limit."""

    document_ids: frozenset[UUID] | None = None
    kinds: frozenset[DocumentKind] | None = None
    only: HitKind | None = None
    sections: frozenset[SectionKind] | None = None
    required: str = ""
    """Words that an entry must all have, in some form."""


EVERYTHING = Scope()


@dataclass(frozen=True, slots=True)
class Match:
    id: UUID
    score: float
    by: tuple[MatchKind, ...]
    text_hash: str | None = None
    """Of the text that was matched, which the database may have replaced since."""


def fuse(asked: str, keyword: Mapping[UUID, float], vector: Mapping[UUID, float], limit: int) -> list[Match]:
    """Best first, scored from 0 to 1. Unlike ranks, scaled scores keep a clear winner's lead."""
    vector = {id_: score - UNRELATED_BELOW for id_, score in vector.items() if score > UNRELATED_BELOW}
    scores: dict[UUID, dict[MatchKind, float]] = {}
    vector_share = _vector_share(asked) if keyword and vector else float(bool(vector))
    for kind, ranking, share in (
        (MatchKind.KEYWORD, keyword, 1 - vector_share),
        (MatchKind.VECTOR, vector, vector_share),
    ):
        best = max(ranking.values(), default=0) or 1
        for id_, score in ranking.items():
            scores.setdefault(id_, {})[kind] = share * score / best
    matches = [Match(id_, sum(parts.values()), tuple(parts)) for id_, parts in scores.items()]
    matches.sort(key=lambda match: (-match.score, match.id))
    # These may have the query word for word, which counts for more than any score here.
    sure = set(nlargest(limit // _ONE_KEPT_FOR_KEYWORDS_IN, keyword, key=lambda id_: (keyword[id_], id_)))
    others = set([match.id for match in matches if match.id not in sure][: limit - len(sure)])
    return [match for match in matches if match.id in sure or match.id in others]


def _vector_share(asked: str) -> float:
    """Who describes a thing seldom uses the drafter's words. Who gives a name or a number does."""
    is_prose = len(asked.split()) >= _FEWEST_WORDS_OF_PROSE and not any(map(str.isdigit, asked))
    return _VECTOR_SHARE_FOR_PROSE if is_prose else _VECTOR_SHARE_FOR_NAME
