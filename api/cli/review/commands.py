"""Declares the arguments and help of `review` and `retry`."""

from pathlib import Path
from typing import Annotated

import typer

from api.cli.core import panels
from api.cli.core.options import Corpus, CorpusFilter, DataDir, DocumentName, Reason
from domain.access.roles import DEFAULT_CORPUS
from domain.review.actions import Action
from domain.review.tasks import Decision

app = typer.Typer()


@app.command(rich_help_panel=panels.REVIEW)
def review(
    tasks: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TASK]...",
            help="Task ids, or their first 4 or more characters. With none, list the open tasks.",
        ),
    ] = None,
    decide: Annotated[
        Decision | None, typer.Option(case_sensitive=False, help="Give this answer to the named tasks.")
    ] = None,
    reason: Annotated[
        str | None, typer.Option(help="Your reason for the decision. IGNORE requires one.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="The corrected text, for --decide CORRECT.")] = None,
    picture: Annotated[
        Path | None,
        typer.Option(help="Save the task's figure, or the overlay of its two figures, as this PNG file."),
    ] = None,
    low: Annotated[bool, typer.Option("--low", help="List low-priority tasks too.")] = False,
    corpus: Corpus = DEFAULT_CORPUS,
    data_dir: DataDir = None,
) -> None:
    """List, show or decide the tasks that wait for a person."""
    if (not tasks and (decide or picture)) or (not decide and (reason or text)):
        raise typer.BadParameter("--decide and --picture need a task; --reason and --text need --decide.")
    from api.cli.core.runner import Store, run
    from api.cli.review.tasks import decide_tasks, list_tasks, show_tasks

    async def command(store: Store) -> int:
        if tasks and decide:
            return await decide_tasks(store, tasks, decide, reason, text)
        return await (show_tasks(store, tasks, picture) if tasks else list_tasks(corpus, low))

    run(command, must_exist=True, data_dir=data_dir)


@app.command(rich_help_panel=panels.REVIEW)
def retry(
    document: DocumentName, reason: Reason, corpus: CorpusFilter = None, data_dir: DataDir = None
) -> None:
    """Retry a FAILED document, from the step at which it failed."""
    from api.cli.core.runner import run
    from api.cli.review import actions

    run(
        lambda store: actions.perform_and_wait(store, Action.RETRY, document, corpus, reason),
        must_exist=True,
        data_dir=data_dir,
    )
