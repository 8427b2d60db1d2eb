"""Turns the index's matches into hits: checked, pinned to their lines, ranked and folded."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from uuid import UUID

from domain.documents.citations import touched
from domain.documents.content import Block, BlockKind
from domain.search.matches import Match
from domain.search.queries import Marks, Query
from domain.search.same_passage import Wording
from domain.text.spans import Span
from domain.text.words import Token, tokens
from engines import sentences
from storage.models import Chunk, Image
from storage.queries.searchable import Searchable

Stretches = Mapping[UUID, Sequence[Span]]
"""By document: the parts of its text that are searched."""

_FARTHEST = 300
_NEARLY_SAME = 0.6
# What a score keeps: once for repeating a better hit, and for each better hit from its page or its document.
_REPEATED, _SAME_PAGE, _SAME_DOCUMENT = 0.75, 0.8, 0.95
_MOST_COMPARED = 50


@dataclass(frozen=True)
class Hit:
    """`others` are the same passage in other documents."""

    found: Searchable
    match: Match
    marks: Marks
    others: tuple["Hit", ...] = ()

    @cached_property
    def pin(self) -> Span:
        """In `found.text`: the very words that were asked for, or the sentences with most of them."""
        text, core = self.found.text, self.marks.core
        if core is None or self.marks.is_literal:
            return core or Span(0, len(text))
        start = found + 2 if (found := text.rfind("\n\n", 0, core.start)) >= 0 else 0
        end = found if (found := text.find("\n\n", core.end)) >= 0 else len(text)
        around = touched(list(sentences.split(text, [Block(BlockKind.PARAGRAPH, start, end)])), *core) or [
            core
        ]
        first, last = around[0].start, around[-1].end
        return Span(
            first if core.start - first < _FARTHEST else core.start,
            last if last - core.end < _FARTHEST else core.end,
        )

    @cached_property
    def wording(self) -> Wording:
        return Wording.of(self.found.text, self.marks.core or Span(0, len(self.found.text)))


def best(
    query: Query, found: Sequence[tuple[Searchable, Match]], stretches: Stretches | None, limit: int
) -> tuple[list[Hit], int]:
    """Returns the best hits and how many there are. Each has its pin worked out, to spare the event loop."""
    hits = rank(query, found, stretches)
    for hit in hits[:limit]:
        for each in (hit, *hit.others):
            _ = each.pin
    return hits[:limit], len(hits)


def rank(query: Query, found: Sequence[tuple[Searchable, Match]], stretches: Stretches | None) -> list[Hit]:
    """What has the query word for word comes before all that is only like it."""
    searched = [_searched(each, stretches) for each, _ in found]
    stems = query.stems
    counts = Counter(stem for among in searched for stem in stems & {each.stem for each in among})
    weights = {stem: math.log(1 + len(found) / count) for stem, count in counts.items()}
    marked = (
        (*pair, query.marks(among, weights)) for pair, among in zip(found, searched, strict=True) if among
    )
    hits = [Hit(each, match, marks) for each, match, marks in marked if marks]
    if any(hit.marks.exactness for hit in hits):
        scores = ((hit, (hit.match.score + hit.marks.exactness) / 2) for hit in hits)
        hits = [replace(hit, match=replace(hit.match, score=score)) for hit, score in scores]
    hits = _best_first(_repeats_lowered(_folded(_best_first(hits))))
    is_of_one_document = len({hit.found.document.id for hit in hits}) == 1
    return hits if is_of_one_document else _best_first(_crowds_lowered(hits))


def _repeats_lowered(hits: Sequence[Hit]) -> Iterator[Hit]:
    """What nearly repeats a better hit stays a hit of its own, but makes way for new ones."""
    seen: list[set[tuple[str, str]]] = []
    for hit in hits:
        own = set(pairwise(hit.wording.passage))
        if any(len(own & each) > _NEARLY_SAME * len(own | each) for each in seen):
            yield _lowered(hit, _REPEATED)
        else:
            seen = [*seen, own][:_MOST_COMPARED]
            yield hit


def _crowds_lowered(hits: Sequence[Hit]) -> Iterator[Hit]:
    """The reader will open that page, or that document, for the better hit anyway."""
    documents, pages = Counter[UUID](), Counter[tuple[UUID, int | None]]()
    for hit in hits:
        document, page = hit.found.document.id, hit.found.subject.place.page
        yield _lowered(hit, _SAME_DOCUMENT ** documents[document] * _SAME_PAGE ** pages[document, page])
        documents[document] += 1
        pages[document, page] += page is not None


def _lowered(hit: Hit, share: float) -> Hit:
    if hit.marks.is_literal:
        return hit
    return replace(hit, match=replace(hit.match, score=hit.match.score * share))


def _best_first(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: -hit.match.score)


def _searched(found: Searchable, stretches: Stretches | None) -> list[Token]:
    if stretches is None or not isinstance(found.subject, Chunk):
        return tokens(found.text)
    shift, within = found.subject.start, stretches.get(found.document.id, ())
    return [each for each in tokens(found.text) if touched(within, shift + each.start, shift + each.end)]


def _folded(hits: Sequence[Hit]) -> list[Hit]:
    """A figure is one hit wherever it recurs, and so is a passage."""
    groups: list[list[Hit]] = []
    alike: dict[object, list[list[Hit]]] = {}
    for hit in hits:
        subject = hit.found.subject
        key = subject.diagram_id if isinstance(subject, Image) else hit.wording.passage
        if group := next((each for each in alike.setdefault(key, []) if _belongs(hit, each)), None):
            group.append(hit)
        else:
            groups.append([hit])
            alike[key].append(groups[-1])
    return list(map(_as_one, groups))


def _belongs(hit: Hit, group: Sequence[Hit]) -> bool:
    if isinstance(hit.found.subject, Image):
        return True
    return all(
        each.found.document.id != hit.found.document.id
        and (each.found.text == hit.found.text or each.wording.is_same_as(hit.wording))
        for each in group
    )


def _as_one(group: Sequence[Hit]) -> Hit:
    """Shown from a sheet rather than a cover; and of the same words, from those that arrived first."""
    best = group[0]
    if isinstance(best.found.subject, Image):
        sheets = [each for each in group if not getattr(each.found.subject, "cover", False)] or group
        same = (each for each in sheets if each.found.text == sheets[0].found.text)
        return replace(min(same, key=_arrival), match=best.match)
    first, *others = sorted(group, key=_arrival)
    return replace(first, match=best.match, others=tuple(others))


def _arrival(hit: Hit) -> tuple[int, int]:
    return hit.found.document.seq, hit.found.subject.position
