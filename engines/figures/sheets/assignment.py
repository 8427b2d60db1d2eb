"""Assignment of a sheet's ink and text to its figure labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.furniture import Furniture
from engines.figures.sheets.geometry import gaps, grown, share_inside
from engines.figures.sheets.labels import Label
from engines.figures.sheets.partitioning import partition
from engines.figures.sheets.pieces import Pieces
from engines.figures.sheets.references.ownership import reassign_lettering
from engines.figures.sheets.text_runs import TextRun
from engines.layout.boxes import Indices, Mask, as_boxes, enclosing_box

_UNASSIGNED = -1
_LEGEND = re.compile(r"\W*(?:(?:prior|related|background) ?art|cont(?:inued|['’]?d)?)\W*", re.IGNORECASE)
_MAX_NON_TITLE_LETTERS = 3
_MAX_LEGEND_GAP_LINE_HEIGHTS = 1.5
_MIN_RUN_SHARE_IN_LABEL = 0.6
_MIN_CHARACTER_SHARE_IN_LABEL = 0.4


@dataclass(frozen=True, eq=False)
class Figure:
    """The part of a sheet that belongs to one label."""

    label: Label | None
    components: Components
    """The sheet's components, to which the masks refer. One that two figures share is split between them."""
    own: Mask
    """The connected components of ink that belong to this figure."""
    foreign: Mask
    """The components to erase from this figure's picture: other figures, and headers, stamps and the like.

    Dust is in neither this mask nor `own`.
    """
    runs: Sequence[TextRun]
    """The lines of text in this figure, without its label."""


def assign_to_figures(
    components: Components, runs: Sequence[TextRun], labels: Sequence[Label], furniture: Furniture
) -> list[Figure]:
    """Divide a sheet's ink and text among its labels, and return a figure for each.

    A label that gets no drawing is dropped. If fewer than two labels remain, the whole sheet is one figure.
    """
    left_out = furniture.erased | furniture.stray
    parts, origins, owners = _assign_ink(components, runs, labels, left_out)
    used = [labels[n] for n in np.unique(owners[owners != _UNASSIGNED]) if labels]
    figure_runs = _select_figure_text(components, runs, used, left_out)
    if len(used) < 2:
        own = components.drawn & ~left_out
        return [Figure(used[0] if used else None, components, own, furniture.erased, figure_runs)]
    run_owners = [_assign_run(run, parts, owners) for run in figure_runs]
    return [
        Figure(
            label,
            parts,
            own=owners == n,
            foreign=furniture.erased[origins] | ((owners != _UNASSIGNED) & (owners != n)),
            runs=[run for run, owner in zip(figure_runs, run_owners, strict=True) if owner == n],
        )
        for n, label in enumerate(labels)
        if label in used
    ]


def _assign_ink(
    components: Components, runs: Sequence[TextRun], labels: Sequence[Label], left_out: Mask
) -> tuple[Components, Indices, Indices]:
    """Give each component to a label, after splitting those that two figures share.

    Return the new components, the id of the one that each came from, and the index of each one's label, or
    `_UNASSIGNED`. With fewer than two labels, or no ink besides their captions, all is the first label's.
    """
    body = components.drawn & ~left_out
    undivided = components, np.arange(len(body)), np.zeros(len(body), np.intp)
    if len(labels) < 2:
        return undivided
    runs = _select_figure_text(components, runs, labels, left_out)
    captions = [_find_caption(label, components, runs) for label in labels]
    if not (body := body & ~np.any(captions, axis=0)).any():
        return undivided
    extents = (np.vstack([it.box, components.boxes[own]]) for it, own in zip(labels, captions, strict=True))
    boxes = as_boxes(map(enclosing_box, extents)) / components.unit
    pieces, piece_owners = partition(Pieces.find(components, body, runs), boxes)
    cell_owners = np.append(piece_owners, _UNASSIGNED).astype(np.int32)[pieces.grid]
    parts, origins = components.split(body, cell_owners, pieces.step)
    owners = np.where(body[origins], parts.sample_grid(cell_owners, pieces.step), _UNASSIGNED)
    owners = reassign_lettering(parts, runs, owners.astype(np.intp), body[origins])
    for n, caption in enumerate(captions):
        # A label without a figure is only writing, and goes with the nearest drawing.
        owners[caption[origins]] = (
            n if n in piece_owners else piece_owners[pieces.distances(boxes[n]).argmin()]
        )
    return parts, origins, owners


def _find_caption(label: Label, components: Components, figure_runs: Sequence[TextRun]) -> Mask:
    """Return the components of a label, its underline, its title and any legend such as "PRIOR ART"."""
    height = label.height
    found = label.components | (components.within(grown(label.box, 0.5 * height), 0.95) & components.drawn)
    # A script letter's flourish reaches far out of the box in which it was read.
    along = (0.5 * height, 2 * height) if label.turns % 2 else (2 * height, 0.5 * height)
    found |= components.within(label.box, 0.1) & components.within(grown(label.box, *along), 1)
    beside = label.box + np.array([0, 0.3, 1.5, -0.3]) * height
    for run in figure_runs:
        is_title = (
            not label.turns
            and sum(map(str.isalpha, run.text)) > _MAX_NON_TITLE_LETTERS
            and gaps(run.box, beside) == 0
        )
        if is_title or (
            _LEGEND.fullmatch(run.text) and gaps(run.box, label.box) < _MAX_LEGEND_GAP_LINE_HEIGHTS * height
        ):
            found |= components.within(run.box, 0.9)
    return found


def _assign_run(run: TextRun, components: Components, owners: Indices) -> int:
    """Return the index of the label that owns most of a text run's ink, or `_UNASSIGNED` if none owns any."""
    found = owners[components.ids_in(run.box)]
    votes = np.bincount(found[found != _UNASSIGNED])
    return int(votes.argmax()) if len(votes) else _UNASSIGNED


def _select_figure_text(
    components: Components, runs: Sequence[TextRun], labels: Sequence[Label], furniture: Mask
) -> list[TextRun]:
    """Return the text inside the drawings: the runs that are not labels, headers, stamps or signatures."""
    taken = np.any([furniture, *(label.components for label in labels)], axis=0)
    kept = []
    for run in (_strip_label(labels, run) for run in runs):
        ids = components.ids_in(run.box)
        is_label = any(
            share_inside(run.box, grown(label.box, 0.3 * label.height)) > _MIN_RUN_SHARE_IN_LABEL
            for label in labels
        )
        if ids.any() and not is_label and taken[ids[ids > 0]].mean() < 0.5:
            kept.append(run)
    return kept


def _strip_label(labels: Sequence[Label], run: TextRun) -> TextRun:
    """Remove the figure label from the start of a run such as "FIG. 2 Side view", leaving the title.

    Any other run is returned unchanged.
    """
    for label in labels:
        if gaps(run.box, label.box) == 0:
            characters = as_boxes(run.part(at, at + 1).box for at in range(len(run.text)))
            shared = np.flatnonzero(
                share_inside(characters, grown(label.box, 0.1 * label.height)) > _MIN_CHARACTER_SHARE_IN_LABEL
            )
            if len(shared) and shared[-1] + 1 < len(run.text):
                run = run.part(int(shared[-1]) + 1, len(run.text))
    return run
