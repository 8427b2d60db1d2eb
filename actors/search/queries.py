"""Answers a search: the index supplies candidates, and each is checked against the database and ranked."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import structlog

from actors.documents import citations, portfolios
from actors.runtime.compute import compute
from actors.runtime.embedders import may_embed
from actors.runtime.services import Services
from actors.search import indexing
from actors.search.ranking import Hit, SectionSpans, best
from domain.errors import ErrorCode, Refusal, Unavailable
from domain.llm.designations import MIN_QUOTATION_WORDS, quotes_any
from domain.search import queries
from domain.search.matches import EVERYTHING, IndexMatch, Scope
from domain.search.other_readings import shares_a_word
from domain.search.queries import Query
from domain.text.normalisation import content_hash, normalise
from domain.text.spans import Span
from domain.text.words import words
from domain.work import Step
from storage.index import IndexQuery
from storage.models import Chunk, Corpus, Document, Patent, Work
from storage.queries import designated, searchable
from storage.queries.batches import BATCH_SIZE
from storage.queries.generations import of_current_generation
from storage.queries.searchable import Searchable

MAX_QUERY_LENGTH = 4000
MAX_CANDIDATES = 10_000
# The index is first asked for `_OVERFETCH_FACTOR` times as many candidates as hits, and for at least
# `_MIN_CANDIDATES`.
_MIN_CANDIDATES = 50
_OVERFETCH_FACTOR = 4

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class SearchFilters:
    """The filters of a search: which documents and sections it covers, and a cut-off date."""

    scope: Scope = EVERYTHING
    published_before: date | None = None


@dataclass(frozen=True, slots=True)
class Results:
    """The hits of a search. `truncated` means that there are more, or that some candidates went unchecked."""

    hits: Sequence[Hit] = ()
    truncated: bool = False


async def search(
    services: Services,
    corpus: Corpus,
    text: str,
    limit: int,
    limits: SearchFilters | None = None,
    *,
    by_meaning: bool = True,
) -> Sequence[Hit]:
    """Search a corpus and return the best hits. Use `results` to learn whether there are more."""
    return (await results(services, corpus, text, limit, limits, by_meaning=by_meaning)).hits


async def results(
    services: Services,
    corpus: Corpus,
    text: str,
    limit: int,
    limits: SearchFilters | None = None,
    *,
    by_meaning: bool = True,
) -> Results:
    """Search a corpus, and return the best hits and whether there may be more.

    With `by_meaning=False` the query is not embedded, and the search uses keywords only.
    """
    if len(text) > MAX_QUERY_LENGTH:
        raise Refusal(ErrorCode.INVALID, f"A query has at most {MAX_QUERY_LENGTH:,} characters.")
    query = queries.parse_query(normalise(text))
    if not query.plain:
        return Results()
    scope = replace(await _resolve_scope(corpus, limits or SearchFilters()), required=query.required)
    embeds = by_meaning and not await _quotes_designated(services, corpus, query)
    vector = await asyncio.to_thread(_embed_query, services, corpus, query.plain) if embeds else None
    question = IndexQuery(query.keywords, vector, scope)
    async with indexing.repair_on_damage(services, corpus.edition):
        found = await _collect_hits(services, corpus, query, question, limit)
    if not found.hits and (reloaded := await Corpus.get(id=corpus.id)).edition != corpus.edition:
        # A rebuild dropped that edition during the search, so search the new one.
        return await results(services, reloaded, text, limit, limits, by_meaning=by_meaning)
    return found


async def degradation_notice(services: Services, corpus: Corpus | None) -> str | None:
    """Return a notice of why search is degraded at present, such as missing vectors, or None if it is not."""
    embedder = services.embedders.of(corpus) if corpus else services.embedders.embedder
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


async def _quotes_designated(services: Services, corpus: Corpus, query: Query) -> bool:
    """Return whether a query quotes a confidential document, and so must not go to the embedding model.

    This is always False if the model is local, or if the corpus lets such documents go to outside models.
    """
    is_allowed = services.embedders.of(corpus).is_local or corpus.designated_to_outside_models
    if is_allowed or len(words(query.plain)) < MIN_QUOTATION_WORDS:
        return False
    if not (ids := await designated.possibly_designated_ids(corpus)):
        return False
    matches = await services.index.search(
        corpus.edition, IndexQuery(query.keywords, None, Scope(ids)), _MIN_CANDIDATES
    )
    found = await searchable.by_ids(corpus.id, [match.id for match in matches])
    return await asyncio.to_thread(quotes_any, query.plain, [each.text for each in found.values()])


async def _resolve_scope(corpus: Corpus, limits: SearchFilters) -> Scope:
    """Return a search's scope, narrowed to the documents dated before its cut-off date, if it has one.

    An undated document is left out, since it is not known to be earlier. A portfolio includes its files.
    """
    chosen = limits.scope.document_ids
    if chosen:
        for portfolio in await Document.filter(corpus_id=corpus.id, is_portfolio=True, id__in=list(chosen)):
            chosen |= {file.id for file in await portfolios.files_of(portfolio)}
    if limits.published_before is not None:
        earlier = Document.filter(corpus_id=corpus.id, dated__lt=limits.published_before)
        ids = frozenset(id_ for (id_,) in await earlier.values_list("id"))
        chosen = ids if chosen is None else ids & chosen
    return replace(limits.scope, document_ids=chosen)


async def _collect_hits(
    services: Services, corpus: Corpus, query: Query, question: IndexQuery, limit: int
) -> Results:
    """Fetch candidates from the index and rank them, asking for more until they give `limit` hits.

    Stop early if the index has no more, or at `MAX_CANDIDATES`.
    """
    wanted = max(_OVERFETCH_FACTOR * limit, _MIN_CANDIDATES)
    while True:
        # Some matches are withdrawn, are duplicates or fail a condition, so ask again if these were too few.
        matches = await services.index.search(corpus.edition, question, wanted)
        found = [
            (await _with_doubts(each) if shares_a_word(query, match.other_readings) else each, match)
            for each, match in await _current_matches(corpus, matches)
        ]
        sections, size = await _section_spans(found, question.scope), sum(len(each.text) for each, _ in found)
        hits, total = await compute(services, corpus.id, size, best, query, found, sections, limit)
        if total >= limit or len(matches) < wanted or wanted >= MAX_CANDIDATES:
            return Results(hits, truncated=total > limit or len(matches) >= wanted)
        wanted = min(wanted * _OVERFETCH_FACTOR, MAX_CANDIDATES)


async def _current_matches(
    corpus: Corpus, matches: Sequence[IndexMatch]
) -> list[tuple[Searchable, IndexMatch]]:
    """Pair each match with its database row, dropping those whose row is gone or whose text has changed."""
    found = []
    for start in range(0, len(matches), BATCH_SIZE):
        batch = matches[start : start + BATCH_SIZE]
        rows = await searchable.by_ids(corpus.id, [match.id for match in batch])
        pairs = ((rows[match.id], match) for match in batch if match.id in rows)
        found += [(each, match) for each, match in pairs if content_hash(each.text) == match.text_hash]
    return found


async def _with_doubts(found: Searchable) -> Searchable:
    """Add its doubts to a passage. That loads its document's cite map, which few candidates need."""
    chunk = found.subject
    assert isinstance(chunk, Chunk), "only a chunk has other readings"
    cite_map = await citations.cite_map_of(chunk.document_id, chunk.generation)
    doubts = [
        each._replace(start=each.start - chunk.start, end=each.end - chunk.start)
        for each in cite_map.doubts_in(chunk.start, chunk.end)
    ]
    return replace(found, doubts=doubts)


async def _section_spans(found: Sequence[tuple[Searchable, IndexMatch]], scope: Scope) -> SectionSpans | None:
    """Return the spans of the chosen sections in each matched patent, or None if no section is chosen.

    A chunk may straddle two sections, and only its words in a chosen one may match.
    """
    if scope.sections is None:
        return None
    patents = Patent.filter(of_current_generation(), document_id__in={each.document.id for each, _ in found})
    return {
        patent.document_id: [
            Span(each.start, each.end) for each in patent.sections if each.kind in scope.sections
        ]
        for patent in await patents
    }


def _embed_query(services: Services, corpus: Corpus, text: str) -> bytes | None:
    """Return a query's unit vector as float32 bytes, or None if the search must use keywords only."""
    embedder = services.embedders.of(corpus)
    if corpus.space is None or not may_embed(embedder, corpus):
        return None
    try:
        (windows,) = embedder.embed([text], as_query=True)
    except Unavailable as error:
        if embedder.is_present():
            log.warning("search runs on keywords only", cause=str(error))
        return None
    if misfit := corpus.space.dimension_error(windows.shape[1]):
        raise Unavailable(misfit)
    mean = windows.mean(axis=0)
    return bytes((mean / (mean @ mean) ** 0.5).astype("<f4").tobytes())
