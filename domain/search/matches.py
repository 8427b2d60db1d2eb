"""The search index's filters and results, and the fusion of its keyword and vector rankings."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from heapq import nlargest
from typing import NamedTuple
from uuid import UUID

from domain.documents.kinds import DocumentKind, SectionKind

DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
MIN_VECTOR_SIMILARITY = 0.2
"""The cosine similarity that a vector match must exceed.

Without a minimum, a vector search would return its nearest texts even if all were unrelated.
"""

# The weight of the vector ranking in the fused score. The keyword ranking has the rest.
_VECTOR_WEIGHT_FOR_TERMS = 0.6
_VECTOR_WEIGHT_FOR_PROSE = 0.8
_MIN_PROSE_WORDS = 5
# One result in this many is reserved for the best keyword matches.
_RESULTS_PER_KEYWORD_SLOT = 5


class MatchKind(StrEnum):
    """The way in which an index entry matched a query: by its words, or by its embedding."""

    KEYWORD = "KEYWORD"
    VECTOR = "VECTOR"


class HitKind(StrEnum):
    PASSAGE = "PASSAGE"
    FIGURE = "FIGURE"


class VectorSpace(NamedTuple):
    """An embedding model and its vector size. Only vectors of the same space can be compared."""

    model: str
    dimensions: int

    def dimension_error(self, dimensions: int) -> str | None:
        """Return an error message if vectors of this size do not fit the index, or else None."""
        if dimensions == self.dimensions:
            return None
        return (
            f"{self.model} now gives vectors of {dimensions} dimensions, but the index holds "
            f"{self.dimensions}. Run `leadline reindex`."
        )


@dataclass(frozen=True, slots=True)
class Scope:
    """The filters of a search. A filter that is None excludes nothing."""

    document_ids: frozenset[UUID] | None = None
    kinds: frozenset[DocumentKind] | None = None
    only: HitKind | None = None
    sections: frozenset[SectionKind] | None = None
    required: str = ""
    """The words that an index entry must all contain, in any inflection."""


EVERYTHING = Scope()


@dataclass(frozen=True, slots=True)
class IndexMatch:
    """An index entry that matched a query, with its score and the ways in which it matched."""

    id: UUID
    score: float
    by: tuple[MatchKind, ...]
    text_hash: str | None = None
    """The hash of the text that was indexed, for detecting an entry that is out of date."""
    other_readings: str = ""
    """The words that were indexed besides the text, as other readings of its words in doubt."""


def fuse_rankings(
    query: str, keyword: Mapping[UUID, float], vector: Mapping[UUID, float], limit: int
) -> list[IndexMatch]:
    """Merge keyword and vector scores into at most `limit` matches, best first, scored from 0 to 1.

    Each ranking is divided by its best score, and the two are added with weights. Unlike reciprocal rank
    fusion, this keeps a clear winner's lead. Vector scores up to `MIN_VECTOR_SIMILARITY` are dropped, and a
    fifth of the places are reserved for the best keyword matches.
    """
    vector = {
        id_: score - MIN_VECTOR_SIMILARITY for id_, score in vector.items() if score > MIN_VECTOR_SIMILARITY
    }
    scores: dict[UUID, dict[MatchKind, float]] = {}
    vector_weight = _vector_weight(query) if keyword and vector else float(bool(vector))
    for kind, ranking, weight in (
        (MatchKind.KEYWORD, keyword, 1 - vector_weight),
        (MatchKind.VECTOR, vector, vector_weight),
    ):
        best = max(ranking.values(), default=0) or 1
        for id_, score in ranking.items():
            scores.setdefault(id_, {})[kind] = weight * score / best
    matches = [IndexMatch(id_, sum(parts.values()), tuple(parts)) for id_, parts in scores.items()]
    matches.sort(key=lambda match: (-match.score, match.id))
    # Always keep the best keyword matches: they may contain the exact query, which outranks any score here.
    reserved = set(nlargest(limit // _RESULTS_PER_KEYWORD_SLOT, keyword, key=lambda id_: (keyword[id_], id_)))
    others = set([match.id for match in matches if match.id not in reserved][: limit - len(reserved)])
    return [match for match in matches if match.id in reserved or match.id in others]


def _vector_weight(query: str) -> float:
    """Return the weight of the vector ranking in the fused score.

    It is higher for a query in prose than for a name or a number, since a description of a thing seldom uses
    the same words as the document.
    """
    is_prose = len(query.split()) >= _MIN_PROSE_WORDS and not any(map(str.isdigit, query))
    return _VECTOR_WEIGHT_FOR_PROSE if is_prose else _VECTOR_WEIGHT_FOR_TERMS
