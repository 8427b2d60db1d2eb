"""Cutting of a figure from the boxes that a person has drawn on its page."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from domain.documents.content import Box, OcrName, PageKind, PageReading, Picture
from domain.figures.edits import enclosing
from engines import pdf
from engines.figures.sheets import cut_sheet


def cut_boxes(
    path: Path, page: PageReading, boxes: Sequence[Box], label: str | None, ocr: OcrName
) -> Picture:
    """Return an upright picture of all that the boxes show, with the given label.

    If they show nothing, or the page cannot be rendered, the picture has a `problem`.
    """
    (picture,) = pdf.cut_pictures(path, replace(page, pictures=(enclosing(boxes),)))
    if picture.png:
        picture = _keep_only(boxes, picture, picture.png)
    if page.kind is PageKind.DRAWING and not picture.problem:
        (picture,) = cut_sheet(picture, [label] if label else [], ocr, is_one_figure=True)
    return replace(picture, label=label, other_labels=(), label_confidence=1.0)


def _keep_only(boxes: Sequence[Box], picture: Picture, png: bytes) -> Picture:
    """Whiten what lies between the boxes in a picture of their enclosing box."""
    from PIL import Image

    shown = Image.open(io.BytesIO(png)).rotate(picture.turned, expand=True)
    kept = Image.new(shown.mode, shown.size, "white")
    x0, y0, x1, y1 = enclosing(boxes)
    across, down = shown.width / (x1 - x0), shown.height / (y1 - y0)
    for box in boxes:
        left, right = (round((x - x0) * across) for x in (box.x0, box.x1))
        top, bottom = (round((y - y0) * down) for y in (box.y0, box.y1))
        kept.paste(shown.crop((left, top, right, bottom)), (left, top))
    if sum(map(bool, kept.convert("L").histogram())) == 1:
        return replace(picture, problem="The page is blank there.")
    if len(boxes) == 1:
        return picture
    buffer = io.BytesIO()
    kept.rotate(-picture.turned, expand=True).save(buffer, "PNG", compress_level=3)
    # The text layer's words may lie between the boxes, so OCR reads the picture instead.
    return replace(picture, png=buffer.getvalue(), lines=None)
