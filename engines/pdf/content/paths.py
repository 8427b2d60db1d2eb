# mypy: allow-untyped-calls
"""A page's vector paths, split into straight lines, rectangles and other shapes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any

import numpy as np
import pymupdf

from engines.layout.boxes import Boxes, Indices, Mask, as_boxes, heights, widths
from engines.ocr.tokens import Rectangle, bounding_box

Drawing = dict[str, Any]
"""A path, a clip or a group, as PyMuPDF's `get_cdrawings` returns it."""

MAX_RULE_THICKNESS_POINTS = 2.5

_NO_CLIP = (-1e9, -1e9, 1e9, 1e9)
_MAX_CORNER_RADIUS_POINTS = 20
# How far the ends of a horizontal or vertical line may be out of alignment.
_MAX_SLANT_POINTS = 0.3
_MAX_RECTANGLE_SEGMENTS = 24
# Colour components run from 0 (black) to 1 (white).
_MAX_BLACK_LEVEL = 0.1
_MIN_PALE_LEVEL = 0.7
_MIN_WHITE_LEVEL = 0.95


class Shape(IntEnum):
    """The shape of a path, or of one part of it."""

    LINE = auto()
    """A horizontal or vertical line."""
    RECTANGLE = auto()
    """The outline of a rectangle, whose corners may be rounded."""
    FILLED_RECTANGLE = auto()
    """A rectangle that is filled with any colour but black or white."""
    BLACK_RECTANGLE = auto()
    DIAGONAL = auto()
    """One straight line that is neither horizontal nor vertical."""
    STROKE = auto()
    """A stroked shape that is not a straight line or a rectangle, such as a curve."""
    FILL = auto()
    """A filled shape that is not a rectangle, such as an arrowhead or a letter converted to outlines."""
    PALE_FILL = auto()
    """A pale or translucent filled shape that is not a rectangle, such as part of a watermark."""


@dataclass(frozen=True)
class Paths:
    """The boxes and shapes of a set of paths."""

    boxes: Boxes
    """The bounding box of each path's visible part, in points on the page as displayed."""
    shapes: Indices

    def are(self, *shapes: Shape) -> Mask:
        """Return a mask of the paths whose shape is one of `shapes`."""
        return np.isin(self.shapes, shapes)

    def select(self, chosen: Mask | Indices) -> "Paths":
        return Paths(self.boxes[chosen], self.shapes[chosen])


def read_drawings(page: pymupdf.Page) -> list[Drawing]:
    return list(page.get_cdrawings(extended=True))


def is_visible(path: Drawing) -> bool:
    """Return whether a path has a stroke or fill that shows on white paper."""
    return any(colour and min(colour) < _MIN_WHITE_LEVEL for colour in (path.get("color"), path.get("fill")))


def to_displayed(page: pymupdf.Page, boxes: Boxes) -> Boxes:
    """Convert boxes from the page's unrotated coordinates to those of the page as displayed."""
    a, b, c, d, e, f = page.rotation_matrix[:]
    corners = boxes.reshape(-1, 2, 2) @ np.array([[a, b], [c, d]]) + (e, f)
    return np.hstack([corners.min(axis=1), corners.max(axis=1)])


def find_paths(page: pymupdf.Page, drawings: Sequence[Drawing]) -> Paths:
    """Return the visible paths, classified by shape and clipped to their clip boxes and to the page."""
    found = [
        (box, clip, shape)
        for path, clip in _pair_with_clips(drawings)
        for box, shape in _classify_parts(path)
    ]
    boxes = to_displayed(page, as_boxes(box for box, _, _ in found))
    clips = to_displayed(page, as_boxes(clip for _, clip, _ in found))
    boxes[:, :2] = np.maximum(boxes[:, :2], clips[:, :2]).clip(min=0)
    boxes[:, 2:] = np.minimum(boxes[:, 2:], clips[:, 2:]).clip(max=page.rect[2:])
    paths = Paths(boxes, np.array([shape for _, _, shape in found], dtype=np.intp))
    return paths.select((widths(boxes) >= 0) & (heights(boxes) >= 0))


def _pair_with_clips(drawings: Sequence[Drawing]) -> Iterator[tuple[Drawing, Rectangle]]:
    """Yield each visible path with the rectangle that clips it."""
    clips: list[tuple[int, Rectangle]] = [(-1, _NO_CLIP)]
    for drawing in drawings:
        while clips[-1][0] >= drawing["level"]:
            clips.pop()
        if drawing["type"] == "clip":
            clips.append((drawing["level"], drawing["scissor"]))
        elif is_visible(drawing):
            yield drawing, clips[-1][1]


def _classify_parts(path: Drawing) -> list[tuple[Rectangle, Shape]]:
    """Return the box and the shape of each part of a path.

    Most paths are one part. One that consists of several lines or rectangles has a part for each.
    """
    # Path types are "f" (filled), "s" (stroked) and "fs". Items are "l" (line), "c" (curve), "re" (rectangle)
    # and "qu" (quadrilateral).
    items, box = path["items"], path["rect"]
    x0, y0, x1, y1 = box
    if min(x1 - x0, y1 - y0) <= _MAX_SLANT_POINTS or (
        path["type"] == "f" and min(x1 - x0, y1 - y0) <= MAX_RULE_THICKNESS_POINTS
    ):
        return [(box, Shape.LINE)]
    if _is_rectangle(items, box):
        return [(box, _rectangle_shape(path))]
    if all(item[0] == "re" or _is_axis_aligned_line(item) for item in items):
        if path["type"] == "s" or any(item[0] == "re" for item in items):
            return [_classify_item(path, item) for item in items]
        return [(box, Shape.RECTANGLE)]
    if path["type"] != "f":
        return [(box, Shape.DIAGONAL if len(items) == 1 and items[0][0] == "l" else Shape.STROKE)]
    is_pale = min(path["fill"]) > _MIN_PALE_LEVEL or path["fill_opacity"] < 0.5
    return [(box, Shape.PALE_FILL if is_pale else Shape.FILL)]


def _classify_item(path: Drawing, item: tuple[Any, ...]) -> tuple[Rectangle, Shape]:
    """Return the box and shape of one item of a path, which must be an axis-aligned line or a rectangle."""
    if item[0] == "l":
        return _box_of_points(item[1:]), Shape.LINE
    x0, y0, x1, y1 = box = _box_of_points((item[1][:2], item[1][2:]))
    return box, Shape.LINE if min(x1 - x0, y1 - y0) <= MAX_RULE_THICKNESS_POINTS else _rectangle_shape(path)


def _rectangle_shape(path: Drawing) -> Shape:
    fill = path.get("fill")
    if not fill or min(fill) > _MIN_WHITE_LEVEL:
        return Shape.RECTANGLE
    return Shape.BLACK_RECTANGLE if max(fill) < _MAX_BLACK_LEVEL else Shape.FILLED_RECTANGLE


def _is_rectangle(items: Sequence[tuple[Any, ...]], box: Rectangle) -> bool:
    """Return whether a path follows its own bounding box, apart from rounded corners."""
    if len(items) == 1:
        return bool(items[0][0] == "re" or (items[0][0] == "qu" and _lies_on_border(items[0][1], box)))
    sides = [item for item in items if item[0] == "l" and item[1] != item[2]]
    corners = [_box_of_points(item[1:]) for item in items[:_MAX_RECTANGLE_SEGMENTS] if item[0] == "c"]
    if (
        not 3 <= len(sides) <= 8
        or len(items) > _MAX_RECTANGLE_SEGMENTS
        or not all(map(_is_axis_aligned_line, sides))
    ):
        return False
    has_small_corners = all(max(x1 - x0, y1 - y0) <= _MAX_CORNER_RADIUS_POINTS for x0, y0, x1, y1 in corners)
    return has_small_corners and all(_lies_on_border(side[1:], box) for side in sides)


def _lies_on_border(points: Sequence[tuple[float, float]], box: Rectangle) -> bool:
    """Return whether the points are on a box's border: along one edge if two, or at its corners if four."""
    on_sides = all(min(abs(x - box[0]), abs(x - box[2])) < 1 for x, _ in points)
    on_ends = all(min(abs(y - box[1]), abs(y - box[3])) < 1 for _, y in points)
    return (on_sides or on_ends) if len(points) == 2 else (on_sides and on_ends)


def _is_axis_aligned_line(item: tuple[Any, ...]) -> bool:
    if item[0] != "l":
        return False
    _, (x0, y0), (x1, y1) = item
    return bool(min(abs(x1 - x0), abs(y1 - y0)) <= _MAX_SLANT_POINTS)


def _box_of_points(points: Sequence[tuple[float, float]]) -> Rectangle:
    return bounding_box((x, y, x, y) for x, y in points)
