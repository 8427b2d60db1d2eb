"""Ways to redraw a line of ornate lettering so that it looks more like print."""

from collections.abc import Iterator

import cv2
import numpy as np

from engines.ocr.pixels import Grey, opened, resize

_WORKING_HEIGHT_PIXELS = 64
_SLANTS = np.arange(-0.2, 1.01, 0.1)
"""The slants that are tried, as the distance to the right for each unit of height."""
# In line heights.
_MIN_RULE_LENGTH = 1.1
_MAX_RULE_THICKNESS = 0.14
_MARGIN = 0.18
_WIDENING = 1.4
_PRINTED_PREFIX = "Fig."


def with_margin(line: Grey) -> Grey:
    """Return a line of ink (255) on paper (0) as the recogniser expects it: dark on light, with a margin."""
    return 255 - np.pad(line, max(round(_MARGIN * len(line)), 2))


def retouched(line: Grey) -> Iterator[Grey]:
    """Yield a line of ink as it is, then upright and without underlines, and then widened too."""
    line = _scaled(line, _WORKING_HEIGHT_PIXELS)
    yield line
    plain = _trimmed(_upright(_without_rules(line)))
    yield plain
    yield resize(plain, round(_WIDENING * plain.shape[1]), len(plain))


def after_printed_prefix(number: Grey) -> Grey:
    """Return the ink of a number behind a printed "Fig.", which tells the recogniser what to expect."""
    height = _WORKING_HEIGHT_PIXELS * 3 // 4
    scale = cv2.getFontScaleFromHeight(cv2.FONT_HERSHEY_DUPLEX, height, 4)
    (width, _), _ = cv2.getTextSize(_PRINTED_PREFIX, cv2.FONT_HERSHEY_DUPLEX, scale, 4)
    number = _scaled(number, height)
    line = np.zeros((_WORKING_HEIGHT_PIXELS, width + height // 4 + number.shape[1]), np.uint8)
    cv2.putText(line, _PRINTED_PREFIX, (0, height), cv2.FONT_HERSHEY_DUPLEX, scale, (255,), 4, cv2.LINE_AA)
    line[:height, -number.shape[1] :] = number
    return line


def _scaled(line: Grey, height: int) -> Grey:
    return resize(line, max(round(line.shape[1] * height / len(line)), 1), height)


def _trimmed(line: Grey) -> Grey:
    x, y, width, height = cv2.boundingRect((line > 127).astype(np.uint8))
    return line[y : y + height, x : x + width] if height > len(line) / 4 else line


def _without_rules(line: Grey) -> Grey:
    """Erase the long level strokes under or over the letters, except where a letter crosses them."""
    ink = np.pad((line > 64).astype(np.uint8), len(line))
    rules = opened(
        cv2.dilate(ink, np.ones((3, 1), np.uint8)).astype(np.uint8), 1, _MIN_RULE_LENGTH * len(line)
    )
    crossing = opened(ink, _MAX_RULE_THICKNESS * len(line) + 2, 1)
    erased = (rules > crossing)[len(line) : -len(line), len(line) : -len(line)]
    return np.where(erased, np.uint8(0), line)


def _upright(line: Grey) -> Grey:
    """Undo the slant of italic lettering: the shear at which its ink best gathers in columns."""
    height, width = line.shape

    def sheared(slant: float) -> Grey:
        matrix = np.array([[1, slant, height * 0.2], [0, 1, 0]])
        return np.asarray(cv2.warpAffine(line, matrix, (width + round(1.2 * height), height)), np.uint8)

    return max(
        map(sheared, _SLANTS), key=lambda each: float(np.square(each.sum(axis=0, dtype=np.float64)).sum())
    )
