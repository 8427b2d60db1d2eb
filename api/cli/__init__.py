"""The `leadline` command. It only reads arguments; each command imports what it needs, so help is quick."""

import gc
import os
import resource
from contextlib import suppress
from typing import Annotated

import typer

from api.cli.access import commands as access_commands
from api.cli.audit import commands as audit_commands
from api.cli.charts import commands as charts_commands
from api.cli.core.options import DataDir
from api.cli.documents import commands as documents_commands
from api.cli.graph import commands as graph_commands
from api.cli.llm import commands as llm_commands
from api.cli.patents import commands as patents_commands
from api.cli.reprocessing import commands as reprocessing_commands
from api.cli.review import commands as review_commands
from api.cli.runtime import commands as runtime_commands
from api.cli.search import commands as search_commands

_OPEN_FILES = 10_240  # OPEN_MAX, on macOS.

app = typer.Typer(
    help="Turns patents, office actions and product documents into evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for subject in (
    runtime_commands,
    documents_commands,
    search_commands,
    patents_commands,
    charts_commands,
    graph_commands,
    review_commands,
    reprocessing_commands,
    audit_commands,
    access_commands,
):
    app.add_typer(subject.app)
app.add_typer(access_commands.token_app, name="token")
app.add_typer(access_commands.corpus_app, name="corpus")
app.add_typer(llm_commands.models_app, name="models")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"leadline {version('leadline')}")
        raise typer.Exit


@app.callback()
def before_any(
    data_dir: DataDir = None,
    version: Annotated[
        bool, typer.Option("--version", help="Print the release.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    if data_dir:  # Given before the command, it stands in for the variable.
        os.environ["LEADLINE_DATA_DIR"] = str(data_dir)


def _allow_more_open_files() -> None:
    """Raise the soft limit. At macOS's 256, one upload of many large files would pass it."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError):  # The kernel's own ceiling can be lower still.
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def main() -> None:
    _allow_more_open_files()
    gc.set_threshold(50_000)  # At Python's 700, a fifth of the time to start goes on looking for garbage.
    app(prog_name="leadline")
