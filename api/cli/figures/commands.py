"""Declares the arguments and help of `figures` and its subcommands."""

from pathlib import Path
from typing import Annotated

import typer

from api.cli.core.options import CorpusFilter, DataDir, DocumentName, Reason

app = typer.Typer(
    help="List a document's figures, and redraw, split, join, add or label them.", no_args_is_help=True
)

_FIGURE_HELP = "A figure's label, such as 2A, or the first 4 or more characters of its image's id."
_BOX_HELP = (
    "Left, top, right and bottom, in fractions of the page, as in 0.1,0.2,0.9,0.5. "
    "Join several boxes with + for a figure that is no rectangle."
)
Figure = Annotated[str, typer.Argument(help=_FIGURE_HELP)]
Boxes = Annotated[str, typer.Argument(metavar="BOX", help=_BOX_HELP)]


@app.command("list")
def list_figures(
    document: DocumentName,
    save: Annotated[Path | None, typer.Option(help="Also save each figure as a PNG in this folder.")] = None,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """List a document's figures with their boxes, and the edits made to them."""
    from api.cli.core.runner import run
    from api.cli.figures import edits

    run(lambda store: edits.list_figures(store, document, corpus, save), must_exist=True, data_dir=data_dir)


@app.command()
def redraw(
    document: DocumentName,
    figure: Figure,
    box: Boxes,
    reason: Reason,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """Cut a figure again, from a new box."""
    from api.cli.figures.edits import edit

    edit(document, corpus, data_dir, lambda editor: editor.redraw(figure, box, reason))


@app.command()
def split(
    document: DocumentName,
    figure: Figure,
    parts: Annotated[
        list[str], typer.Argument(metavar="LABEL=BOX...", help=f"Each part's label and box. {_BOX_HELP}")
    ],
    reason: Reason,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """Replace a figure with two or more."""
    if len(parts) < 2:
        raise typer.BadParameter("Give two or more parts.")
    from api.cli.figures.edits import edit

    edit(document, corpus, data_dir, lambda editor: editor.split(figure, parts, reason))


@app.command()
def join(
    document: DocumentName,
    figures: Annotated[list[str], typer.Argument(metavar="FIGURE...", help=_FIGURE_HELP)],
    reason: Reason,
    label: Annotated[
        str | None, typer.Option(help="The joined figure's label.", show_default="the first that they have")
    ] = None,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """Make one figure of two or more on the same page."""
    from api.cli.figures.edits import edit

    edit(document, corpus, data_dir, lambda editor: editor.join(figures, label, reason))


@app.command()
def add(
    document: DocumentName,
    page: Annotated[int, typer.Argument(help="The page's position in the file, from 1.")],
    box: Boxes,
    reason: Reason,
    label: Annotated[str | None, typer.Option(help="The figure's label, such as 2A.")] = None,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """Add a figure that was missed."""
    from api.cli.figures.edits import edit

    edit(document, corpus, data_dir, lambda editor: editor.add(page, box, label, reason))


@app.command("label")
def set_label(
    document: DocumentName,
    figure: Figure,
    label: Annotated[str, typer.Argument(help="The new label, such as 2A. An empty one removes the label.")],
    reason: Reason,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """Set a figure's label. Its caption, passages and cite follow."""
    from api.cli.figures.edits import edit

    edit(document, corpus, data_dir, lambda editor: editor.set_label(figure, label, reason))


@app.command()
def undo(
    document: DocumentName,
    reason: Reason,
    page: Annotated[int | None, typer.Option(help="Undo this page's last edit.", show_default="any")] = None,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """Undo the last edit of a document's figures that is still in force."""
    from api.cli.figures.edits import edit

    edit(document, corpus, data_dir, lambda editor: editor.undo(page, reason))
