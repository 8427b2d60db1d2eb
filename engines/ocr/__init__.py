"""Reading writing from pixels."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from domain.content import OcrName

if TYPE_CHECKING:
    from engines.layout.boxes import Boxes
    from engines.ocr.pixels import Grey


class Reading(NamedTuple):
    text: str
    confidence: float
    places: tuple[float, ...] = ()
    """The middle of each character of `text`, as a share of the image's width, if the engine knows."""
    certainties: tuple[float, ...] = ()
    """The confidence in each character of `text`, if the engine knows."""
    faint_spaces: tuple[int, ...] = ()
    """The positions in `text` before which the engine came near to writing a space."""


class OcrEngine(Protocol):
    def find_text(self, image: Grey) -> Boxes:
        """Where writing stands, in pixels, whichever way it runs."""

    def read_line(self, image: Grey, squeeze: float = 1.0) -> Reading:
        """One upright line. A long line of print may be narrowed to `squeeze` of its width to save time."""


@cache
def load_engine(name: OcrName) -> OcrEngine:
    if name is OcrName.DOCTR:
        from engines.ocr.doctr import DoctrOcr

        return DoctrOcr()
    from engines.ocr.rapid.engine import RapidOcr

    return RapidOcr()
