"""A decoded drawing sheet, and its position on the page."""

from __future__ import annotations

import io
import math
import warnings
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from domain.documents.content import Box, Picture
from domain.errors import BadInput
from engines.figures.loading import MAX_PIXELS
from engines.figures.sheets.geometry import to_frame_fractions, turn_boxes
from engines.layout.boxes import Numbers, as_fractions
from engines.ocr.pixels import Grey

_MAX_ANALYSED_PIXELS = 9_000_000
"""The number of pixels to which a larger sheet is reduced for analysis: about a page at 300 dpi.

Figures are still cropped from the full-size sheet.
"""
_WHOLE_PAGE = Box(0, 0, 1, 1)


@dataclass(frozen=True)
class Sheet:
    """A drawing sheet at its original resolution, and the greyscale copy that is analysed."""

    picture: Picture
    original: Image.Image
    """The sheet as the page displays it."""
    grey: Grey
    """The greyscale copy that is analysed: reduced if the sheet is large, and rotated by `turns`.

    All boxes on the sheet are in pixels of this copy.
    """
    page: Numbers
    """The box of the whole page, which may reach beyond the sheet."""
    turns: int = 0
    """The quarter turns anticlockwise from `original` to `grey`."""

    @classmethod
    def decode(cls, picture: Picture) -> Sheet:
        """Decode a picture of a sheet. Raises `BadInput` if it is huge or corrupt."""
        original = _decode(picture.png or b"")
        factor = math.ceil(math.sqrt(original.width * original.height / _MAX_ANALYSED_PIXELS))
        grey = original.convert("L").reduce(factor)
        box = np.array(picture.box or _WHOLE_PAGE)
        size = np.array(grey.size) / np.maximum(box[2:] - box[:2], 0.01)
        return cls(
            picture, original, np.asarray(grey), np.concatenate([-box[:2] * size, (1 - box[:2]) * size])
        )

    @property
    def unit(self) -> float:
        """The unit of length on a sheet, in pixels: a hundredth of the page's longer side."""
        return float((self.page[2:] - self.page[:2]).max() / 100)

    def turned(self, turns: int) -> Sheet:
        """Return the sheet rotated anticlockwise by a number of quarter turns."""
        grey = np.ascontiguousarray(np.rot90(self.grey, turns))
        return replace(
            self, grey=grey, page=turn_boxes(self.page, self.grey.shape, turns), turns=self.turns + turns
        )

    def to_page_box(self, box: Numbers) -> Box:
        """Convert a box on the sheet to fractions of the page as displayed."""
        return as_fractions(to_frame_fractions(box, self.page, -self.turns), 1, 1)

    def crop_original(self, box: Numbers) -> Image.Image:
        """Return part of the full-size sheet, rotated to match `grey`. `box` is in pixels of `grey`."""
        fractions = turn_boxes(box / np.tile(self.grey.shape[::-1], 2), (1, 1), -self.turns)
        x0, y0, x1, y1 = (round(side) for side in fractions * np.tile(self.original.size, 2))
        return self.original.crop((x0, y0, x1, y1)).rotate(90 * self.turns, expand=True)


def _decode(png: bytes) -> Image.Image:
    """Decode a PNG to grey or RGB. A sheet is rendered from its page, so it has no transparency."""
    too_large = BadInput(f"has more than {MAX_PIXELS:,} pixels", "Scan it at a lower resolution.")
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(png), formats=["PNG"])
        if image.width * image.height > MAX_PIXELS:
            raise too_large
        return image.convert("L" if image.mode in ("1", "L") else "RGB")
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, SyntaxError, ValueError) as error:
        raise BadInput("is a corrupt picture", "Replace it with a sound copy.") from error
