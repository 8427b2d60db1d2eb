"""The steps that split a drawing sheet into figures."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from domain.documents.content import Picture
from domain.errors import BadInput
from domain.figures.labels import split_label
from engines.figures.sheets.assignment import assign_to_figures
from engines.figures.sheets.components import Components
from engines.figures.sheets.cropping import crop_figure
from engines.figures.sheets.furniture import Furniture, find_furniture
from engines.figures.sheets.geometry import turn_boxes
from engines.figures.sheets.labels import find_labels
from engines.figures.sheets.missed_text import is_new_text, read_missed_text
from engines.figures.sheets.orientation import detect_orientation
from engines.figures.sheets.references.rereading import read_references
from engines.figures.sheets.sheet import Sheet
from engines.figures.sheets.text_runs import read_runs
from engines.ocr import OcrEngine
from engines.ocr.pixels import Grey

_BLANK = "The drawing sheet is blank."


def cut(
    picture: Picture,
    listed: Sequence[str],
    engine: OcrEngine,
    *,
    is_one_figure: bool = False,
    lettering: Sequence[Grey] = (),
) -> list[Picture]:
    """Read a sheet, assign its ink to its labels, and return a picture of each figure."""
    if picture.png is None:
        return [replace(picture, problem=picture.problem or _BLANK)]
    try:
        sheet = Sheet.decode(picture)
    except BadInput as error:
        return [replace(picture, png=None, problem=error.about("The drawing sheet"))]
    boxes = engine.find_text(sheet.grey)
    turns = detect_orientation(sheet.grey, boxes, engine)
    boxes = turn_boxes(boxes, sheet.grey.shape, turns)
    sheet = sheet.turned(turns)
    components = Components.find(sheet.grey, sheet.unit)
    runs = read_runs(components, boxes, engine)
    missed = read_missed_text(components, runs, engine)
    labels = find_labels(components, [*runs, *missed], listed, engine, lettering)
    runs += [run for run in missed if is_new_text(runs, run)]
    if is_one_figure:
        labels = sorted(labels, key=lambda label: not set(label.candidates) & set(listed))[:1]
        furniture = Furniture(components.empty_mask(), components.empty_mask())
    else:
        furniture = find_furniture(components, runs, labels, sheet)
    if not (components.drawn & ~furniture.erased).any():
        return [replace(picture, problem=_BLANK)]
    taken = np.any([furniture.erased, *(label.components for label in labels)], axis=0)
    runs = read_references(components, runs, taken, engine)
    figures = assign_to_figures(components, runs, labels, furniture)
    pictures = [crop_figure(sheet, figure) for figure in figures]
    return sorted(pictures, key=lambda each: (not each.label, split_label(each.label or "")))
