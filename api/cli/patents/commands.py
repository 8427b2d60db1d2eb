"""The arguments of `patent`."""

import typer

from api.cli.core.options import DataDir, DocumentName, EveryCorpus

app = typer.Typer()


@app.command()
def patent(document: DocumentName, corpus: EveryCorpus = None, data_dir: DataDir = None) -> None:
    """Show a patent's record, its claims with their limitations, and its numerals."""
    from api.cli.core.runner import run
    from api.cli.patents import show

    run(lambda store: show.show(document, corpus), must_exist=True, data_dir=data_dir)
