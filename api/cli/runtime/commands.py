"""Declares the arguments and help of the commands that run the service or work on the whole store."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from api.cli.core import panels
from api.cli.core.options import CorpusFilter, DataDir, Port, Slots
from domain.work import Queue

app = typer.Typer()
# A separate app, so that the help can list these commands last.
reference_app = typer.Typer()


@app.command(rich_help_panel=panels.SERVICE)
def demo(
    port: Port = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Ingest into a new corpus, instead of `demo`.")
    ] = False,
    stop: Annotated[
        bool, typer.Option("--exit", help="Exit once the examples are processed, instead of serving on.")
    ] = False,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Start a server, and ingest the bundled example documents."""
    from api.cli.core.runner import run
    from api.cli.runtime import demo

    run(lambda store: demo.demo(store, fresh, stop), data_dir=data_dir, port=port, slots=slots)


@app.command(rich_help_panel=panels.SERVICE)
def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Port = None,
    worker: Annotated[bool, typer.Option(help="Run a worker in the same process.")] = True,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Serve the web console at / and the GraphQL API at /graphql."""
    from api.cli.core.runner import run
    from api.cli.runtime import serve

    run(lambda store: serve.serve(store, worker), data_dir=data_dir, host=host, port=port, slots=slots)


@app.command(rich_help_panel=panels.SERVICE)
def worker(
    queues: Annotated[
        list[str] | None,
        typer.Option(
            metavar="QUEUE,...",
            help=f"The queues to take work from, out of: {', '.join(Queue)}.",
            show_default="all",
        ),
    ] = None,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Run a worker, which processes queued documents.

    On SIGTERM it finishes its running steps before it exits.
    """
    names = {name.strip().lower() for each in queues or Queue for name in each.split(",")} - {""}
    if not names or names - set(Queue):
        raise typer.BadParameter(f"The queues are {', '.join(Queue)}.", param_hint="--queues")
    from api.cli.core.runner import run
    from api.cli.runtime import serve

    run(
        lambda store: serve.work(store, [each for each in Queue if each in names]),
        data_dir=data_dir,
        slots=slots,
    )


@reference_app.command(rich_help_panel=panels.REFERENCE)
def query(
    operation: Annotated[
        str | None, typer.Argument(help="The operation's text. Read from standard input if not given.")
    ] = None,
    variables: Annotated[
        str, typer.Option(metavar="JSON", help="The operation's variables, as a JSON object.")
    ] = "{}",
    data_dir: DataDir = None,
) -> None:
    """Run one GraphQL operation as ADMIN, and print the JSON response."""
    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if operation in (None, "-") else operation
    from api.cli.core.runner import run
    from api.cli.runtime import query

    run(lambda store: query.query(store, text, variables), data_dir=data_dir)


@reference_app.command(rich_help_panel=panels.REFERENCE)
def schema() -> None:
    """Print the GraphQL schema."""
    from graphql_schema.schema import schema

    sys.stdout.buffer.write(f"{schema}\n".encode())


@reference_app.command(rich_help_panel=panels.REFERENCE)
def reference(context: typer.Context) -> None:
    """Print every setting, limit and command, as Markdown."""
    from api.cli.runtime.reference import as_markdown

    sys.stdout.buffer.write(as_markdown(context.find_root().command).encode())


@app.command(rich_help_panel=panels.SERVICE)
def status(corpus: CorpusFilter = None, data_dir: DataDir = None) -> None:
    """Show the workers, the queues, and what each unfinished document is waiting for.

    The exit status is 1 if a service is down or a fault is found.
    """
    from api.cli.core.runner import run
    from api.cli.runtime import status

    run(lambda store: status.status(store, corpus), data_dir=data_dir)


@app.command(rich_help_panel=panels.SERVICE)
def backup(
    file: Annotated[Path, typer.Argument(help="The ZIP file to create.")], data_dir: DataDir = None
) -> None:
    """Back up the whole store to one ZIP file. Safe while it is in use."""
    from api.cli.core.runner import run_without_store
    from api.cli.runtime import backup

    run_without_store(lambda settings: backup.backup(file, settings), must_exist=True, data_dir=data_dir)


@app.command(rich_help_panel=panels.SERVICE)
def restore(
    file: Annotated[Path, typer.Argument(help="A ZIP file from `leadline backup`, made on any deployment.")],
    data_dir: DataDir = None,
) -> None:
    """Restore a backup into a new store, and verify it."""
    from api.cli.core.runner import run_without_store
    from api.cli.runtime import backup

    run_without_store(lambda settings: backup.restore(file, settings), data_dir=data_dir)
