"""Optical character recognition (OCR): the engine interface, and the readers that are built on it.

Start here, at `OcrEngine`. `rapid` (the default) and `doctr` implement it. `page` reads a scanned page of
text, and `scattered` reads text that is not set in lines, such as a drawing's labels. `rereading`
finds a page's suspect words and reads them again. `tokens` defines the words and rows that all work with.
`rows` sorts out a row's small marks, and `patches` cuts out its picture. `pixels` has helpers for greyscale
pictures, and `open_book` makes two facing pages parallel.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from domain.documents.content import OcrName

if TYPE_CHECKING:
    from engines.layout.boxes import Boxes
    from engines.ocr.pixels import Grey


class Step(NamedTuple):
    """What a recogniser thought might be printed at one place along a line."""

    place: float
    """A fraction of the picture's width."""
    options: tuple[tuple[str, float], ...]
    """Each character with its probability. The empty one is the CTC blank, which separates characters."""


class Reading(NamedTuple):
    """The text that an engine recognised in one line, with a confidence from 0 to 1."""

    text: str
    confidence: float
    places: tuple[float, ...] = ()
    """The centre of each character of `text`, as a fraction of the picture's width. Empty if unknown."""
    certainties: tuple[float, ...] = ()
    """The confidence in each character of `text`. Empty if unknown."""
    faint_spaces: tuple[int, ...] = ()
    """The indexes in `text` before which the engine thought a space possible, but did not output one."""
    steps: tuple[Step, ...] = ()
    """The options from which `text` was chosen, from left to right. Only `read_options` gives them."""


class OcrEngine(Protocol):
    """A text detector and a line recogniser."""

    def find_text(self, picture: Grey) -> Boxes:
        """Return the pixel boxes of the runs of text in a picture, in any orientation."""

    def read_line(self, picture: Grey, squeeze: float = 1.0) -> Reading:
        """Recognise one upright line of text.

        The engine may scale the line's width by `squeeze`: below 1 to save time, above 1 to separate letters.
        """

    def read_options(self, picture: Grey, squeeze: float = 1.0) -> Reading:
        """Recognise a line as `read_line` does, and give the reading its `steps`."""


@cache
def load_engine(name: OcrName) -> OcrEngine:
    """Return this process's one instance of the named engine, importing its libraries on first use."""
    if name is OcrName.DOCTR:
        from engines.ocr.doctr import DoctrOcr

        return DoctrOcr()
    from engines.ocr.rapid.engine import RapidOcr

    return RapidOcr()
