"""Correction of the figure to which lettering belongs, where the nearest ink is a neighbour's."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import gaps, grown
from engines.figures.sheets.text_runs import TextRun
from engines.layout.boxes import Indices, Mask, Numbers, as_boxes, centre_ys, enclosing_box

_SERIAL_NAME = re.compile(r"([A-Za-z]+)[\dIl]{1,2}")
_MIN_OTHERS_IN_SERIES = 2
_MIN_END_LEAN = 0.4
"""How far the ink around a point leans to one side, in radii: 0.5 at a line's end, and 0 along it."""

# Lengths are in hundredths of the page's longer side.
_MAX_NEIGHBOUR_DISTANCE = 6
_MAX_LEAD_GAP = 1.2
_END_RADIUS = 0.8
_MAX_END_SPREAD = 0.12
_MIN_STROKE_LENGTH = 0.5
_MIN_LEAD_LENGTH, _MAX_LEAD_LENGTH = 1.3, 8
_MAX_LEAD_WIDTH = 0.35
_MIN_FREE_DISTANCE = 2.5
_MAX_ROW_OFFSET = 0.4


def reassign_lettering(
    components: Components, runs: Sequence[TextRun], owners: Indices, body: Mask
) -> Indices:
    """Return each component's figure, with lettering moved to the one that its lead lines or its row show.

    `owners` has each component's figure so far, and `body` is the ink of the figures without their captions.
    """
    unit = components.unit
    words = {run: ids for run in runs if len(ids := np.flatnonzero(components.within(run.box, 0.9) & body))}
    if not words:
        return owners
    strokes = body & ~components.mask_of(np.concatenate(list(words.values())))
    strokes &= components.sizes > _MIN_STROKE_LENGTH * unit
    boxes = {run: enclosing_box(components.boxes[ids]) for run, ids in words.items()}
    before = {run: int(owners[ids[components.areas[ids].argmax()]]) for run, ids in words.items()}
    result, moved, unled = owners.copy(), {}, {}
    for run, box in boxes.items():
        near = body & (gaps(components.boxes, box) < _MAX_NEIGHBOUR_DISTANCE * unit)
        if (owners[near] == before[run]).all():
            continue
        leads = dict(_find_lead_lines(components, box, strokes, owners))
        if not leads:
            points, _ = _ink_near(components, box, _MAX_NEIGHBOUR_DISTANCE * unit, strokes)
            unled[run] = gaps(points, box).min(initial=_MAX_NEIGHBOUR_DISTANCE * unit)
            is_free = unled[run] > _MIN_FREE_DISTANCE * unit
            if is_free and (owner := _owner_of_series(run, before, unit)) != before[run]:
                moved[run] = owner
        elif len(targets := set(leads.values())) == 1 and set(owners[words[run]]) != targets:
            result[list(leads)] = moved[run] = targets.pop()
    # The other lines of a legend have no lead line of their own.
    followers = {
        other: owner
        for run, owner in moved.items()
        for other, clearance in unled.items()
        if before[other] == before[run] and gaps(boxes[other], boxes[run]) < clearance
    }
    for run, owner in (followers | moved).items():
        result[words[run]] = owner
    return result


def _find_lead_lines(
    components: Components, box: Numbers, strokes: Mask, owners: Indices
) -> Iterator[tuple[int, int]]:
    """Yield each stroke that ends at some lettering and leads away from it, with the figure it leads to."""
    reach, radius = _MAX_LEAD_GAP * components.unit, _END_RADIUS * components.unit
    lines = strokes & (components.sizes > _MIN_LEAD_LENGTH * components.unit)
    points, ids = _ink_near(components, box, reach + radius, lines)
    distances = gaps(points, box)
    for stroke in np.unique(ids[distances < reach]).tolist():
        own = points[ids == stroke]
        end = own[distances[ids == stroke].argmin()]
        around = own[gaps(own, end) < radius]
        lean = around.mean(axis=0)
        # The ink at a corner leans too, but is not one thin line.
        spread = np.linalg.svd((around - lean)[:, :2], compute_uv=False)[-1] / np.sqrt(len(around))
        is_end = gaps(lean, end) > _MIN_END_LEAN * radius and spread < _MAX_END_SPREAD * components.unit
        if is_end and gaps(lean, box) > gaps(end, box) + radius / 4:
            yield stroke, int(owners[_pointed_at(components, stroke, end, strokes)])


def _pointed_at(components: Components, stroke: int, start: Numbers, strokes: Mask) -> int:
    """Return the stroke at the far end of a lead line, or the line itself if it is joined to its drawing."""
    length, unit = components.sizes[stroke], components.unit
    if length > _MAX_LEAD_LENGTH * unit or components.areas[stroke] > _MAX_LEAD_WIDTH * unit * length:
        return stroke
    line = components.mask_of(np.array([stroke]))
    own, _ = _ink_near(components, components.boxes[stroke], 1, line)
    tip = own[gaps(own, start).argmax()]
    points, ids = _ink_near(components, tip, _MAX_LEAD_GAP * unit, strokes & ~line)
    return int(ids[gaps(points, tip).argmin()]) if len(ids) else stroke


def _owner_of_series(run: TextRun, owners: dict[TextRun, int], unit: float) -> int:
    """Return the figure that has most of a row of names such as V1, V2 and V3, or else the run's own."""
    if not (name := _SERIAL_NAME.fullmatch(run.text)):
        return owners[run]
    offsets = np.abs(centre_ys(as_boxes(each.box for each in owners)) - centre_ys(run.box[None]))
    votes = Counter(
        owner
        for (other, owner), offset in zip(owners.items(), offsets, strict=True)
        if offset < _MAX_ROW_OFFSET * unit
        and (alike := _SERIAL_NAME.fullmatch(other.text))
        and alike[1] == name[1]
    )
    [(owner, count)] = votes.most_common(1)
    return owner if count >= _MIN_OTHERS_IN_SERIES and count > votes[owners[run]] else owners[run]


def _ink_near(components: Components, box: Numbers, reach: float, chosen: Mask) -> tuple[Numbers, Indices]:
    """Return the pixels of the chosen components around a box, as boxes of no size, and their components."""
    x0, y0, x1, y1 = np.maximum(grown(box, reach), 0).astype(np.intp)
    ids = components.ids[y0:y1, x0:x1]
    rows, columns = np.nonzero(chosen[ids])
    points = np.column_stack([columns + x0, rows + y0]).astype(np.float64)
    return np.tile(points, 2), ids[rows, columns].astype(np.intp)
