"""A picture as it is handed over to be recognised."""

from dataclasses import dataclass
from pathlib import Path

from domain.documents.content import Box, Line


@dataclass(frozen=True, slots=True)
class Specimen:
    path: Path
    """Of a PNG."""
    label_boxes: tuple[Box, ...] = ()
    """Where its figure label stands."""
    lines: tuple[Line, ...] | None = None
    """Its numerals and words. None if unread, and then it may hold a label that is not marked."""
