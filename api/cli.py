"""The `leadline` command. It only reads arguments; each command imports what it needs, so help is quick."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from domain.access import DEFAULT_CORPUS
from domain.actions import Action
from domain.kinds import DocumentKind
from domain.provenance import ReportFormat
from domain.tasks import Decision

app = typer.Typer(
    help="Turns patents, office actions and product documents into evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
token_app = typer.Typer(help="Make, list and revoke access tokens, and grant roles.", no_args_is_help=True)
app.add_typer(token_app, name="token")
corpus_app = typer.Typer(help="Make and list corpora, and set their rules for models.", no_args_is_help=True)
app.add_typer(corpus_app, name="corpus")

DataDir = Annotated[
    Path | None, typer.Option(help="The embedded store's folder.", show_default="leadline-data")
]
Corpus = Annotated[str, typer.Option(help="The corpus: one for each matter.")]
EveryCorpus = Annotated[str | None, typer.Option(help="Only this corpus.", show_default="all")]
DocumentName = Annotated[str, typer.Argument(help="A document's id, or its file name or a part of that.")]
Reason = Annotated[str, typer.Option(help="Why. It goes into the audit trail.")]
Slots = Annotated[int | None, typer.Option(min=1, help="Worker processes.", show_default="one for each core")]
Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help="0 takes any free port.", show_default="8000")
]


@app.callback()
def before_any(data_dir: DataDir = None) -> None:
    if data_dir:  # Given before the command, it stands in for the variable.
        os.environ["LEADLINE_DATA_DIR"] = str(data_dir)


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
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Serve GraphQL at /graphql, with workers in the same process."""
    from api.commands import run, serve

    run(serve.serve, data_dir=data_dir, host=host, port=port, slots=slots)


@app.command()
def ingest(
    sources: Annotated[list[str], typer.Argument(metavar="PATH_OR_URL...", help="Files, folders or URLs.")],
    corpus: Corpus = DEFAULT_CORPUS,
    kind: Annotated[
        DocumentKind | None,
        typer.Option(case_sensitive=False, help="What they are.", show_default="detected"),
    ] = None,
    slots: Slots = None,
    data_dir: DataDir = None,
) -> None:
    """Take files in, and return when all have settled. Running it again resumes."""
    from api.commands import ingest, run

    run(lambda store: ingest.ingest(store, sources, corpus, kind), data_dir=data_dir, slots=slots)


@app.command()
def search(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="What to look for.")],
    corpus: Corpus = DEFAULT_CORPUS,
    first: Annotated[int, typer.Option(min=1, max=500, help="How many hits.")] = 5,
    data_dir: DataDir = None,
) -> None:
    """Find passages and figures, each with its cite."""
    from api.commands import run, search

    run(
        lambda store: search.search(store, " ".join(words), corpus, first), must_exist=True, data_dir=data_dir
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
def status(corpus: EveryCorpus = None, data_dir: DataDir = None) -> None:
    """Count documents, figures and tasks, and say what waits."""
    from api.commands import run, status

    run(lambda store: status.status(store, corpus), data_dir=data_dir)


@app.command()
def show(
    document: DocumentName,
    corpus: EveryCorpus = None,
    text: Annotated[bool, typer.Option("--text", help="Print only its text.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print only its text, as Markdown.")] = False,
    at: Annotated[
        str | None, typer.Option(metavar="CITE", help="Print the text at a cite, such as 4:12-18.")
    ] = None,
    locate: Annotated[
        str | None, typer.Option(metavar="QUOTE", help="Print the cites of a quotation.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Show one document: its state, images, tasks and history."""
    if sum((text, markdown, at is not None, locate is not None)) > 1:
        raise typer.BadParameter("Give only one of --text, --markdown, --at and --locate.")
    from api.commands import run, show

    run(lambda _: show.show(document, corpus, text, markdown, at, locate), must_exist=True, data_dir=data_dir)


@app.command()
def unlock(document: DocumentName, corpus: EveryCorpus = None, data_dir: DataDir = None) -> None:
    """Read a locked PDF. Its password is asked for, or taken from standard input, and never stored."""
    from api.commands import ingest, run

    password = (
        typer.prompt("Password", hide_input=True)
        if sys.stdin.isatty()
        else sys.stdin.readline().rstrip("\r\n")
    )
    run(lambda store: ingest.unlock(store, document, corpus, password), data_dir=data_dir)


@app.command()
def review(
    tasks: Annotated[
        list[str] | None, typer.Argument(metavar="[TASK]...", help="Ids, or their starts.")
    ] = None,
    decide: Annotated[Decision | None, typer.Option(case_sensitive=False, help="Answer these tasks.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why. IGNORE needs it.")] = None,
    text: Annotated[str | None, typer.Option(help="For CORRECT: the right text.")] = None,
    picture: Annotated[
        Path | None, typer.Option(help="Write the task's overlay or figure to this PNG.")
    ] = None,
    low: Annotated[bool, typer.Option("--low", help="List LOW tasks too.")] = False,
    corpus: Corpus = DEFAULT_CORPUS,
    data_dir: DataDir = None,
) -> None:
    """List the open tasks, show some, or decide them."""
    if (not tasks and (decide or picture)) or (not decide and (reason or text)):
        raise typer.BadParameter("--decide and --picture need a task; --reason and --text need --decide.")
    from api.commands import Store, review, run

    async def command(store: Store) -> int:
        if tasks and decide:
            return await review.decide(store, tasks, decide, reason, text)
        return await (review.show(store, tasks, picture) if tasks else review.list_tasks(corpus, low))

    run(command, must_exist=True, data_dir=data_dir)


@app.command()
def reprocess(
    document: DocumentName, reason: Reason, corpus: EveryCorpus = None, data_dir: DataDir = None
) -> None:
    """Read a document again. If that fails, its earlier results stand."""
    from api.commands import acts, run

    run(
        lambda store: acts.redo(store, Action.REPROCESS, document, corpus, reason),
        must_exist=True,
        data_dir=data_dir,
    )


@app.command()
def retry(
    document: DocumentName, reason: Reason, corpus: EveryCorpus = None, data_dir: DataDir = None
) -> None:
    """Take a FAILED document on from where it failed."""
    from api.commands import acts, run

    run(
        lambda store: acts.redo(store, Action.RETRY, document, corpus, reason),
        must_exist=True,
        data_dir=data_dir,
    )


@app.command()
def purge(
    document: DocumentName,
    reason: Reason,
    yes: Annotated[bool, typer.Option("--yes", help="Without this, it only says what it would do.")] = False,
    corpus: EveryCorpus = None,
    data_dir: DataDir = None,
) -> None:
    """Delete a document and all that derives from it, for good."""
    from api.commands import acts, run

    run(lambda store: acts.purge(store, document, corpus, reason, yes), must_exist=True, data_dir=data_dir)


@app.command()
def export(
    document: Annotated[
        str | None, typer.Argument(help="Its id or name.", show_default="the whole corpus")
    ] = None,
    corpus: Annotated[str | None, typer.Option(help="The corpus.")] = None,
    format: Annotated[
        ReportFormat | None,
        typer.Option(case_sensitive=False, show_default="html for a .html file, else prov"),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="The file to write.", show_default="standard output")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Write provenance as W3C PROV-JSON, or as an HTML report."""
    from api.commands import export, run

    run(
        lambda store: export.export(store, document, corpus, format, output),
        must_exist=True,
        data_dir=data_dir,
    )


@app.command()
def verify(
    corpus: EveryCorpus = None,
    head: Annotated[
        str | None, typer.Option(help="A head that it printed earlier, to check against.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Check the audit chain, files, states and index against each other."""
    from api.commands import run, verify

    run(lambda store: verify.verify(store, corpus, head), must_exist=True, data_dir=data_dir)


@app.command()
def states() -> None:
    """Print the state machines, as Markdown with Mermaid diagrams."""
    from api.commands.states import as_markdown

    sys.stdout.buffer.write(as_markdown().encode())


@app.command()
def schema() -> None:
    """Print the GraphQL schema."""
    from graphql_schema.schema import schema

    sys.stdout.buffer.write(f"{schema}\n".encode())


@token_app.command("create")
def create_token(
    name: Annotated[str, typer.Argument(help="Its holder, as the audit trail will name them.")],
    grants: Annotated[
        list[str] | None,
        typer.Option("--grant", metavar="CORPUS=ROLE", help="VIEWER, REVIEWER or MANAGER. May be repeated."),
    ] = None,
    admin: Annotated[bool, typer.Option("--admin", help="Every role in every corpus.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Make a token and print it. It cannot be shown again."""
    from api.commands import run, tokens

    run(lambda store: tokens.create(store, name, grants or [], admin), data_dir=data_dir)


@token_app.command("list")
def list_tokens(data_dir: DataDir = None) -> None:
    """List tokens and their roles."""
    from api.commands import run, tokens

    run(tokens.list_all, data_dir=data_dir)


@token_app.command("grant")
def grant_role(
    name: Annotated[str, typer.Argument(help="The token's name.")],
    grants: Annotated[
        list[str], typer.Argument(metavar="CORPUS=ROLE...", help="VIEWER, REVIEWER, MANAGER or none.")
    ],
    data_dir: DataDir = None,
) -> None:
    """Change a token's roles."""
    from api.commands import run, tokens

    run(lambda store: tokens.grant(store, name, grants), data_dir=data_dir)


@token_app.command("revoke")
def revoke_token(
    name: Annotated[str, typer.Argument(help="The token's name.")], data_dir: DataDir = None
) -> None:
    """End a token, and its open subscriptions."""
    from api.commands import run, tokens

    run(lambda store: tokens.revoke(store, name), data_dir=data_dir)


@corpus_app.command("create")
def create_corpus(
    name: Annotated[str, typer.Argument(help="One for each matter.")], data_dir: DataDir = None
) -> None:
    """Make an empty corpus."""
    from api.commands import corpora, run

    run(lambda store: corpora.create(store, name), data_dir=data_dir)


@corpus_app.command("list")
def list_corpora(data_dir: DataDir = None) -> None:
    """List corpora, with what each has spent on models."""
    from api.commands import corpora, run

    run(corpora.list_all, data_dir=data_dir)


@corpus_app.command("set")
def set_corpus(
    name: Annotated[str, typer.Argument(help="The corpus. It is made if it is new.")],
    outside_models: Annotated[
        bool | None,
        typer.Option(help="Whether it may be sent to a model that is not local.", show_default=False),
    ] = None,
    budget_usd: Annotated[
        str | None, typer.Option(metavar="USD|none", help="Pause model calls at this cost.")
    ] = None,
    budget_tokens: Annotated[
        str | None, typer.Option(metavar="N|none", help="Or at this many tokens.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Set a corpus's rules for models."""
    from api.commands import corpora, run

    run(
        lambda store: corpora.configure(store, name, outside_models, budget_usd, budget_tokens),
        data_dir=data_dir,
    )


def main() -> None:
    app(prog_name="leadline")
