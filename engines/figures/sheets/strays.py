"""Reads the writing that the detector passed over, as it does lone digits and large or ornate labels."""

import re
from collections.abc import Sequence

import cv2
import numpy as np

from engines.figures.sheets.geometry import covered, grown
from engines.figures.sheets.lettering import SURE, Run, certainty, read_marks
from engines.figures.sheets.marks import Marks
from engines.layout.boxes import Indices, clusters, heights, hull
from engines.ocr import OcrEngine
from engines.ocr.pixels import crop

_MOST_STRAYS = 24
# A run that read worse than this may be two lines in one box.
_EXPLAINED = 0.8
# Any stroke reads as 1, I or l, and any ring as 0, 8 or O.
_SURELY_WRITTEN = re.compile(r"(?!1+$)[A-Z]?[1-9]\d{1,3}[A-Za-z]?['′]?|[2-79]|.*[A-HJ-NP-Za-km-np-z]{3}.*")


def read_strays(marks: Marks, runs: Sequence[Run], engine: OcrEngine) -> list[Run]:
    """The largest groups of marks that are the size of characters, and in no run."""
    tall = heights(marks.boxes) / marks.unit
    loose = marks.drawn & (tall > 0.6) & (tall < 6) & (marks.sizes < 12 * marks.unit)
    for run in runs:
        if run.reading.confidence > _EXPLAINED:
            loose &= ~marks.within(run.box)
    groups = [group for group in _side_by_side(marks, np.flatnonzero(loose)) if _looks_written(marks, group)]
    groups.sort(key=lambda group: -marks.areas[group].sum())
    return [read_marks(marks, marks.only(group), engine) for group in groups[:_MOST_STRAYS]]


def adds_to(runs: Sequence[Run], stray: Run) -> bool:
    """Whether it is surely writing rather than a part of a drawing, and has not been read already."""
    is_sure = _SURELY_WRITTEN.fullmatch(stray.text) and certainty(stray.reading) >= SURE
    return bool(is_sure) and not any(covered(stray.box, run.box) > 0.5 for run in runs)


def _side_by_side(marks: Marks, chosen: Indices) -> list[Indices]:
    """The chosen marks, grouped as the characters of a word are."""
    step = max(round(marks.unit / 6), 1)
    grid = np.zeros([side // step + 1 for side in marks.ids.shape], np.uint8)
    boxes = marks.boxes[chosen]
    for box, height in zip(boxes, heights(boxes), strict=True):
        crop(grid, grown(box, 0.35 * height, -0.3 * height) / step)[:] = 1
    columns, rows = ((boxes[:, :2] + boxes[:, 2:]) / 2 // step).astype(np.intp).T
    words = cv2.connectedComponents(grid)[1][rows, columns].astype(np.float64)
    return [chosen[group] for group in clusters(words, words, 0) if words[group[0]]]


def _looks_written(marks: Marks, group: Indices) -> bool:
    box = hull(marks.boxes[group])
    width, height = box[2:] - box[:2]
    return bool(0.45 < width / height < 8 and 0.12 < marks.areas[group].sum() / (width * height) < 0.7)
