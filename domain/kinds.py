"""What sort of source a document is."""

import re
from collections.abc import Collection
from enum import StrEnum

from domain.content import PageKind


class DocumentKind(StrEnum):
    PATENT = "PATENT"
    OFFICE_ACTION = "OFFICE_ACTION"
    PRODUCT_DOC = "PRODUCT_DOC"
    LEGAL_TEXT = "LEGAL_TEXT"
    OTHER = "OTHER"


_OPENING = 1500

# In order: an office action and a court paper both speak of patents.
_HEADINGS = {
    DocumentKind.OFFICE_ACTION: r"office action summary|detailed action|rejected under 35 u\.? ?s\.? ?c",
    DocumentKind.LEGAL_TEXT: r"district court|court of appeals|supreme court|trial and appeal board",
    DocumentKind.PATENT: r"united states patent\b(?! and trademark)|patent application publication",
    DocumentKind.PRODUCT_DOC: r"(user|owner|operator|service|product)(['’]s)? (manual|guide)|data ?sheet",
}


def detect_kind(text: str, page_kinds: Collection[PageKind]) -> DocumentKind:
    """By what the document calls itself at its start, or else by a patent's front page."""
    opening = " ".join(text[:_OPENING].lower().split())
    for kind, heading in _HEADINGS.items():
        if re.search(heading, opening):
            return kind
    return DocumentKind.PATENT if PageKind.FRONT in page_kinds else DocumentKind.OTHER
