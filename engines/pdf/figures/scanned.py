"""Detection of the figures on a scanned page of text. It runs before OCR, to keep labels out of the text."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from domain.documents.content import Box
from engines.layout.boxes import (
    Boxes,
    Indices,
    Mask,
    Numbers,
    as_boxes,
    centred_in,
    enclosing_box,
    heights,
    widths,
)
from engines.ocr.page.ink import MIN_GRID_RULED_SHARE, Ink
from engines.ocr.page.scan import Scan
from engines.ocr.pixels import crop
from engines.pdf.figures.graphics import Graphic, Role
from engines.pdf.figures.grouping import Figure, group_into_figures
from engines.pdf.figures.phrases import Phrases
from engines.pdf.figures.prose import find_paragraphs, group_into_runs
from engines.pdf.geometry import areas, gaps, group_hulls, padded, within

_X_HEIGHT_EMS = 0.47
# Anything smaller that has no caption may be a signature, a seal or a drop cap.
_MIN_UNCAPTIONED_SIDE_EMS = 7
_MAX_CAPTION_GAP_EMS = 3
# Text covers more than this share of a table, and less of a chart.
_MIN_TABLE_TEXT_COVERAGE = 0.06
# The share of a graphic's box that is ink.
_MIN_PHOTOGRAPH_INK_SHARE = 0.35
_MIN_REDACTION_INK_SHARE = 0.97
# Pale areas are sought in every third row and column of pixels.
_SUBSAMPLING_STEP = 3

# Limits on the work for one page.
_MAX_PHRASES_READ = 40
_MAX_GRAPHICS = 200


def extract_figures(scan: Scan, page_width: float) -> tuple[Ink, tuple[Box, ...]]:
    """Find the figures on a scanned page, and remove them and their labels from its ink.

    Return the remaining ink, and the figures' boxes as fractions of the page. `page_width` is in points.
    """
    ink = scan.ink
    pale_areas = _find_pale_areas(ink)
    if not len(ink.graphics) and not len(pale_areas):
        return ink, ()
    scale = page_width / ink.writing.page_width
    runs = group_into_runs(ink)
    unread = _as_phrases(ink, runs, scale)
    graphics = list(_classify_graphics(ink, unread, scale))
    graphics += [
        Graphic(box, Role.DRAWING)
        for box in pale_areas * scale
        if unread.text_coverage(box) < _MIN_TABLE_TEXT_COVERAGE
    ]
    phrases = _read_possible_captions(graphics, unread, scan, runs)
    figures = [
        figure for figure in group_into_figures(graphics, phrases) if _is_captioned_or_large(figure, phrases)
    ]
    if not figures:
        return ink, ()
    labels = np.flatnonzero(np.any([figure.labels for figure in figures], axis=0))
    is_prose = np.zeros(len(runs), dtype=bool)
    for paragraph in find_paragraphs(scan, runs, labels):
        is_prose[paragraph] = True
    figures = [_without_prose(figure, is_prose, graphics, phrases) for figure in figures]
    boxes = as_boxes(_with_margin(figure, phrases) / scale for figure in figures)
    kept = [run for n, run in enumerate(runs) if not any(figure.labels[n] for figure in figures)]
    return _remove_figures(ink, boxes, kept), tuple(map(ink.to_page_box, boxes))


def _find_pale_areas(ink: Ink) -> Boxes:
    """Return the boxes of filled areas too pale to count as ink, such as a pie chart's.

    An area at the edge of the page is a shadow, and is left out.
    """
    small = np.ascontiguousarray(ink.picture[::_SUBSAMPLING_STEP, ::_SUBSAMPLING_STEP])
    x_height, (height, width) = ink.writing.unit / _SUBSAMPLING_STEP, small.shape
    is_pale = (small < np.percentile(small[::4, ::4], 80) - 15) & (small > ink.threshold)
    solid = cv2.morphologyEx(
        is_pale.view(np.uint8), cv2.MORPH_OPEN, np.ones((round(x_height) | 1,) * 2, np.uint8)
    )
    x, y, w, h, _ = np.asarray(cv2.connectedComponentsWithStats(solid)[2][1:], dtype=np.float64).T
    boxes = np.column_stack([x, y, x + w, y + h])
    is_inside = within(boxes, padded(np.array([0, 0, width, height]), -3 * x_height))
    return np.asarray(boxes[is_inside & (np.minimum(w, h) > 5 * x_height)] * _SUBSAMPLING_STEP)


def _as_phrases(ink: Ink, runs: list[Indices], scale: float) -> Phrases:
    """Convert runs of letters to `Phrases` whose texts are empty. `scale` is in points per pixel."""
    boxes = ink.writing.boxes * scale
    ems = np.array([np.sort(heights(boxes[run]))[len(run) // 4] for run in runs]) / _X_HEIGHT_EMS
    # Cap the estimate, which is too high for a run of capitals or digits.
    ems = np.minimum(ems, 1.2 * ink.writing.unit * scale / _X_HEIGHT_EMS)
    height, width = ink.picture.shape
    return Phrases(group_hulls(boxes, runs), [""] * len(runs), ems, width * scale, height * scale)


def _classify_graphics(ink: Ink, phrases: Phrases, scale: float) -> Iterator[Graphic]:
    for graphic in ink.graphics[np.argsort(-areas(ink.graphics))][:_MAX_GRAPHICS]:
        yield Graphic(graphic * scale, _classify_graphic(ink, graphic, graphic * scale, phrases))
    for rule in ink.rules:
        yield Graphic(rule * scale, Role.RULE)


def _classify_graphic(ink: Ink, graphic: Numbers, box: Numbers, phrases: Phrases) -> Role:
    """Return a graphic's role. `graphic` is its box in pixels, and `box` the same in points."""
    if (box[2:] - box[:2]).min() < 2.5 * phrases.em:
        return Role.FRAGMENT
    dark = crop(ink.picture, graphic) <= ink.threshold
    prose, coverage = phrases.prose_in(box).sum(), phrases.text_coverage(box)
    if dark.mean() > _MIN_PHOTOGRAPH_INK_SHARE:
        # A photograph, unless it is the shading of a table or a redaction.
        is_shading = dark.mean() > _MIN_REDACTION_INK_SHARE or (prose > 1 and coverage > 0.15)
        return Role.TEXT_BOX if is_shading else Role.DRAWING
    rim, count = max(round(ink.writing.unit), 1), centred_in(phrases.boxes, box).sum()
    top, bottom, side = (edge.any(axis=0).mean() > 0.9 for edge in (dark[:rim], dark[-rim:], dark[:, :rim].T))
    is_ruled = ink.is_ruled(graphic, MIN_GRID_RULED_SHARE)
    has_table_text = coverage > _MIN_TABLE_TEXT_COVERAGE and count >= 6
    if top and bottom and side and (prose > 1 or is_ruled):
        return Role.TEXT_BOX if prose > 1 or has_table_text else Role.BOX
    # A table may be open at the sides. It has more phrases than the boxes of a flowchart do.
    is_table = (
        is_ruled
        and (top or bottom)
        and has_table_text
        and count >= 12
        and widths(box[None])[0] > 20 * phrases.em
    )
    is_form = prose > 2 and (coverage > 0.25 or ink.is_ruled(graphic))
    return Role.TEXT_BOX if is_table or is_form else Role.DRAWING


def _read_possible_captions(
    graphics: list[Graphic], phrases: Phrases, scan: Scan, runs: list[Indices]
) -> Phrases:
    """Return the phrases with text filled in for those near a drawing, so that captions can be found.

    Only the first few letters of each are read.
    """
    distance = np.full(len(runs), np.inf)
    for graphic in graphics:
        if graphic.role in (Role.DRAWING, Role.BOX):
            distance = np.minimum(distance, gaps(phrases.boxes, graphic.box))
    is_near = (distance > 0) & (distance < 6 * phrases.em) & (widths(phrases.boxes) > 1.5 * phrases.em)
    near = np.flatnonzero(is_near)
    texts = list(phrases.texts)
    for n in near[np.argsort(distance[near], kind="stable")][:_MAX_PHRASES_READ]:
        texts[n] = scan.read_text(runs[n][:16])
    return replace(phrases, texts=texts)


def _is_captioned_or_large(figure: Figure, phrases: Phrases) -> bool:
    is_captioned = (
        gaps(phrases.boxes[phrases.captions], figure.box) < _MAX_CAPTION_GAP_EMS * phrases.em
    ).any()
    return bool(
        is_captioned or (figure.box[2:] - figure.box[:2]).min() > _MIN_UNCAPTIONED_SIDE_EMS * phrases.em
    )


def _without_prose(figure: Figure, is_prose: Mask, graphics: list[Graphic], phrases: Phrases) -> Figure:
    """Return a figure without the labels that have turned out to be prose, and with its box drawn in."""
    if not (figure.labels & is_prose).any():
        return figure
    drawn, labels = as_boxes(graphic.box for graphic in graphics), figure.labels & ~is_prose
    parts = np.vstack([drawn[centred_in(drawn, figure.box)], phrases.boxes[labels]])
    return Figure(enclosing_box(parts) if len(parts) else figure.box, labels)


def _with_margin(figure: Figure, phrases: Phrases) -> Numbers:
    """Return a figure's box with up to an em of margin, as far as the other text allows.

    Binarising loses faint letters at the end of a label, and the margin keeps them in the picture.
    """
    clearance = gaps(phrases.boxes[~figure.labels], figure.box).min(initial=np.inf) - phrases.em / 2
    return padded(figure.box, float(np.clip(clearance, 0, phrases.em)))


def _remove_figures(ink: Ink, figures: Boxes, kept: list[Indices]) -> Ink:
    """Return the ink without the components that lie inside the figures' boxes.

    `kept` has the runs of letters that are not labels. They stay even if they are inside a figure, and so
    does their punctuation.
    """

    def outside(boxes: Boxes, regions: Boxes) -> Mask:
        return np.asarray(~np.any([centred_in(boxes, region) for region in regions], axis=0))

    writing = ink.writing
    stays = outside(writing.boxes, figures)
    removed = np.flatnonzero(~stays)
    for run, box in zip(kept, padded(group_hulls(writing.boxes, kept), 0.6 * writing.unit), strict=True):
        if not stays[run].all():
            stays[removed[centred_in(writing.boxes[removed], box)]] = True
    return replace(
        ink,
        writing=replace(writing, boxes=writing.boxes[stays]),
        graphics=ink.graphics[outside(ink.graphics, figures)],
        rules=ink.rules[outside(ink.rules, figures)],
    )
