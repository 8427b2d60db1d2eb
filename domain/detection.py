"""Detects a document's kind: patent, office action, legal text or product document.

Each kind has cues with weights, and is a candidate if its cues weigh enough. Of several candidates the one that
announces itself first wins, because the kinds mention each other: an opinion quotes a patent, and a patent
lists court papers and manuals among its references.
"""

import re
from collections.abc import Collection

from domain.documents.content import PageKind
from domain.documents.kinds import DocumentKind, RunningHeads
from domain.patents.front import weigh_patent_cues

# Only this many characters at the start of the text are searched for the cues below.
_OPENING_LENGTH = 1500
_ENOUGH_WEIGHT = 3

_COURT = "(?:DISTRICT COURT|COURT OF APPEALS|COURT OF FEDERAL CLAIMS|SUPREME COURT|TRIAL AND APPEAL BOARD)".replace(
    " ", r"\s+"
)
_CAPTION_WORDS = r"(?:(?:in|before|the|united|states|u\.s\.|patent|trademark|and|office)\s+)*"
_CUES = {
    DocumentKind.OFFICE_ACTION: {
        r"(?i)office\s+action\s+summary|detailed\s+(?:office\s+)?action|rejected\s+under\s+35\s+u\.?\s?s\.?\s?c": 3,
        r"(?i)is\s+being\s+examined\s+under\s+the": 3,
        r"(?im)^\s*(?:(?:attachment to )?advisory action|reasons for allowance|response to arguments)\s*$": 2,
        r"(?i)\bapplicant['’]s\s+(?:amendment|argument)|\bthe\s+examiner\b": 1,
    },
    DocumentKind.LEGAL_TEXT: {
        # A court's name heads its papers. In a sentence it is only a mention, and needs other cues beside it.
        rf"(?im:^\W*{_CAPTION_WORDS}{_COURT}(?:[^\w\n]*$|\s+(?:for|of)\s+the\b))|{_COURT}": 2,
        rf"(?i){_COURT}": 1,
        r"(?i)\b(?:plaintiff|defendant|petitioner|respondent|appell(?:ant|ee)|patent\s+owner)": 1,
        r"(?m)(?:^|\s)(?:vs?\.|V\.$)\s": 1,
        r"(?i)\b(?:case|civil\s+action|appeal)\s+no\b|\d-(?:cv|cr|md)-\d|\b(?:IPR|PGR|CBM)20\d\d": 1,
        r"\d (?:F\. ?(?:[234](?:d|th)|Supp)|U\.S\.C|U\.S\. \d|S\. ?Ct)|\b(?:Circuit|District|Chief) Judge|\b(?:OPINION|ORDER)\b": 1,
    },
    DocumentKind.PRODUCT_DOC: {
        r"(?i)(?:user|owner|operator|service|product)(?:['’]s)?\s+(?:manual|guide)|data\s?sheet": 3,
    },
}
_CLAIM_SET_HEADING = re.compile(
    r"(?i)(?:listing\s+of|amendments\s+to\s+the)\s+claims|\A\W*(?:claims|what is claimed is|(?:we|i) claim)\W+1\b"
)


def detect_kind(text: str, page_kinds: Collection[PageKind], heads: RunningHeads = ()) -> DocumentKind:
    """Return a document's kind. `heads` are the running heads of its first pages."""
    opening = text[:_OPENING_LENGTH]
    starts = {kind: at for kind, cues in _CUES.items() if (at := _start_of_cues(opening, cues)) is not None}
    is_claim_set = bool(_CLAIM_SET_HEADING.search(opening))
    if not starts:
        is_patent = (
            is_claim_set or PageKind.FRONT in page_kinds or weigh_patent_cues(text, heads) >= _ENOUGH_WEIGHT
        )
        return DocumentKind.PATENT if is_patent else DocumentKind.OTHER
    first = min(starts, key=starts.__getitem__)
    if weigh_patent_cues(text[: starts[first]], heads) >= _ENOUGH_WEIGHT:
        return DocumentKind.PATENT
    return DocumentKind.PATENT if is_claim_set and first is DocumentKind.PRODUCT_DOC else first


def _start_of_cues(opening: str, cues: dict[str, int]) -> int | None:
    """Return the offset of a kind's first cue, or None if its cues do not weigh enough."""
    found = [(each.start(), weight) for cue, weight in cues.items() if (each := re.search(cue, opening))]
    return min(found)[0] if sum(weight for _, weight in found) >= _ENOUGH_WEIGHT else None
