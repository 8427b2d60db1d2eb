"""The step that follows a purge: it removes the files, and rewrites the stores that still hold the bytes."""

from datetime import timedelta
from uuid import UUID

from actors import reindexing
from actors.images import picture_blobs
from actors.services import Services
from actors.steps import Handler, Run
from domain.text import content_hash
from domain.work import Step, WorkStatus
from storage import database, searchable
from storage.models import Chunk, Cutting, Document, Embedding, Purge, Work

# A file is stored before the row that names it, so one that is new and has no row may be on its way in.
_GRACE = timedelta(hours=1)
_MOMENT = timedelta(seconds=1)
_STORING_PICTURES = (Step.EXTRACT_TEXT, Step.EXTRACT_IMAGES, Step.CUT_FIGURES)


async def scrub(run: Run) -> None:
    services, corpus_id = run.services, run.row.corpus_id
    purges = await Purge.filter(corpus_id=corpus_id)
    left = await _sweep_files(services, corpus_id, purges)
    if any(left.intersection(purge.pictures) for purge in purges):
        async with run.commit():
            await run.park(_MOMENT, "other documents' figures to be cut")
        return
    if fresh := [purge for purge in purges if not purge.compacted]:
        for purge in fresh:
            await _drop_stale_vectors(purge)
        # An index only marks an entry as deleted, and keeps its words in its files.
        await reindexing.rebuild(services, corpus_id, run.cause)
        await database.compact()
    async with run.commit():
        done = Purge.filter(id__in=[purge.id for purge in purges])
        if left:
            await done.update(compacted=True)
            await run.park(_GRACE, "new files to be either recorded or abandoned", holds=False)
        else:
            await done.delete()


async def _drop_stale_vectors(purge: Purge) -> None:
    for document in await Document.filter(id__in=purge.affected):
        entries = await searchable.entries(document, None)
        chunks = await Chunk.filter(document_id=document.id)
        texts = [entry.text for entry in entries] + [chunk.text for chunk in chunks]
        in_use = set(map(content_hash, texts))
        for id_, text_hash in await Embedding.filter(document_id=document.id).values_list("id", "text_hash"):
            if text_hash not in in_use:  # Made from a description that is gone.
                await Embedding.filter(id=id_).delete()


async def _sweep_files(services: Services, corpus_id: UUID, purges: list[Purge]) -> set[str]:
    """Removes files that no row names, also those of refused uploads. Returns those that must wait."""
    stored = await services.blobs.stored(corpus_id)
    purged = {blob for purge in purges for blob in purge.originals}
    # Such a step may have just stored the same picture.
    if not await Work.exists(corpus_id=corpus_id, step__in=_STORING_PICTURES, status=WorkStatus.RUNNING):
        purged.update(*(purge.pictures for purge in purges))
    unnamed = stored.keys() - await _named(corpus_id)
    abandoned_at = (services.ledger.clock() - _GRACE).timestamp()
    doomed = {blob for blob in unnamed if blob in purged or stored[blob] < abandoned_at}
    await services.blobs.delete(corpus_id, doomed)
    return unnamed - doomed


async def _named(corpus_id: UUID) -> set[str | None]:
    # Cuttings first: when one goes, its images have come.
    named = {blob for cutting in await Cutting.filter(corpus_id=corpus_id) for _, blob in cutting.kept}
    named |= await picture_blobs(corpus_id=corpus_id)
    return named.union(*await Document.filter(corpus_id=corpus_id).values_list("blob", "normalized_blob"))


HANDLERS = {Step.SCRUB: Handler(scrub)}
