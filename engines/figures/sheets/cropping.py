"""Cropping of one figure from its sheet into an upright picture."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image, ImageChops

from domain.documents.content import Box, Picture
from engines.figures.sheets.assignment import Figure
from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import grown, to_frame_fractions
from engines.figures.sheets.references.lines import to_lines
from engines.figures.sheets.sheet import Sheet
from engines.layout.boxes import Numbers, as_fractions, enclosing_box
from engines.ocr.tokens import as_rectangle

_MARGIN_UNITS = 0.6
"""The margin around a cropped figure, in hundredths of the page's longer side."""


def crop_figure(sheet: Sheet, figure: Figure) -> Picture:
    """Return an upright picture of a figure, with its label, its text and its position on the page."""
    components, label, turns = figure.components, figure.label, _figure_turns(figure)
    extent = enclosing_box(np.vstack([components.boxes[figure.own], *([label.box] if label else [])]))
    frame = np.clip(
        grown(extent, _MARGIN_UNITS * components.unit).round(), 0, np.tile(sheet.grey.shape[::-1], 2)
    )
    image = _erase_foreign_ink(sheet.crop_original(frame), components, figure, frame).rotate(
        90 * turns, expand=True
    )

    def to_picture_box(box: Sequence[float]) -> Box:
        return as_fractions(to_frame_fractions(np.array(box), frame, turns), 1, 1)

    picture = replace(
        sheet.picture,
        png=_encode_png(image),
        box=sheet.to_page_box(frame),
        lines=tuple(to_lines(figure.runs, to_picture_box, image.size)),
        turned=-90 * (sheet.turns + turns) % 360,
    )
    if not label:
        return picture
    return replace(
        picture,
        label=label.candidates[0] if label.candidates else None,
        other_labels=label.candidates[1:],
        label_confidence=label.confidence,
        label_boxes=(to_picture_box(as_rectangle(grown(label.box, 0.2 * components.unit))),),
    )


def _figure_turns(figure: Figure) -> int:
    """Return the quarter turns that set a figure upright, since it may lie differently from its sheet.

    The orientation of its label decides, unless much of its other text disagrees.
    """
    votes = Counter({0: 1})
    for run in figure.runs:
        votes[run.turns] += len(run.text) > 1
    if figure.label:
        votes[figure.label.turns] += 4 + votes[figure.label.turns]
    return votes.most_common(1)[0][0]


def _erase_foreign_ink(
    image: Image.Image, components: Components, figure: Figure, frame: Numbers
) -> Image.Image:
    """Erase other figures, headers and stamps from a cropped image, in place, and return the image."""
    ids = components.ids_in(frame)
    foreign = figure.foreign[ids].astype(np.uint8)
    if foreign.any():
        # The mask is dilated to cover the pale fringe that a greyscale scan leaves around ink.
        cover = cv2.dilate(foreign, np.ones((5, 5), np.uint8)).astype(np.bool_) & ~figure.own[ids]
        paper = Image.new("L", image.size, components.paper).convert(image.mode)
        image.paste(paper, mask=Image.fromarray(cover).resize(image.size))
    return image


def _encode_png(image: Image.Image) -> bytes:
    """Encode an image as a PNG, in greyscale if it has no colour."""
    first, *others = image.split()
    is_coloured = any(ImageChops.difference(first, other).getbbox() for other in others)
    buffer = io.BytesIO()
    (image if is_coloured else first).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()
