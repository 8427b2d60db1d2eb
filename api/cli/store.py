"""Commands that look after the store."""

from pathlib import Path
from typing import Annotated

import typer

from api.cli.options import DataDir, EveryCorpus

app = typer.Typer()
models_app = typer.Typer(help="Fetch the models ahead of time.", no_args_is_help=True)


@app.command()
def status(corpus: EveryCorpus = None, data_dir: DataDir = None) -> None:
    """Show the workers, the queues, and what waits for what."""
    from api.commands import run, status

    run(lambda store: status.status(store, corpus), data_dir=data_dir)


@app.command()
def reindex(corpus: EveryCorpus = None, data_dir: DataDir = None) -> None:
    """Rebuild the search index with LEADLINE_EMBEDDING_MODEL, while search goes on."""
    from api.commands import reindex, run

    run(lambda store: reindex.reindex(store, corpus), must_exist=True, data_dir=data_dir)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The ZIP file to make.")], data_dir: DataDir = None
) -> None:
    """Write the whole store to one file. Safe while it is in use."""
    from api.commands import backup, run_unopened

    run_unopened(lambda settings: backup.backup(file, settings), must_exist=True, data_dir=data_dir)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A backup of any deployment.")], data_dir: DataDir = None
) -> None:
    """Fill a new store from a backup, and verify it."""
    from api.commands import backup, run_unopened

    run_unopened(lambda settings: backup.restore(file, settings), data_dir=data_dir)


@models_app.command()
def download() -> None:
    """Fetch the models that the settings name, so that Leadline can then run with no network."""
    from api.commands import models, run_unopened

    run_unopened(models.download)
