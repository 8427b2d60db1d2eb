"""Declares the arguments and help of `reprocess`."""

import typer

from api.cli.core import panels
from api.cli.core.options import CorpusFilter, DataDir, DocumentName, Reason
from domain.review.actions import Action

app = typer.Typer()


@app.command(rich_help_panel=panels.REVIEW)
def reprocess(
    document: DocumentName, reason: Reason, corpus: CorpusFilter = None, data_dir: DataDir = None
) -> None:
    """Process a document again, as a new revision. If that fails, the earlier results are kept."""
    from api.cli.core.runner import run
    from api.cli.review import actions

    run(
        lambda store: actions.perform_and_wait(store, Action.REPROCESS, document, corpus, reason),
        must_exist=True,
        data_dir=data_dir,
    )
