"""The changes that a patent's certificate of correction makes, as they are offered to a reviewer."""

from typing import NamedTuple

from domain.documents.citations import CiteMap
from domain.patents.certificates import find_changes
from domain.patents.reading import ParsedPatent
from domain.text.spans import Span


class Offer(NamedTuple):
    """One change of a certificate. `span` is that of the printed words, or None if they were not found."""

    span: Span | None
    before: str
    after: str
    instruction: Span


def find_offers(text: str, cite_map: CiteMap, record: object) -> list[Offer]:
    """Return the changes that a document's certificates make. Only a patent has any."""
    if not isinstance(record, ParsedPatent):
        return []
    return [
        Offer(it.printed, text[slice(*it.printed)] if it.printed else "", it.replacement, it.instruction)
        for it in find_changes(text, cite_map, [claim for claim, _ in record.claims])
    ]
