"""Detects a document's kind: patent, office action, legal text or product document."""

import re
from collections.abc import Collection

from domain.documents.content import PageKind
from domain.documents.kinds import DocumentKind
from domain.patents.front import has_masthead

# Only this many characters at the start of the text are searched for a heading.
_OPENING_LENGTH = 1500

# Office actions and court papers both mention patents, so their headings are tried first.
_HEADINGS = {
    DocumentKind.OFFICE_ACTION: r"office action summary|detailed action|rejected under 35 u\.? ?s\.? ?c",
    DocumentKind.LEGAL_TEXT: r"district court|court of appeals|supreme court|trial and appeal board",
}
_PRODUCT_TITLE = r"(user|owner|operator|service|product)(['’]s)? (manual|guide)|data ?sheet"
_CLAIM_SET_HEADING = (
    r"(listing of|amendments to the) claims|^\W*(claims|what is claimed is|(we|i) claim)\W+1\b"
)


def detect_kind(text: str, page_kinds: Collection[PageKind]) -> DocumentKind:
    """Return a document's kind, judged by the headings at its start or by a patent's front page."""
    opening = " ".join(text[:_OPENING_LENGTH].lower().split())
    for kind, heading in _HEADINGS.items():
        # A patent's front page may list court papers among its references.
        if (found := re.search(heading, opening)) and not has_masthead(text[: found.start()]):
            return kind
    if has_masthead(text) or re.search(_CLAIM_SET_HEADING, opening):
        return DocumentKind.PATENT
    if re.search(_PRODUCT_TITLE, opening):
        return DocumentKind.PRODUCT_DOC
    return DocumentKind.PATENT if PageKind.FRONT in page_kinds else DocumentKind.OTHER
