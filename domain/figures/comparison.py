"""What a picture is recognised by, and what comparing two pictures finds."""

from dataclasses import dataclass
from enum import StrEnum

from domain.documents.content import Box

LINK_AT = 0.95
ASK_AT = 0.80


class Medium(StrEnum):
    INK = "INK"
    """Line art, which is compared stroke by stroke."""
    TONE = "TONE"
    """A photograph or a screenshot, which is compared by tone and colour."""


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """Both hashes are hexadecimal. Only `pixel_hash` proves anything: the rest serve to shortlist."""

    pixel_hash: str
    """SHA-256 of the size and the decoded pixels: equal only for identical pictures."""
    perceptual_hash: str
    embedding: bytes
    """Of its structure."""
    medium: Medium
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Difference:
    """One place where two pictures differ, in fractions of each."""

    box: Box
    other_box: Box
    text: str | None = None
    """What is written there in the first picture, if it was read."""
    other_text: str | None = None


@dataclass(frozen=True, slots=True)
class Comparison:
    similarity: float
    """From 0 to 1. At `LINK_AT` or above nothing differs; from `ASK_AT`, it is the same figure, changed."""
    medium: Medium
    alignment: tuple[float, ...] | None = None
    """a, b, c, d, e, f: the point x, y of the first picture is ax + by + c, dx + ey + f of the other, all in
    fractions. None if they could not be aligned."""
    differences: tuple[Difference, ...] = ()
    """The greatest first."""
