"""The arguments of `search` and `reindex`."""

from datetime import datetime
from typing import Annotated

import typer

from api.cli.core.options import Corpus, DataDir, EveryCorpus
from domain.access.roles import DEFAULT_CORPUS
from domain.documents.kinds import DocumentKind, SectionKind
from domain.search.matches import HitKind, Scope

app = typer.Typer()


@app.command()
def search(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="What to look for.")],
    corpus: Corpus = DEFAULT_CORPUS,
    first: Annotated[int, typer.Option(min=1, max=500, help="How many hits.")] = 5,
    within: Annotated[
        list[str] | None, typer.Option("--in", metavar="DOCUMENT", help="Only this one.")
    ] = None,
    kind: Annotated[
        list[DocumentKind] | None, typer.Option(case_sensitive=False, help="Only such documents.")
    ] = None,
    section: Annotated[
        list[SectionKind] | None, typer.Option(case_sensitive=False, help="Only in this.")
    ] = None,
    only: Annotated[HitKind | None, typer.Option(case_sensitive=False, help="Only such hits.")] = None,
    before: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Published earlier.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Find passages and figures, each with its cite. It takes '"a phrase"' and 'valve w/5 spring'."""
    from actors.search.queries import Limits
    from api.cli.core.runner import run
    from api.cli.search import search

    scope = Scope(None, frozenset(kind) if kind else None, only, frozenset(section) if section else None)
    limits = Limits(scope, before.date() if before else None)
    run(
        lambda store: search.search(store, " ".join(words), corpus, first, limits, within or []),
        must_exist=True,
        data_dir=data_dir,
    )


@app.command()
def reindex(corpus: EveryCorpus = None, data_dir: DataDir = None) -> None:
    """Rebuild the search index with LEADLINE_EMBEDDING_MODEL, while search goes on."""
    from api.cli.core.runner import run
    from api.cli.search import reindex

    run(lambda store: reindex.reindex(store, corpus), must_exist=True, data_dir=data_dir)
