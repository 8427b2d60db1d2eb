"""Answers a search: the index proposes, and the database has the last word."""

import asyncio
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import structlog

from actors import indexing
from actors.model_source import may_embed
from actors.services import Services
from domain.errors import ErrorCode, Refusal, Unavailable
from domain.search import EVERYTHING, Match, Scope
from domain.text import content_hash, normalise
from domain.work import Step
from storage import searchable
from storage.index import Question
from storage.models import Chunk, Corpus, Image, Work
from storage.searchable import Searchable

LONGEST_QUERY = 4000
_SPARE = 4

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Hit:
    found: Searchable
    match: Match


async def search(
    services: Services, corpus: Corpus, text: str, limit: int, scope: Scope = EVERYTHING
) -> list[Hit]:
    if len(text) > LONGEST_QUERY:
        raise Refusal(ErrorCode.INVALID, f"A query has at most {LONGEST_QUERY:,} characters.")
    text = normalise(text)
    if not limit or not any(character.isalnum() for character in text):
        return []
    question = Question(text, await asyncio.to_thread(_vector, services, corpus, text), scope)
    hits = await _hits(services, corpus, question, limit)
    if not hits and (now := await Corpus.get(id=corpus.id)).edition != corpus.edition:  # It was just dropped.
        return await search(services, now, text, limit, scope)
    return hits


async def _hits(services: Services, corpus: Corpus, question: Question, limit: int) -> list[Hit]:
    wanted = limit
    while True:
        # Some matches are withdrawn or folded, so ask for more than the limit, and again if that was too few.
        wanted *= _SPARE
        matches = await services.index.search(corpus.edition, question, wanted)
        current = await searchable.by_ids(corpus.id, [match.id for match in matches])
        found = (Hit(current[match.id], match) for match in matches if match.id in current)
        hits = _fold([hit for hit in found if content_hash(hit.found.text) == hit.match.text_hash])
        if len(hits) >= limit or len(matches) < wanted or wanted > 4000:
            return hits[:limit]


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
        return f"Documents that are found by keywords only, until embedded: {await waiting.count()}.{cause}"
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


def _fold(hits: Sequence[Hit]) -> list[Hit]:
    """A figure is one hit wherever it recurs, and so is a passage of documents that have the same text."""
    best: dict[Hashable, Hit] = {}
    for hit in hits:
        subject, document = hit.found.subject, hit.found.document
        original = document.duplicate_of_id or document.id
        key = (original, subject.position) if isinstance(subject, Chunk) else subject.diagram_id
        kept = best.setdefault(key, hit)
        if _is_better_source(hit.found, kept.found):
            best[key] = Hit(hit.found, kept.match)
    return list(best.values())


def _is_better_source(one: Searchable, other: Searchable) -> bool:
    """A sheet rather than a cover; and of the same words, those that arrived first."""
    on_cover, other_on_cover = (
        isinstance(each.subject, Image) and each.subject.cover for each in (one, other)
    )
    if on_cover != other_on_cover:
        return other_on_cover
    earlier = (one.document.seq, one.subject.position) < (other.document.seq, other.subject.position)
    return earlier and one.text == other.text
