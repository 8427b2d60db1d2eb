"""The `leadline` command, assembled from one package for each subject.

Start with a subject's `commands` module, which declares its arguments and help. Each command imports its
implementation only when it runs, so that `--help` is quick. `core` holds what all commands share.
"""

import gc
import os
import resource
from contextlib import suppress
from typing import Annotated

import typer

from api.cli.access import commands as access_commands
from api.cli.audit import commands as audit_commands
from api.cli.charts import commands as charts_commands
from api.cli.core import panels
from api.cli.core.options import DataDir
from api.cli.corrections import commands as corrections_commands
from api.cli.documents import commands as documents_commands
from api.cli.figures import commands as figures_commands
from api.cli.graph import commands as graph_commands
from api.cli.llm import commands as llm_commands
from api.cli.patents import commands as patents_commands
from api.cli.reprocessing import commands as reprocessing_commands
from api.cli.review import commands as review_commands
from api.cli.runtime import commands as runtime_commands
from api.cli.search import commands as search_commands

_MAX_OPEN_FILES = 10_240  # OPEN_MAX, on macOS.

app = typer.Typer(
    help="Turn patents, office actions and product documents into citable evidence.\n\n"
    "To try it, run `leadline demo`. For your own files, run `leadline ingest` and then `leadline serve`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
# The help lists its panels in the order of their first commands.
for subject in (
    runtime_commands,
    documents_commands,
    search_commands,
    patents_commands,
    charts_commands,
    graph_commands,
    review_commands,
    reprocessing_commands,
    access_commands,
    audit_commands,
):
    app.add_typer(subject.app)
app.add_typer(runtime_commands.reference_app)
app.add_typer(corrections_commands.app, name="corrections", rich_help_panel=panels.REVIEW)
app.add_typer(figures_commands.app, name="figures", rich_help_panel=panels.REVIEW)
app.add_typer(access_commands.token_app, name="token", rich_help_panel=panels.ACCESS)
app.add_typer(access_commands.corpus_app, name="corpus", rich_help_panel=panels.ACCESS)
app.add_typer(llm_commands.models_app, name="models", rich_help_panel=panels.SERVICE)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        typer.echo(f"leadline {version('leadline')}")
        raise typer.Exit


@app.callback()
def apply_global_options(
    data_dir: DataDir = None,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Apply the options that are given before the command's name."""
    if data_dir:
        os.environ["LEADLINE_DATA_DIR"] = str(data_dir)


def _raise_open_file_limit() -> None:
    """Raise this process's soft limit on open files.

    The default on macOS is 256, which one upload of many large files would exceed.
    """
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MAX_OPEN_FILES if hard == resource.RLIM_INFINITY else min(_MAX_OPEN_FILES, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError):  # The kernel's own limit may be lower still.
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def main() -> None:
    _raise_open_file_limit()
    # At Python's default of 700, garbage collection takes a fifth of the start-up time.
    gc.set_threshold(50_000)
    app(prog_name="leadline")
