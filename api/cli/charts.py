"""Commands for patents and claim charts."""

import re
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from api.cli.options import DataDir, DocumentName, EveryCorpus, Slots
from domain.kinds import DocumentKind

app = typer.Typer()


@app.command()
def chart(
    subject: Annotated[
        str, typer.Argument(metavar="PATENT_OR_CHART", help="A document's name, or a chart's id.")
    ],
    against: Annotated[
        list[str] | None, typer.Option(metavar="DOCUMENT", help="A reference. Repeat it.")
    ] = None,
    claims: Annotated[str | None, typer.Option(metavar="1,3-5", show_default="the independent ones")] = None,
    name: Annotated[str | None, typer.Option(help="The chart's title.")] = None,
    output: Annotated[Path | None, typer.Option(help="Write it to this .docx or .xlsx file.")] = None,
    corpus: EveryCorpus = None,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Chart a patent's claims against other documents; or show and export a chart that exists."""
    if claims is not None and not re.fullmatch(r"\d{1,3}(-\d{1,3})?(, ?\d{1,3}(-\d{1,3})?)*", claims):
        raise typer.BadParameter("Give numbers and ranges, such as 1,3-5.", param_hint="--claims")
    ranges = [sorted(map(int, each.split("-"))) for each in claims.split(",")] if claims else []
    numbers = [number for ends in ranges for number in range(ends[0], ends[-1] + 1)]
    from api.commands import chart, run

    order = chart.Order(subject, against or [], numbers, name, corpus)
    run(lambda store: chart.chart(store, order, output), must_exist=True, data_dir=data_dir, slots=slots)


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
    from api.commands import patent, run

    run(lambda store: patent.edit(store, document, corpus, changes), must_exist=True, data_dir=data_dir)


@app.command()
def patent(document: DocumentName, corpus: EveryCorpus = None, data_dir: DataDir = None) -> None:
    """Show a patent's record, its claims with their limitations, and its numerals."""
    from api.commands import patent, run

    run(lambda store: patent.show(document, corpus), must_exist=True, data_dir=data_dir)
