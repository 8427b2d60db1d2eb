# mypy: allow-untyped-calls
"""What is drawn on a typeset page, taken apart into straight lines, boxes and other shapes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any

import numpy as np
import pymupdf

from engines.layout.boxes import Boxes, Indices, Mask, as_boxes, heights, widths
from engines.ocr.tokens import Rectangle, around

Drawing = dict[str, Any]
"""A path, a clip or a group, as PyMuPDF gives it."""

_EVERYWHERE = (-1e9, -1e9, 1e9, 1e9)
# In points.
_THICKEST_RULE = 2.5
_ROUNDEST_CORNER = 20
_ASKEW = 0.3


class Form(IntEnum):
    LINE = auto()
    """Level or upright."""
    OUTLINE = auto()
    """Of a rectangle, whose corners may be round."""
    PANEL = auto()
    """A rectangle filled with colour."""
    BLACK_PANEL = auto()
    SLANT = auto()
    """One straight line."""
    STROKE = auto()
    """Anything else that is drawn with a pen."""
    BLOT = auto()
    """Anything else that is filled, as an arrowhead or the outline of a letter is."""
    TINT = auto()
    """A pale blot, as of a watermark."""


@dataclass(frozen=True)
class Paths:
    boxes: Boxes
    """What shows of each, in points of the page as displayed."""
    forms: Indices

    def are(self, *forms: Form) -> Mask:
        return np.isin(self.forms, forms)

    def only(self, chosen: Mask | Indices) -> "Paths":
        return Paths(self.boxes[chosen], self.forms[chosen])


def read_drawings(page: pymupdf.Page) -> list[Drawing]:
    return list(page.get_cdrawings(extended=True))


def shows(path: Drawing) -> bool:
    return any(colour and min(colour) < 0.95 for colour in (path.get("color"), path.get("fill")))


def displayed(page: pymupdf.Page, boxes: Boxes) -> Boxes:
    """From the page as stored."""
    a, b, c, d, e, f = page.rotation_matrix[:]
    corners = boxes.reshape(-1, 2, 2) @ np.array([[a, b], [c, d]]) + (e, f)
    return np.hstack([corners.min(axis=1), corners.max(axis=1)])


def find_paths(page: pymupdf.Page, drawings: Sequence[Drawing]) -> Paths:
    found = [(box, clip, form) for path, clip in _clipped(drawings) for box, form in _parts(path)]
    boxes = displayed(page, as_boxes(box for box, _, _ in found))
    clips = displayed(page, as_boxes(clip for _, clip, _ in found))
    boxes[:, :2] = np.maximum(boxes[:, :2], clips[:, :2]).clip(min=0)
    boxes[:, 2:] = np.minimum(boxes[:, 2:], clips[:, 2:]).clip(max=page.rect[2:])
    paths = Paths(boxes, np.array([form for _, _, form in found], dtype=np.intp))
    return paths.only((widths(boxes) >= 0) & (heights(boxes) >= 0))


def _clipped(drawings: Sequence[Drawing]) -> Iterator[tuple[Drawing, Rectangle]]:
    """Each path that shows, and the rectangle to which it is confined."""
    clips: list[tuple[int, Rectangle]] = [(-1, _EVERYWHERE)]
    for drawing in drawings:
        while clips[-1][0] >= drawing["level"]:
            clips.pop()
        if drawing["type"] == "clip":
            clips.append((drawing["level"], drawing["scissor"]))
        elif shows(drawing):
            yield drawing, clips[-1][1]


def _parts(path: Drawing) -> list[tuple[Rectangle, Form]]:
    items, box = path["items"], path["rect"]
    x0, y0, x1, y1 = box
    if min(x1 - x0, y1 - y0) <= _ASKEW or (path["type"] == "f" and min(x1 - x0, y1 - y0) <= _THICKEST_RULE):
        return [(box, Form.LINE)]
    if _is_rectangle(items, box):
        return [(box, _rectangle_form(path))]
    if all(item[0] == "re" or _is_square_on(item) for item in items):
        if path["type"] == "s" or any(item[0] == "re" for item in items):
            return [_square_part(path, item) for item in items]
        return [(box, Form.OUTLINE)]
    if path["type"] != "f":
        return [(box, Form.SLANT if len(items) == 1 and items[0][0] == "l" else Form.STROKE)]
    is_pale = min(path["fill"]) > 0.7 or path["fill_opacity"] < 0.5
    return [(box, Form.TINT if is_pale else Form.BLOT)]


def _square_part(path: Drawing, item: tuple[Any, ...]) -> tuple[Rectangle, Form]:
    if item[0] == "l":
        return _around(item[1:]), Form.LINE
    x0, y0, x1, y1 = box = _around((item[1][:2], item[1][2:]))
    return box, Form.LINE if min(x1 - x0, y1 - y0) <= _THICKEST_RULE else _rectangle_form(path)


def _rectangle_form(path: Drawing) -> Form:
    fill = path.get("fill")
    if not fill or min(fill) > 0.95:
        return Form.OUTLINE
    return Form.BLACK_PANEL if max(fill) < 0.1 else Form.PANEL


def _is_rectangle(items: Sequence[tuple[Any, ...]], box: Rectangle) -> bool:
    """Whether the path runs round its own box, cutting nothing off but the corners."""
    if len(items) == 1:
        return bool(items[0][0] == "re" or (items[0][0] == "qu" and _hugs(items[0][1], box)))
    sides = [item for item in items if item[0] == "l" and item[1] != item[2]]
    corners = [_around(item[1:]) for item in items[:24] if item[0] == "c"]
    if not 3 <= len(sides) <= 8 or len(items) > 24 or not all(map(_is_square_on, sides)):
        return False
    is_blunt = all(max(x1 - x0, y1 - y0) <= _ROUNDEST_CORNER for x0, y0, x1, y1 in corners)
    return is_blunt and all(_hugs(side[1:], box) for side in sides)


def _hugs(points: Sequence[tuple[float, float]], box: Rectangle) -> bool:
    """Whether a side lies along an edge of the box, or four points are at its corners."""
    across = all(min(abs(x - box[0]), abs(x - box[2])) < 1 for x, _ in points)
    down = all(min(abs(y - box[1]), abs(y - box[3])) < 1 for _, y in points)
    return (across or down) if len(points) == 2 else (across and down)


def _is_square_on(item: tuple[Any, ...]) -> bool:
    if item[0] != "l":
        return False
    _, (x0, y0), (x1, y1) = item
    return bool(min(abs(x1 - x0), abs(y1 - y0)) <= _ASKEW)


def _around(points: Sequence[tuple[float, float]]) -> Rectangle:
    return around((x, y, x, y) for x, y in points)
