"""A drawing sheet's pixels, and where they lie on its page."""

from __future__ import annotations

import io
import math
import warnings
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from domain.documents.content import Box, Picture
from domain.errors import BadInput
from engines.figures.loading import MOST_PIXELS
from engines.figures.sheets.geometry import as_shares, turn_boxes
from engines.layout.boxes import Numbers, as_fractions
from engines.ocr.pixels import Grey

# A page at 300 dots an inch is studied as it is. Figures are cropped from the original in any case.
_MOST_STUDIED = 9_000_000
_WHOLE_PAGE = Box(0, 0, 1, 1)


@dataclass(frozen=True)
class Sheet:
    picture: Picture
    original: Image.Image
    """As displayed."""
    grey: Grey
    """What is studied: perhaps reduced, and turned by `turns`. Boxes on the sheet are in its pixels."""
    page: Numbers
    """The box of the whole page, which reaches beyond the sheet."""
    turns: int = 0
    """Quarter turns anticlockwise."""

    @classmethod
    def decode(cls, picture: Picture) -> Sheet:
        """Raises `BadInput` for a huge or corrupt picture."""
        original = _decode(picture.png or b"")
        factor = math.ceil(math.sqrt(original.width * original.height / _MOST_STUDIED))
        grey = original.convert("L").reduce(factor)
        box = np.array(picture.box or _WHOLE_PAGE)
        size = np.array(grey.size) / np.maximum(box[2:] - box[:2], 0.01)
        return cls(
            picture, original, np.asarray(grey), np.concatenate([-box[:2] * size, (1 - box[:2]) * size])
        )

    @property
    def unit(self) -> float:
        """A hundredth of the page's longer side."""
        return float((self.page[2:] - self.page[:2]).max() / 100)

    def turned(self, turns: int) -> Sheet:
        grey = np.ascontiguousarray(np.rot90(self.grey, turns))
        return replace(
            self, grey=grey, page=turn_boxes(self.page, self.grey.shape, turns), turns=self.turns + turns
        )

    def on_page(self, box: Numbers) -> Box:
        """In fractions of the page as displayed."""
        return as_fractions(as_shares(box, self.page, -self.turns), 1, 1)

    def cut_out(self, box: Numbers) -> Image.Image:
        """From the original, turned as `grey` is."""
        shares = turn_boxes(box / np.tile(self.grey.shape[::-1], 2), (1, 1), -self.turns)
        x0, y0, x1, y1 = (round(side) for side in shares * np.tile(self.original.size, 2))
        return self.original.crop((x0, y0, x1, y1)).rotate(90 * self.turns, expand=True)


def _decode(png: bytes) -> Image.Image:
    """A sheet is rendered from its page, so it is plain grey or RGB."""
    huge = BadInput(f"has more than {MOST_PIXELS:,} pixels", "Scan it at a lower resolution.")
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(png), formats=["PNG"])
        if image.width * image.height > MOST_PIXELS:
            raise huge
        return image.convert("L" if image.mode in ("1", "L") else "RGB")
    except Image.DecompressionBombError as error:
        raise huge from error
    except (OSError, SyntaxError, ValueError) as error:
        raise BadInput("is a corrupt picture", "Replace it with a sound copy.") from error
