"""The arguments of `models`."""

import typer

models_app = typer.Typer(help="Fetch the models ahead of time.", no_args_is_help=True)


@models_app.command()
def download() -> None:
    """Fetch the models that the settings name, so that Leadline can then run with no network."""
    from api.cli.core.runner import run_unopened
    from api.cli.llm import models

    run_unopened(models.download)
