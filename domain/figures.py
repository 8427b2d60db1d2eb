"""When two pictures are alike, and what can be said of one from the words read in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

from domain.content import Line

ASK_AT = 0.80
"""Hashes that agree this far are put to a person. They never link by themselves, however close."""


class DiagramType(StrEnum):
    CRITICAL = "CRITICAL"
    SUPPORTING = "SUPPORTING"
    DECORATIVE = "DECORATIVE"


class DescriptionSource(StrEnum):
    EXTRACTED = "EXTRACTED"
    MODEL = "MODEL"
    HUMAN = "HUMAN"


@dataclass(frozen=True, slots=True)
class Draft:
    text: str
    confidence: float


def hash_similarity(one: str, other: str) -> float:
    """The share of bits on which two hexadecimal perceptual hashes agree."""
    return 1 - (int(one, 16) ^ int(other, 16)).bit_count() / (4 * len(one))


def describe(lines: Sequence[Line]) -> Draft:
    """What was seen in a picture. Captions stay out: they belong to one document, and this is shared."""
    if not lines:
        return Draft("A picture in which no words or numerals were read.", 0.0)
    words = "; ".join(dict.fromkeys(line.text for line in lines))
    return Draft(f"Read in the picture: {words}", fmean(line.confidence for line in lines))
