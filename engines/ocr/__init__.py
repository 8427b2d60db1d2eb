"""Reading writing from pixels."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from engines.layout.boxes import Boxes
    from engines.ocr.pixels import Grey


class Reading(NamedTuple):
    text: str
    confidence: float


class OcrEngine(Protocol):
    def find_text(self, image: Grey) -> Boxes:
        """Where writing stands, in pixels, whichever way it runs."""

    def read_line(self, image: Grey, squeeze: float = 1.0) -> Reading:
        """One upright line. A long line of print may be narrowed to `squeeze` of its width to save time."""


@cache
def default_engine() -> OcrEngine:
    from engines.ocr.rapid import RapidOcr

    return RapidOcr()
