"""Commands that run until they are stopped, and those for programs."""

import sys
from typing import Annotated

import typer

from api.cli.options import DataDir, Port, Slots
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
    from api.commands import demo, run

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
    from api.commands import run, serve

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
    from api.commands import run, serve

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
    from api.commands import query, run

    run(lambda store: query.query(store, text, variables), data_dir=data_dir)


@app.command()
def schema() -> None:
    """Print the GraphQL schema."""
    from graphql_schema.schema import schema

    sys.stdout.buffer.write(f"{schema}\n".encode())


@app.command()
def states() -> None:
    """Print the state machines, as Markdown with Mermaid diagrams."""
    from api.commands.states import as_markdown

    sys.stdout.buffer.write(as_markdown().encode())


@app.command()
def reference() -> None:
    """Print every setting, limit and command, as Markdown."""
    from api.reference import as_markdown

    sys.stdout.buffer.write(as_markdown().encode())
