"""Keeps a document's vectors, and its part of the search index, in step with the database."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from itertools import islice
from uuid import UUID

from actors import designations, texts
from actors.cpu import Crashed
from actors.model_source import RETRY_SECONDS
from actors.services import Services, by_itself
from actors.steps import Handler, Run
from domain.errors import Unavailable
from domain.search import Space
from domain.text import content_hash
from domain.work import Step
from engines.embedding import Embedder
from storage import searchable
from storage.index import Counts, DamagedIndex, Edition, Entry, Source
from storage.ledger import Stale
from storage.models import Corpus, Document, Draft, Embedding, Work

BROKEN_MODEL = "the embedding model to work"
_BATCH = 32
_DOCUMENTS_AT_ONCE = 50
# Withheld work is woken when a manager changes the rules, so its timer is only a safeguard.
_RECHECK_WITHHELD = timedelta(hours=6)


async def index(run: Run) -> None:
    """Idempotent. Words go in at once; if vectors are missing, embedding them asks for this step again."""
    corpus = await Corpus.get(id=run.row.corpus_id)
    if run.row.cascade:  # A rollback may have left a draft, whose generation is never used again.
        await texts.discard(
            run, Draft.filter(document_id=run.row.entity_id).exclude(searchable.of_current_generation())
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


async def _record(run: Run, entries: list[Entry], counts: Counts) -> None:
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


async def _unembedded(run: Run, entries: list[Entry]) -> list[Entry]:
    """Return the entries to ask vectors for. Withheld figures that already wait would ask for ever."""
    missing = [entry for entry in entries if entry.vectors is None]
    if missing and await Work.exists(entity_id=run.row.entity_id, step=Step.EMBED, part=0):
        document = await Document.get(id=run.row.entity_id).select_related("corpus")
        embedder = run.services.model.of(document.corpus)
        shared = await designations.withheld_figures(run.services, embedder, document)
        return [entry for entry in missing if entry.id not in shared]
    return missing


async def match_index(
    services: Services, edition: Edition, space: Space | None, document_id: UUID
) -> tuple[list[Entry], Counts]:
    """A document that has been purged has no entries."""
    # Read first: a late worker then carries an old revision, and the index turns it away.
    revision = (await Corpus.get(id=edition.corpus_id)).revision
    document = await Document.get_or_none(id=document_id)
    source = searchable.source_of(document) if document else Source(document_id)
    entries = await searchable.entries(document, space) if document else []
    return entries, await services.index.put(edition, source, entries, revision)


async def embed(run: Run) -> None:
    """A document is searchable by keywords without its vectors, so no trouble here fails or holds it."""
    corpus = await Corpus.get(id=run.row.corpus_id)
    embedder = run.services.model.of(corpus)
    delay = timedelta(seconds=RETRY_SECONDS)
    try:
        if withheld := await designations.check(run.services, embedder, run.row.entity_id):
            delay, waiting_for = _RECHECK_WITHHELD, withheld.waiting_for
        elif await run.services.model.fetch(embedder, run.services.cpu):
            return await _embed(run, corpus, embedder)
        else:
            waiting_for = f"the embedding model {embedder.name}"
    except (Unavailable, Crashed) as error:
        waiting_for = f"{BROKEN_MODEL}: {error}"
    async with run.commit():
        return await run.park(delay, waiting_for, holds=False)


async def _embed(run: Run, corpus: Corpus, embedder: Embedder) -> None:
    """Embed one range, and ask for the next that lacks vectors, so that other documents get a turn.

    A row embeds no range but its own, or two rows of a document would make the same vectors.
    """
    document, part = await Document.get(id=run.row.entity_id), run.row.part
    entries = await searchable.entries(document, corpus.space, range(part, part + 1))
    async for embeddings in missing_vectors(run.services, embedder, document, corpus.space, entries):
        await _save(run, document, embeddings)
    following = await _next_unembedded(document, corpus.space, part)
    # The first range holds the figures, so its row is the one that waits for any that are withheld.
    withheld = None if part else await designations.any_withheld(run.services, embedder, document)
    async with run.commit() as change:
        if withheld:
            await run.park(_RECHECK_WITHHELD, withheld.waiting_for, holds=False)
        if following is None:
            await change.enqueue(Step.INDEX, document, cascade=run.row.cascade)
        else:
            await change.enqueue(Step.EMBED, document, following, cascade=run.row.cascade)


async def _next_unembedded(document: Document, space: Space | None, after: int) -> int | None:
    """Return the number of the first later range that lacks a vector."""
    for number in searchable.ranges_of(document)[after + 1 :]:
        entries = await searchable.entries(document, space, range(number, number + 1))
        if any(entry.vectors is None for entry in entries):
            return number
    return None


async def _save(run: Run, document: Document, embeddings: list[Embedding]) -> None:
    async with run.checkpoint() as change:
        await change.same_generation(document)
        if change.corpus.space is None:
            await change.corpus.adopt(Space(embeddings[0].model, embeddings[0].dimensions))
        # A `reindex` may be making them too.
        await Embedding.bulk_create(embeddings, ignore_conflicts=True)


async def missing_vectors(
    services: Services, embedder: Embedder, document: Document, space: Space | None, entries: list[Entry]
) -> AsyncIterator[list[Embedding]]:
    """Make the vectors that these entries lack, a batch at a time, for the caller to save.

    What is withheld from the model gets none.
    """
    if any(entry.span is None for entry in entries):
        shared = await designations.withheld_figures(services, embedder, document)
        entries = [entry for entry in entries if entry.id not in shared]
    lacking = list(dict.fromkeys(entry.text for entry in entries if entry.vectors is None))
    for start in range(0, len(lacking), _BATCH):
        if await designations.check(services, embedder, document.id):  # Leave may be withdrawn midway.
            return
        batch = lacking[start : start + _BATCH]
        made = await services.cpu.run(embedder.embed, batch)
        if space and (misfit := space.misfit(made[0].shape[1])):
            raise Unavailable(misfit)
        yield [
            Embedding(
                **document.as_owner(),
                text_hash=content_hash(text),
                model=embedder.name,
                dimensions=windows.shape[1],
                vectors=windows.astype("<f4").tobytes(),
            )
            for text, windows in zip(batch, made, strict=True)
        ]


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
    async with services.ledger.change(damaged.corpus_id, by_itself()) as change:
        if change.corpus.edition == damaged and not await listed.exists():
            change.note(change.corpus, "INDEX_DAMAGED", None, edition=damaged.number)
            await change.enqueue(Step.REPAIR_INDEX, change.corpus)


async def ask_for(services: Services, corpus_id: UUID, document_ids: Iterable[UUID]) -> None:
    remaining = iter(document_ids)
    while batch := list(islice(remaining, _DOCUMENTS_AT_ONCE)):
        async with services.ledger.change(corpus_id, by_itself()) as change:
            for document_id in batch:
                await change.enqueue_for_document(Step.INDEX, document_id)


HANDLERS = {Step.INDEX: Handler(index), Step.EMBED: Handler(embed)}
