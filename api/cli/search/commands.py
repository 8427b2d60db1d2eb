"""Declares the arguments and help of `search` and `reindex`."""

from datetime import datetime
from typing import Annotated

import typer

from api.cli.core import panels
from api.cli.core.options import Corpus, CorpusFilter, DataDir
from domain.access.roles import DEFAULT_CORPUS
from domain.documents.kinds import DocumentKind, SectionKind
from domain.search.matches import HitKind, Scope

app = typer.Typer()


@app.command(rich_help_panel=panels.ANALYSIS)
def search(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="What to look for.")],
    corpus: Corpus = DEFAULT_CORPUS,
    first: Annotated[int, typer.Option(min=1, max=500, help="How many results to show.")] = 5,
    within: Annotated[
        list[str] | None,
        typer.Option("--in", metavar="DOCUMENT", help="Search only this document. May be repeated."),
    ] = None,
    kind: Annotated[
        list[DocumentKind] | None,
        typer.Option(case_sensitive=False, help="Search only documents of this kind. May be repeated."),
    ] = None,
    section: Annotated[
        list[SectionKind] | None,
        typer.Option(case_sensitive=False, help="Search only this section of patents. May be repeated."),
    ] = None,
    only: Annotated[
        HitKind | None, typer.Option(case_sensitive=False, help="Show only passages, or only figures.")
    ] = None,
    before: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="Search only documents published before this date."),
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Search a corpus for passages and figures, and print each with its cite.

    Use '"a phrase"' for exact words, and 'valve w/5 spring' for words within five of each other.
    """
    from actors.search.queries import SearchFilters
    from api.cli.core.runner import run
    from api.cli.search import search

    scope = Scope(None, frozenset(kind) if kind else None, only, frozenset(section) if section else None)
    limits = SearchFilters(scope, before.date() if before else None)
    run(
        lambda store: search.search(store, " ".join(words), corpus, first, limits, within or []),
        must_exist=True,
        data_dir=data_dir,
    )


@app.command(rich_help_panel=panels.SERVICE)
def reindex(corpus: CorpusFilter = None, data_dir: DataDir = None) -> None:
    """Rebuild the search index, without interrupting search.

    Run it after changing LEADLINE_EMBEDDING_MODEL.
    """
    from api.cli.core.runner import run
    from api.cli.search import reindex

    run(lambda store: reindex.reindex(store, corpus), must_exist=True, data_dir=data_dir)
