"""Keeps a document's vectors, and its part of the search index, in step with the database."""

from datetime import timedelta

from actors import documents
from actors.model_source import RETRY_SECONDS
from actors.services import Services
from actors.steps import Handler, Run
from domain.text import content_hash
from domain.work import Step, WorkStatus
from storage import searchable
from storage.models import Corpus, Document, Embedding, Work

_BATCH = 32


async def index(run: Run) -> None:
    """Idempotent. Words go in at once; if vectors are missing, embedding them asks for this step again."""
    services = run.services
    # Read first: a late worker then carries an old revision, and the index turns it away.
    revision = (await Corpus.get(id=run.row.corpus_id)).revision
    document = await Document.get(id=run.row.entity_id)
    entries = await searchable.entries(document, services.model.embedder.name)
    counts = await services.index.put(document.corpus_id, document.id, entries, revision)
    async with run.commit() as change:
        if counts.added or counts.removed:
            change.note(document, "INDEXED", added=counts.added, removed=counts.removed, entries=len(entries))
        if any(entry.vectors is None for entry in entries):
            await change.enqueue(Step.EMBED, document)


async def embed(run: Run) -> None:
    cpu, source = run.services.cpu, run.services.model
    embedder = source.embedder
    if not await source.fetch(cpu):
        async with run.commit():
            await run.park(
                timedelta(seconds=RETRY_SECONDS), f"the embedding model {embedder.name}", holds=False
            )
        return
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
            await change.enqueue(Step.INDEX, document)


async def wake_embeddings(services: Services) -> None:
    """A worker that starts tries for the model at once, so a short-lived command adds the vectors too."""
    waiting = Work.filter(step=Step.EMBED, status=WorkStatus.PENDING, holds=False)
    await waiting.update(due_at=services.ledger.clock())


HANDLERS = {Step.INDEX: Handler(index), Step.EMBED: Handler(embed, documents.give_up)}
