"""Answers a search: the index proposes, and the database has the last word."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import structlog

from actors.runtime.compute import compute
from actors.runtime.embedders import may_embed
from actors.runtime.services import Services
from actors.search import indexing
from actors.search.ranking import Hit, Stretches, best
from domain.errors import ErrorCode, Refusal, Unavailable
from domain.llm.designations import QUOTATION_WORDS, quotes_any
from domain.search import queries
from domain.search.matches import EVERYTHING, Match, Scope
from domain.search.queries import Query
from domain.text.normalisation import content_hash, normalise
from domain.text.spans import Span
from domain.text.words import words
from domain.work import Step
from storage.index import Question
from storage.models import Corpus, Document, Patent, Work
from storage.queries import designated, searchable
from storage.queries.batches import ROWS_AT_ONCE
from storage.queries.generations import of_current_generation
from storage.queries.searchable import Searchable

LONGEST_QUERY = 4000
MOST_EXAMINED = 10_000
_FEWEST = 50
_SPARE = 4

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Limits:
    scope: Scope = EVERYTHING
    published_before: date | None = None


@dataclass(frozen=True, slots=True)
class Results:
    """`truncated` says that there are further hits, or that some candidates were never examined."""

    hits: Sequence[Hit] = ()
    truncated: bool = False


async def search(
    services: Services,
    corpus: Corpus,
    text: str,
    limit: int,
    limits: Limits | None = None,
    *,
    by_meaning: bool = True,
) -> Sequence[Hit]:
    """Returns the best hits, for a caller that wants no more than those."""
    return (await results(services, corpus, text, limit, limits, by_meaning=by_meaning)).hits


async def results(
    services: Services,
    corpus: Corpus,
    text: str,
    limit: int,
    limits: Limits | None = None,
    *,
    by_meaning: bool = True,
) -> Results:
    """Returns the best hits, and whether there may be more. Only `by_meaning` is the query embedded."""
    if len(text) > LONGEST_QUERY:
        raise Refusal(ErrorCode.INVALID, f"A query has at most {LONGEST_QUERY:,} characters.")
    query = queries.parse(normalise(text))
    if not query.plain:
        return Results()
    scope = replace(await _scope(corpus, limits or Limits()), required=query.required)
    embeds = by_meaning and not await _quotes_designated(services, corpus, query)
    vector = await asyncio.to_thread(_vector, services, corpus, query.plain) if embeds else None
    question = Question(query.keywords, vector, scope)
    async with indexing.repairing(services, corpus.edition):
        found = await _examine(services, corpus, query, question, limit)
    if not found.hits and (now := await Corpus.get(id=corpus.id)).edition != corpus.edition:
        # That edition was just dropped.
        return await results(services, now, text, limit, limits, by_meaning=by_meaning)
    return found


async def _quotes_designated(services: Services, corpus: Corpus, query: Query) -> bool:
    """Return whether embedding the query would take a designated document's words to an outside model."""
    stays_in = services.model.of(corpus).is_local or corpus.designated_to_outside_models
    if stays_in or len(words(query.plain)) < QUOTATION_WORDS:
        return False
    if not (ids := await designated.possible_ids(corpus)):
        return False
    matches = await services.index.search(corpus.edition, Question(query.keywords, None, Scope(ids)), _FEWEST)
    found = await searchable.by_ids(corpus.id, [match.id for match in matches])
    return await asyncio.to_thread(quotes_any, query.plain, [each.text for each in found.values()])


async def _scope(corpus: Corpus, limits: Limits) -> Scope:
    """A document with no date is not known to be earlier than anything."""
    if limits.published_before is None:
        return limits.scope
    earlier = Document.filter(corpus_id=corpus.id, dated__lt=limits.published_before)
    ids, chosen = frozenset(id_ for (id_,) in await earlier.values_list("id")), limits.scope.document_ids
    return replace(limits.scope, document_ids=ids if chosen is None else ids & chosen)


async def _examine(
    services: Services, corpus: Corpus, query: Query, question: Question, limit: int
) -> Results:
    wanted = max(_SPARE * limit, _FEWEST)
    while True:
        # Some matches are withdrawn, folded or fail a condition, so ask again if these were too few.
        matches = await services.index.search(corpus.edition, question, wanted)
        found = await _current(corpus, matches)
        stretches, size = await _stretches(found, question.scope), sum(len(each.text) for each, _ in found)
        hits, total = await compute(services, corpus.id, size, best, query, found, stretches, limit)
        if total >= limit or len(matches) < wanted or wanted >= MOST_EXAMINED:
            return Results(hits, truncated=total > limit or len(matches) >= wanted)
        wanted = min(wanted * _SPARE, MOST_EXAMINED)


async def _current(corpus: Corpus, matches: Sequence[Match]) -> list[tuple[Searchable, Match]]:
    """Returns the matches that the database still has, word for word, each with its row."""
    found = []
    for start in range(0, len(matches), ROWS_AT_ONCE):
        batch = matches[start : start + ROWS_AT_ONCE]
        rows = await searchable.by_ids(corpus.id, [match.id for match in batch])
        pairs = ((rows[match.id], match) for match in batch if match.id in rows)
        found += [(each, match) for each, match in pairs if content_hash(each.text) == match.text_hash]
    return found


async def _stretches(found: Sequence[tuple[Searchable, Match]], scope: Scope) -> Stretches | None:
    """A chunk may lie across two sections, and only what is in a chosen one may answer."""
    if scope.sections is None:
        return None
    patents = Patent.filter(of_current_generation(), document_id__in={each.document.id for each, _ in found})
    return {
        patent.document_id: [
            Span(each.start, each.end) for each in patent.sections if each.kind in scope.sections
        ]
        for patent in await patents
    }


async def shortfall(services: Services, corpus: Corpus | None) -> str | None:
    """Why search is, for now, less than it can be."""
    embedder = services.model.of(corpus) if corpus else services.model.embedder
    try:
        missing = len(await indexing.unindexed(services, corpus)) if corpus else 0
    except Unavailable as outage:
        return str(outage)
    if not embedder.is_present():
        return (
            f"Search runs on keywords only: the embedding model {embedder.name} is not on this machine yet."
        )
    if corpus is None:
        return None
    if not may_embed(embedder, corpus):
        return (
            f"Search runs on keywords only: this corpus forbids outside models, and {embedder.name} is one."
        )
    if missing:
        return f"Documents that are not found until a worker has indexed them: {missing}."
    waiting = Work.filter(corpus_id=corpus.id, step=Step.EMBED)
    if first := await waiting.first():
        cause = f" They wait for {first.waiting_for}" if first.waiting_for else ""
        documents = len(await waiting.distinct().values_list("entity_id"))
        return f"Documents that are found by keywords only, until embedded: {documents}.{cause}"
    return None


def _vector(services: Services, corpus: Corpus, text: str) -> bytes | None:
    embedder = services.model.of(corpus)
    if corpus.space is None or not may_embed(embedder, corpus):
        return None
    try:
        (windows,) = embedder.embed([text], as_query=True)
    except Unavailable as error:
        if embedder.is_present():
            log.warning("search runs on keywords only", cause=str(error))
        return None
    if misfit := corpus.space.misfit(windows.shape[1]):
        raise Unavailable(misfit)
    mean = windows.mean(axis=0)
    return bytes((mean / (mean @ mean) ** 0.5).astype("<f4").tobytes())
