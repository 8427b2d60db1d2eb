"""Declares the arguments and help of `reprocess`."""

from typing import Annotated

import typer

from api.cli.core import panels
from api.cli.core.options import CorpusFilter, DataDir, Reason
from domain.review.actions import Action

app = typer.Typer()


@app.command(rich_help_panel=panels.REVIEW)
def reprocess(
    reason: Reason,
    document: Annotated[
        str | None,
        typer.Argument(help="A document's id, or all or part of its file name.", show_default=False),
    ] = None,
    outdated: Annotated[
        bool, typer.Option("--outdated", help="Reprocess every document that an older reader read.")
    ] = False,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """Process a document again, as a new revision. If that fails, the earlier results are kept.

    The new revision has no knowledge graph until you build one.
    """
    from api.cli.core.runner import run
    from api.cli.reprocessing.outdated import reprocess_outdated
    from api.cli.review import actions

    if outdated == (document is not None):
        raise typer.BadParameter("Give either a document or --outdated.")
    run(
        lambda store: (
            reprocess_outdated(store, corpus, reason)
            if document is None
            else actions.perform_and_wait(store, Action.REPROCESS, document, corpus, reason)
        ),
        must_exist=True,
        data_dir=data_dir,
    )
