"""Decorative pictures, which say nothing about a document's subject: logos, barcodes and borders."""

from dataclasses import dataclass
from enum import StrEnum


class OrnamentKind(StrEnum):
    LOGO = "LOGO"
    BARCODE = "BARCODE"
    BORDER = "BORDER"


@dataclass(frozen=True, slots=True)
class Ornament:
    """A finding that a picture looks like a logo, a barcode or a border."""

    kind: OrnamentKind
    sure: bool
    """Whether the finding is certain enough to ignore the picture without asking a person."""
