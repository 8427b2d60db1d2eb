"""The kinds of document and of patent section, and the signature of a function that extracts a record."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple, TypeVar


class DocumentKind(StrEnum):
    PATENT = "PATENT"
    OFFICE_ACTION = "OFFICE_ACTION"
    PRODUCT_DOC = "PRODUCT_DOC"
    LEGAL_TEXT = "LEGAL_TEXT"
    OTHER = "OTHER"


class SectionKind(StrEnum):
    """A section of a patent.

    DRAWINGS is the brief description of the drawings, and CORRECTION is a certificate of correction. APPENDED
    is whatever follows the claims, in a patent whose claims come after its description.
    """

    FRONT = "FRONT"
    ABSTRACT = "ABSTRACT"
    BACKGROUND = "BACKGROUND"
    SUMMARY = "SUMMARY"
    DRAWINGS = "DRAWINGS"
    DESCRIPTION = "DESCRIPTION"
    CLAIMS = "CLAIMS"
    CORRECTION = "CORRECTION"
    APPENDED = "APPENDED"


RecordT = TypeVar("RecordT")
RunningHeads = Sequence[tuple[int, str]]
"""The lines in the margins of a document's first pages, each with its page's number."""
RecordReader = Callable[[str, RunningHeads], RecordT]
"""A function that reads a record from a document's text and its running heads, which may be empty."""


class Section(NamedTuple):
    """One section of a patent, as a span of its text."""

    kind: SectionKind
    start: int
    end: int
