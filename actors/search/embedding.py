"""The step that makes a document's vectors."""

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

_BATCH = 32
# Withheld work is woken when a manager changes the rules, so its timer is only a safeguard.
_RECHECK_WITHHELD = timedelta(hours=6)


async def embed(run: StepRun) -> None:
    """A document is searchable by keywords without its vectors, so no trouble here fails or holds it."""
    corpus = await Corpus.get(id=run.row.corpus_id)
    embedder = run.services.model.of(corpus)
    delay, is_fault = timedelta(seconds=RETRY_SECONDS), False
    try:
        if withheld := await designations.check(run.services, embedder, run.row.entity_id):
            delay, waiting_for = _RECHECK_WITHHELD, withheld.waiting_for
        elif await run.services.model.fetch(embedder, run.services.cpu):
            return await _embed(run, corpus, embedder)
        else:
            waiting_for = f"the embedding model {embedder.name}"
    except (Unavailable, Crashed) as error:
        waiting_for, is_fault = f"the embedding model to work: {error}", True
    async with run.commit():
        return await run.park(delay, waiting_for, holds=False, is_fault=is_fault)


async def _embed(run: StepRun, corpus: Corpus, embedder: Embedder) -> None:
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


async def _next_unembedded(document: Document, space: VectorSpace | None, after: int) -> int | None:
    """Return the number of the first later range that lacks a vector."""
    for number in searchable.ranges_of(document)[after + 1 :]:
        entries = await searchable.entries(document, space, range(number, number + 1))
        if any(entry.vectors is None for entry in entries):
            return number
    return None


async def _save(run: StepRun, document: Document, embeddings: list[Embedding]) -> None:
    async with run.checkpoint() as change:
        await change.same_generation(document)
        if change.corpus.space is None:
            await change.corpus.adopt(VectorSpace(embeddings[0].model, embeddings[0].dimensions))
        # A `reindex` may be making them too.
        await Embedding.bulk_create(embeddings, ignore_conflicts=True)


async def missing_vectors(
    services: Services,
    embedder: Embedder,
    document: Document,
    space: VectorSpace | None,
    entries: list[Entry],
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
