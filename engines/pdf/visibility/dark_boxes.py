# mypy: allow-untyped-calls
"""The solid dark rectangles on a page. They are found in its picture, however they are drawn."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from engines.layout.boxes import Boxes, Mask, Numbers, as_boxes, heights, widths
from engines.pdf.document import overlook_damage
from engines.pdf.geometry import areas, gaps, overlap_areas, padded
from engines.pdf.visibility.drawn_text import DrawnText
from engines.pdf.visibility.hidden import MIN_BACKDROP_PAGE_SHARE
from engines.pdf.visibility.paints import IMAGES, TEXTS, Kind
from engines.pdf.visibility.selective import Pixels, Region, split_into_bands

_PIXELS_PER_POINT = 2
# Out of 255, in the strongest colour component, so that dark grey counts and navy blue does not.
_MAX_DARK_LEVEL = 85
_MIN_SIDE_POINTS = 4
_MIN_HEIGHT_POINTS = 5
_MAX_EDGE_WOBBLE_POINTS = 1.5
# The share of a dark shape that its rectangles must make up.
_MIN_RECTANGULAR_SHARE = 0.85
# The share of the band around a box that other graphics may fill, if the box is not part of a drawing.
_MAX_SURROUNDING_INK_SHARE = 0.12
_MAX_FLAT_DIFFERENCE = 30
_MIN_DARK_ALPHA = 0.7
_MIN_BLANK_SHARE = 0.985
_MAX_LABEL_HEIGHT_POINTS = 40
_MAX_OUTLINED_LETTER_POINTS = 12
_MAX_SHAPES = 1000


@dataclass(frozen=True)
class Graphics:
    """A picture of part of a page without its text."""

    region: Region
    picture: Pixels
    is_damaged: bool
    """Whether an image could not be decoded. MuPDF may draw such an image as a black box."""

    @classmethod
    def around(cls, text: DrawnText, boxes: Boxes, scale: float = _PIXELS_PER_POINT) -> "Graphics":
        region = Region.around(text.page, boxes, scale)
        with overlook_damage() as damage:
            picture = region.render_strictly(text.paints, ~text.paints.are(*TEXTS), grey=False)
        return cls(region, picture, bool(damage))

    def level_in(self, box: Numbers) -> float:
        """Return how white a box mostly is, from 0 to 255."""
        crop = self.region.crop(self.picture, box)
        return float(np.median(crop.min(axis=2))) if crop.size else 255.0

    def is_flat_in(self, box: Numbers) -> bool:
        """Return whether a box is all of one colour."""
        crop = self.region.crop(self.picture, box)
        return bool(
            crop.size and not self.is_damaged and np.ptp(crop, axis=(0, 1)).max() < _MAX_FLAT_DIFFERENCE
        )


class DarkBox(NamedTuple):
    box: Numbers
    is_plain: bool
    """Whether it is blank, and is not part of a larger picture or drawing."""
    lettering: Pixels | None
    """A picture of the light marks in it, as black on white, if it has any and is no taller than a label."""


def find_dark_boxes(text: DrawnText) -> list[DarkBox]:
    """Return the page's dark rectangles."""
    bands = split_into_bands(text.page, text.paints.boxes, _may_be_boxes(text))
    return [box for band in bands for box in _find_among(text, band)]


def _find_among(text: DrawnText, may_be_box: Mask) -> list[DarkBox]:
    """Return the dark rectangles that the paints in a mask draw."""
    paints = text.paints
    drawn = paints.boxes[may_be_box]
    graphics = Graphics.around(text, padded(drawn, 4))
    drawn = paints.boxes[may_be_box & ~paints.are(*IMAGES)] if graphics.is_damaged else drawn
    region, (red, green, blue) = graphics.region, cv2.split(graphics.picture)
    levels = np.maximum(np.maximum(red, green), blue)
    dark = (levels < _MAX_DARK_LEVEL).view(np.uint8)
    # A black rectangle may be hatched with light lines.
    closed = cv2.morphologyEx(dark, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    for box in paints.boxes[may_be_box & paints.are(Kind.RECTANGLE)][:_MAX_SHAPES]:
        region.crop(dark, box)[:] = region.crop(closed, box)
    side = 2 * int(_MIN_SIDE_POINTS * region.scale / 2 - 0.25) + 1
    solid = cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    lettered = [
        box
        for box in drawn[heights(drawn) < _MAX_LABEL_HEIGHT_POINTS][:_MAX_SHAPES]
        if _is_lettered(region.crop(dark, padded(box, -0.5)))
    ]
    for box in lettered:
        region.crop(solid, box)[:] = 1
    # Opening removes a table's rules, which may run close to a box.
    others = ((levels < 200) & (solid == 0)).view(np.uint8)
    others = cv2.morphologyEx(others, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    images = paints.boxes[paints.are(*IMAGES)]
    images = images[areas(images) < MIN_BACKDROP_PAGE_SHARE * text.page.rect.get_area()]
    found = []
    for box in region.to_points(as_boxes(_find_rectangles(solid, region.scale))):
        if (gaps(drawn, box) < 0).any():
            inside, band = region.crop(dark, padded(box, -1)), region.crop(others, padded(box, 3))
            is_blank = inside.sum() >= _MIN_BLANK_SHARE * inside.size
            is_crowded = band.sum() > _MAX_SURROUNDING_INK_SHARE * (band.size - region.crop(others, box).size)
            in_picture = ((overlap_areas(images, box) > 0) & (areas(images) > 2 * areas(box[None]))).any()
            has_label = not is_blank and box[3] - box[1] < _MAX_LABEL_HEIGHT_POINTS
            lettering = ~region.crop(levels, padded(box, -0.5)) if has_label else None
            found.append(DarkBox(box, bool(is_blank and not is_crowded and not in_picture), lettering))
    return found


def _may_be_boxes(text: DrawnText) -> Mask:
    """Return a mask of the paints that may draw a dark box."""
    paints = text.paints
    is_dark = (paints.colours.max(axis=1) < _MAX_DARK_LEVEL / 255) & (paints.alphas > _MIN_DARK_ALPHA)
    is_strip = (heights(paints.boxes) < _MAX_LABEL_HEIGHT_POINTS) & (
        widths(paints.boxes) > heights(paints.boxes)
    )
    chosen = (
        (is_dark & ~paints.are(*TEXTS)) | paints.are(Kind.PLAIN_IMAGE) | (paints.are(Kind.IMAGE) & is_strip)
    )
    chosen &= (paints.thicknesses >= _MIN_SIDE_POINTS) & (heights(paints.boxes) >= _MIN_HEIGHT_POINTS)
    chosen &= ~paints.are(Kind.FILL) | (widths(paints.boxes) > _MAX_OUTLINED_LETTER_POINTS)
    is_backdrop = areas(paints.boxes) > MIN_BACKDROP_PAGE_SHARE * text.page.rect.get_area()
    return np.asarray(chosen & ~(is_backdrop & paints.are(*IMAGES)))


def _is_lettered(dark: np.ndarray) -> bool:
    """Return whether a mask of dark pixels is a box with a dark rim and some light marks inside."""
    if min(dark.shape) < 4:
        return False
    rim = np.concatenate([dark[0], dark[-1], dark[:, 0], dark[:, -1]])
    return bool(rim.mean() > 0.95 and 0.55 < dark.mean() < _MIN_BLANK_SHARE)


def _find_rectangles(solid: np.ndarray, scale: float) -> Iterator[tuple[int, int, int, int]]:
    """Yield the rectangles that make up each shape of a mask. Boxes on several lines may touch."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(solid, connectivity=4)
    for label in range(1, min(count, _MAX_SHAPES)):
        x, y, width, height, area = stats[label].tolist()
        shape = labels[y : y + height, x : x + width] == label
        if area > 0.93 * width * height:
            yield x, y, x + width, y + height
            continue
        changes = (shape[1:] != shape[:-1]).sum(axis=1) > 2 * _MAX_EDGE_WOBBLE_POINTS * scale
        cuts, found = [0, *(np.flatnonzero(changes) + 1).tolist(), height], []
        for top, bottom in pairwise(cuts):
            if bottom - top >= _MIN_HEIGHT_POINTS * scale:
                edges = np.flatnonzero(np.diff(shape[top:bottom].all(axis=0), prepend=False, append=False))
                found += [
                    (x + left, y + top, x + right, y + bottom)
                    for left, right in edges.reshape(-1, 2).tolist()
                ]
        if areas(as_boxes(found)).sum() > _MIN_RECTANGULAR_SHARE * area:
            yield from found
