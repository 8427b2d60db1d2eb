"""Detects a document's kind: patent, office action, legal text or product document.

Each kind has cues with weights, and is a candidate if its cues weigh enough. Of several candidates, the one
that announces itself first wins, because the kinds mention each other: an opinion quotes a patent, and a
patent lists court papers and manuals among its references.
"""

import re
from collections.abc import Collection

from domain.documents.content import PageKind
from domain.documents.kinds import DocumentKind, RunningHeads
from domain.patents.front import has_coded_front_page, weigh_patent_cues

# Only this many characters at the start of the text are searched for the cues below.
_OPENING_LENGTH = 1500
_ENOUGH_WEIGHT = 3

_COURT = (
    r"(?:DISTRICT\s+COURT|COURT\s+OF\s+(?:APPEALS|FEDERAL\s+CLAIMS)|SUPREME\s+COURT"
    r"|TRIAL\s+AND\s+APPEAL\s+BOARD|INTERNATIONAL\s+TRADE\s+COMMISSION)"
)
_CAPTION_WORDS = r"(?:(?:in|before|the|united|states|u\.s\.|patent|trademark|and|office)\s+)*"
# A court's name heads its papers: alone on a line, before its district or circuit, or in capitals.
_CAPTION = (
    rf"(?m)(?i:^\W*{_CAPTION_WORDS}{_COURT}(?:[^\w\n]*$|\s+(?:for|of)\s+the\b))|^.{{0,45}}{_COURT}.{{0,60}}$"
)
_CUES = {
    DocumentKind.OFFICE_ACTION: {
        r"(?i)office\s+action\s+summary|detailed\s+(?:office\s+)?action": 3,
        r"(?i)rejected\s+under\s+35\s+u\.?\s?s\.?\s?c|is\s+being\s+examined\s+under\s+the": 3,
        r"(?im)^\s*(?:(?:attachment to )?advisory action|reasons for allowance)\s*$": 2,
        r"(?i)\bapplicant['’]s\s+(?:amendment|argument)|\bthe\s+examiner\b": 1,
    },
    DocumentKind.LEGAL_TEXT: {
        _CAPTION: 2,
        rf"(?i){_COURT}": 1,
        # This only marks the start of a petition, whose caption gives a patent's number and title.
        r"(?i)\bin\s+the\s+united\s+states\s+patent": 0,
        r"(?i)\bpetition\s+for\s+(?:inter\s+partes|post[- ]grant)\s+review": 1,
        r"(?i)\b(?:plaintiff|defendant|petitioner|respondent|appell(?:ant|ee)|patent\s+owner)": 1,
        r"(?m)(?:^|\s)(?:vs?\.|V\.$)\s": 1,
        r"(?i)\b(?:case|civil\s+action|appeal)\s+no\b|\d-(?:cv|cr|md)-\d|\b(?:IPR|PGR|CBM)20\d\d": 1,
        r"\d (?:F\. ?(?:[234](?:d|th)|Supp)|U\.S\.C|U\.S\. \d|S\. ?Ct)": 1,
        r"\b(?:Circuit|District|Chief) Judge|\bOPINION\b": 1,
    },
    DocumentKind.PRODUCT_DOC: {
        r"(?i)(?:user|owner|operator|service|product)(?:['’]s)?\s+(?:manual|guide)|data\s?sheet": 3,
    },
}
_CLAIM_SET_HEADING = re.compile(
    r"(?i)(?:listing\s+of|amendments\s+to\s+the)\s+claims"
    r"|\A\W*(?:claims|what is claimed is|(?:we|i) claim)\W+1\b"
)


def detect_kind(text: str, page_kinds: Collection[PageKind], heads: RunningHeads = ()) -> DocumentKind:
    """Return a document's kind. `heads` are the running heads of its first pages."""
    opening = text[:_OPENING_LENGTH]
    starts = {kind: at for kind, cues in _CUES.items() if (at := _start_of_cues(opening, cues)) is not None}
    first = min(starts, key=starts.__getitem__, default=DocumentKind.OTHER)
    before = text[: starts.get(first)]
    # A litigant's stamp above a front page, or a title such as "User Guide", does not change what it is.
    is_announced = first is DocumentKind.OFFICE_ACTION or re.search(_CAPTION, opening)
    if starts and not is_announced and has_coded_front_page(opening):
        return DocumentKind.PATENT
    if first in (DocumentKind.OFFICE_ACTION, DocumentKind.LEGAL_TEXT):
        # These quote claims, and may have a patent's pages attached.
        is_patent = weigh_patent_cues(before) >= _ENOUGH_WEIGHT
    else:
        is_patent = (
            bool(_CLAIM_SET_HEADING.search(opening))
            or (not starts and PageKind.FRONT in page_kinds)
            or weigh_patent_cues(before, heads) >= _ENOUGH_WEIGHT
        )
    return DocumentKind.PATENT if is_patent else first


def _start_of_cues(opening: str, cues: dict[str, int]) -> int | None:
    """Return the offset of a kind's first cue, or None if its cues do not weigh enough."""
    found = [(each.start(), weight) for cue, weight in cues.items() if (each := re.search(cue, opening))]
    return min(found)[0] if sum(weight for _, weight in found) >= _ENOUGH_WEIGHT else None
