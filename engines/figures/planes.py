"""Moves points and pixels between pictures. A pixel is a unit square, and a picture starts at its corner."""

from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from domain.documents.content import Box

Pixels = NDArray[np.uint8]
Field = NDArray[np.float32]
Matrix = NDArray[np.float64]
"""An affine map, 3 by 3."""


class Rect(NamedTuple):
    """In pixels."""

    x0: float
    y0: float
    x1: float
    y1: float

    @classmethod
    def of(cls, box: Box, pixels: Pixels) -> Self:
        height, width = pixels.shape[:2]
        return cls(box.x0 * width, box.y0 * height, box.x1 * width, box.y1 * height)

    @classmethod
    def around(cls, mask: Pixels | NDArray[np.int32]) -> Self:
        x, y, width, height = cv2.boundingRect(mask)
        return cls(x, y, x + width, y + height)

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def extent(self) -> float:
        return max(self.width, self.height)

    @property
    def slices(self) -> tuple[slice, slice]:
        x0, y0, x1, y1 = (max(round(side), 0) for side in self)
        return slice(y0, y1), slice(x0, x1)

    def as_box(self, pixels: Pixels) -> Box:
        height, width = pixels.shape[:2]
        return Box(*np.clip(np.divide(self, [width, height] * 2), 0, 1).round(4).tolist())

    def grown(self, margin: float) -> "Rect":
        return Rect(self.x0 - margin, self.y0 - margin, self.x1 + margin, self.y1 + margin)

    def shifted(self, x: float, y: float) -> "Rect":
        return Rect(self.x0 + x, self.y0 + y, self.x1 + x, self.y1 + y)

    def within(self, pixels: Pixels) -> "Rect":
        """In whole pixels."""
        height, width = pixels.shape[:2]
        return Rect(*np.clip(np.round(self), 0, [width, height] * 2).astype(int).tolist())

    def joined(self, other: "Rect") -> "Rect":
        return Rect(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def common(self, other: "Rect") -> "Rect":
        return Rect(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def meets(self, other: "Rect") -> bool:
        return self.x0 < other.x1 and other.x0 < self.x1 and self.y0 < other.y1 and other.y0 < self.y1

    def holds(self, other: "Rect") -> bool:
        return self.joined(other) == self

    def mapped(self, matrix: Matrix) -> "Rect":
        xs, ys, _ = matrix @ [[self.x0, self.x1] * 2, [self.y0, self.y0, self.y1, self.y1], [1] * 4]
        return Rect(float(xs.min()), float(ys.min()), float(xs.max()), float(ys.max()))


def placing(across: float, down: float, x: float = 0, y: float = 0) -> Matrix:
    """Scales, and then shifts."""
    return np.array([[across, 0, x], [0, down, y], [0, 0, 1]], dtype=np.float64)


def inverse(matrix: Matrix) -> Matrix:
    return np.asarray(np.linalg.inv(matrix), dtype=np.float64)


def scale_of(matrix: Matrix) -> float:
    return float(np.sqrt(abs(np.linalg.det(matrix))))


def by_centres(matrix: Matrix) -> Matrix:
    """The same map for OpenCV, which starts at the centre of the first pixel."""
    return placing(1, 1, -0.5, -0.5) @ matrix @ placing(1, 1, 0.5, 0.5)


def by_corners(matrix: Matrix) -> Matrix:
    return placing(1, 1, 0.5, 0.5) @ matrix @ placing(1, 1, -0.5, -0.5)


def blurred(image: Pixels | Field, sigma: float) -> Field:
    return np.asarray(cv2.GaussianBlur(image.astype(np.float32, copy=False), (0, 0), sigma), dtype=np.float32)


def dilated(image: Pixels, reach: int) -> Pixels:
    return np.asarray(cv2.dilate(image, np.ones((2 * reach + 1,) * 2, np.uint8)), dtype=np.uint8)


def eroded(image: Pixels, reach: int) -> Pixels:
    return np.asarray(cv2.erode(image, np.ones((2 * reach + 1,) * 2, np.uint8)), dtype=np.uint8)


def softened(image: Pixels, sigma: float) -> Pixels:
    """`blurred`, to whole levels, which is much quicker."""
    return np.asarray(cv2.GaussianBlur(image, (2 * round(2 * sigma) + 1,) * 2, sigma), dtype=np.uint8)


def patches(mask: Pixels) -> list[tuple[Rect, NDArray[np.int32]]]:
    """The box and the outline of each connected piece, also of one that lies in another's hole."""
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = [np.asarray(each, dtype=np.int32) for n, each in enumerate(outlines) if family[0, n, 3] < 0]
    return [(Rect.around(outline), outline) for outline in outer]


def above(image: Pixels, level: float) -> Pixels:
    """255 where it is, and 0 elsewhere."""
    return np.asarray(cv2.threshold(image, level, 255, cv2.THRESH_BINARY)[1], dtype=np.uint8)


class Pyramid:
    """A picture that can be viewed at any scale without losing its thin lines."""

    def __init__(self, pixels: Pixels, *, on_blank: bool) -> None:
        """Beyond its edges it is 0 if `on_blank`, and otherwise like the edge."""
        self.pixels = pixels
        self._levels = [pixels]
        self._border = cv2.BORDER_CONSTANT if on_blank else cv2.BORDER_REPLICATE

    def view(self, matrix: Matrix, width: int, height: int) -> Pixels:
        """`matrix` leads from the view to the picture."""
        depth = max(int(np.log2(scale_of(matrix) * 1.25)), 0)
        while len(self._levels) <= depth:
            self._levels.append(self._halved(self._levels[-1]))
        level, to_level = self._levels[depth], placing(0.5**depth, 0.5**depth) @ matrix
        if self._border == cv2.BORDER_REPLICATE and (step := scale_of(to_level)) > 1.15:
            # Skipping pixels roughens edges, which matters only where tones are compared.
            level = softened(level, 0.55 * (step**2 - 1) ** 0.5)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        view = cv2.warpAffine(level, by_centres(to_level)[:2], (width, height), None, flags, self._border)
        return np.asarray(view, dtype=np.uint8)

    def _halved(self, level: Pixels) -> Pixels:
        even = cv2.copyMakeBorder(level, 0, level.shape[0] % 2, 0, level.shape[1] % 2, self._border)
        return np.asarray(
            cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), dtype=np.uint8
        )


def gradients(image: Field) -> tuple[Field, Field]:
    """Across and down, each eight times the slope."""
    across, down = (np.asarray(cv2.Sobel(image, cv2.CV_32F, dx, 1 - dx), dtype=np.float32) for dx in (1, 0))
    return across, down
