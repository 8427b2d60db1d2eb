"""`leadline reindex`."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from actors.runtime.services import caused_by
from actors.search import indexing
from actors.search import reindex as search_reindex
from api.cli.core.output import err, say
from api.cli.core.runner import DONE, Store
from domain.audit.events import Trigger
from storage.models import Corpus, Document
from storage.queries import corpora


async def reindex(store: Store, corpus_name: str | None) -> int:
    # Whatever would be refused is refused before anything has changed.
    spaces = [
        (each, await search_reindex.space_for(store.services, each))
        for each in await corpora.chosen(corpus_name)
    ]
    for corpus, space in spaces:
        with _bar(corpus.name) as progress:
            await search_reindex.rebuild(
                store.services, corpus.id, caused_by(store.principal, Trigger.MANUAL), space, progress
            )
        await corpus.refresh_from_db()
        vectors = (
            f"{corpus.embedding_model} ({corpus.embedding_dimensions} dimensions)"
            if corpus.space
            else "no vectors"
        )
        say(f"{corpus.name}: indexed, with {vectors}.")
    return DONE


async def fill(store: Store, corpus: Corpus) -> None:
    """Puts a restored corpus in its index. Unlike a rebuild, this adds nothing to the audit chain."""
    documents = await Document.filter(corpus_id=corpus.id).values_list("id")
    with _bar(corpus.name) as progress:
        for done, (id_,) in enumerate(documents, 1):
            await indexing.match_index(store.services, corpus.edition, corpus.space, id_)
            progress(done, len(documents))


@contextmanager
def _bar(name: str) -> Iterator[search_reindex.Progress]:
    columns = (TextColumn("Indexing {task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress:
        bar = progress.add_task(name, total=None)
        yield lambda done, total: progress.update(bar, completed=done, total=total)
