"""What a person may ask for when editing the figures of a page, and the checks on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from domain.documents.content import Box
from domain.errors import ErrorCode, Refusal
from domain.figures.labels import FigureMention, caption_label, find_figure_mentions
from domain.text.normalisation import normalise

REPLACED_BY_EDIT = "An edit of its page's figures has replaced it."
"""The `ignored_reason` that marks an image which was in use until an edit. Stores rely on its wording."""
MAX_FIGURES_IN_EDIT = 40
MAX_BOXES_IN_FIGURE = 20
MIN_BOX_SIDE = 0.01
"""The least width and height of a box, as a fraction of the page."""
_MAX_LABEL_LENGTH = 30


@dataclass(frozen=True, slots=True)
class WantedFigure:
    """A figure that a person wants on a page. It has either `boxes` or `picture_of`."""

    label: str | None
    boxes: tuple[Box, ...] = ()
    """The parts of the page that the figure shows."""
    picture_of: UUID | None = None
    """The replaced image whose picture the figure keeps."""


def check_figures(figures: Sequence[WantedFigure], replaced: Sequence[UUID | None]) -> list[WantedFigure]:
    """Return an edit's figures with their labels in normal form, or refuse and say what is wrong."""
    if not (figures or replaced):
        raise _invalid("An edit needs an image to replace, or a figure to add.")
    if max(len(figures), len(replaced)) > MAX_FIGURES_IN_EDIT:
        raise _invalid(f"An edit replaces and adds at most {MAX_FIGURES_IN_EDIT} figures.")
    for figure in figures:
        if bool(figure.boxes) == bool(figure.picture_of):
            raise _invalid("A figure needs either boxes, or an image whose picture it keeps.")
        if figure.picture_of and figure.picture_of not in replaced:
            raise _invalid("A figure can keep only the picture of an image that the edit replaces.")
        if len(figure.boxes) > MAX_BOXES_IN_FIGURE:
            raise _invalid(f"A figure has at most {MAX_BOXES_IN_FIGURE} boxes.")
        for box in figure.boxes:
            _check_box(box)
    if len({(frozenset(each.boxes), each.picture_of) for each in figures}) < len(figures):
        raise _invalid("Two of the figures would have the same picture.")
    return [replace(each, label=parse_label(each.label)) for each in figures]


def parse_label(text: str | None) -> str | None:
    """Return a typed label in normal form, such as 2A for "Fig. 2(a)", or None if it is blank."""
    if not (typed := normalise(text or "")):
        return None
    for caption in (typed, f"FIG. {typed}") if len(typed) <= _MAX_LABEL_LENGTH else ():
        label, mentions = caption_label(caption), find_figure_mentions(caption)
        if label and mentions == [FigureMention(0, len(caption.rstrip(".")), (label,))]:
            return label
    raise _invalid(f"{typed[:_MAX_LABEL_LENGTH]!r} is not the label of one figure. Give one such as 3 or 2A.")


def enclosing(boxes: Sequence[Box]) -> Box:
    """Return the smallest box that holds all the given ones."""
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))


def overlap(one: Sequence[float] | None, other: Sequence[float] | None) -> bool:
    """Return whether two boxes share any area. A missing box shares none."""
    if not (one and other):
        return False
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def format_box(box: Sequence[float]) -> str:
    return ",".join(f"{round(edge, 3):g}" for edge in box)


def _check_box(box: Box) -> None:
    name = f"The box {format_box(box)}"
    if not all(0 <= edge <= 1 for edge in box):
        raise _invalid(f"{name} is not on the page. Its edges are fractions of the page, from 0 to 1.")
    if box.x1 <= box.x0 or box.y1 <= box.y0:
        raise _invalid(
            f"{name} is empty or inside out. Give its left, top, right and bottom edges, in order."
        )
    if round(min(box.x1 - box.x0, box.y1 - box.y0), 6) < MIN_BOX_SIDE:
        raise _invalid(f"{name} is too small. Each side is at least {MIN_BOX_SIDE} of the page.")


def _invalid(message: str) -> Refusal:
    return Refusal(ErrorCode.INVALID, message)
