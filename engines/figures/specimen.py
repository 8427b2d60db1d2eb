"""The input to fingerprinting and comparing."""

from dataclasses import dataclass
from pathlib import Path

from domain.documents.content import Box, Line


@dataclass(frozen=True, slots=True)
class Specimen:
    """A picture on disk, with what is already known of its label and text."""

    path: Path
    """The PNG file."""
    label_boxes: tuple[Box, ...] = ()
    """Where the picture's figure label, such as "FIG. 2", is. If this is empty, the label is searched for."""
    lines: tuple[Line, ...] | None = None
    """The reference numerals and words in the picture, or None if OCR has not read it."""
    label: str | None = None
    """The figure's number, such as "2A", if it is known."""
