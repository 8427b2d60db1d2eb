"""Declares the arguments and help of `patent`."""

import typer

from api.cli.core import panels
from api.cli.core.options import CorpusFilter, DataDir, DocumentName

app = typer.Typer()


@app.command(rich_help_panel=panels.ANALYSIS)
def patent(document: DocumentName, corpus: CorpusFilter = None, data_dir: DataDir = None) -> None:
    """Show a patent's front-page data, its claims and limitations, and mismatched reference numerals."""
    from api.cli.core.runner import run
    from api.cli.patents import show

    run(lambda store: show.show(document, corpus), must_exist=True, data_dir=data_dir)
