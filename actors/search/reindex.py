"""Builds a new edition of a corpus's index beside the one in use, and then switches to it."""

from collections.abc import Callable
from uuid import UUID

from actors.llm import designations
from actors.runtime.embedders import may_embed
from actors.runtime.services import Services
from actors.search import embedding, indexing
from domain.audit.events import Cause
from domain.errors import ErrorCode, Refusal, Unavailable
from domain.search.matches import VectorSpace
from domain.work import Step, WorkStatus
from storage.index import Edition
from storage.models import AuditEvent, Corpus, Document, Embedding, Work
from storage.queries import searchable
from storage.queue import work

Progress = Callable[[int, int], None]
"""A callback that receives the number of documents done, and the total."""

# The first pass indexes every document. Each later one indexes those that changed during the pass before.
_PASSES = 3


async def space_for(services: Services, corpus: Corpus) -> VectorSpace | None:
    """Return the configured embedding model's name and dimensions, downloading the model if necessary.

    If the model is unavailable, return None, so that a rebuild uses the stored vectors. Raise `Unavailable`
    instead if those came from a different model. Refuse an outside model that the corpus forbids.
    """
    embedder = services.embedders.embedder
    if not may_embed(embedder, corpus):
        raise Refusal(
            ErrorCode.CONFLICT,
            f"The corpus {corpus.name!r} forbids outside models, and {embedder.name} is one.",
        )
    if await services.embedders.fetch(embedder, services.cpu):
        (probe,) = await services.cpu.run(embedder.embed, ["probe"])
        return VectorSpace(embedder.name, probe.shape[1])
    if corpus.embedding_model not in (None, embedder.name):
        raise Unavailable(
            f"The embedding model {embedder.name} is not on this machine, and cannot be fetched."
        )
    return None


async def rebuild(
    services: Services,
    corpus_id: UUID,
    cause: Cause,
    space: VectorSpace | None = None,
    progress: Progress | None = None,
) -> None:
    """Build a new edition of a corpus's index, switch to it, and drop the old one.

    `space` names an embedding model and its dimensions. If it is given, any missing vectors are computed, and
    the corpus switches to that model. Otherwise only the stored vectors are used.
    """
    while not await _try_rebuild(services, corpus_id, cause, space, progress):
        pass


async def _try_rebuild(
    services: Services, corpus_id: UUID, cause: Cause, space: VectorSpace | None, progress: Progress | None
) -> bool:
    """Build an edition and switch to it. Return False if another rebuild switched first.

    The caller must then start again: the other rebuild may have been for a purge, whose text this edition
    could still hold.
    """
    async with services.ledger.lock(corpus_id) as start:
        edition, seen = Edition(corpus_id, start.revision), start.head_seq
    due = [id_ for (id_,) in await Document.filter(corpus_id=corpus_id).order_by("seq").values_list("id")]
    withheld: set[UUID] = set()
    for _ in range(_PASSES):
        for done, document_id in enumerate(due, 1):
            if space and not await _embed_document(services, document_id, space):
                withheld.add(document_id)
            await indexing.sync_document(services, edition, space or start.space, document_id)
            if progress:
                progress(done, len(due))
        head = (await Corpus.get(id=corpus_id)).head_seq
        due, seen = await _changed_since(corpus_id, seen), head
    async with services.ledger.change(corpus_id, cause) as change:
        if change.corpus.edition != start.edition:
            return False
        await Corpus.filter(id=corpus_id).update(index_edition=edition.number)
        if space:
            await change.corpus.adopt(space)
        repairs = Work.filter(entity_id=corpus_id, step=Step.REPAIR_INDEX)
        await change.cancel_work(repairs.filter(status=WorkStatus.PENDING))
        # An INDEX step in flight is writing to the old edition, and must run again. Those that a damaged
        # index has delayed are woken.
        queued = Work.filter(corpus_id=corpus_id, step=Step.INDEX)
        await queued.update(again=True)
        await work.wake_rows(queued, change.now)
        for document_id in {*due, *await _changed_since(corpus_id, seen)}:
            await change.enqueue_for_document(Step.INDEX, document_id)
        # EMBED shows what a withheld document waits for, and embeds it once that is allowed.
        for document_id in withheld:
            await change.enqueue_for_document(Step.EMBED, document_id)
        change.note(
            change.corpus, "REINDEXED", None, edition=edition.number, model=change.corpus.embedding_model
        )
    await services.index.drop_before(edition)
    return True


async def _changed_since(corpus_id: UUID, seq: int) -> list[UUID]:
    """Return the ids of the corpus's documents that have an audit event after number `seq`."""
    events = AuditEvent.filter(corpus_id=corpus_id, seq__gt=seq, document_id__isnull=False).distinct()
    return [id_ for (id_,) in await events.values_list("document_id")]


async def _embed_document(services: Services, document_id: UUID, space: VectorSpace) -> bool:
    """Store a document's missing vectors. Return False if any of its text is withheld from the model."""
    if (document := await Document.get_or_none(id=document_id)) is None:
        return True
    stored = Embedding.filter(document_id=document_id, model=space.model)
    await stored.exclude(dimensions=space.dimensions).delete()
    embedder, entries = services.embedders.embedder, await searchable.entries(document, space)
    async for embeddings in embedding.embed_missing(services, embedder, document, space, entries):
        async with services.ledger.lock(document.corpus_id):
            if await Document.exists(id=document_id):  # Unless it was purged meanwhile.
                await Embedding.bulk_create(embeddings, ignore_conflicts=True)
    return not await designations.any_withheld(services, services.embedders.embedder, document)
