"""Finishes purges: deletes the hidden rows and the files, rebuilds the index and compacts the database.

Every stage is idempotent, and a purge counts as finished only after the last. So any worker, or `leadline
purge`, can finish one that was interrupted.
"""

import asyncio
from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from actors.audit import erase
from actors.runtime import pending_files
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from actors.search import reindex
from domain.audit.events import Cause
from domain.work import Step
from storage.backup import lock
from storage.database.compaction import compact
from storage.files import scratch
from storage.models import Corpus, Purge, Restoration, Work

SCRUBBED = "SCRUBBED"
RETRY_DELAY = timedelta(seconds=1)
"""How long to wait before trying again to finish a purge that is blocked."""


async def scrub(run: StepRun) -> None:
    """Run the step SCRUB: finish the corpus's purges, or park until nothing blocks them."""
    if waiting_for := await finish(run.services, run.row.corpus_id, run.cause, run.row):
        async with run.commit():
            await run.park(RETRY_DELAY, waiting_for)


async def finish(services: Services, corpus_id: UUID, cause: Cause, step: Work | None = None) -> str | None:
    """Remove every remaining trace of a corpus's purged documents from the database, the index and the files.

    Return None when that is done, or else a phrase that says what to wait for before calling again. `step` is
    the work row of the SCRUB step, if a worker is the caller.
    """
    if not (purges := await Purge.filter(corpus_id=corpus_id, compacted=False)):
        return None
    for purge in purges:
        await erase.erase(services, purge)
    if any(_may_be_in_use(purge, services.ledger.clock()) for purge in purges):
        return "the steps that were working on the document to stop"
    async with lock.try_acquire(services.database, shared=False) as has_lock:
        if not has_lock:
            return "a backup, a restore or another purge to end"
        if purges := await Purge.filter(id__in=[purge.id for purge in purges], compacted=False):
            await _remove_files(services, corpus_id)
            # An index only marks an entry as deleted, and keeps its words in its files.
            await reindex.rebuild(services, corpus_id, cause)
            # No lease can be renewed during compaction, so the step may be cancelled. Without the shield, a
            # long compaction might never be recorded as finished.
            compaction = asyncio.create_task(_compact_and_record(services, purges, cause, step))
            try:
                await asyncio.shield(compaction)
            finally:
                await compaction
    return None


async def unfinished(corpus: Corpus) -> list[tuple[Purge, str | None]]:
    """List a corpus's unfinished purges, each with what it waits for, if a worker has recorded that."""
    if not (purges := await Purge.filter(corpus_id=corpus.id, compacted=False).order_by("started_at", "id")):
        return []
    step = await Work.get_or_none(entity_id=corpus.id, step=Step.SCRUB)
    return [(purge, step.waiting_for if step else None) for purge in purges]


async def faults(corpus: Corpus) -> list[str]:
    """Return a message for each unfinished purge of a corpus, saying how to finish it."""
    return [
        f"The purge of the document {purge.purged_id} has not finished, so its text may still be on disk. "
        + (f"It waits for: {waiting_for.rstrip('.')}. " if waiting_for else "")
        + "Run the same `leadline purge` again, or give it that id."
        for purge, waiting_for in await unfinished(corpus)
    ]


def _may_be_in_use(purge: Purge, now: datetime) -> bool:
    """Return whether a step that was working on the purged document may still be running.

    A step learns that it was cancelled only when it next renews its lease, and may store files until then.
    """
    return bool(purge.started_at and purge.leased_until and purge.started_at <= now < purge.leased_until)


async def _remove_files(services: Services, corpus_id: UUID) -> None:
    """Delete the corpus's unreferenced blobs, the blobs of abandoned restores, and stale temporary files."""
    await pending_files.discard_unreferenced(services, corpus_id, await services.blobs.stored(corpus_id))
    for abandoned in await Restoration.filter(has_rows=False):
        for id_ in map(UUID, abandoned.corpus_ids):
            if not await Corpus.exists(id=id_):
                await services.blobs.delete(id_, await services.blobs.stored(id_))
    await asyncio.to_thread(services.blobs.sweep)
    await asyncio.to_thread(scratch.sweep, services.data_dir)


async def _compact_and_record(
    services: Services, purges: Sequence[Purge], cause: Cause, step: Work | None
) -> None:
    """Compact the database so that deleted rows leave its files, then mark the purges as finished."""
    await compact(services.database)
    async with services.ledger.change(purges[0].corpus_id, cause, step) as change:
        await Purge.filter(id__in=[purge.id for purge in purges]).update(compacted=True)
        change.note(change.corpus, SCRUBBED, None, documents=[str(purge.purged_id) for purge in purges])
        if not await Purge.exists(corpus_id=change.corpus.id, compacted=False):
            await change.cancel_work(Work.filter(entity_id=change.corpus.id, step=Step.SCRUB))
