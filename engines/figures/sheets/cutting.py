"""Reads a sheet, shares its ink out among its labels, and crops each share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from domain.content import Picture
from domain.errors import BadInput
from domain.labels import parts_of
from engines.figures.sheets.cropping import Figure, crop_figure
from engines.figures.sheets.furniture import find_furniture
from engines.figures.sheets.geometry import covered, gaps, grown, turn_box
from engines.figures.sheets.labels import Label, find_labels
from engines.figures.sheets.lettering import Run, find_turns, is_numeral, read_runs, read_strays
from engines.figures.sheets.marks import Marks
from engines.figures.sheets.parting import part
from engines.figures.sheets.pieces import Pieces
from engines.figures.sheets.sheet import Sheet
from engines.layout.boxes import Indices, Mask, as_boxes, hull
from engines.ocr import OcrEngine

_BLANK = "The drawing sheet is blank."


def cut(picture: Picture, listed: Sequence[str], engine: OcrEngine) -> list[Picture]:
    if picture.png is None:
        return [replace(picture, problem=picture.problem or _BLANK)]
    try:
        sheet = Sheet.decode(picture)
    except BadInput as error:
        return [replace(picture, png=None, problem=error.about("The drawing sheet"))]
    boxes = engine.find_text(sheet.grey)
    turns = find_turns(sheet.grey, boxes, engine)
    boxes = as_boxes(turn_box(box, sheet.grey.shape, turns) for box in boxes)
    sheet = sheet.turned(turns)
    marks = Marks.of(sheet.grey, sheet.unit)
    runs = read_runs(marks, boxes, engine)
    strays = read_strays(marks, runs, engine)
    labels = find_labels(marks, [*runs, *strays], listed, engine)
    runs += filter(is_numeral, strays)
    furniture = find_furniture(marks, runs, labels, sheet.page, turns)
    if not (marks.drawn & ~furniture).any():
        return [replace(picture, problem=_BLANK)]
    figures = _figures(marks, _own_writing(marks, runs, labels, furniture), labels, furniture)
    figures.sort(key=lambda figure: parts_of((*figure.label.readings, "")[0] if figure.label else ""))
    return [crop_figure(sheet, marks, figure) for figure in figures]


def _own_writing(marks: Marks, runs: Sequence[Run], labels: Sequence[Label], furniture: Mask) -> list[Run]:
    """The writing that is neither furniture nor a label."""
    taken = np.any([furniture, *(label.marks for label in labels)], axis=0)
    titles = [label.title for label in labels if label.title]
    spent = as_boxes([*(grown(label.box, marks.unit / 2) for label in labels), *(run.box for run in titles)])
    kept = []
    for run in runs:
        ids = marks.ids_in(run.box)
        is_spent = sum(covered(run.box[None], box)[0] for box in spent) > 0.6
        if ids.any() and not is_spent and taken[ids[ids > 0]].mean() < 0.5:
            kept.append(run)
    return kept + titles


def _figures(marks: Marks, runs: list[Run], labels: list[Label], furniture: Mask) -> list[Figure]:
    drawn = marks.drawn & ~furniture
    captions = [_caption(label, marks, runs) for label in labels]
    body = drawn & ~np.any([marks.none(), *captions], axis=0)
    if len(labels) < 2 or not body.any():
        return [Figure(labels[0] if labels else None, drawn, furniture, runs)]
    pieces = Pieces.of(marks, body, [grown(run.box, -0.25 * run.height) for run in runs])
    of_pieces = part(pieces, as_boxes(hull(marks.boxes[c]) if c.any() else x.box for c, x in zip(captions, labels, strict=True)) / marks.unit)
    served = np.unique(of_pieces)
    if len(served) < len(labels):
        return _figures(marks, runs, [labels[n] for n in served], furniture)
    owners = np.where(body, of_pieces[pieces.of_marks], -1)
    for n, caption in enumerate(captions):
        owners[caption] = n
    of_runs = [_owner(run, marks, owners) for run in runs]
    return [
        Figure(
            label,
            (owners == n) & drawn,
            furniture | (owners >= 0) & (owners != n),
            [run for run, owner in zip(runs, of_runs, strict=True) if owner == n],
        )
        for n, label in enumerate(labels)
    ]


def _caption(label: Label, marks: Marks, runs: Sequence[Run]) -> Mask:
    """The marks of a label, with its underlining and the title on its line."""
    height = label.box[3] - label.box[1]
    found = label.marks | marks.within(grown(label.box, 0.6 * height, 0.4 * height), 0.95) & (label.turns == 0)
    if label.title:
        found |= marks.within(label.title.box, 0.9)
    beside = label.box + np.array([0, 0.3, 1.5, -0.3]) * height
    for run in runs:
        if not label.turns and sum(map(str.isalpha, run.text)) > 3 and gaps(beside, run.box[None])[0] == 0:
            found |= marks.within(run.box, 0.9)
    return found


def _owner(run: Run, marks: Marks, owners: Indices) -> int:
    votes = np.bincount(owners[marks.ids_in(run.box)].ravel() + 1, minlength=2)
    return int(votes[1:].argmax()) if votes[1:].any() else -1
