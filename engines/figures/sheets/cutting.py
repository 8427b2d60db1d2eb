"""Reads a sheet, shares its ink out among its labels, and crops each share."""

from collections.abc import Sequence
from dataclasses import replace

from domain.documents.content import Picture
from domain.errors import BadInput
from domain.figures.labels import parts_of
from engines.figures.sheets.cropping import crop_figure
from engines.figures.sheets.furniture import find_furniture
from engines.figures.sheets.geometry import turn_boxes
from engines.figures.sheets.labels import find_labels
from engines.figures.sheets.lettering import read_runs
from engines.figures.sheets.marks import Marks
from engines.figures.sheets.sharing import share_out
from engines.figures.sheets.sheet import Sheet
from engines.figures.sheets.strays import adds_to, read_strays
from engines.figures.sheets.turning import find_turns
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
    boxes = turn_boxes(boxes, sheet.grey.shape, turns)
    sheet = sheet.turned(turns)
    marks = Marks.of(sheet.grey, sheet.unit)
    runs = read_runs(marks, boxes, engine)
    strays = read_strays(marks, runs, engine)
    labels = find_labels(marks, [*runs, *strays], listed, engine)
    runs += [stray for stray in strays if adds_to(runs, stray)]
    furniture = find_furniture(marks, runs, labels, sheet)
    if not (marks.drawn & ~furniture).any():
        return [replace(picture, problem=_BLANK)]
    figures = share_out(marks, runs, labels, furniture)
    pictures = [crop_figure(sheet, marks, figure) for figure in figures]
    return sorted(pictures, key=lambda each: (not each.label, parts_of(each.label or "")))
