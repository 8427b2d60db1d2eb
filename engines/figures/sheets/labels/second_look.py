"""A second look at a sheet for labels that the text announces, with the lettering of the other sheets."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from domain.documents.content import Box, Picture
from engines.figures.loading import load_picture
from engines.figures.sheets.components import Components
from engines.figures.sheets.labels.ink import prefix_ink
from engines.figures.sheets.labels.lettered import locate_prefix
from engines.figures.sheets.labels.search import LabelSearch
from engines.figures.sheets.sheet import Sheet
from engines.ocr import OcrEngine
from engines.ocr.pixels import Grey, crop, padded, resize

_LABEL_HEIGHT_UNITS = 2
_MIN_LABEL_PIXELS = 8


def sample_lettering(figure: Path, label_box: Box, engine: OcrEngine) -> Grey | None:
    """Return the ink of the word "Fig" in the label of a figure's PNG, or None if it cannot be made out."""
    grey = np.asarray(load_picture(figure).convert("L"))
    label = crop(grey, np.array(label_box) * np.tile(grey.shape[::-1], 2))
    height, width = label.shape
    if min(height, width) < _MIN_LABEL_PIXELS:
        return None
    components = Components.find(padded(label, height, height), height / _LABEL_HEIGHT_UNITS)
    prefix = locate_prefix(components, np.array([0.0, 0, width, height]) + height, engine)
    return prefix_ink(components, prefix.box) if prefix else None


def at_sheet_scale(lettering: Sequence[Grey], sheet: Sheet) -> list[Grey]:
    """Reduce pictures from a full-size sheet as much as this sheet is reduced for analysis."""
    scale = max(sheet.grey.shape) / max(sheet.original.size)
    return [resize(each, *(max(round(side * scale), 1) for side in each.shape[::-1])) for each in lettering]


def may_have_label(
    sheet: Sheet,
    figures: Sequence[Picture],
    lettering: Sequence[Grey],
    wanted: Collection[str],
    announced: Sequence[str],
    engine: OcrEngine,
) -> bool:
    """Return whether a word like the `lettering` precedes a `wanted` label that the `figures` lack.

    This takes a fraction of the time that cutting the sheet again does.
    """
    components = Components.find(sheet.grey, sheet.unit)
    known = {figure.label for figure in figures}
    # A sheet without a label may have been taken for upright when it is sideways.
    orientations = {-figure.turned // 90 % 4 for figure in figures} | (set() if any(known) else {0, 3})
    return any(
        not known.issuperset(label.candidates[:1]) and any(each in wanted for each in label.candidates)
        for turns in sorted(orientations)
        for label in LabelSearch(components, [], turns, announced, engine).match(lettering)
    )
