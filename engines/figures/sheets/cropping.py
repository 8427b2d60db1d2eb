"""Makes an upright picture of one figure of a sheet."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image, ImageChops

from domain.documents.content import Box, Line, Picture
from engines.figures.sheets.geometry import as_shares, grown
from engines.figures.sheets.lettering import Run
from engines.figures.sheets.marks import Marks
from engines.figures.sheets.sharing import Figure
from engines.figures.sheets.sheet import Sheet
from engines.layout.boxes import Numbers, as_boxes, as_fractions, hull
from engines.ocr.scattered import in_reading_order, without_stray_signs
from engines.ocr.tokens import Placing, Token, as_lines, rectangle

# In hundredths of the page.
_MARGIN = 0.6
# Where a lead line ends at a numeral, it is read as one of these.
_LEAD_LINE = "-–—−_~～一=,.:;·`^\\/|<>→←↑↓ "
_WRITING = re.compile(rf"[.-]\d*\.?\d.*|[^{re.escape(_LEAD_LINE)}](?:.*[^{re.escape(_LEAD_LINE)}])?")


def crop_figure(sheet: Sheet, marks: Marks, figure: Figure) -> Picture:
    label, turns = figure.label, _turns(figure)
    extent = hull(np.vstack([marks.boxes[figure.own], *([label.box] if label else [])]))
    frame = np.clip(grown(extent, _MARGIN * marks.unit).round(), 0, np.tile(sheet.grey.shape[::-1], 2))
    image = _whitened(sheet.cut_out(frame), marks, figure, frame).rotate(90 * turns, expand=True)

    def place(box: Sequence[float]) -> Box:
        return as_fractions(as_shares(np.array(box), frame, turns), 1, 1)

    picture = replace(
        sheet.picture,
        png=_png(image),
        box=sheet.on_page(frame),
        lines=tuple(_lines(figure.runs, place, image.size)),
        turned=-90 * (sheet.turns + turns) % 360,
    )
    if not label:
        return picture
    return replace(
        picture,
        label=label.readings[0] if label.readings else None,
        other_labels=label.readings[1:],
        label_confidence=label.confidence,
        label_boxes=(place(rectangle(grown(label.box, 0.2 * marks.unit))),),
    )


def _turns(figure: Figure) -> int:
    """A figure may lie across the rest of its sheet. Its label says so, unless its writing disagrees."""
    votes = Counter({0: 1})
    for run in figure.runs:
        votes[run.turns] += len(run.text) > 1
    if figure.label:
        votes[figure.label.turns] += 4 + votes[figure.label.turns]
    return votes.most_common(1)[0][0]


def _whitened(image: Image.Image, marks: Marks, figure: Figure, frame: Numbers) -> Image.Image:
    ids = marks.ids_in(frame)
    foreign = figure.foreign[ids].astype(np.uint8)
    if foreign.any():
        # With the pale fringe that a grey scan leaves around ink.
        cover = cv2.dilate(foreign, np.ones((5, 5), np.uint8)).astype(np.bool_) & ~figure.own[ids]
        paper = Image.new("L", image.size, marks.paper).convert(image.mode)
        image.paste(paper, mask=Image.fromarray(cover).resize(image.size))
    return image


def _lines(runs: Sequence[Run], place: Placing, size: tuple[int, int]) -> list[Line]:
    trimmed = [run.part(*found.span()) for run in runs if (found := _WRITING.search(run.text))]
    lines = without_stray_signs(as_lines(map(_words, trimmed), place))
    boxes = as_boxes(line.box for line in lines) * np.tile(size, 2)
    return [lines[n] for n in in_reading_order(boxes, size[0])] if lines else []


def _words(run: Run) -> list[Token]:
    words = (run.part(*word.span()) for word in re.finditer(r"\S+", run.text))
    return [Token(word.text, rectangle(word.box), run.reading.confidence) for word in words]


def _png(image: Image.Image) -> bytes:
    first, *others = image.split()
    is_coloured = any(ImageChops.difference(first, other).getbbox() for other in others)
    buffer = io.BytesIO()
    (image if is_coloured else first).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()
