"""The figures among the writing of a scanned page, found before it is read so that their labels stay out."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from domain.content import Box
from engines.layout.boxes import Boxes, Indices, Mask, Numbers, as_boxes, centred_in, heights, middles, widths
from engines.ocr.page.ink import Ink
from engines.ocr.page.scan import Scan
from engines.ocr.pixels import crop
from engines.pdf.figures.graphics import Mark, Role
from engines.pdf.figures.grouping import Figure, find_figures
from engines.pdf.figures.phrases import Phrases
from engines.pdf.geometry import gaps, hulls, padded, sizes, touching, within

# A small letter's height, in ems.
_UNIT = 0.47
# In ems. A signature, a seal or a dropped capital is smaller than a figure that has no caption.
_SMALLEST = 7
_COARSE = 3
_MOST_READ = 40
_MOST_GRAPHICS = 200


def without_figures(scan: Scan, page_width: float) -> tuple[Ink, tuple[Box, ...]]:
    """The ink that is left to read, and where the figures stand."""
    ink = scan.ink
    tints = _tints(ink)
    if not len(ink.graphics) and not len(tints):
        return ink, ()
    scale = page_width / ink.writing.page_width
    runs = _runs(ink)
    unread = _phrases(ink, runs, scale)
    marks = list(_marks(ink, unread, scale))
    marks += [Mark(box, Role.DRAWING) for box in tints * scale if unread.cover(box) < 0.06]
    phrases = _read_near(marks, unread, scan, runs)
    figures = [figure for figure in find_figures(marks, phrases) if _is_plain(figure, phrases)]
    boxes = as_boxes(_with_margin(figure, phrases) / scale for figure in figures)
    kept = [run for n, run in enumerate(runs) if not any(figure.labels[n] for figure in figures)]
    return _cleared(ink, boxes, kept) if figures else ink, tuple(map(ink.on_page, boxes))


def _tints(ink: Ink) -> Boxes:
    """Patches too pale to count as ink, such as a pie chart. One at the page's edge is a shadow."""
    small = np.ascontiguousarray(ink.image[::_COARSE, ::_COARSE])
    unit, (height, width) = ink.writing.unit / _COARSE, small.shape
    is_tinted = (small < np.percentile(small[::4, ::4], 80) - 15) & (small > ink.threshold)
    solid = cv2.morphologyEx(
        is_tinted.view(np.uint8), cv2.MORPH_OPEN, np.ones((round(unit) | 1,) * 2, np.uint8)
    )
    x, y, w, h, _ = np.asarray(cv2.connectedComponentsWithStats(solid)[2][1:], dtype=np.float64).T
    boxes = np.column_stack([x, y, x + w, y + h])
    is_inside = within(boxes, padded(np.array([0, 0, width, height]), -3 * unit))
    return np.asarray(boxes[is_inside & (np.minimum(w, h) > 5 * unit)] * _COARSE)


def _runs(ink: Ink) -> list[Indices]:
    """The letters in unbroken runs, each from left to right."""
    boxes, unit = ink.writing.boxes, ink.writing.unit
    letters = np.flatnonzero(heights(boxes) > 0.55 * unit)
    level, (left, right) = middles(boxes[letters]), boxes[letters, ::2].T
    cores = np.column_stack([left - unit, level - 0.3 * unit, right + unit, level + 0.3 * unit])
    return [letters[run[np.argsort(left[run], kind="stable")]] for run in touching(cores)]


def _phrases(ink: Ink, runs: list[Indices], scale: float) -> Phrases:
    boxes = ink.writing.boxes * scale
    ems = np.array([np.sort(heights(boxes[run]))[len(run) // 4] for run in runs]) / _UNIT
    # Capitals and numerals have no small letters to be measured by.
    ems = np.minimum(ems, 1.2 * ink.writing.unit * scale / _UNIT)
    height, width = ink.image.shape
    return Phrases(hulls(boxes, runs), [""] * len(runs), ems, width * scale, height * scale)


def _marks(ink: Ink, phrases: Phrases, scale: float) -> Iterator[Mark]:
    for graphic in ink.graphics[np.argsort(-sizes(ink.graphics))][:_MOST_GRAPHICS]:
        yield Mark(graphic * scale, _role(ink, graphic, graphic * scale, phrases))
    for rule in ink.rules:
        yield Mark(rule * scale, Role.RULE)


def _role(ink: Ink, graphic: Numbers, box: Numbers, phrases: Phrases) -> Role:
    if (box[2:] - box[:2]).min() < 2.5 * phrases.em:
        return Role.PART
    dark = crop(ink.image, graphic) <= ink.threshold
    prose, cover = phrases.prose_in(box).sum(), phrases.cover(box)
    if dark.mean() > 0.35:
        # A photograph, unless it is the shading of a table or a redaction.
        is_plain = dark.mean() > 0.97 or (prose > 1 and cover > 0.15)
        return Role.TEXT if is_plain else Role.DRAWING
    rim, count = max(round(ink.writing.unit), 1), centred_in(phrases.boxes, box).sum()
    top, bottom, side = (edge.any(axis=0).mean() > 0.9 for edge in (dark[:rim], dark[-rim:], dark[:, :rim].T))
    is_ruled, is_written = ink.is_ruled(graphic, 0.85), cover > 0.06 and count >= 6
    if top and bottom and side and (prose > 1 or is_ruled):
        return Role.TEXT if prose > 1 or is_written else Role.BOX
    # A table may be open at the sides. It holds more than the boxes of a flowchart do.
    is_table = (
        is_ruled and (top or bottom) and is_written and count >= 12 and widths(box[None])[0] > 20 * phrases.em
    )
    is_form = prose > 2 and (cover > 0.25 or ink.is_ruled(graphic))
    return Role.TEXT if is_table or is_form else Role.DRAWING


def _read_near(marks: list[Mark], phrases: Phrases, scan: Scan, runs: list[Indices]) -> Phrases:
    """With the start of each run beside a drawing, to tell captions from labels."""
    distance = np.full(len(runs), np.inf)
    for mark in marks:
        if mark.role in (Role.DRAWING, Role.BOX):
            distance = np.minimum(distance, gaps(phrases.boxes, mark.box))
    is_near = (distance > 0) & (distance < 6 * phrases.em) & (widths(phrases.boxes) > 1.5 * phrases.em)
    near = np.flatnonzero(is_near)
    texts = list(phrases.texts)
    for n in near[np.argsort(distance[near], kind="stable")][:_MOST_READ]:
        texts[n] = scan.text(runs[n][:16])
    return replace(phrases, texts=texts)


def _is_plain(figure: Figure, phrases: Phrases) -> bool:
    is_captioned = (gaps(phrases.boxes[phrases.captions], figure.box) < 3 * phrases.em).any()
    return bool(is_captioned or (figure.box[2:] - figure.box[:2]).min() > _SMALLEST * phrases.em)


def _with_margin(figure: Figure, phrases: Phrases) -> Numbers:
    """Faint letters at the end of a label are lost to the threshold, so room is left where there is some."""
    room = gaps(phrases.boxes[~figure.labels], figure.box).min(initial=np.inf) - phrases.em / 2
    return padded(figure.box, float(np.clip(room, 0, phrases.em)))


def _cleared(ink: Ink, figures: Boxes, kept: list[Indices]) -> Ink:
    """Without what lies in the figures, except for the runs in `kept`, which only stray into them."""

    def outside(boxes: Boxes, areas: Boxes) -> Mask:
        return np.asarray(~np.any([centred_in(boxes, area) for area in areas], axis=0))

    writing = ink.writing
    stays = outside(writing.boxes, figures)
    for run in kept:
        stays[run] = True
    return replace(
        ink,
        writing=replace(writing, boxes=writing.boxes[stays]),
        graphics=ink.graphics[outside(ink.graphics, figures)],
        rules=ink.rules[outside(ink.rules, figures)],
    )
