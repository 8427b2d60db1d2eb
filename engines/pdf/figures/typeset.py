# mypy: allow-untyped-calls
"""The figures on a typeset page, and the words of its text layer that belong to them."""

from collections.abc import Sequence

import numpy as np
import pymupdf

from engines.layout.boxes import Boxes, Indices, Mask, as_boxes, centred_in
from engines.pdf.content.paths import Drawing, displayed, find_paths
from engines.pdf.content.rasters import Raster
from engines.pdf.content.text_layer import Layer
from engines.pdf.figures.graphics import Mark, Role
from engines.pdf.figures.grouping import find_figures
from engines.pdf.figures.phrases import Phrases
from engines.pdf.figures.vector_graphics import find_marks
from engines.pdf.geometry import hulls, overlaps, sizes


def find_typeset_figures(
    page: pymupdf.Page, layer: Layer, rasters: Sequence[Raster], drawings: Sequence[Drawing]
) -> tuple[Boxes, Mask]:
    paths, taken = find_paths(page, drawings), np.zeros(len(layer.words), dtype=bool)
    if len(paths.boxes) < 2 and not rasters:
        return as_boxes([]), taken
    runs = layer.runs
    phrases = _phrases(layer, runs)
    marks = find_marks(paths, phrases) + [
        Mark(np.array(raster.box), Role.RASTER if raster.is_large else Role.PART)
        for raster in rasters
        if not (raster.is_large and _is_background(page, raster, phrases))
    ]
    figures = find_figures(marks, phrases)
    for figure in figures:
        for n in np.flatnonzero(figure.labels):
            taken[runs[n]] = True
    return as_boxes(figure.box for figure in figures), taken


def _phrases(layer: Layer, runs: list[Indices]) -> Phrases:
    texts = [" ".join(layer.words[n] for n in run) for run in runs]
    ems = np.array([layer.ems[run[len(run) // 2]] for run in runs])
    return Phrases(hulls(layer.boxes, runs), texts, ems, layer.width, layer.height)


def _is_background(page: pymupdf.Page, raster: Raster, phrases: Phrases) -> bool:
    """Whether the page's text runs over it. The unseen words that OCR lays over a screenshot do not count."""
    box = np.array(raster.box)
    prose = phrases.boxes[phrases.prose & ~phrases.captions]
    crossing = overlaps(prose, box) > 0.5 * np.minimum(sizes(prose), (box[2] - box[0]) * phrases.em)
    fills_page = raster.rect.get_area() > 0.85 * page.rect.get_area()
    # The banner behind a heading is little higher than the heading.
    is_banner = (
        phrases.ems[centred_in(phrases.boxes, box)] > max(0.3 * raster.rect.height, phrases.em)
    ).any()
    is_written_over = crossing.sum() >= 3 or overlaps(prose, box).sum() > 0.15 * raster.rect.get_area()
    if not fills_page and (phrases.captions_under(box) or not (is_banner or is_written_over)):
        return False
    unseen = as_boxes(area for kind, area in page.get_bboxlog() if kind == "ignore-text")
    return not centred_in(displayed(page, unseen), box).any()
