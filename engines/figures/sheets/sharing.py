"""Shares a sheet's ink and writing out among its labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engines.figures.sheets.geometry import covered, gaps, grown
from engines.figures.sheets.labels import Label
from engines.figures.sheets.lettering import Run
from engines.figures.sheets.marks import Marks
from engines.figures.sheets.parting import part
from engines.figures.sheets.pieces import Pieces
from engines.layout.boxes import Indices, Mask, as_boxes, hull

_NOBODY = -1
_LEGEND = re.compile(r"\W*(?:(?:prior|related|background) ?art|cont(?:inued|['’]?d)?)\W*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Figure:
    label: Label | None
    own: Mask
    foreign: Mask
    """The marks of other figures, and furniture. Dust is neither its own nor foreign."""
    runs: Sequence[Run]
    """Its writing, without its label."""


def share_out(marks: Marks, runs: Sequence[Run], labels: Sequence[Label], furniture: Mask) -> list[Figure]:
    """A figure for each label that has one, or else a single figure of all the ink."""
    drawn = marks.drawn & ~furniture
    writing = _own_writing(marks, runs, labels, furniture)
    owners = _owners(marks, writing, labels, drawn) if len(labels) > 1 else None
    if owners is None:
        return [Figure(labels[0] if labels else None, drawn, furniture, writing)]
    if len(served := np.unique(owners[owners != _NOBODY])) < len(labels):
        return share_out(marks, runs, [labels[n] for n in served], furniture)
    of_runs = [_owner(run, marks, owners) for run in writing]
    return [
        Figure(
            label,
            own=owners == n,
            foreign=furniture | ((owners != _NOBODY) & (owners != n)),
            runs=[run for run, owner in zip(writing, of_runs, strict=True) if owner == n],
        )
        for n, label in enumerate(labels)
    ]


def _owners(marks: Marks, writing: Sequence[Run], labels: Sequence[Label], drawn: Mask) -> Indices | None:
    """The label of each mark. None if there is nothing but labels."""
    captions = [_caption(label, marks, writing) for label in labels]
    body = drawn & ~np.any(captions, axis=0)
    if not body.any():
        return None
    pieces = Pieces.of(marks, body, [grown(run.box, -0.25 * run.height) for run in writing])
    boxes = [np.vstack([label.box, marks.boxes[own]]) for label, own in zip(labels, captions, strict=True)]
    of_pieces = part(pieces, as_boxes(map(hull, boxes)) / marks.unit)
    owners = np.where(body, of_pieces[pieces.of_marks], _NOBODY)
    for n in np.unique(of_pieces):
        owners[captions[n]] = n
    return owners


def _caption(label: Label, marks: Marks, writing: Sequence[Run]) -> Mask:
    """The marks of a label, with its underlining, the title on its line, and a legend such as PRIOR ART."""
    height = label.height
    found = label.marks | (marks.within(grown(label.box, 0.5 * height), 0.95) & marks.drawn)
    beside = label.box + np.array([0, 0.3, 1.5, -0.3]) * height
    for run in writing:
        is_title = not label.turns and sum(map(str.isalpha, run.text)) > 3 and gaps(run.box, beside) == 0
        if is_title or (_LEGEND.fullmatch(run.text) and gaps(run.box, label.box) < 1.5 * height):
            found |= marks.within(run.box, 0.9)
    return found


def _owner(run: Run, marks: Marks, owners: Indices) -> int:
    found = owners[marks.ids_in(run.box)]
    votes = np.bincount(found[found != _NOBODY])
    return int(votes.argmax()) if len(votes) else _NOBODY


def _own_writing(marks: Marks, runs: Sequence[Run], labels: Sequence[Label], furniture: Mask) -> list[Run]:
    """The writing that is neither furniture nor a label."""
    taken = np.any([furniture, *(label.marks for label in labels)], axis=0)
    kept = []
    for run in (_without(labels, run) for run in runs):
        ids = marks.ids_in(run.box)
        is_label = any(covered(run.box, grown(label.box, 0.3 * label.height)) > 0.6 for label in labels)
        if ids.any() and not is_label and taken[ids[ids > 0]].mean() < 0.5:
            kept.append(run)
    return kept


def _without(labels: Sequence[Label], run: Run) -> Run:
    """The title that follows a label in the same run."""
    for label in labels:
        if gaps(run.box, label.box) == 0:
            signs = as_boxes(run.part(at, at + 1).box for at in range(len(run.text)))
            shared = np.flatnonzero(covered(signs, grown(label.box, 0.1 * label.height)) > 0.4)
            if len(shared) and shared[-1] + 1 < len(run.text):
                run = run.part(int(shared[-1]) + 1, len(run.text))
    return run
