"""The arguments of `graph`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from api.cli.core.options import DataDir, DocumentName, EveryCorpus, Slots
from domain.graph.findings import Generator

app = typer.Typer()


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
    from actors.graph.planning import GraphRequest
    from api.cli.core.runner import run
    from api.cli.graph import build

    first, last = map(int, (numbers[1], numbers[2] or numbers[1])) if pages else (None, None)
    wish = GraphRequest(generator, first, last, claims)
    run(
        lambda store: build.build(store, document, corpus, wish, estimate, output),
        must_exist=True,
        data_dir=data_dir,
        slots=slots,
    )
