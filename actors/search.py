"""Answers a search: the index proposes, and the database has the last word."""

import asyncio
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import structlog

from actors import indexing
from actors.services import Services
from domain.errors import ErrorCode, Refusal, Unavailable
from domain.search import Match
from domain.text import normalise
from domain.work import Step
from storage import searchable
from storage.index import Question
from storage.models import Chunk, Corpus, Work
from storage.searchable import Searchable

LONGEST_QUERY = 4000
_SPARE = 4

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Hit:
    found: Searchable
    match: Match


async def search(services: Services, corpus: Corpus, text: str, limit: int) -> list[Hit]:
    if len(text) > LONGEST_QUERY:
        raise Refusal(ErrorCode.INVALID, f"A query has at most {LONGEST_QUERY:,} characters.")
    text = normalise(text)
    if not limit or not any(character.isalnum() for character in text):
        return []
    question = await asyncio.to_thread(_question, services, text)
    wanted = limit
    while True:
        # Some matches are withdrawn or folded, so ask for more than the limit, and again if that was too few.
        wanted *= _SPARE
        matches = await services.index.search(corpus.id, question, wanted)
        current = await searchable.by_ids(corpus.id, [match.id for match in matches])
        hits = _fold([Hit(current[match.id], match) for match in matches if match.id in current])
        if len(hits) >= limit or len(matches) < wanted or wanted > 4000:
            return hits[:limit]


async def shortfall(services: Services, corpus: Corpus | None) -> str | None:
    """Why search is, for now, less than it can be."""
    embedder = services.model.embedder
    if not embedder.is_present():
        return (
            f"Search runs on keywords only: the embedding model {embedder.name} is not on this machine yet."
        )
    if corpus is None:
        return None
    if missing := len(await indexing.unindexed(services, corpus)):
        return f"Documents that are not found until a worker has indexed them: {missing}."
    waiting = Work.filter(corpus_id=corpus.id, step=Step.EMBED)
    if first := await waiting.first():
        cause = f" They wait for {first.waiting_for}" if first.waiting_for else ""
        return f"Documents that are found by keywords only, until embedded: {await waiting.count()}.{cause}"
    return None


def _question(services: Services, text: str) -> Question:
    embedder = services.model.embedder
    try:
        (windows,) = embedder.embed([text])
    except Unavailable as error:
        if embedder.is_present():
            log.warning("search runs on keywords only", cause=str(error))
        return Question(text)
    return Question(text, embedder.name, windows.mean(axis=0).astype("<f4").tobytes())


def _fold(hits: Sequence[Hit]) -> list[Hit]:
    """Documents with the same text give each hit once, from the one that arrived first."""
    best: dict[Hashable, Hit] = {}
    for hit in hits:
        subject, document = hit.found.subject, hit.found.document
        place = subject.position if isinstance(subject, Chunk) else (subject.diagram_id, hit.found.text)
        key = (document.duplicate_of_id or document.id, place)
        if key not in best:
            best[key] = hit
        elif (document.seq, subject.position) < (
            best[key].found.document.seq,
            best[key].found.subject.position,
        ):
            best[key] = Hit(hit.found, best[key].match)
    return list(best.values())
