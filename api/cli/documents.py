"""Commands that take documents in and read them."""

import re
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from api.cli.options import Corpus, DataDir, DocumentName, EveryCorpus, Slots
from domain.access import DEFAULT_CORPUS
from domain.graph.findings import Generator
from domain.kinds import DocumentKind, SectionKind
from domain.search import HitKind, Scope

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
    from api.commands import ingest, run

    run(lambda store: ingest.ingest(store, sources, corpus, kind), data_dir=data_dir, slots=slots)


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
    from actors.search import Limits
    from api.commands import run, search

    scope = Scope(None, frozenset(kind) if kind else None, only, frozenset(section) if section else None)
    limits = Limits(scope, before.date() if before else None)
    run(
        lambda store: search.search(store, " ".join(words), corpus, first, limits, within or []),
        must_exist=True,
        data_dir=data_dir,
    )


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
    from api.commands import run, show

    run(
        lambda store: show.show(store, document, corpus, text, markdown, at, locate),
        must_exist=True,
        data_dir=data_dir,
    )


@app.command()
def unlock(document: DocumentName, corpus: EveryCorpus = None, data_dir: DataDir = None) -> None:
    """Read a locked PDF. Its password is asked for, or taken from standard input, and never stored."""
    from api.commands import ingest, run

    password = (
        typer.prompt("Password", hide_input=True)
        if sys.stdin.isatty()
        else sys.stdin.readline().rstrip("\r\n")
    )
    run(lambda store: ingest.unlock(store, document, corpus, password), data_dir=data_dir)


@app.command()
def graph(
    document: DocumentName,
    generator: Annotated[
        Generator | None,
        typer.Option(case_sensitive=False, show_default="llm if a model is set, else parser"),
    ] = None,
    pages: Annotated[str | None, typer.Option(metavar="FIRST-LAST", help="Only these pages.")] = None,
    claims: Annotated[bool, typer.Option("--claims", help="Only a patent's claims.")] = False,
    estimate: Annotated[bool, typer.Option("--estimate", help="Only say what it would take.")] = False,
    output: Annotated[
        Path | None, typer.Option(help="Then write it to this .graphml or .jsonld file.")
    ] = None,
    corpus: EveryCorpus = None,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Build a document's knowledge graph. Running it again resumes."""
    if not (numbers := re.fullmatch(r"(?:(\d{1,6})(?:-(\d{1,6}))?)?", pages or "")):
        raise typer.BadParameter("Give one page, or a range such as 3-7.", param_hint="--pages")
    from actors.graph.planning import Wish
    from api.commands import graph, run

    first, last = map(int, (numbers[1], numbers[2] or numbers[1])) if pages else (None, None)
    wish = Wish(generator, first, last, claims)
    run(
        lambda store: graph.build(store, document, corpus, wish, estimate, output),
        must_exist=True,
        data_dir=data_dir,
        slots=slots,
    )
