"""The ink on a scanned page: deskewed, and sorted by connected component into writing, rules and graphics."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from domain.documents.content import Box
from engines.layout.boxes import (
    Boxes,
    Mask,
    Numbers,
    as_boxes,
    as_fractions,
    centre_xs,
    centre_ys,
    heights,
    widths,
)
from engines.layout.order import Pieces
from engines.ocr.open_book import make_pages_parallel
from engines.ocr.pixels import Grey, connected_components, crop
from engines.ocr.tokens import Rectangle

MIN_LETTER_X_HEIGHTS = 0.7
"""The height from which a component counts as a letter. Shorter ones are punctuation or specks."""

MIN_GRID_RULED_SHARE = 0.85
"""The least share of a graphic's ink that must be straight lines for it to be a table's grid.

The rest may be letters that touch the grid.
"""

_MIN_COMPONENT_AREA_PIXELS = 6
# A page of ordinary type is this many x-heights tall.
_DEFAULT_X_HEIGHTS_PER_PAGE = 160
_MIN_LETTERS_FOR_X_HEIGHT = 10
_MIN_LETTERS_FOR_DESKEW = 60
_MIN_SKEW_DEGREES = 0.15
# Deskewing must make the baselines this many times as sharp.
_MIN_DESKEW_GAIN = 1.1
_MIN_BORDER_PAGE_SHARE, _MIN_INSET_BORDER_PAGE_SHARE = 0.01, 0.02
_MIN_BORDER_SIDE_PAGE_SHARE = 0.7
_MAX_RULE_X_HEIGHTS = 8
# The lightest grey that is ink in a rendered formula.
_FORMULA_INK_THRESHOLD = 160


class Mark(NamedTuple):
    """A check box or a redaction, which is recognised by its shape and is not given to OCR."""

    text: str
    box: Rectangle
    """The place of the mark in its line of text. It is about as tall as a letter."""
    area: Rectangle
    """All that the mark covers."""


@dataclass(frozen=True)
class Ink:
    """The connected components of a scanned page. Boxes are in pixels of `picture`, the deskewed page."""

    picture: Grey
    threshold: float
    """The lightest grey that counts as ink."""
    writing: Pieces
    """The components small enough to be characters. Their `unit` is the page's x-height."""
    graphics: Boxes
    """The components too tall to be characters."""
    rules: Boxes
    """The long, thin components: horizontal and vertical lines."""
    deskew_transform: Numbers
    """The affine transform from the page as rendered to `picture`."""
    marks: tuple[Mark, ...] = ()
    """The marks that were erased from `picture`. The `box` of each stands in for it in `writing`."""
    _grid_cache: dict[int, bool] = field(default_factory=dict, init=False)

    @cached_property
    def paper(self) -> float:
        """The grey level of the paper."""
        return float(np.percentile(self.picture[::12, ::12], 80))

    @property
    def line_threshold(self) -> float:
        """The lightest grey of a thin line, which is paler than the strokes of letters."""
        return (self.threshold + self.paper) / 2

    @cached_property
    def letters(self) -> Boxes:
        """The components that are tall enough to be letters."""
        boxes = self.writing.boxes
        return boxes[heights(boxes) >= MIN_LETTER_X_HEIGHTS * self.writing.unit]

    @property
    def letter_count(self) -> int:
        """The number of components that are tall enough to be letters."""
        return len(self.letters)

    def is_ruled(self, graphic: Numbers, min_share: float = 0.95) -> bool:
        """Return whether over `min_share` of a graphic is horizontal and vertical lines, as in a table."""
        mask = (crop(self.picture, graphic) <= self.threshold).astype(np.uint8)
        labels, stats = connected_components(mask)
        shape = (labels == 1 + (stats[1:, 2] * stats[1:, 3]).argmax()).astype(np.uint8)
        thick, length = cv2.dilate(shape, np.ones((3, 3), np.uint8)), round(2 * self.writing.unit) | 1
        horizontal = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((1, length), np.uint8))
        vertical = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((length, 1), np.uint8))
        return bool(np.maximum(horizontal, vertical)[shape > 0].mean() > min_share)

    def without_grids(self) -> "Ink":
        """Return the ink with the grid lines of tables erased from the picture and added to `rules`.

        A letter that touched a grid was part of the grid's component, and becomes a component of its own.
        """
        x_height, wide = self.writing.unit, widths(self.graphics) > self.writing.page_width / 4
        is_grid = np.array(
            [
                is_wide and self.is_ruled(box, MIN_GRID_RULED_SHARE)
                for is_wide, box in zip(wide, self.graphics, strict=True)
            ]
        )
        if not is_grid.any():
            return self
        picture, rules = self.picture.copy(), [self.rules]
        for graphic in self.graphics[is_grid]:
            part = crop(picture, graphic)
            mask = (part <= self.threshold).astype(np.uint8)
            for line_kernel, widening_kernel in (
                ((1, round(4 * x_height) | 1), (3, 1)),
                ((round(2.8 * x_height) | 1, 1), (1, 3)),
            ):
                widened = cv2.dilate(mask, np.ones(widening_kernel, np.uint8))
                lines = cv2.morphologyEx(widened, cv2.MORPH_OPEN, np.ones(line_kernel, np.uint8))
                found = _find_components(np.asarray(1 - lines, np.uint8), 0) + np.tile(graphic[:2], 2)
                # Two thick bars that meet at a corner have the box of all that lies between them.
                rules.append(
                    found[np.minimum(widths(found), heights(found)) < _MAX_RULE_X_HEIGHTS * x_height]
                )
                part[cv2.dilate(lines, np.ones((3, 3), np.uint8)) > 0] = part.max()
        return replace(self.redrawn(picture), rules=np.vstack(rules))

    def redrawn(self, picture: Grey, new_marks: Iterable[Mark] = ()) -> "Ink":
        """Return the ink of an edited copy of the picture, from which `new_marks` have been erased."""
        components, marks = _find_components(picture, self.threshold), (*self.marks, *new_marks)
        ink = _classify_components(
            picture, self.threshold, components, self.writing.unit, self.deskew_transform
        )
        boxes = np.vstack([ink.writing.boxes, as_boxes(mark.box for mark in marks)])
        return replace(ink, writing=replace(ink.writing, boxes=boxes), marks=marks)

    def remeasured(self, picture: Grey) -> "Ink":
        """Return the ink of a cleaned copy of the picture, with its threshold and x-height found anew."""
        threshold = _find_threshold(picture)
        components = _find_components(picture, threshold)
        x_height = _estimate_x_height(components, len(picture))
        return _classify_components(picture, threshold, components, x_height, self.deskew_transform)

    def is_in_drawing(self, box: Numbers) -> bool:
        """Return whether a box lies within a larger graphic that is not a table or a form's frame."""
        graphics = self.graphics
        is_around = ((graphics[:, :2] <= box[:2]) & (graphics[:, 2:] >= box[2:])).all(axis=1)
        is_larger = widths(graphics) * heights(graphics) > 4 * (box[2] - box[0]) * (box[3] - box[1])
        return not all(map(self._is_grid, np.flatnonzero(is_around & is_larger).tolist()))

    def _is_grid(self, graphic: int) -> bool:
        if graphic not in self._grid_cache:
            self._grid_cache[graphic] = self.is_ruled(self.graphics[graphic], MIN_GRID_RULED_SHARE)
        return self._grid_cache[graphic]

    def letters_beside(self, box: Numbers, reach: float) -> tuple[Boxes, Boxes]:
        """Return the letters level with a box that start within `reach` x-heights to its left, and right."""
        letters, distance = self.letters, reach * self.writing.unit
        level = letters[(centre_ys(letters) > box[1]) & (centre_ys(letters) < box[3])]
        xs = centre_xs(level)
        return (
            level[(xs < box[0]) & (level[:, 2] > box[0] - distance)],
            level[(xs > box[2]) & (level[:, 0] < box[2] + distance)],
        )

    @cached_property
    def _inverse_transform(self) -> list[list[float]]:
        return list(cv2.invertAffineTransform(self.deskew_transform).tolist())

    def to_page_box(self, box: Iterable[float]) -> Box:
        """Convert a pixel box on the deskewed picture to fractions of the page as rendered."""
        x0, y0, x1, y1 = box
        corners = (x0, y0), (x1, y0), (x0, y1), (x1, y1)
        xs, ys = ([a * x + b * y + c for x, y in corners] for a, b, c in self._inverse_transform)
        height, width = self.picture.shape
        return as_fractions((min(xs), min(ys), max(xs), max(ys)), width, height)

    def deskew_boxes(self, boxes: Boxes) -> Boxes:
        """Map pixel boxes from the page as rendered to the deskewed picture, keeping their sizes."""
        points = (boxes[:, :2] + boxes[:, 2:]) / 2
        shift = points @ self.deskew_transform[:, :2].T + self.deskew_transform[:, 2] - points
        return np.hstack([boxes[:, :2] + shift, boxes[:, 2:] + shift])


def find_ink(page: Grey) -> Ink:
    """Binarise and deskew a page, and classify its connected components."""
    height, width = page.shape
    threshold = _find_threshold(page)
    components = _find_components(page, threshold)
    x_height = _estimate_x_height(components, height)
    letters = components[np.abs(heights(components) - 1.2 * x_height) < 0.5 * x_height]
    parallel = make_pages_parallel(
        page, Pieces(letters, x_height, width), lambda half: _estimate_skew(half, x_height)
    )
    if parallel is not None:
        page, components = parallel, _find_components(parallel, threshold)
        letters = components[np.abs(heights(components) - 1.2 * x_height) < 0.5 * x_height]
    angle = _estimate_skew(letters, x_height)
    centre = (width / 2, height / 2)
    deskew_transform = np.asarray(cv2.getRotationMatrix2D(centre, angle, 1), dtype=np.float64)
    if angle:
        page = np.asarray(
            cv2.warpAffine(page, deskew_transform, (width, height), borderValue=(255,)), np.uint8
        )
        components = _find_components(page, threshold)
    return _classify_components(page, threshold, components, x_height, deskew_transform)


def _classify_components(
    page: Grey, threshold: float, components: Boxes, x_height: float, deskew_transform: Numbers
) -> Ink:
    """Sort components by size and shape into writing, graphics and rules, dropping scanner shadows."""
    height, width = page.shape
    components = components[~_are_scanner_shadows(components, width, height)]
    components = components[~_are_scanner_borders(components, page, threshold)]
    w, h = widths(components), heights(components)
    is_horizontal = (w > 8 * x_height) & (h < 0.7 * x_height + w / 200)
    is_vertical = (h > 4 * x_height) & (w < 0.7 * x_height)
    is_rule = is_horizontal | is_vertical
    is_graphic = ~is_rule & (h > 5 * x_height)
    return Ink(
        page,
        threshold,
        Pieces(components[~is_rule & ~is_graphic], x_height, width),
        components[is_graphic],
        components[is_rule],
        deskew_transform,
    )


def looks_like_mathematics(picture: Grey, font_size: float) -> bool:
    """Return whether a picture looks like mathematics: letters, bars and brackets, with no closed shapes.

    `font_size` is in pixels.
    """
    components = _find_components(picture, _FORMULA_INK_THRESHOLD)
    is_large = (np.minimum(widths(components), heights(components)) > 1.6 * font_size).astype(bool)
    # A root sign is as large as a box or a circle, but has little ink along its bottom edge.
    closed = [
        component
        for component in components[is_large]
        if (crop(picture, component)[-3:] <= _FORMULA_INK_THRESHOLD).any(axis=0).mean() > 0.15
    ]
    is_lone = len(components) == 1 and min(picture.shape) > 1.3 * font_size
    return len(components) > 0 and not closed and is_large.sum() <= len(components) / 4 and not is_lone


def _find_threshold(page: Grey) -> float:
    """Return the grey level that separates ink from paper, by Otsu's method.

    It is kept well below the paper's own shade, so that the grain of an empty page does not become ink.
    """
    sample = np.ascontiguousarray(page[::3, ::3])
    best, _ = cv2.threshold(sample, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    return min(max(best, 100.0), max(float(np.percentile(sample, 90)) - 30, 0.0))


def _find_components(page: Grey, threshold: float) -> Boxes:
    """Return the boxes of the connected components of ink, without the tiniest specks."""
    is_ink = page <= threshold
    # Labelling costs the same for paper as for ink, so each blank band is cut to one row, and the margins go.
    has_ink, columns = is_ink.any(axis=1), np.flatnonzero(is_ink.any(axis=0))
    if not len(columns):
        return np.zeros((0, 4))
    rows = np.flatnonzero(has_ink | np.roll(has_ink, 1))
    _, stats = connected_components(is_ink[rows, columns[0] : columns[-1] + 1].view(np.uint8))
    x, y, w, h, _ = stats[1:][stats[1:, 4] >= _MIN_COMPONENT_AREA_PIXELS].T
    x, y = x + columns[0], rows[y]
    return np.column_stack([x, y, x + w, y + h]).astype(np.float64)


def _estimate_x_height(components: Boxes, page_height: int) -> float:
    """Estimate the x-height of the page's text, in pixels, from the heights of its components."""
    sizes = heights(components)
    # Leave out specks and graphics.
    sizes = sizes[(sizes > page_height / 330) & (sizes < page_height / 25)]
    if len(sizes) < _MIN_LETTERS_FOR_X_HEIGHT:
        return page_height / _DEFAULT_X_HEIGHTS_PER_PAGE
    usual = float(np.percentile(sizes, 35))
    # Where capitals and digits abound, as on a front page, lowercase letters are a second, lower peak.
    small = sizes[(sizes > 0.6 * usual) & (sizes < 0.82 * usual)]
    is_peak = len(small) > 0.15 * len(sizes) and np.subtract(*np.percentile(small, (75, 25))) < 0.05 * usual
    return float(np.median(small)) if is_peak else usual


def _estimate_skew(letters: Boxes, x_height: float) -> float:
    """Return the skew in degrees, up to 5 either way, or 0 if it is slight or uncertain.

    It is the angle at which the bottoms of the letters give the sharpest projection profile.
    """
    if len(letters) < _MIN_LETTERS_FOR_DESKEW:
        return 0.0
    x, bottoms = centre_xs(letters), letters[:, 3]
    # Each half is scored alone, because the lines of two columns need not be aligned.
    halves = (x < np.median(x), x >= np.median(x))

    def sharpness(angle: float) -> float:
        offsets = (bottoms - x * np.tan(np.radians(angle))) / (x_height / 6)
        counts = (np.bincount((offsets[half] - offsets.min()).astype(int), minlength=2) for half in halves)
        return sum(float((np.convolve(count, [1, 2, 1]) ** 2).sum()) for count in counts)

    best = max((step / 10 for step in range(-50, 51)), key=sharpness)
    return (
        best if abs(best) > _MIN_SKEW_DEGREES and sharpness(best) > _MIN_DESKEW_GAIN * sharpness(0) else 0.0
    )


def _are_scanner_shadows(components: Boxes, width: int, height: int) -> Mask:
    """Return a mask of the components that are shadows along an edge of the page."""
    at_side = (components[:, 2] < 0.1 * width) | (components[:, 0] > 0.9 * width)
    at_end = (components[:, 3] < 0.04 * height) | (components[:, 1] > 0.96 * height)
    touches_side = (components[:, 0] < 0.01 * width) | (components[:, 2] > 0.99 * width)
    touches_end = (components[:, 1] < 0.005 * height) | (components[:, 3] > 0.995 * height)
    is_letter_sized = np.maximum(widths(components), heights(components)) < height / 60
    is_long_strip = (
        (heights(components) > height / 2)
        & (widths(components) < width / 20)
        & (components[:, 3] > 0.98 * height)
    )
    return np.asarray(is_long_strip | ((at_side | at_end) & (touches_side | touches_end) & ~is_letter_sized))


def _are_scanner_borders(components: Boxes, page: Grey, threshold: float) -> Mask:
    """Return a mask of the components that are shadows along two or more edges, and nowhere else.

    A scan may have been put on a larger white page. Its border is then known by its thickness.
    """
    height, width = page.shape
    at_edge = (components[:, :2] < 0.005 * width) | (components[:, 2:] > (0.995 * width, 0.995 * height))
    sizes = components[:, 2:] - components[:, :2]
    is_border = (sizes > _MIN_BORDER_SIDE_PAGE_SHARE * np.array([width, height])).all(axis=1)
    for n in np.flatnonzero(is_border):
        dark = crop(page, components[n]) <= threshold
        # Most such components are drawings or frames, whose sides have too little ink.
        rim_y, rim_x = (side // 12 for side in dark.shape)
        min_area = (_MIN_BORDER_PAGE_SHARE if at_edge[n].all() else _MIN_INSET_BORDER_PAGE_SHARE) * page.size
        is_border[n] = dark.sum() - dark[rim_y:-rim_y, rim_x:-rim_x].sum() > min_area
        if is_border[n]:
            labels, stats = connected_components(dark.astype(np.uint8))
            label = 1 + (stats[1:, 2] * stats[1:, 3]).argmax()
            is_border[n] = stats[label, 4] > min_area and label not in labels[rim_y:-rim_y, rim_x:-rim_x]
    return np.asarray(is_border)
