"""Adds the smallest marks that change a drawing's meaning to a sheet, for `benchmarks.recognition`.

Each function returns None if the sheet has no place for that mark.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from benchmarks.recognition_copies import Point, Sheet
from engines.figures.pixels import Pixels, Rect

_MAX_PLACES_TRIED = 300
_CLEARANCE_STROKES = 7
"""How far a place on a line must be from any other ink, in stroke widths."""


def add_tick(sheet: Sheet, rng: Generator) -> Pixels | None:
    """Return the sheet with a stroke, four to six times as long as it is wide, leaving one of its lines."""
    for point, _, across in _places_on_lines(sheet, rng):
        grey, end = sheet.grey, point + across * sheet.stroke * rng.uniform(4, 6)
        cv2.polylines(grey, [_pixels(point, end)], False, [0], max(sheet.stroke - 1, 2))
        return grey
    return None


def add_dot(sheet: Sheet, rng: Generator) -> Pixels | None:
    """Return the sheet with a dot on one of its lines, such as marks where two wires join."""
    for point, _, _ in _places_on_lines(sheet, rng):
        grey = sheet.grey
        cv2.circle(grey, _pixels(point)[0].tolist(), 2 * sheet.stroke, [0], cv2.FILLED)
        return grey
    return None


def add_arrowhead(sheet: Sheet, rng: Generator) -> Pixels | None:
    """Return the sheet with a small solid arrowhead on one of its lines."""
    for point, along, across in _places_on_lines(sheet, rng):
        grey, length, half = sheet.grey, along * 3 * sheet.stroke, across * 2 * sheet.stroke
        cv2.fillConvexPoly(grey, _pixels(point + length, point - length + half, point - length - half), [0])
        return grey
    return None


def add_prime(sheet: Sheet, rng: Generator) -> Pixels | None:
    """Return the sheet with a prime after one of its numerals."""
    for n in rng.permutation(len(sheet.digits)):
        digit, grey = sheet.digits[n], sheet.grey
        upright = np.ascontiguousarray(np.rot90(grey, digit.turns))
        (top, _), (_, right), height = digit.pixels.min(axis=0), digit.pixels.max(axis=0), digit.size[0]
        if (upright[Rect(right + 2, top - 4, right + 0.8 * height, top + height).slices] > 128).all():
            ends = np.array([right, top]) + height * np.array([[0.42, 0], [0.3, 0.33]])
            cv2.polylines(upright, [_pixels(*ends)], False, [0], max(min(sheet.stroke - 1, height // 10), 2))
            return np.ascontiguousarray(np.rot90(upright, -digit.turns))
    return None


def _places_on_lines(sheet: Sheet, rng: Generator) -> Iterator[tuple[Point, Point, Point]]:
    """Yield random points on straight, lone lines, each with the unit vectors along and across its line."""
    ink, reach = sheet.ink, _CLEARANCE_STROKES * sheet.stroke
    points = np.argwhere(sheet.line_work()[reach:-reach, reach:-reach]) + reach
    for y, x in rng.choice(points, min(len(points), _MAX_PLACES_TRIED)).tolist():
        near = np.argwhere(ink[y - reach : y + reach, x - reach : x + reach])[:, ::-1]
        if len(near) < reach:
            continue
        variances, (across, along) = (each.T for each in np.linalg.eigh(np.cov(near.T)))
        if variances[0] < (sheet.stroke / 2.5) ** 2 and variances[1] > (reach / 2) ** 2:
            yield near.mean(axis=0) + np.array([x - reach, y - reach]), along, across


def _pixels(*points: Point) -> NDArray[np.int32]:
    return np.round(points).astype(np.int32)
