# mypy: allow-untyped-calls
"""Measurement of a glyph's shape, and its comparison with reference shapes.

A shape is described by the directions of its edges in each part of a grid, which vary little with the weight
of the strokes, and by its proportions and its height above the baseline.
"""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from pymupdf import mupdf

_RENDER_PIXELS = 64
# MuPDF draws no larger glyph of an outline font. The em of a Type 3 font can be any size.
_MAX_EM_PIXELS = 250
_MAX_ENLARGEMENT = 10
_FRAME_PIXELS = 32
_MARGIN_PIXELS = 3
_GRID = 6
_DIRECTIONS = 8
_MIN_INK_PIXELS = 4
# The cost to a likeness of a difference in the log of the aspect ratio, and in elevation.
_ASPECT_WEIGHT = 0.08
_ELEVATION_WEIGHT = 0.3
_MAX_FREE_ASPECT = 0.2
_MAX_FREE_ELEVATION = 0.06


class Shape(NamedTuple):
    edges: NDArray[np.float32]
    """A unit vector of the amount of edge in each direction, in each cell of the grid."""
    aspect: float
    """The log of the width over the height."""
    elevation: float
    """The angle at which the foot of the ink stands above the baseline, seen from its own size away."""
    width: float
    """The width of the ink, in ems."""


class Gallery:
    """Reference shapes, each labelled with its character."""

    def __init__(self, labelled: list[tuple[str, Shape]]) -> None:
        self._labels = [label for label, _ in labelled]
        self._edges = np.array([shape.edges for _, shape in labelled]).reshape(-1, _GRID**2 * _DIRECTIONS)
        self._aspects = np.array([shape.aspect for _, shape in labelled])
        self._elevations = np.array([shape.elevation for _, shape in labelled])

    def rank(self, shape: Shape) -> dict[str, float]:
        """Return each character's likeness to a shape, up to 1, with the most alike first."""
        likenesses = self._compare(shape)
        ranked: dict[str, float] = {}
        for n in np.argsort(-likenesses, kind="stable").tolist():
            ranked.setdefault(self._labels[n], float(likenesses[n]))
        return ranked

    def likeness(self, shape: Shape) -> float:
        """Return the likeness of the nearest reference, or 0 if there is none."""
        return float(self._compare(shape).max(initial=0))

    def _compare(self, shape: Shape) -> NDArray[np.float64]:
        stretch = np.maximum(np.abs(self._aspects - shape.aspect) - _MAX_FREE_ASPECT, 0)
        shift = np.maximum(np.abs(self._elevations - shape.elevation) - _MAX_FREE_ELEVATION, 0)
        return np.asarray(self._edges @ shape.edges - _ASPECT_WEIGHT * stretch - _ELEVATION_WEIGHT * shift)


def measure_glyph(font: mupdf.FzFont, index: int, matrix: mupdf.FzMatrix) -> Shape | None:
    """Draw one glyph alone, and return its shape, or None if it is blank or part of a bar code."""
    bounds = mupdf.fz_bound_glyph(font, index, matrix)
    size = max(bounds.x1 - bounds.x0, bounds.y1 - bounds.y0)
    if not 1e-6 < size < 1e6 or max(abs(bounds.x0), abs(bounds.y0)) > 100 * size:
        return None
    is_type3 = mupdf.ll_fz_font_t3_procs(font.m_internal)
    max_scale = math.inf if is_type3 else _MAX_EM_PIXELS / (mupdf.fz_matrix_expansion(matrix) or 1)
    scale = min(_RENDER_PIXELS / size, max_scale)
    ink, foot = _render(font, index, matrix, bounds, scale)
    # MuPDF gives the bounds of the whole font if it has thousands of glyphs.
    if ink.size and max(ink.shape) < 0.75 * _RENDER_PIXELS and scale < max_scale:
        scale = min(scale * min(_RENDER_PIXELS / max(ink.shape), _MAX_ENLARGEMENT), max_scale)
        ink, foot = _render(font, index, matrix, bounds, scale)
    height, width = ink.shape
    if max(width, height) < _MIN_INK_PIXELS or (height > width and _is_bar_code(ink)):
        return None
    elevation = math.atan2(foot, max(width, height))
    return Shape(_describe_edges(ink), math.log(width / height), elevation, width / scale)


def _render(
    font: mupdf.FzFont, index: int, matrix: mupdf.FzMatrix, bounds: mupdf.FzRect, scale: float
) -> tuple[NDArray[np.uint8], int]:
    """Return a glyph's ink, cropped, and the height of its foot above the baseline in pixels."""
    zoom = mupdf.fz_scale(scale, scale)
    window = mupdf.fz_round_rect(mupdf.fz_transform_rect(bounds, zoom))
    pixmap = mupdf.fz_render_glyph_pixmap(font, index, mupdf.fz_concat(matrix, zoom), window, 8)
    if not pixmap.m_internal or not pixmap.w() * pixmap.h():
        return np.zeros((0, 0), np.uint8), 0
    samples = np.frombuffer(pixmap.fz_pixmap_samples_memoryview(), np.uint8)
    ink = samples.reshape(pixmap.h(), pixmap.w(), -1)[:, :, -1]
    x, y, width, height = cv2.boundingRect((ink > 64).view(np.uint8))
    return ink[y : y + height, x : x + width].copy(), -(pixmap.y() + y + height)


def _is_bar_code(ink: NDArray[np.uint8]) -> bool:
    """Return whether a glyph is only upright bars, and so is rightly named for what it encodes."""
    middle = ink[len(ink) // 2]
    if not (ink[2:-2] == middle).all():
        return False
    return int(np.count_nonzero(np.diff(middle > 128, prepend=False, append=False))) > 2


def _describe_edges(ink: NDArray[np.uint8]) -> NDArray[np.float32]:
    # The shorter side is stretched only part of the way, so that a bar stays a bar.
    inner = _FRAME_PIXELS - 2 * _MARGIN_PIXELS
    height, width = (max(round(inner * math.sqrt(side / max(ink.shape))), 1) for side in ink.shape)
    top, left = (_FRAME_PIXELS - height) // 2, (_FRAME_PIXELS - width) // 2
    frame = np.zeros((_FRAME_PIXELS, _FRAME_PIXELS), np.float32)
    frame[top : top + height, left : left + width] = cv2.resize(
        ink, (width, height), interpolation=cv2.INTER_AREA
    )
    smooth = cv2.GaussianBlur(frame, (5, 5), 0.8)
    strength, angle = cv2.cartToPolar(
        cv2.Sobel(smooth, cv2.CV_32F, 1, 0), cv2.Sobel(smooth, cv2.CV_32F, 0, 1)
    )
    # Each edge is shared between the two nearest directions.
    turns = np.abs(angle * (_DIRECTIONS / math.tau) - np.arange(_DIRECTIONS, dtype=np.float32)[:, None, None])
    planes = strength * np.maximum(1 - np.minimum(turns, _DIRECTIONS - turns), 0)
    edges = np.sqrt(_cell_weights() @ planes @ _cell_weights().T).ravel()
    return np.asarray(edges / (np.linalg.norm(edges) or 1), np.float32)


@cache
def _cell_weights() -> NDArray[np.float32]:
    """Return the weight of each row of pixels in each row of the grid. Neighbouring cells overlap."""
    pitch = _FRAME_PIXELS / _GRID
    distances = np.arange(_FRAME_PIXELS) + 0.5 - pitch * (np.arange(_GRID)[:, None] + 0.5)
    return np.asarray(np.exp(-2 * (distances / pitch) ** 2), np.float32)
