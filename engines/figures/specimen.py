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
    """The position of its figure label, such as "FIG. 2". If empty, the label is searched for."""
    lines: tuple[Line, ...] | None = None
    """Its reference numerals and words, or None if OCR has not read it."""
