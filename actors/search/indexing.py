"""Keeps a document's vectors, and its part of the search index, in step with the database."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from itertools import islice
from uuid import UUID

from actors.documents import text_extraction
from actors.llm import designations
from actors.runtime.services import Services, automatic_cause
from actors.runtime.steps import StepRun
from domain.errors import Unavailable
from domain.search.matches import VectorSpace
from domain.work import Step
from storage.index import Counts, DamagedIndex, Edition, Entry, Source
from storage.ledger.change import Stale
from storage.models import Corpus, Document, Draft, Embedding, Work
from storage.queries import generations, searchable

_DOCUMENTS_AT_ONCE = 50


async def index(run: StepRun) -> None:
    """Idempotent. Words go in at once; if vectors are missing, embedding them asks for this step again."""
    corpus = await Corpus.get(id=run.row.corpus_id)
    if run.row.cascade:  # A rollback may have left a draft, whose generation is never used again.
        await text_extraction.discard_drafts(
            run, Draft.filter(document_id=run.row.entity_id).exclude(generations.of_current_generation())
        )
    try:
        async with repairing(run.services, corpus.edition):
            entries, counts = await match_index(run.services, corpus.edition, corpus.space, run.row.entity_id)
        await _record(run, entries, counts)
    except (Stale, asyncio.CancelledError):
        # It may have written after the attempt that took over, and not every index can turn that away.
        with suppress(Exception):
            await asyncio.shield(ask_for(run.services, corpus.id, [run.row.entity_id]))
        raise


async def _record(run: StepRun, entries: list[Entry], counts: Counts) -> None:
    unembedded = min((searchable.range_of(entry) for entry in await _unembedded(run, entries)), default=None)
    async with run.commit() as change:
        if (document := await Document.get_or_none(id=run.row.entity_id)) is None:
            return
        tally = {"added": counts.added, "removed": counts.removed, "entries": len(entries)}
        if run.row.cascade:
            vectors = len({entry.text for entry in entries if entry.vectors})
            archived = await Embedding.filter(document_id=document.id).count() - vectors
            change.note(document, "CASCADED", None, **tally, vectors=vectors, archivedVectors=archived)
        elif counts.added or counts.removed:
            change.note(document, "INDEXED", None, **tally)
        if unembedded is not None:
            await change.enqueue(Step.EMBED, document, unembedded, cascade=run.row.cascade)


async def _unembedded(run: StepRun, entries: list[Entry]) -> list[Entry]:
    """Return the entries to ask vectors for. Withheld figures that already wait would ask for ever."""
    missing = [entry for entry in entries if entry.vectors is None]
    if missing and await Work.exists(entity_id=run.row.entity_id, step=Step.EMBED, part=0):
        document = await Document.get(id=run.row.entity_id).select_related("corpus")
        embedder = run.services.model.of(document.corpus)
        shared = await designations.withheld_figures(run.services, embedder, document)
        return [entry for entry in missing if entry.id not in shared]
    return missing


async def match_index(
    services: Services, edition: Edition, space: VectorSpace | None, document_id: UUID
) -> tuple[list[Entry], Counts]:
    """A document that has been purged has no entries."""
    # Read first: a late worker then carries an old revision, and the index turns it away.
    revision = (await Corpus.get(id=edition.corpus_id)).revision
    document = await Document.get_or_none(id=document_id)
    source = searchable.source_of(document) if document else Source(document_id)
    entries = await searchable.entries(document, space) if document else []
    return entries, await services.index.put(edition, source, entries, revision)


async def unindexed(services: Services, corpus: Corpus) -> set[UUID]:
    """The documents that have text, and that the index knows nothing of."""
    with_text = await Document.filter(corpus_id=corpus.id, content_hash__isnull=False).values_list("id")
    return {id_ for (id_,) in with_text} - await services.index.document_ids(corpus.edition)


async def catch_up(services: Services) -> None:
    """Have whatever the index has lost put back, and a damaged one rebuilt."""
    for corpus in await Corpus.all():
        try:
            async with repairing(services, corpus.edition):
                await services.index.examine(corpus.edition)
                await ask_for(services, corpus.id, await unindexed(services, corpus))
        except DamagedIndex:
            continue
        except Unavailable:  # The index is out, which its own steps will report.
            return


@asynccontextmanager
async def repairing(services: Services, edition: Edition) -> AsyncIterator[None]:
    """Ask for a repair if the block finds the edition damaged. The error is raised all the same."""
    try:
        yield
    except DamagedIndex:
        await ask_for_repair(services, edition)
        raise


async def ask_for_repair(services: Services, damaged: Edition) -> None:
    """List the repair once, however many run into the damage."""
    listed = Work.filter(entity_id=damaged.corpus_id, step=Step.REPAIR_INDEX)
    if await listed.exists():
        return
    async with services.ledger.change(damaged.corpus_id, automatic_cause()) as change:
        if change.corpus.edition == damaged and not await listed.exists():
            change.note(change.corpus, "INDEX_DAMAGED", None, edition=damaged.number)
            await change.enqueue(Step.REPAIR_INDEX, change.corpus)


async def ask_for(services: Services, corpus_id: UUID, document_ids: Iterable[UUID]) -> None:
    remaining = iter(document_ids)
    while batch := list(islice(remaining, _DOCUMENTS_AT_ONCE)):
        async with services.ledger.change(corpus_id, automatic_cause()) as change:
            for document_id in batch:
                await change.enqueue_for_document(Step.INDEX, document_id)
