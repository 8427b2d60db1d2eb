"""Search of a sheet for the word "Fig" by its shape, since a draughtsman letters it alike each time."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from engines.figures.sheets.components import Components
from engines.layout.boxes import Numbers
from engines.ocr.pixels import Grey, resize

MIN_RESEMBLANCE = 0.4
_TEMPLATE_HEIGHT_PIXELS = 16
"""The height at which shapes are compared. It is coarse, so that no two need be drawn exactly alike."""
_BLUR_PIXELS = 1.0
_SURROUND_PIXELS = 13
_MARGIN_PIXELS = 2
_MAX_MATCHES = 24


class Match(NamedTuple):
    box: Numbers
    resemblance: float
    """The correlation of the ink in `box` with the template, which is 1 for a copy."""


class ShapeFinder:
    """A sheet's ink, reduced for the search for words of about one height."""

    def __init__(self, components: Components, height: float) -> None:
        self._step = max(round(height / _TEMPLATE_HEIGHT_PIXELS), 1)
        self._sheet = self._reduced((components.ids > 0).view(np.uint8) * np.uint8(255))

    def find(self, template: Grey) -> list[Match]:
        """Return the places that resemble a picture of ink (255) on paper (0), the closest first."""
        small = self._reduced(template)
        if small.shape[0] > self._sheet.shape[0] or small.shape[1] > self._sheet.shape[1] or not small.any():
            return []
        scores = np.asarray(cv2.matchTemplate(self._sheet, small, cv2.TM_CCORR), np.float32)
        rows, columns = scores.shape
        energy = cv2.boxFilter(self._sheet**2, -1, small.shape[::-1], anchor=(0, 0), normalize=False)
        # Faint ink counts as having half of the template's contrast, so that blank paper matches nothing.
        own = float(np.square(small).sum())
        scores /= np.sqrt(np.maximum(energy[:rows, :columns], own / 2) * own)
        height, width = small.shape
        matches: list[Match] = []
        while len(matches) < _MAX_MATCHES:
            _, best, _, (x, y) = cv2.minMaxLoc(scores)
            if best < MIN_RESEMBLANCE:
                break
            corner = np.array([x, y], np.float64) * self._step
            matches.append(Match(np.r_[corner, corner + template.shape[::-1]], best))
            scores[
                max(y - height // 2, 0) : y + height // 2 + 1, max(x - width // 2, 0) : x + width // 2 + 1
            ] = 0
        return matches

    def _reduced(self, ink: Grey) -> NDArray[np.float32]:
        """Return ink at the coarse scale, blurred, and with a margin so that a word at the edge is found."""
        # A whole number of steps keeps the scale exact, and is several times faster.
        height, width = (-(-side // self._step) for side in ink.shape)
        whole = np.pad(ink, [(0, height * self._step - len(ink)), (0, width * self._step - ink.shape[1])])
        small = np.pad(resize(whole, width, height), _MARGIN_PIXELS).astype(np.float32)
        blurred = cv2.GaussianBlur(small, (0, 0), _BLUR_PIXELS)
        # Only what varies along the line is kept. Otherwise any word or level line would correlate well.
        return np.asarray(blurred - cv2.blur(blurred, (_SURROUND_PIXELS, 1)), np.float32)
