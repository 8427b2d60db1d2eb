"""Finds a damaged search index, and builds it again from the database.

The damaged edition stays in use until the new one is whole. Search is refused meanwhile, since half an index
would pass for "nothing found".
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
    await reindex.rebuild(run.services, run.row.corpus_id, run.cause)


async def damage(services: Services, corpus: Corpus, *, thoroughly: bool = False) -> str | None:
    """Say what is wrong with the corpus's index, if it is damaged. `thoroughly` reads all of it."""
    cause = "it is not whole yet"
    try:
        await services.index.examine(corpus.edition, thoroughly=thoroughly)
        if not await Work.exists(entity_id=corpus.id, step=Step.REPAIR_INDEX):
            return None
    except DamagedIndex as error:
        cause = error.cause
        await indexing.ask_for_repair(services, corpus.edition)
    return (
        f"The search index of the corpus {corpus.name!r} is damaged: {cause}. Nothing is lost. "
        "A worker rebuilds it by itself, and `leadline reindex` does so now."
    )


async def fault(services: Services, corpus: Corpus) -> str | None:
    """Say that the corpus's index is damaged, or how many documents it has lost and is not about to get."""
    with suppress(Unavailable):  # An outage is reported as such.
        if damaged := await damage(services, corpus):
            return damaged
        lost = await indexing.unindexed(services, corpus)
        coming = await Work.filter(corpus_id=corpus.id, step=Step.INDEX).values_list("entity_id")
        if lost := lost - {id_ for (id_,) in coming}:
            # Again, since a step may have ended meanwhile.
            lost &= await indexing.unindexed(services, await Corpus.get(id=corpus.id))
        if lost:
            return (
                f"Documents that the search index has lost: {len(lost):,}. "
                "A worker puts them back by itself, and `leadline reindex` does so now."
            )
    return None
