"""Rectangles, affine transforms and filters on arrays of pixels.

Coordinates start at the top left corner of a picture, and each pixel is a unit square.
"""

from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from domain.documents.content import Box

Pixels = NDArray[np.uint8]
FloatPixels = NDArray[np.float32]
Matrix = NDArray[np.float64]
"""An affine transform, as a 3 by 3 matrix."""
_MAX_UNFILTERED_STEP_PX = 1.15
"""The widest sampling step that needs no anti-aliasing. Above it, photographs are blurred first."""


class Rect(NamedTuple):
    """An axis-aligned rectangle, in pixels."""

    x0: float
    y0: float
    x1: float
    y1: float

    @classmethod
    def of(cls, box: Box, pixels: Pixels) -> Self:
        """Convert a box in fractions of a picture to pixels."""
        height, width = pixels.shape[:2]
        return cls(box.x0 * width, box.y0 * height, box.x1 * width, box.y1 * height)

    @classmethod
    def around(cls, mask: Pixels | NDArray[np.int32]) -> Self:
        """Return the bounding rectangle of a mask or a contour."""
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
    def longer_side(self) -> float:
        return max(self.width, self.height)

    @property
    def slices(self) -> tuple[slice, slice]:
        """The row slice and the column slice that select this rectangle from an array of pixels."""
        x0, y0, x1, y1 = (max(round(side), 0) for side in self)
        return slice(y0, y1), slice(x0, x1)

    def as_box(self, pixels: Pixels) -> Box:
        """Convert to a box in fractions of the picture."""
        height, width = pixels.shape[:2]
        return Box(*np.clip(np.divide(self, [width, height] * 2), 0, 1).round(4).tolist())

    def grown(self, margin: float) -> "Rect":
        """Return the rectangle with a margin added on every side. A negative margin shrinks it."""
        return Rect(self.x0 - margin, self.y0 - margin, self.x1 + margin, self.y1 + margin)

    def shifted(self, x: float, y: float) -> "Rect":
        return Rect(self.x0 + x, self.y0 + y, self.x1 + x, self.y1 + y)

    def clipped_to(self, pixels: Pixels) -> "Rect":
        """Return the rectangle rounded to whole pixels and clipped to the picture."""
        height, width = pixels.shape[:2]
        return Rect(*np.clip(np.round(self), 0, [width, height] * 2).astype(int).tolist())

    def union(self, other: "Rect") -> "Rect":
        """Return the smallest rectangle that contains this one and `other`."""
        return Rect(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def intersection(self, other: "Rect") -> "Rect":
        return Rect(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def meets(self, other: "Rect") -> bool:
        """Return whether this rectangle overlaps `other`."""
        return self.x0 < other.x1 and other.x0 < self.x1 and self.y0 < other.y1 and other.y0 < self.y1

    def holds(self, other: "Rect") -> bool:
        """Return whether this rectangle contains the other."""
        return self.union(other) == self

    def transformed(self, matrix: Matrix) -> "Rect":
        """Return the bounding rectangle of this one after an affine transform."""
        xs, ys, _ = matrix @ [[self.x0, self.x1] * 2, [self.y0, self.y0, self.y1, self.y1], [1] * 4]
        return Rect(float(xs.min()), float(ys.min()), float(xs.max()), float(ys.max()))


def scale_and_shift(scale_x: float, scale_y: float, x: float = 0, y: float = 0) -> Matrix:
    """Return the transform that scales each axis and then shifts by `x` and `y`."""
    return np.array([[scale_x, 0, x], [0, scale_y, y], [0, 0, 1]], dtype=np.float64)


def inverse(matrix: Matrix) -> Matrix:
    return np.asarray(np.linalg.inv(matrix), dtype=np.float64)


def scale_of(matrix: Matrix) -> float:
    """Return the factor by which a transform scales lengths, as the geometric mean of its two axes."""
    return float(np.sqrt(abs(np.linalg.det(matrix))))


def to_opencv_origin(matrix: Matrix) -> Matrix:
    """Convert a transform to OpenCV's coordinates, which start at the centre of the first pixel."""
    return scale_and_shift(1, 1, -0.5, -0.5) @ matrix @ scale_and_shift(1, 1, 0.5, 0.5)


def from_opencv_origin(matrix: Matrix) -> Matrix:
    """Convert a transform from OpenCV's coordinates to ours, which start at the first pixel's corner."""
    return scale_and_shift(1, 1, 0.5, 0.5) @ matrix @ scale_and_shift(1, 1, -0.5, -0.5)


def blur_to_floats(pixels: Pixels | FloatPixels, sigma: float) -> FloatPixels:
    """Return the pixels after a Gaussian blur, as floats."""
    return np.asarray(
        cv2.GaussianBlur(pixels.astype(np.float32, copy=False), (0, 0), sigma), dtype=np.float32
    )


def dilated(pixels: Pixels, radius: int) -> Pixels:
    return np.asarray(cv2.dilate(pixels, np.ones((2 * radius + 1,) * 2, np.uint8)), dtype=np.uint8)


def eroded(pixels: Pixels, radius: int) -> Pixels:
    return np.asarray(cv2.erode(pixels, np.ones((2 * radius + 1,) * 2, np.uint8)), dtype=np.uint8)


def blur_to_bytes(pixels: Pixels, sigma: float) -> Pixels:
    """Return the pixels after a Gaussian blur, as bytes. This is much faster than `blur_to_floats`."""
    return np.asarray(cv2.GaussianBlur(pixels, (2 * round(2 * sigma) + 1,) * 2, sigma), dtype=np.uint8)


def find_components(mask: Pixels) -> list[tuple[Rect, NDArray[np.int32]]]:
    """Return the bounding box and outer contour of each connected component, even one inside another."""
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = [np.asarray(each, dtype=np.int32) for n, each in enumerate(contours) if hierarchy[0, n, 3] < 0]
    return [(Rect.around(contour), contour) for contour in outer]


def threshold(pixels: Pixels, level: float) -> Pixels:
    """Return a mask that is 255 where the pixels exceed `level`, and 0 elsewhere."""
    return np.asarray(cv2.threshold(pixels, level, 255, cv2.THRESH_BINARY)[1], dtype=np.uint8)


class Pyramid:
    """An image pyramid: a picture with copies at half its size, a quarter, and so on.

    Resampling from the copy of the nearest size keeps thin lines that would otherwise be skipped.
    """

    def __init__(self, pixels: Pixels, *, zero_border: bool) -> None:
        """Treat pixels beyond the edges as 0 if `zero_border`, and otherwise as copies of the edge."""
        self.pixels = pixels
        self._levels = [pixels]
        self._border = cv2.BORDER_CONSTANT if zero_border else cv2.BORDER_REPLICATE

    def view(self, matrix: Matrix, width: int, height: int) -> Pixels:
        """Resample the picture to `width` by `height` pixels.

        `matrix` maps coordinates in the result to coordinates in the picture.
        """
        depth = max(int(np.log2(scale_of(matrix) * 1.25)), 0)
        while len(self._levels) <= depth:
            self._levels.append(self._halve(self._levels[-1]))
        level, to_level = self._levels[depth], scale_and_shift(0.5**depth, 0.5**depth) @ matrix
        if self._border == cv2.BORDER_REPLICATE and (step := scale_of(to_level)) > _MAX_UNFILTERED_STEP_PX:
            # Aliasing matters only where tones are compared, so line art is not blurred.
            level = blur_to_bytes(level, 0.55 * (step**2 - 1) ** 0.5)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        view = cv2.warpAffine(
            level, to_opencv_origin(to_level)[:2], (width, height), None, flags, self._border
        )
        return np.asarray(view, dtype=np.uint8)

    def _halve(self, level: Pixels) -> Pixels:
        even = cv2.copyMakeBorder(level, 0, level.shape[0] % 2, 0, level.shape[1] % 2, self._border)
        return np.asarray(
            cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), dtype=np.uint8
        )


def gradients(pixels: FloatPixels) -> tuple[FloatPixels, FloatPixels]:
    """Return the horizontal and vertical Sobel gradients. A slope of one level per pixel gives 8."""
    across, down = (np.asarray(cv2.Sobel(pixels, cv2.CV_32F, dx, 1 - dx), dtype=np.float32) for dx in (1, 0))
    return across, down
