"""Keeps each document's entries in the search index in step with the database."""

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
from storage.index import Counts, DamagedIndex, Edition, Entry, IndexedDocument
from storage.ledger.change import Stale
from storage.models import Corpus, Document, Draft, Embedding, Work
from storage.queries import generations, searchable

_DOCUMENTS_PER_TRANSACTION = 50


async def index(run: StepRun) -> None:
    """Run the step INDEX: make a document's index entries match the database. The step is idempotent.

    The text can be searched by keywords at once. If vectors are missing, the step queues EMBED, which queues
    INDEX again when it has computed them.
    """
    corpus = await Corpus.get(id=run.row.corpus_id)
    if run.row.cascade:  # A rollback may have left a draft, whose generation is never used again.
        await text_extraction.discard_drafts(
            run, Draft.filter(document_id=run.row.entity_id).exclude(generations.of_current_generation())
        )
    try:
        async with repair_on_damage(run.services, corpus.edition):
            entries, counts = await sync_document(
                run.services, corpus.edition, corpus.space, run.row.entity_id
            )
        await _commit_indexing(run, entries, counts)
    except (Stale, asyncio.CancelledError):
        # This attempt may have written after the one that replaced it, and not every index rejects a late
        # write. So index the document again.
        with suppress(Exception):
            await asyncio.shield(queue_indexing(run.services, corpus.id, [run.row.entity_id]))
        raise


async def sync_document(
    services: Services, edition: Edition, space: VectorSpace | None, document_id: UUID
) -> tuple[list[Entry], Counts]:
    """Write a document's current entries to an index edition. Return them, and the counts of changes.

    A purged document has no entries, so this removes it from the index.
    """
    # Read the corpus's revision first, so that a late worker carries an old one and the index rejects it.
    revision = (await Corpus.get(id=edition.corpus_id)).revision
    document = await Document.get_or_none(id=document_id)
    source = searchable.source_of(document) if document else IndexedDocument(document_id)
    entries = await searchable.entries(document, space) if document else []
    return entries, await services.index.put(edition, source, entries, revision)


async def unindexed(services: Services, corpus: Corpus) -> set[UUID]:
    """Return the ids of the corpus's documents that have text but are missing from the index."""
    with_text = await Document.filter(corpus_id=corpus.id, content_hash__isnull=False).values_list("id")
    return {id_ for (id_,) in with_text} - await services.index.document_ids(corpus.edition)


async def catch_up(services: Services) -> None:
    """Queue indexing for every document that an index has lost, and a repair for every damaged index."""
    for corpus in await Corpus.all():
        try:
            async with repair_on_damage(services, corpus.edition):
                await services.index.examine(corpus.edition)
                await queue_indexing(services, corpus.id, await unindexed(services, corpus))
        except DamagedIndex:
            continue
        except Unavailable:  # The index is unreachable, which the INDEX steps will report.
            return


@asynccontextmanager
async def repair_on_damage(services: Services, edition: Edition) -> AsyncIterator[None]:
    """Queue a repair of the edition if the block raises `DamagedIndex`, and re-raise the error."""
    try:
        yield
    except DamagedIndex:
        await queue_repair(services, edition)
        raise


async def queue_repair(services: Services, damaged: Edition) -> None:
    """Queue the step REPAIR_INDEX for a damaged index edition.

    Do nothing if a repair is already queued, or if a newer edition is in use.
    """
    queued = Work.filter(entity_id=damaged.corpus_id, step=Step.REPAIR_INDEX)
    if await queued.exists():
        return
    async with services.ledger.change(damaged.corpus_id, automatic_cause()) as change:
        if change.corpus.edition == damaged and not await queued.exists():
            change.note(change.corpus, "INDEX_DAMAGED", None, edition=damaged.number)
            await change.enqueue(Step.REPAIR_INDEX, change.corpus)


async def queue_indexing(services: Services, corpus_id: UUID, document_ids: Iterable[UUID]) -> None:
    """Queue the step INDEX for each of these documents."""
    remaining = iter(document_ids)
    while batch := list(islice(remaining, _DOCUMENTS_PER_TRANSACTION)):
        async with services.ledger.change(corpus_id, automatic_cause()) as change:
            for document_id in batch:
                await change.enqueue_for_document(Step.INDEX, document_id)


async def _commit_indexing(run: StepRun, entries: list[Entry], counts: Counts) -> None:
    """Commit an INDEX step: record what changed, and queue EMBED for the first range that lacks vectors."""
    unembedded = min(
        (searchable.range_of(entry) for entry in await _entries_to_embed(run, entries)), default=None
    )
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


async def _entries_to_embed(run: StepRun, entries: list[Entry]) -> list[Entry]:
    """Return the entries that lack vectors, except withheld figures for which an EMBED row already waits.

    Without that exception, INDEX and EMBED would queue each other for ever.
    """
    missing = [entry for entry in entries if entry.vectors is None]
    if missing and await Work.exists(entity_id=run.row.entity_id, step=Step.EMBED, part=0):
        document = await Document.get(id=run.row.entity_id).select_related("corpus")
        embedder = run.services.embedders.of(document.corpus)
        withheld_ids = await designations.withheld_figures(run.services, embedder, document)
        return [entry for entry in missing if entry.id not in withheld_ids]
    return missing
