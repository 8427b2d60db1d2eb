"""Builds search indexes with a progress bar, for `leadline reindex` and `leadline restore`."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from actors.runtime.services import caused_by
from actors.search import indexing
from actors.search.reindex import Progress as ReportProgress
from actors.search.reindex import rebuild, space_for
from api.cli.core.output import err, say
from api.cli.core.runner import DONE, Store
from domain.audit.events import Trigger
from storage.models import Corpus, Document
from storage.queries import corpora


async def reindex(store: Store, corpus_name: str | None) -> int:
    """Rebuild the search index of one corpus, or of all, with the configured embedding model."""
    # Check every corpus first, so that any refusal comes before anything has changed.
    spaces = [
        (each, await space_for(store.services, each)) for each in await corpora.named_or_all(corpus_name)
    ]
    for corpus, space in spaces:
        with _progress_bar(corpus.name) as progress:
            await rebuild(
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


async def index_restored(store: Store, corpus: Corpus) -> None:
    """Add a restored corpus's documents to its index. Unlike a rebuild, this records no audit event."""
    documents = await Document.filter(corpus_id=corpus.id).values_list("id")
    with _progress_bar(corpus.name) as progress:
        for done, (id_,) in enumerate(documents, 1):
            await indexing.sync_document(store.services, corpus.edition, corpus.space, id_)
            progress(done, len(documents))


@contextmanager
def _progress_bar(name: str) -> Iterator[ReportProgress]:
    """Show a progress bar for a corpus, and yield the callback that updates it."""
    columns = (TextColumn("Indexing {task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress:
        bar = progress.add_task(name, total=None)
        yield lambda done, total: progress.update(bar, completed=done, total=total)
