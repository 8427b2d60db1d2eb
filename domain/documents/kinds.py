"""What sort of source a document is, and what a part of a patent holds."""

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
    FRONT = "FRONT"
    ABSTRACT = "ABSTRACT"
    BACKGROUND = "BACKGROUND"
    SUMMARY = "SUMMARY"
    DRAWINGS = "DRAWINGS"
    DESCRIPTION = "DESCRIPTION"
    CLAIMS = "CLAIMS"
    CORRECTION = "CORRECTION"
    APPENDED = "APPENDED"


Found = TypeVar("Found")
RunningHeads = Sequence[tuple[int, str]]
"""The lines in the margins of a document's first pages, each with its page's number."""
RecordReader = Callable[[str, RunningHeads], Found]
"""Reads a record out of a document's text and its running heads, which are empty if they are not known."""


class Section(NamedTuple):
    kind: SectionKind
    start: int
    end: int
