"""Reads a document's records again from its corrected text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from domain.corrections.layout import corrected_cite_map
from domain.corrections.offers import Offer, find_offers
from domain.documents.citations import CiteMap, NamedParts
from domain.documents.kinds import DocumentKind, RecordReader, RunningHeads
from domain.text.edits import Edits

RecordReaders = Mapping[DocumentKind, tuple[RecordReader[Any], Callable[[Any], NamedParts] | None]]
"""For each kind that has a record, the functions that read it and that find the parts which it names."""


@dataclass(frozen=True, slots=True)
class Rereading:
    """The cite map of a text, its record of each kind, and the changes that its certificates make."""

    cite_map: CiteMap
    records: dict[DocumentKind, Any]
    offers: list[Offer]


def reread(
    text: str, heads: RunningHeads, as_read: CiteMap, edits: Edits, readers: RecordReaders
) -> Rereading:
    """Read a text that `edits` have corrected. `as_read` is the cite map that it had without them."""
    records = {kind: read(text, heads) for kind, (read, _) in readers.items()}
    named = (find(records[kind]) for kind, (_, find) in readers.items() if find)
    cite_map = corrected_cite_map(as_read, edits, next(named, NamedParts()))
    offers = [offer for record in records.values() for offer in find_offers(text, cite_map, record)]
    return Rereading(cite_map, records, offers)
