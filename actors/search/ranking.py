"""Turns the index's matches into hits: checks them against the query, merges duplicates and ranks them.

There is no reranker. A small cross-encoder put no more answers in the first five, and cost 4 CPU seconds a
query.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from uuid import UUID

from domain.documents.citations import overlapping_spans
from domain.documents.content import Block, BlockKind
from domain.search.matches import IndexMatch
from domain.search.other_readings import best_marks, versions
from domain.search.queries import Query, QueryMarks
from domain.search.same_passage import Wording
from domain.text.spans import Span
from domain.text.words import Token, tokens
from engines import sentences
from storage.models import Chunk, Image
from storage.queries.searchable import Searchable

SectionSpans = Mapping[UUID, Sequence[Span]]
"""The spans of text that a search is limited to, by document id."""

# A pin cite is extended to a sentence's boundary only if that is within this many characters.
_MAX_PIN_EXTENSION = 300
# Two passages are near-duplicates if they share more than this fraction of their word pairs.
_NEAR_DUPLICATE_OVERLAP = 0.6
# A score is multiplied by these: once if it nearly repeats a better hit, and once for each better hit from
# the same page or document.
_REPEAT_FACTOR, _SAME_PAGE_FACTOR, _SAME_DOCUMENT_FACTOR = 0.75, 0.8, 0.95
_MAX_HITS_COMPARED = 50


@dataclass(frozen=True)
class Hit:
    """One search result. `others` are the hits for the same passage in other documents."""

    found: Searchable
    match: IndexMatch
    marks: QueryMarks
    others: tuple["Hit", ...] = ()

    @cached_property
    def pin(self) -> Span:
        """The span of `found.text` to cite: the exact match, or else the best-matching sentences."""
        text, core = self.found.text, self.marks.core
        if core is None or self.marks.is_literal:
            return core or Span(0, len(text))
        start = found + 2 if (found := text.rfind("\n\n", 0, core.start)) >= 0 else 0
        end = found if (found := text.find("\n\n", core.end)) >= 0 else len(text)
        around = overlapping_spans(
            list(sentences.split(text, [Block(BlockKind.PARAGRAPH, start, end)])), *core
        ) or [core]
        first, last = around[0].start, around[-1].end
        return Span(
            first if core.start - first < _MAX_PIN_EXTENSION else core.start,
            last if last - core.end < _MAX_PIN_EXTENSION else core.end,
        )

    @cached_property
    def wording(self) -> Wording:
        """The words around the match, by which the same passage is recognised in another document."""
        return Wording.of(self.found.text, self.marks.core or Span(0, len(self.found.text)))


def best(
    query: Query, found: Sequence[tuple[Searchable, IndexMatch]], sections: SectionSpans | None, limit: int
) -> tuple[list[Hit], int]:
    """Return the best `limit` hits, and the total number of hits.

    Each returned hit has its `pin` computed here, so that the event loop need not do it.
    """
    hits = rank(query, found, sections)
    for hit in hits[:limit]:
        for each in (hit, *hit.others):
            _ = each.pin
    return hits[:limit], len(hits)


def rank(
    query: Query, found: Sequence[tuple[Searchable, IndexMatch]], sections: SectionSpans | None
) -> list[Hit]:
    """Return the matches that satisfy a query as hits, best first. Exact matches rank above similar text."""
    searched = [versions(query, _searched_tokens(each, sections), each.doubts) for each, _ in found]
    stems = query.stems
    counts = Counter(stem for own in searched for stem in stems & {each.stem for each in chain(*own)})
    weights = {stem: math.log(1 + len(found) / count) for stem, count in counts.items()}
    marked = (
        (*pair, best_marks(query, own, weights)) for pair, own in zip(found, searched, strict=True) if own[0]
    )
    hits = [Hit(each, match, marks) for each, match, marks in marked if marks]
    if any(hit.marks.exactness for hit in hits):
        scores = ((hit, (hit.match.score + hit.marks.exactness) / 2) for hit in hits)
        hits = [replace(hit, match=replace(hit.match, score=score)) for hit, score in scores]
    hits = _best_first(_demote_near_duplicates(_merge_duplicates(_best_first(hits))))
    is_of_one_document = len({hit.found.document.id for hit in hits}) == 1
    return hits if is_of_one_document else _best_first(_demote_same_source(hits))


def _demote_near_duplicates(hits: Sequence[Hit]) -> Iterator[Hit]:
    """Lower the score of each hit that nearly repeats a better one, so that new material ranks higher.

    A literal match, such as of a quoted phrase, keeps its score. `hits` must be sorted best first.
    """
    seen: list[set[tuple[str, str]]] = []
    for hit in hits:
        bigrams = set(pairwise(hit.wording.passage))
        if any(len(bigrams & each) > _NEAR_DUPLICATE_OVERLAP * len(bigrams | each) for each in seen):
            yield _demote(hit, _REPEAT_FACTOR)
        else:
            seen = [*seen, bigrams][:_MAX_HITS_COMPARED]
            yield hit


def _demote_same_source(hits: Sequence[Hit]) -> Iterator[Hit]:
    """Lower each hit's score once for every better hit from the same document, and more for the same page.

    This spreads the results over more sources. A literal match, such as of a quoted phrase, keeps its score.
    `hits` must be sorted best first.
    """
    documents, pages = Counter[UUID](), Counter[tuple[UUID, int | None]]()
    for hit in hits:
        document, page = hit.found.document.id, hit.found.subject.place.page
        yield _demote(
            hit, _SAME_DOCUMENT_FACTOR ** documents[document] * _SAME_PAGE_FACTOR ** pages[document, page]
        )
        documents[document] += 1
        pages[document, page] += page is not None


def _demote(hit: Hit, factor: float) -> Hit:
    """Multiply a hit's score by a factor, unless the hit is a literal match."""
    if hit.marks.is_literal:
        return hit
    return replace(hit, match=replace(hit.match, score=hit.match.score * factor))


def _best_first(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: -hit.match.score)


def _searched_tokens(found: Searchable, sections: SectionSpans | None) -> list[Token]:
    """Return the tokens of a candidate's text that the query may match.

    If the search is limited to some sections, a chunk's tokens outside them are left out.
    """
    if sections is None or not isinstance(found.subject, Chunk):
        return tokens(found.text)
    shift, within = found.subject.start, sections.get(found.document.id, ())
    return [
        each for each in tokens(found.text) if overlapping_spans(within, shift + each.start, shift + each.end)
    ]


def _merge_duplicates(hits: Sequence[Hit]) -> list[Hit]:
    """Merge the hits for one diagram, or for the same passage in different documents, into one hit each."""
    groups: list[list[Hit]] = []
    alike: dict[object, list[list[Hit]]] = {}
    for hit in hits:
        subject = hit.found.subject
        key = subject.diagram_id if isinstance(subject, Image) else hit.wording.passage
        if group := next((each for each in alike.setdefault(key, []) if _is_duplicate(hit, each)), None):
            group.append(hit)
        else:
            groups.append([hit])
            alike[key].append(groups[-1])
    return list(map(_merge_group, groups))


def _is_duplicate(hit: Hit, group: Sequence[Hit]) -> bool:
    """Return whether a hit duplicates the hits in a group, with which it shares a diagram or matched words.

    A figure always does. A passage does only if it has the same wording as every member, and none of them
    comes from its own document.
    """
    if isinstance(hit.found.subject, Image):
        return True
    return all(
        each.found.document.id != hit.found.document.id
        and (each.found.text == hit.found.text or each.wording.is_same_as(hit.wording))
        for each in group
    )


def _merge_group(group: Sequence[Hit]) -> Hit:
    """Return one hit for a group of duplicates, with the best score among them.

    The copy that was ingested first is shown. For a figure, a drawing sheet is preferred to a cover.
    """
    best = group[0]
    if isinstance(best.found.subject, Image):
        sheets = [each for each in group if not getattr(each.found.subject, "cover", False)] or group
        same = (each for each in sheets if each.found.text == sheets[0].found.text)
        return replace(min(same, key=_arrival_order), match=best.match)
    first, *others = sorted(group, key=_arrival_order)
    return replace(first, match=best.match, others=tuple(others))


def _arrival_order(hit: Hit) -> tuple[int, int]:
    return hit.found.document.seq, hit.found.subject.position
