"""Stores a patent's record, its claims, and the parts that its text names with reference numerals.

`KIND` plugs this module into the pipeline for documents of the kind PATENT.
"""

from collections.abc import Sequence
from typing import Any

from actors.runtime.kinds import RecordKind
from domain.audit.events import Relation
from domain.documents.citations import CiteMap
from domain.patents.reading import ParsedPatent, find_named_parts, read_patent
from domain.text.spans import Span
from storage.database import insert
from storage.ledger.change import Change
from storage.models import Claim, Document, Glossary, Limitation, PartList, Patent, Text


def span_columns(text: str, cite_map: CiteMap, span: Span) -> dict[str, Any]:
    """Return the column values of a passage row for a span: its offsets, text and cite."""
    return {
        **span._asdict(),
        "text": text[span.start : span.end],
        "cite": cite_map.place(*span).stated(),
    }


async def store(change: Change, document: Document, stored: Text, read: ParsedPatent) -> None:
    """Store what was read from a patent's text: its record, numbered parts, claims and limitations.

    A claim whose text is unchanged keeps the limitations that a person split or merged in an earlier
    revision.
    """
    text, cite_map = stored.text, stored.cite_map
    owner = document.as_owner()
    await Patent.create(
        **owner,
        read_facts=list(map(list, read.facts)),
        divisions=list(map(list, read.sections)),
        discrepancies=list(read.discrepancies),
    )
    await Glossary.create(**owner, names={key: part.name for key, part in read.parts.items()})
    entries = {key: [part.name, list(map(list, part.mentions))] for key, part in read.parts.items()}
    await PartList.create(**owner, entries=entries)
    edited, claims, limitations = await _edited_limitations(document), [], []
    for position, (found, spans) in enumerate(read.claims):
        claim = Claim(
            **owner,
            **span_columns(text, cite_map, Span(found.start, found.end)),
            position=position,
            number=found.number,
            status=found.status,
            depends_on=list(found.depends_on),
            created_at=change.now,
        )
        if kept := edited.get(claim.text):
            claim.is_recut = True
            spans = [Span(claim.start + start, claim.start + end) for start, end in kept]
        change.link(document, Relation.EXTRACTED, claim)
        claims.append(claim)
        limitations += [
            new_limitation(change, claim, at, span_columns(text, cite_map, span))
            for at, span in enumerate(spans)
        ]
    await insert(Claim, claims)
    await insert(Limitation, limitations)


def new_limitation(change: Change, claim: Claim, position: int, columns: dict[str, Any]) -> Limitation:
    """Build a limitation of a claim and record its lineage. The caller saves the row."""
    owner = {"corpus_id": claim.corpus_id, "document_id": claim.document_id, "generation": claim.generation}
    limitation = Limitation(
        **owner,
        **columns,
        claim_id=claim.id,
        claim_number=claim.number,
        position=position,
        created_at=change.now,
    )
    change.link(claim, Relation.EXTRACTED, limitation)
    return limitation


async def _edited_limitations(document: Document) -> dict[str, Sequence[Span]]:
    """Return the limitation spans of each claim whose limitations a person split or merged in any revision.

    The keys are the claims' texts, and each span is relative to the start of its claim.
    """
    spans: dict[str, Sequence[Span]] = {}
    for claim in await Claim.filter(document_id=document.id, is_recut=True).order_by("generation"):
        limitations = await Limitation.filter(claim_id=claim.id, current=True).order_by("position")
        spans[claim.text] = [Span(each.start - claim.start, each.end - claim.start) for each in limitations]
    return spans


KIND = RecordKind(Patent, read=read_patent, store=store, named_parts=find_named_parts)
