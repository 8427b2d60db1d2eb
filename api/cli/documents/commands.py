"""Declares the arguments and help of `ingest`, `show`, `unlock` and `edit`."""

import sys
from datetime import datetime
from typing import Annotated

import typer

from api.cli.core import panels
from api.cli.core.options import Corpus, CorpusFilter, DataDir, DocumentName, Slots
from domain.access.roles import DEFAULT_CORPUS
from domain.documents.kinds import DocumentKind

app = typer.Typer()


@app.command(rich_help_panel=panels.DOCUMENTS)
def ingest(
    sources: Annotated[list[str], typer.Argument(metavar="PATH_OR_URL...", help="Files, folders or URLs.")],
    corpus: Corpus = DEFAULT_CORPUS,
    kind: Annotated[
        DocumentKind | None,
        typer.Option(
            case_sensitive=False, help="The kind of document that they all are.", show_default="detected"
        ),
    ] = None,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Add files, folders or URLs to a corpus, and wait until they are processed.

    If it is interrupted, run it again to resume. The exit status is 1 if any document fails.
    """
    from api.cli.core.runner import run
    from api.cli.documents import ingest

    run(lambda store: ingest.ingest(store, sources, corpus, kind), data_dir=data_dir, slots=slots)


@app.command(rich_help_panel=panels.DOCUMENTS)
def show(
    document: DocumentName,
    corpus: CorpusFilter = None,
    text: Annotated[bool, typer.Option("--text", help="Print only its text.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print only its text, as Markdown.")] = False,
    at: Annotated[
        str | None, typer.Option(metavar="CITE", help="Print the text at a cite, such as 4:12-18.")
    ] = None,
    locate: Annotated[
        str | None,
        typer.Option(metavar="QUOTE", help="Find a quotation, and print the cite of each place that has it."),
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


@app.command(rich_help_panel=panels.DOCUMENTS)
def unlock(document: DocumentName, corpus: CorpusFilter = None, data_dir: DataDir = None) -> None:
    """Give the password of a locked PDF, and process it.

    The password is prompted for, or read from standard input. It is never stored.
    """
    from api.cli.core.runner import run
    from api.cli.documents import ingest

    password = (
        typer.prompt("Password", hide_input=True)
        if sys.stdin.isatty()
        else sys.stdin.readline().rstrip("\r\n")
    )
    run(lambda store: ingest.unlock(store, document, corpus, password), data_dir=data_dir)


@app.command(rich_help_panel=panels.DOCUMENTS)
def edit(
    document: DocumentName,
    short_name: Annotated[str | None, typer.Option(help="The name to use for the document in cites.")] = None,
    exhibit: Annotated[str | None, typer.Option(help="The exhibit number to use in cites.")] = None,
    date: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The document's publication date.")
    ] = None,
    kind: Annotated[
        DocumentKind | None, typer.Option(case_sensitive=False, help="The kind of document.")
    ] = None,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """Set a document's short name, exhibit number, date or kind."""
    given = {"short_name": short_name, "exhibit": exhibit, "dated": date and date.date(), "kind": kind}
    if not (changes := {name: value for name, value in given.items() if value is not None}):
        raise typer.BadParameter("Give --short-name, --exhibit, --date or --kind.")
    from api.cli.core.runner import run
    from api.cli.documents import edit

    run(lambda store: edit.edit(store, document, corpus, changes), must_exist=True, data_dir=data_dir)
