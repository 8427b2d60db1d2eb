"""Declares the arguments and help of `graph`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from api.cli.core import panels
from api.cli.core.options import CorpusFilter, DataDir, DocumentName, Slots
from domain.graph.findings import Generator

app = typer.Typer()


@app.command(rich_help_panel=panels.ANALYSIS)
def graph(
    document: DocumentName,
    generator: Annotated[
        Generator | None,
        typer.Option(
            case_sensitive=False,
            help="What analyses the sentences: a language model, or the local parser.",
            show_default="llm if a model is set, else parser",
        ),
    ] = None,
    pages: Annotated[str | None, typer.Option(metavar="FIRST-LAST", help="Analyse only these pages.")] = None,
    claims: Annotated[bool, typer.Option("--claims", help="Analyse only a patent's claims.")] = False,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only estimate the number of model calls and their cost.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option(help="Export the graph to this .graphml or .jsonld file.")
    ] = None,
    corpus: CorpusFilter = None,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Build a document's knowledge graph: what its sentences name, and what acts on what.

    If it is interrupted, run it again to resume.
    """
    if not (numbers := re.fullmatch(r"(?:(\d{1,6})(?:-(\d{1,6}))?)?", pages or "")):
        raise typer.BadParameter("Give one page, or a range such as 3-7.", param_hint="--pages")
    from actors.graph.planning import GraphRequest
    from api.cli.core.runner import run
    from api.cli.graph import build

    first, last = map(int, (numbers[1], numbers[2] or numbers[1])) if pages else (None, None)
    request = GraphRequest(generator, first, last, claims)
    run(
        lambda store: build.build(store, document, corpus, request, estimate, output),
        must_exist=True,
        data_dir=data_dir,
        slots=slots,
    )
