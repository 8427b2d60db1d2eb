"""The arguments of the commands that run a server, or look after the store as a whole."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from api.cli.core.options import DataDir, EveryCorpus, Port, Slots
from domain.work import Queue

app = typer.Typer()


@app.command()
def demo(
    port: Port = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Use a new corpus.")] = False,
    stop: Annotated[bool, typer.Option("--exit", help="Stop when the examples have settled.")] = False,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Serve, and ingest the bundled examples live."""
    from api.cli.core.runner import run
    from api.cli.runtime import demo

    run(lambda store: demo.demo(store, fresh, stop), data_dir=data_dir, port=port, slots=slots)


@app.command()
def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Port = None,
    worker: Annotated[bool, typer.Option(help="Run a worker in the same process.")] = True,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Serve GraphQL at /graphql."""
    from api.cli.core.runner import run
    from api.cli.runtime import serve

    run(lambda store: serve.serve(store, worker), data_dir=data_dir, host=host, port=port, slots=slots)


@app.command()
def worker(
    queues: Annotated[
        list[str] | None,
        typer.Option(metavar="QUEUE,...", help=f"Some of: {', '.join(Queue)}.", show_default="all"),
    ] = None,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Run a worker. On SIGTERM it finishes the steps in flight."""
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


@app.command()
def query(
    operation: Annotated[str | None, typer.Argument(help="Read from standard input if not given.")] = None,
    variables: Annotated[str, typer.Option(metavar="JSON", help="The operation's variables.")] = "{}",
    data_dir: DataDir = None,
) -> None:
    """Run one GraphQL operation as ADMIN, and print the JSON response."""
    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if operation in (None, "-") else operation
    from api.cli.core.runner import run
    from api.cli.runtime import query

    run(lambda store: query.query(store, text, variables), data_dir=data_dir)


@app.command()
def schema() -> None:
    """Print the GraphQL schema."""
    from graphql_schema.schema import schema

    sys.stdout.buffer.write(f"{schema}\n".encode())


@app.command()
def reference(context: typer.Context) -> None:
    """Print every setting, limit and command, as Markdown."""
    from api.cli.runtime.reference import as_markdown

    sys.stdout.buffer.write(as_markdown(context.find_root().command).encode())


@app.command()
def status(corpus: EveryCorpus = None, data_dir: DataDir = None) -> None:
    """Show the workers, the queues, and what waits for what."""
    from api.cli.core.runner import run
    from api.cli.runtime import status

    run(lambda store: status.status(store, corpus), data_dir=data_dir)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The ZIP file to make.")], data_dir: DataDir = None
) -> None:
    """Write the whole store to one file. Safe while it is in use."""
    from api.cli.core.runner import run_unopened
    from api.cli.runtime import backup

    run_unopened(lambda settings: backup.backup(file, settings), must_exist=True, data_dir=data_dir)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A backup of any deployment.")], data_dir: DataDir = None
) -> None:
    """Fill a new store from a backup, and verify it."""
    from api.cli.core.runner import run_unopened
    from api.cli.runtime import backup

    run_unopened(lambda settings: backup.restore(file, settings), data_dir=data_dir)
