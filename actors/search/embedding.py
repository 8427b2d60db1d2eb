"""Computes the embedding vectors of a document's chunks and figures."""

from collections.abc import AsyncIterator
from datetime import timedelta

from actors.llm import designations
from actors.runtime.embedders import RETRY_SECONDS
from actors.runtime.pool.processes import Crashed
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from domain.errors import Unavailable
from domain.search.matches import VectorSpace
from domain.text.normalisation import content_hash
from domain.work import Step
from engines.embedding import Embedder
from storage.index import Entry
from storage.models import Corpus, Document, Embedding
from storage.queries import searchable

_BATCH_SIZE = 32
# Withheld work is woken when a manager changes the rules, so its timer is only a safeguard.
_WITHHELD_RECHECK_DELAY = timedelta(hours=6)


async def embed(run: StepRun) -> None:
    """Run the step EMBED: compute the missing vectors for one range of a document's chunks.

    The first range also includes the document's figures.

    If the embedding model is absent or broken, or the document is withheld from it, the step parks. The
    document still settles, since it can be searched by keywords without its vectors.
    """
    corpus = await Corpus.get(id=run.row.corpus_id)
    embedder = run.services.embedders.of(corpus)
    delay, is_fault = timedelta(seconds=RETRY_SECONDS), False
    try:
        if withheld := await designations.check(run.services, embedder, run.row.entity_id):
            delay, waiting_for = _WITHHELD_RECHECK_DELAY, withheld.waiting_for
        elif await run.services.embedders.fetch(embedder, run.services.cpu):
            return await _embed_range(run, corpus, embedder)
        else:
            waiting_for = f"the embedding model {embedder.name}"
    except (Unavailable, Crashed) as error:
        waiting_for, is_fault = f"the embedding model to work: {error}", True
    async with run.commit():
        return await run.park(delay, waiting_for, holds=False, is_fault=is_fault)


async def embed_missing(
    services: Services,
    embedder: Embedder,
    document: Document,
    space: VectorSpace | None,
    entries: list[Entry],
) -> AsyncIterator[list[Embedding]]:
    """Compute the vectors that these index entries lack, and yield them in batches for the caller to save.

    Text that is withheld from the embedding model is skipped.
    """
    if any(entry.span is None for entry in entries):
        withheld_ids = await designations.withheld_figures(services, embedder, document)
        entries = [entry for entry in entries if entry.id not in withheld_ids]
    texts = list(dict.fromkeys(entry.text for entry in entries if entry.vectors is None))
    for start in range(0, len(texts), _BATCH_SIZE):
        # Checked for every batch, since a manager may withdraw permission midway.
        if await designations.check(services, embedder, document.id):
            return
        batch = texts[start : start + _BATCH_SIZE]
        vectors = await services.cpu.run(embedder.embed, batch)
        if space and (misfit := space.dimension_error(vectors[0].shape[1])):
            raise Unavailable(misfit)
        yield [
            Embedding(
                **document.as_owner(),
                text_hash=content_hash(text),
                model=embedder.name,
                dimensions=windows.shape[1],
                vectors=windows.astype("<f4").tobytes(),
            )
            for text, windows in zip(batch, vectors, strict=True)
        ]


async def _embed_range(run: StepRun, corpus: Corpus, embedder: Embedder) -> None:
    """Embed the range of chunks that the work row names, and queue the next range that lacks vectors.

    After the last range, INDEX is queued instead. Doing one range at a time gives other documents a turn. A
    work row never embeds another range, or two rows of one document could compute the same vectors.
    """
    document, part = await Document.get(id=run.row.entity_id), run.row.part
    entries = await searchable.entries(document, corpus.space, range(part, part + 1))
    async for embeddings in embed_missing(run.services, embedder, document, corpus.space, entries):
        await _save_vectors(run, document, embeddings)
    following = await _next_unembedded_range(document, corpus.space, part)
    # The first range holds the figures, so its row is the one that waits for any that are withheld.
    withheld = None if part else await designations.any_withheld(run.services, embedder, document)
    async with run.commit() as change:
        if withheld:
            await run.park(_WITHHELD_RECHECK_DELAY, withheld.waiting_for, holds=False)
        if following is None:
            await change.enqueue(Step.INDEX, document, cascade=run.row.cascade)
        else:
            await change.enqueue(Step.EMBED, document, following, cascade=run.row.cascade)


async def _next_unembedded_range(document: Document, space: VectorSpace | None, after: int) -> int | None:
    """Return the number of the next range of chunks, after range `after`, that lacks a vector, or None."""
    for number in searchable.ranges_of(document)[after + 1 :]:
        entries = await searchable.entries(document, space, range(number, number + 1))
        if any(entry.vectors is None for entry in entries):
            return number
    return None


async def _save_vectors(run: StepRun, document: Document, embeddings: list[Embedding]) -> None:
    """Store a batch of vectors. A corpus's first vectors fix its embedding model and dimensions."""
    async with run.checkpoint() as change:
        await change.reload_in_same_generation(document)
        if change.corpus.space is None:
            await change.corpus.adopt(VectorSpace(embeddings[0].model, embeddings[0].dimensions))
        # A concurrent `reindex` may have stored the same vectors.
        await Embedding.bulk_create(embeddings, ignore_conflicts=True)
