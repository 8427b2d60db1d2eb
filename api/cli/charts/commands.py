"""Declares the arguments and help of `chart`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from api.cli.core import panels
from api.cli.core.options import CorpusFilter, DataDir, Slots

app = typer.Typer()


@app.command(rich_help_panel=panels.ANALYSIS)
def chart(
    subject: Annotated[
        str,
        typer.Argument(
            metavar="PATENT_OR_CHART", help="The patent's id or file name, or an existing chart's id."
        ),
    ],
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="DOCUMENT", help="A document to search for evidence. May be repeated."),
    ] = None,
    claims: Annotated[
        str | None,
        typer.Option(metavar="1,3-5", help="The claims to chart.", show_default="the independent ones"),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The chart's title.")] = None,
    output: Annotated[Path | None, typer.Option(help="Export the chart to this .docx or .xlsx file.")] = None,
    corpus: CorpusFilter = None,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Create a claim chart of a patent against other documents, or show and export an existing chart."""
    if claims is not None and not re.fullmatch(r"\d{1,3}(-\d{1,3})?(, ?\d{1,3}(-\d{1,3})?)*", claims):
        raise typer.BadParameter("Give numbers and ranges, such as 1,3-5.", param_hint="--claims")
    ranges = [sorted(map(int, each.split("-"))) for each in claims.split(",")] if claims else []
    numbers = [number for ends in ranges for number in range(ends[0], ends[-1] + 1)]
    from api.cli.charts import chart
    from api.cli.core.runner import run

    options = chart.ChartOptions(subject, against or [], numbers, name, corpus)
    run(lambda store: chart.chart(store, options, output), must_exist=True, data_dir=data_dir, slots=slots)
