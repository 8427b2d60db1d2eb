"""The arguments of `review` and `retry`."""

from pathlib import Path
from typing import Annotated

import typer

from api.cli.core.options import Corpus, DataDir, DocumentName, EveryCorpus, Reason
from domain.access.roles import DEFAULT_CORPUS
from domain.review.actions import Action
from domain.review.tasks import Decision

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
    from api.cli.core.runner import Store, run
    from api.cli.review import tasks as review_tasks

    async def command(store: Store) -> int:
        if tasks and decide:
            return await review_tasks.decide(store, tasks, decide, reason, text)
        return await (
            review_tasks.show(store, tasks, picture) if tasks else review_tasks.list_tasks(corpus, low)
        )

    run(command, must_exist=True, data_dir=data_dir)


@app.command()
def retry(
    document: DocumentName, reason: Reason, corpus: EveryCorpus = None, data_dir: DataDir = None
) -> None:
    """Take a FAILED document on from where it failed."""
    from api.cli.core.runner import run
    from api.cli.review import actions

    run(
        lambda store: actions.act_and_wait(store, Action.RETRY, document, corpus, reason),
        must_exist=True,
        data_dir=data_dir,
    )
