"""What sort of source a document is, and what a part of a patent holds."""

from enum import StrEnum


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
