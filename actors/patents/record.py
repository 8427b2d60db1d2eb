"""Stores a patent's record, claims and parts. `KIND` registers this for documents of the kind PATENT."""

from collections.abc import Sequence
from typing import Any

from actors.runtime.kinds import RecordKind
from domain.audit.events import Relation
from domain.documents.citations import CiteMap
from domain.patents.reading import PatentReading, read_patent
from domain.text.spans import Span
from storage.database import insert
from storage.ledger.change import Change
from storage.models import Claim, Document, Glossary, Limitation, PartList, Patent, Text


def span_columns(text: str, cite_map: CiteMap, span: Span) -> dict[str, Any]:
    """The columns of a passage."""
    return {
        **span._asdict(),
        "text": text[span.start : span.end],
        "cite": cite_map.place(*span).stated(),
    }


async def store(change: Change, document: Document, stored: Text, read: PatentReading) -> None:
    text, cite_map = stored.text, stored.cite_map
    owner = document.as_owner()
    await Patent.create(
        **owner, read_facts=list(map(list, read.facts)), divisions=list(map(list, read.sections))
    )
    await Glossary.create(**owner, names={key: part.name for key, part in read.parts.items()})
    entries = {key: [part.name, list(map(list, part.mentions))] for key, part in read.parts.items()}
    await PartList.create(**owner, entries=entries)
    recut, claims, limitations = await _recut_before(document), [], []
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
        if kept := recut.get(claim.text):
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


async def _recut_before(document: Document) -> dict[str, Sequence[Span]]:
    """By a claim's text: the limitations that a person gave it in an earlier reading."""
    cuts: dict[str, Sequence[Span]] = {}
    for claim in await Claim.filter(document_id=document.id, is_recut=True).order_by("generation"):
        own = await Limitation.filter(claim_id=claim.id, current=True).order_by("position")
        cuts[claim.text] = [Span(each.start - claim.start, each.end - claim.start) for each in own]
    return cuts


KIND = RecordKind(Patent, read=read_patent, store=store)
