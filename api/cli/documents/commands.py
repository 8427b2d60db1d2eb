"""The arguments of `ingest`, `show`, `unlock` and `edit`."""

import sys
from datetime import datetime
from typing import Annotated

import typer

from api.cli.core.options import Corpus, DataDir, DocumentName, EveryCorpus, Slots
from domain.access.roles import DEFAULT_CORPUS
from domain.documents.kinds import DocumentKind

app = typer.Typer()


@app.command()
def ingest(
    sources: Annotated[list[str], typer.Argument(metavar="PATH_OR_URL...", help="Files, folders or URLs.")],
    corpus: Corpus = DEFAULT_CORPUS,
    kind: Annotated[
        DocumentKind | None,
        typer.Option(case_sensitive=False, help="What they are.", show_default="detected"),
    ] = None,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Take files in, and return when all have settled. Running it again resumes."""
    from api.cli.core.runner import run
    from api.cli.documents import ingest

    run(lambda store: ingest.ingest(store, sources, corpus, kind), data_dir=data_dir, slots=slots)


@app.command()
def show(
    document: DocumentName,
    corpus: EveryCorpus = None,
    text: Annotated[bool, typer.Option("--text", help="Print only its text.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print only its text, as Markdown.")] = False,
    at: Annotated[
        str | None, typer.Option(metavar="CITE", help="Print the text at a cite, such as 4:12-18.")
    ] = None,
    locate: Annotated[
        str | None, typer.Option(metavar="QUOTE", help="Print the cites of a quotation.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Show one document: its state, images, tasks and history."""
    if sum((text, markdown, at is not None, locate is not None)) > 1:
        raise typer.BadParameter("Give only one of --text, --markdown, --at and --locate.")
    from api.cli.core.runner import run
    from api.cli.documents import show

    run(
        lambda store: show.show(store, document, corpus, text, markdown, at, locate),
        must_exist=True,
        data_dir=data_dir,
    )


@app.command()
def unlock(document: DocumentName, corpus: EveryCorpus = None, data_dir: DataDir = None) -> None:
    """Read a locked PDF. Its password is asked for, or taken from standard input, and never stored."""
    from api.cli.core.runner import run
    from api.cli.documents import ingest

    password = (
        typer.prompt("Password", hide_input=True)
        if sys.stdin.isatty()
        else sys.stdin.readline().rstrip("\r\n")
    )
    run(lambda store: ingest.unlock(store, document, corpus, password), data_dir=data_dir)


@app.command()
def edit(
    document: DocumentName,
    short_name: Annotated[str | None, typer.Option(help="What its cites call it.")] = None,
    exhibit: Annotated[str | None, typer.Option(help="Its exhibit number.")] = None,
    date: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="When it was published.")
    ] = None,
    kind: Annotated[DocumentKind | None, typer.Option(case_sensitive=False, help="What it is.")] = None,
    corpus: EveryCorpus = None,
    data_dir: DataDir = None,
) -> None:
    """Set what a document's cites use, or its kind."""
    given = {"short_name": short_name, "exhibit": exhibit, "dated": date and date.date(), "kind": kind}
    if not (changes := {name: value for name, value in given.items() if value is not None}):
        raise typer.BadParameter("Give --short-name, --exhibit, --date or --kind.")
    from api.cli.core.runner import run
    from api.cli.documents import edit

    run(lambda store: edit.edit(store, document, corpus, changes), must_exist=True, data_dir=data_dir)
