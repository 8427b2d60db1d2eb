"""Keeps a document's vectors, and its part of the search index, in step with the database."""

from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from actors.cpu import Crashed
from actors.model_source import RETRY_SECONDS
from actors.services import Services, new_trace_id
from actors.steps import Handler, Run
from domain.audit import Cause
from domain.errors import Unavailable
from domain.states import Trigger
from domain.text import content_hash
from domain.work import Step
from engines.embedding import Embedder
from storage import searchable
from storage.index import Counts, Entry
from storage.ledger import SYSTEM
from storage.models import Corpus, Document, Embedding

_BATCH = 32


async def index(run: Run) -> None:
    """Idempotent. Words go in at once; if vectors are missing, embedding them asks for this step again."""
    document, entries, counts = await match_index(run.services, run.row.corpus_id, run.row.entity_id)
    async with run.commit() as change:
        tally = {"added": counts.added, "removed": counts.removed, "entries": len(entries)}
        if run.row.cascade:
            vectors = len({entry.text for entry in entries if entry.vectors})
            archived = await Embedding.filter(document_id=document.id).count() - vectors
            change.note(document, "CASCADED", None, **tally, vectors=vectors, archivedVectors=archived)
        elif counts.added or counts.removed:
            change.note(document, "INDEXED", None, **tally)
        if any(entry.vectors is None for entry in entries):
            await change.enqueue(Step.EMBED, document, cascade=run.row.cascade)


async def match_index(
    services: Services, corpus_id: UUID, document_id: UUID
) -> tuple[Document, list[Entry], Counts]:
    # Read first: a late worker then carries an old revision, and the index turns it away.
    revision = (await Corpus.get(id=corpus_id)).revision
    document = await Document.get(id=document_id)
    entries = await searchable.entries(document, services.model.embedder.name)
    return document, entries, await services.index.put(corpus_id, document_id, entries, revision)


async def embed(run: Run) -> None:
    """A document is searchable by keywords without its vectors, so no trouble here fails or holds it."""
    source = run.services.model
    try:
        if await source.fetch(run.services.cpu):
            return await _embed(run, source.embedder)
        waiting_for = f"the embedding model {source.embedder.name}"
    except (Unavailable, Crashed) as error:
        waiting_for = f"the embedding model to work: {error}"
    async with run.commit():
        return await run.park(timedelta(seconds=RETRY_SECONDS), waiting_for, holds=False)


async def _embed(run: Run, embedder: Embedder) -> None:
    cpu = run.services.cpu
    document = await Document.get(id=run.row.entity_id)
    entries = await searchable.entries(document, embedder.name)
    texts = list(dict.fromkeys(entry.text for entry in entries if entry.vectors is None))
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        embeddings = [
            Embedding(
                **document.as_owner(),
                text_hash=content_hash(text),
                model=embedder.name,
                dimensions=windows.shape[1],
                vectors=windows.astype("<f4").tobytes(),
            )
            for text, windows in zip(batch, await cpu.run(embedder.embed, batch), strict=True)
        ]
        async with run.checkpoint() as change:
            await change.same_generation(document)
            await Embedding.bulk_create(embeddings)
    async with run.commit() as change:
        await change.enqueue(Step.INDEX, document, cascade=run.row.cascade)


async def unindexed(services: Services, corpus: Corpus) -> set[UUID]:
    """The documents that have text, and that the index knows nothing of."""
    with_text = await Document.filter(corpus_id=corpus.id, content_hash__isnull=False).values_list("id")
    return {id_ for (id_,) in with_text} - await services.index.document_ids(corpus.id)


async def catch_up(services: Services) -> None:
    """When a worker starts: rebuilds whatever the index has lost."""
    for corpus in await Corpus.all():
        with suppress(Unavailable):  # The index is out, which its own steps will report.
            if lost := await unindexed(services, corpus):
                cause = Cause(Trigger.AUTOMATIC, SYSTEM, new_trace_id())
                async with services.ledger.change(corpus.id, cause) as change:
                    for document_id in lost:
                        await change.enqueue_for_document(Step.INDEX, document_id)


HANDLERS = {Step.INDEX: Handler(index), Step.EMBED: Handler(embed)}
