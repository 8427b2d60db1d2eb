"""Stores a patent's record, claims and parts, and keeps the names that its cites use in step with them."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from domain.audit import Relation
from domain.chunking import Span
from domain.citations import Signposts
from domain.kinds import DocumentKind
from domain.patents.reading import PatentReading
from domain.patents.record import Field, short_name_of
from storage.database import insert
from storage.ledger import Change
from storage.models import Cited, Claim, Document, Glossary, Limitation, PartList, Patent
from storage.searchable import of_document


def spanning(text: str, signposts: Signposts, span: Span) -> dict[str, Any]:
    """The columns of a passage."""
    return {
        **span._asdict(),
        "text": text[span.start : span.end],
        "cite": Cited.encode(signposts.place(*span)),
    }


async def record(
    change: Change, document: Document, text: str, signposts: Signposts, read: PatentReading
) -> None:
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
            **spanning(text, signposts, Span(found.start, found.end)),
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
            new_limitation(change, claim, at, spanning(text, signposts, span))
            for at, span in enumerate(spans)
        ]
    await insert(Claim, claims)
    await insert(Limitation, limitations)
    await name_from_record(change, document)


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


async def name_from_record(change: Change, document: Document) -> None:
    """What a person has set is let be."""
    patent = await of_document(Patent, document).first() if document.kind is DocumentKind.PATENT else None
    number, inventor, day = (
        patent.value(field, document) if patent else None
        for field in (Field.NUMBER, Field.INVENTOR, Field.PUBLICATION_DATE)
    )
    usual = {"short_name": short_name_of(number, inventor), "dated": date.fromisoformat(day) if day else None}
    unedited = {name: value for name, value in usual.items() if name not in document.edited}
    await change.update(document, **unedited)
