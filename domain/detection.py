"""Tells what sort of source a document is."""

import re
from collections.abc import Collection

from domain.documents.content import PageKind
from domain.documents.kinds import DocumentKind
from domain.patents.front import has_masthead

_OPENING = 1500

# An office action and a court paper both speak of patents, so they are tried first.
_HEADINGS = {
    DocumentKind.OFFICE_ACTION: r"office action summary|detailed action|rejected under 35 u\.? ?s\.? ?c",
    DocumentKind.LEGAL_TEXT: r"district court|court of appeals|supreme court|trial and appeal board",
}
_PRODUCT = r"(user|owner|operator|service|product)(['’]s)? (manual|guide)|data ?sheet"
_CLAIM_SET = r"(listing of|amendments to the) claims|^\W*(claims|what is claimed is|(we|i) claim)\W+1\b"


def detect_kind(text: str, page_kinds: Collection[PageKind]) -> DocumentKind:
    """By what the document calls itself at its start, or else by a patent's front page."""
    opening = " ".join(text[:_OPENING].lower().split())
    for kind, heading in _HEADINGS.items():
        # A patent's front page may list court papers among its references.
        if (found := re.search(heading, opening)) and not has_masthead(text[: found.start()]):
            return kind
    if has_masthead(text) or re.search(_CLAIM_SET, opening):
        return DocumentKind.PATENT
    if re.search(_PRODUCT, opening):
        return DocumentKind.PRODUCT_DOC
    return DocumentKind.PATENT if PageKind.FRONT in page_kinds else DocumentKind.OTHER
