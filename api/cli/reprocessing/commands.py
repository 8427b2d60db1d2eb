"""The arguments of `reprocess`."""

import typer

from api.cli.core.options import DataDir, DocumentName, EveryCorpus, Reason
from domain.review.actions import Action

app = typer.Typer()


@app.command()
def reprocess(
    document: DocumentName, reason: Reason, corpus: EveryCorpus = None, data_dir: DataDir = None
) -> None:
    """Read a document again. If that fails, its earlier results stand."""
    from api.cli.core.runner import run
    from api.cli.review import actions

    run(
        lambda store: actions.act_and_wait(store, Action.REPROCESS, document, corpus, reason),
        must_exist=True,
        data_dir=data_dir,
    )
