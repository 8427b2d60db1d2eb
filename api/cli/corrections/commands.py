"""Declares the arguments and help of `corrections`."""

from typing import Annotated
from uuid import UUID

import typer

from api.cli.core.options import CorpusFilter, DataDir, DocumentName
from domain.corrections.states import CorrectionStatus

app = typer.Typer(
    help="Correct or confirm a document's words, and decide the changes of a certificate of correction.",
    no_args_is_help=True,
)

Words = Annotated[str, typer.Argument(help="The words exactly as the document's text has them.")]
At = Annotated[
    str | None, typer.Option(metavar="CITE", help="Look for the words only at this cite, such as 4:12.")
]
Occurrence = Annotated[
    int | None, typer.Option(min=1, help="Which occurrence of the words is meant, if there are several.")
]
CorrectionId = Annotated[UUID, typer.Argument(metavar="ID", help="The correction's id, as `list` shows it.")]
OptionalReason = Annotated[str | None, typer.Option(help="Your reason, for the audit trail.")]


@app.command("list")
def list_corrections(document: DocumentName, corpus: CorpusFilter = None, data_dir: DataDir = None) -> None:
    """List a document's corrections, and the changes that its certificates offer."""
    from api.cli.core.runner import run
    from api.cli.corrections import words

    run(lambda store: words.list_corrections(document, corpus), must_exist=True, data_dir=data_dir)


@app.command()
def correct(
    document: DocumentName,
    old: Words,
    new: Annotated[str, typer.Argument(help="What the page says in their place. Empty deletes them.")],
    at: At = None,
    occurrence: Occurrence = None,
    reason: OptionalReason = None,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """Replace misread words. To insert a missed word, give it together with its neighbour."""
    from api.cli.core.runner import run
    from api.cli.corrections import words

    target = words.Target(document, corpus, old, at, occurrence)
    run(lambda store: words.correct(store, target, new, reason), must_exist=True, data_dir=data_dir)


@app.command()
def confirm(
    document: DocumentName,
    text: Words,
    at: At = None,
    occurrence: Occurrence = None,
    reason: OptionalReason = None,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """Confirm that words were read rightly, which ends any doubt about them."""
    from api.cli.core.runner import run
    from api.cli.corrections import words

    target = words.Target(document, corpus, text, at, occurrence)
    run(lambda store: words.correct(store, target, None, reason), must_exist=True, data_dir=data_dir)


@app.command()
def accept(id_: CorrectionId, reason: OptionalReason = None, data_dir: DataDir = None) -> None:
    """Accept a change that a certificate of correction makes. The text stays as printed."""
    _decide(id_, CorrectionStatus.ACCEPTED, reason, data_dir)


@app.command()
def dismiss(id_: CorrectionId, reason: OptionalReason = None, data_dir: DataDir = None) -> None:
    """Dismiss a change that was misread from a certificate of correction."""
    _decide(id_, CorrectionStatus.DISMISSED, reason, data_dir)


@app.command()
def undo(id_: CorrectionId, reason: OptionalReason = None, data_dir: DataDir = None) -> None:
    """Undo a correction, a confirmation, or a decision on a certificate's change."""
    from api.cli.core.runner import run
    from api.cli.corrections import words

    run(lambda store: words.undo(store, id_, reason), must_exist=True, data_dir=data_dir)


def _decide(id_: UUID, status: CorrectionStatus, reason: str | None, data_dir: DataDir) -> None:
    from api.cli.core.runner import run
    from api.cli.corrections import words

    run(lambda store: words.decide(store, id_, status, reason), must_exist=True, data_dir=data_dir)
