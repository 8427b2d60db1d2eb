"""The data types for a claim that was found in a patent's text."""

from dataclasses import dataclass
from enum import StrEnum


class ClaimStatus(StrEnum):
    """The status that a listing of amended claims gives a claim, as in "(Currently amended)"."""

    ORIGINAL = "ORIGINAL"
    CURRENTLY_AMENDED = "CURRENTLY_AMENDED"
    PREVIOUSLY_PRESENTED = "PREVIOUSLY_PRESENTED"
    NEW = "NEW"
    CANCELED = "CANCELED"
    WITHDRAWN = "WITHDRAWN"
    NOT_ENTERED = "NOT_ENTERED"


@dataclass(frozen=True, slots=True)
class FoundClaim:
    """One claim in a patent's text. Its wording starts at offset `body`, after its number and status."""

    number: int
    start: int
    body: int
    end: int
    status: ClaimStatus | None
    depends_on: tuple[int, ...]
    has_unread_dependency: bool = False
    """Whether it refers to a claim whose number could not be read."""
