"""The data types of duplicate detection: a picture's fingerprint, and the comparison of two pictures."""

from dataclasses import dataclass
from enum import StrEnum

from domain.documents.content import Box

MIN_LINK_SIMILARITY = 0.95
"""The default similarity at or above which two pictures are linked as duplicates automatically."""
MIN_REVIEW_SIMILARITY = 0.80
"""The default similarity at or above which a person is asked whether two pictures are duplicates."""


class Medium(StrEnum):
    """The kind of picture, which decides how it is compared."""

    INK = "INK"
    """Line art, which is compared stroke by stroke."""
    TONE = "TONE"
    """A photograph or a screenshot, which is compared by tone and colour."""


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """The hashes and the embedding by which a picture's duplicates are found.

    Both hashes are hexadecimal. Only `pixel_hash` proves a match: the rest serve to shortlist candidates.
    """

    pixel_hash: str
    """SHA-256 of the size and the decoded pixels: equal only for identical pictures."""
    perceptual_hash: str
    embedding: bytes
    """A vector that describes the picture's structure."""
    medium: Medium
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Difference:
    """One region in which two pictures differ, as a box in each picture."""

    box: Box
    other_box: Box
    text: str | None = None
    """The text in the region of the first picture, if OCR read any."""
    other_text: str | None = None


@dataclass(frozen=True, slots=True)
class Comparison:
    """The result of comparing two pictures."""

    similarity: float
    """How alike the two pictures are, from 0 to 1.

    `MIN_LINK_SIMILARITY` or more means that no difference was found. Between `MIN_REVIEW_SIMILARITY` and
    that, they are the same figure with changes.
    """
    medium: Medium
    alignment: tuple[float, ...] | None = None
    """The affine transform from the first picture to the other, or None if they could not be aligned.

    Given a, b, c, d, e, f, the point (x, y) maps to (ax + by + c, dx + ey + f), all in fractions of the
    pictures.
    """
    differences: tuple[Difference, ...] = ()
    """The regions that differ, the greatest difference first."""
