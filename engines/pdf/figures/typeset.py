# mypy: allow-untyped-calls
"""Detection of the figures on a typeset page, from its vector paths and raster images."""

from collections.abc import Sequence

import numpy as np
import pymupdf

from engines.layout.boxes import Boxes, Indices, Mask, as_boxes, centred_in
from engines.pdf.content.paths import Drawing, find_paths, to_displayed
from engines.pdf.content.rasters import Raster
from engines.pdf.content.text_layer import TextLayer
from engines.pdf.figures.graphics import Graphic, Role
from engines.pdf.figures.grouping import group_into_figures
from engines.pdf.figures.phrases import Phrases
from engines.pdf.figures.vector_graphics import classify_paths
from engines.pdf.geometry import areas, group_hulls, overlap_areas

_MIN_FULL_PAGE_SHARE = 0.85
# A raster is a background if this many lines of prose cross it, or if prose covers this share of it.
_MIN_BACKGROUND_LINES = 3
_MIN_BACKGROUND_TEXT_COVERAGE = 0.15


def find_typeset_figures(
    page: pymupdf.Page, layer: TextLayer, rasters: Sequence[Raster], drawings: Sequence[Drawing]
) -> tuple[Boxes, Mask]:
    """Return the figures' boxes, in points, and a mask of the text layer's words that are their labels."""
    paths, is_label = find_paths(page, drawings), np.zeros(len(layer.words), dtype=bool)
    if len(paths.boxes) < 2 and not rasters:
        return as_boxes([]), is_label
    runs = layer.runs
    phrases = _as_phrases(layer, runs)
    graphics = classify_paths(paths, phrases) + [
        Graphic(np.array(raster.box), Role.RASTER if raster.is_large else Role.FRAGMENT)
        for raster in rasters
        if not (raster.is_large and _is_background(page, raster, phrases))
    ]
    figures = group_into_figures(graphics, phrases)
    for figure in figures:
        for n in np.flatnonzero(figure.labels):
            is_label[runs[n]] = True
    return as_boxes(figure.box for figure in figures), is_label


def _as_phrases(layer: TextLayer, runs: list[Indices]) -> Phrases:
    texts = [" ".join(layer.words[n] for n in run) for run in runs]
    ems = np.array([layer.ems[run[len(run) // 2]] for run in runs])
    return Phrases(group_hulls(layer.boxes, runs), texts, ems, layer.width, layer.height)


def _is_background(page: pymupdf.Page, raster: Raster, phrases: Phrases) -> bool:
    """Return whether a raster is a background: it fills the page, or the page's text runs over it.

    One that has a caption is a background only if it fills the page. One with invisible text on it never is,
    because it is a screenshot that has been through OCR.
    """
    box = np.array(raster.box)
    prose = phrases.boxes[phrases.prose & ~phrases.captions]
    crossing = overlap_areas(prose, box) > 0.5 * np.minimum(areas(prose), (box[2] - box[0]) * phrases.em)
    fills_page = raster.rect.get_area() > _MIN_FULL_PAGE_SHARE * page.rect.get_area()
    # A banner behind a heading is not much taller than the heading's type.
    is_banner = (
        phrases.ems[centred_in(phrases.boxes, box)] > max(0.3 * raster.rect.height, phrases.em)
    ).any()
    is_written_over = (
        crossing.sum() >= _MIN_BACKGROUND_LINES
        or overlap_areas(prose, box).sum() > _MIN_BACKGROUND_TEXT_COVERAGE * raster.rect.get_area()
    )
    if not fills_page and (phrases.count_captions_under(box) or not (is_banner or is_written_over)):
        return False
    invisible = as_boxes(area for kind, area in page.get_bboxlog() if kind == "ignore-text")
    return not centred_in(to_displayed(page, invisible), box).any()
