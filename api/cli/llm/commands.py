"""Declares the help of `models download`."""

import typer

models_app = typer.Typer(help="Download the local models ahead of time.", no_args_is_help=True)


@models_app.command()
def download() -> None:
    """Download the local models that the settings name, so that Leadline can run with no network."""
    from api.cli.core.runner import run_without_store
    from api.cli.llm import models

    run_without_store(models.download)
