"""Detects a damaged search index, and rebuilds it from the database.

The damaged edition stays current until the new one is complete. Search is refused meanwhile, since a partial
index would look like "nothing found".
"""

from contextlib import suppress

from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from actors.search import indexing, reindex
from domain.errors import Unavailable
from domain.work import Step
from storage.index import DamagedIndex
from storage.models import Corpus, Work


async def repair(run: StepRun) -> None:
    """Run the step REPAIR_INDEX: rebuild a corpus's index from its stored rows and vectors."""
    await reindex.rebuild(run.services, run.row.corpus_id, run.cause)


async def check_for_damage(services: Services, corpus: Corpus, *, thoroughly: bool = False) -> str | None:
    """Return a message if a corpus's index is damaged or under repair, or else None.

    If it is damaged, also queue its repair. With `thoroughly`, the check reads the whole index.
    """
    cause = "its rebuild has not finished"
    try:
        await services.index.examine(corpus.edition, thoroughly=thoroughly)
        if not await Work.exists(entity_id=corpus.id, step=Step.REPAIR_INDEX):
            return None
    except DamagedIndex as error:
        cause = error.cause
        await indexing.queue_repair(services, corpus.edition)
    return (
        f"The search index of the corpus {corpus.name!r} is damaged: {cause}. Nothing is lost. "
        "A worker rebuilds it by itself, and `leadline reindex` does so now."
    )


async def fault(services: Services, corpus: Corpus) -> str | None:
    """Return a message if a corpus's index is damaged, or lacks documents that no queued step will add.

    A damaged index also has its repair queued. Return None if the index is sound or cannot be reached.
    """
    with suppress(Unavailable):  # An outage is reported separately.
        if damaged := await check_for_damage(services, corpus):
            return damaged
        lost = await indexing.unindexed(services, corpus)
        queued = await Work.filter(corpus_id=corpus.id, step=Step.INDEX).values_list("entity_id")
        if lost := lost - {id_ for (id_,) in queued}:
            # Check again, since an INDEX step may have ended meanwhile.
            lost &= await indexing.unindexed(services, await Corpus.get(id=corpus.id))
        if lost:
            return (
                f"Documents that the search index has lost: {len(lost):,}. "
                "A worker puts them back by itself, and `leadline reindex` does so now."
            )
    return None
