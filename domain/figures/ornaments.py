"""Pictures that dress a document and say nothing of its subject."""

from dataclasses import dataclass
from enum import StrEnum


class OrnamentKind(StrEnum):
    LOGO = "LOGO"
    BARCODE = "BARCODE"
    BORDER = "BORDER"


@dataclass(frozen=True, slots=True)
class Ornament:
    kind: OrnamentKind
    sure: bool
    """Whether it may be ignored with no person asked."""
