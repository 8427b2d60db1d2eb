"""Commands for decisions, and for proof."""

from pathlib import Path
from typing import Annotated

import typer

from api.cli.options import Corpus, DataDir, DocumentName, EveryCorpus, Reason
from domain.access import DEFAULT_CORPUS
from domain.actions import Action
from domain.provenance import ReportFormat
from domain.tasks import Decision

app = typer.Typer()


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
def designate(
    document: DocumentName,
    reason: Reason,
    clear: Annotated[bool, typer.Option("--clear", help="Say that it is not, whatever its legends.")] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Leave it to its legends again.")] = False,
    corpus: EveryCorpus = None,
    data_dir: DataDir = None,
) -> None:
    """Say that a document is designated, so that it goes to no outside model."""
    if clear and reset:
        raise typer.BadParameter("Give --clear or --reset, not both.")
    from api.commands import corpora, run

    run(
        lambda store: corpora.designate(store, document, corpus, None if reset else not clear, reason),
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
    keep_same_text: Annotated[
        bool, typer.Option("--keep-same-text", help="Spare the corpus's other documents with the same text.")
    ] = False,
    corpus: EveryCorpus = None,
    data_dir: DataDir = None,
) -> None:
    """Delete a document, those with the same text, and all that derives from them, for good."""
    from api.commands import purge, run

    run(
        lambda store: purge.purge(store, document, corpus, reason, yes, keep_same_text),
        must_exist=True,
        data_dir=data_dir,
    )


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
