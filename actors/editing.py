"""A person's corrections to what is known of a document: its names, its record, and its limitations."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, TypeVar
from uuid import UUID

from actors import patents
from actors.charts import proposing
from actors.computing import compute
from actors.services import Services, caused_by
from domain.access import Principal, Role
from domain.actions import check_reason
from domain.chunking import Span
from domain.errors import ErrorCode, Refusal
from domain.kinds import DocumentKind
from domain.patents.limitations import between
from domain.patents.reading import PatentReading, read_patent
from domain.patents.record import Field, corrected
from domain.states import DocumentState, Trigger
from domain.text import check_name
from domain.work import Step
from storage.ledger import Change
from storage.models import Claim, Document, Entity, Evidence, Limitation, Patent, Text
from storage.searchable import of_current_generation, of_document

Row = TypeVar("Row", bound=Entity)
_Parsed = tuple[Text, PatentReading]


@asynccontextmanager
async def editing(
    services: Services, principal: Principal, model: type[Row], id_: UUID | None, version: int | None = None
) -> AsyncIterator[tuple[Change, Row]]:
    """A reviewer's change, and the entity as it is now that nobody else can change it."""
    found = await model.with_corpus(id_)
    principal.require(Role.REVIEWER, found.corpus.name)
    async with services.ledger.change(found.corpus_id, caused_by(principal, Trigger.MANUAL)) as change:
        entity = await model.with_corpus(id_)
        if version not in (None, getattr(entity, "version", None)):
            raise Refusal(ErrorCode.CONFLICT, "Somebody has changed it since you saw it. Look at it again.")
        yield change, entity


async def edit_document(
    services: Services,
    principal: Principal,
    id_: UUID | None,
    changes: Mapping[str, Any],
    version: int | None = None,
) -> Document:
    """Sets any of `short_name`, `exhibit`, `dated` and `kind`. None gives the record's value back."""
    parsed = await _parse(services, principal, id_) if changes.get("kind") is DocumentKind.PATENT else None
    async with editing(services, principal, Document, id_, version) as (change, document):
        return await _edit(change, document, changes, parsed)


async def _parse(services: Services, principal: Principal, id_: UUID | None) -> _Parsed | None:
    """Reads a document as a patent before any lock is taken, unless it has a record or has no text."""
    document = await Document.with_corpus(id_)
    principal.require(Role.REVIEWER, document.corpus.name)
    if await of_document(Patent, document).exists() or not (text := await current_text(id_)):
        return None
    return text, await compute(services, document.corpus_id, len(text.text), read_patent, text.text)


async def current_text(document_id: UUID | None) -> Text | None:
    """Loads a document's text before the lock is taken. Under the lock, pass it to `still_current`."""
    return (
        await Text.filter(of_current_generation(), document_id=document_id).first() if document_id else None
    )


def still_current(text: Text | None, document: Document) -> Text:
    """Returns the text, or refuses if the document has been read since it was loaded."""
    if text is None or text.generation != document.generation:
        raise Refusal(ErrorCode.CONFLICT, f"{document.filename} has just been read again. Try once more.")
    return text


async def text_around(limitation_id: UUID | None) -> Text | None:
    """Loads the text of a limitation's patent, for `split` and `merge`."""
    limitation = await Limitation.get_or_none(id=limitation_id) if limitation_id else None
    return await current_text(limitation.document_id) if limitation else None


async def _edit(
    change: Change, document: Document, changes: Mapping[str, Any], parsed: _Parsed | None
) -> Document:
    for name, what in (("short_name", "A short name"), ("exhibit", "An exhibit number")):
        if changes.get(name) is not None:
            check_name(what, changes[name])
    before = {name: str(getattr(document, name) or "") for name in changes}
    edited = {*document.edited, *changes} - {name for name, value in changes.items() if value is None}
    if "kind" in changes:
        await _set_kind(change, document, changes["kind"], parsed)
    await change.update(document, **changes, edited=sorted(edited))
    await patents.name_from_record(change, document)
    after = {name: str(getattr(document, name) or "") for name in changes}
    change.note(document, "EDITED", None, before=before, after=after)
    return document


async def _set_kind(
    change: Change, document: Document, kind: DocumentKind | None, parsed: _Parsed | None
) -> None:
    _check_steady(document)
    if kind is None or document.content_hash is None:
        raise Refusal(ErrorCode.INVALID, "Give a kind, once the document's text has been read.")
    if kind is DocumentKind.PATENT and not await of_document(Patent, document).exists():
        loaded, reading = parsed or (None, None)
        text = still_current(loaded, document)
        assert reading, "a text that was loaded was also parsed"
        await patents.record(change, document, text.text, text.signposts, reading)
    await change.enqueue(Step.INDEX, document)


async def patent_of(document: Document) -> Patent:
    _check_steady(document)
    patent = await of_document(Patent, document).first()
    if patent is None or document.kind is not DocumentKind.PATENT:
        what = f"is {document.kind}, not a patent" if document.content_hash else "has not been read"
        raise Refusal(ErrorCode.INVALID, f"{document.filename} {what}, and so has no record and no claims.")
    return patent


async def correct(
    change: Change, document: Document, field: Field, values: list[str] | None, reason: str
) -> Document:
    """None takes an earlier correction back. A correction outlasts reprocessing."""
    patent, reason = await patent_of(document), check_reason(reason)
    before = patent.values(field, document)
    corrections = {name: each for name, each in document.corrections.items() if name != field}
    if values is not None:
        corrections[field] = {
            "values": corrected(field, values),
            "by": change.cause.actor,
            "at": change.now.isoformat(),
        }
    await change.update(document, corrections=corrections)
    await patents.name_from_record(change, document)
    change.note(
        document, "RECORD_CORRECTED", reason, field=field, before=before, after=patent.values(field, document)
    )
    return document


async def split(change: Change, limitation: Limitation, loaded: Text | None, at: int) -> Claim:
    """The first part keeps its id and its evidence. Charts get proposals for the second."""
    claim, text, own = await _claim_of(limitation, loaded)
    cut = limitation.start + at
    is_within = 0 < at < len(limitation.text) and not limitation.text[at - 1 : at + 1].encode().isalnum()
    spans = between(text.text, limitation.start, limitation.end, [cut]) if is_within else []
    if len(spans) < 2:
        raise Refusal(ErrorCode.INVALID, "Split it between two words, with some on each side.")
    first, second = (patents.spanning(text.text, text.signposts, span) for span in spans)
    await limitation.update_from_dict(first).save()
    added = patents.new_limitation(change, claim, limitation.position + 1, second)
    await added.save()
    change.note(claim, "LIMITATION_SPLIT", None, limitation=limitation.label, at=at)
    await _renumber(claim, [*own[: limitation.position], limitation, added, *own[limitation.position + 1 :]])
    await proposing.follow_claim(change, claim)
    return claim


async def merge(change: Change, limitation: Limitation, loaded: Text | None) -> Claim:
    """It takes in the next one, with that one's evidence and notes."""
    claim, text, own = await _claim_of(limitation, loaded)
    if limitation.position + 1 == len(own):
        raise Refusal(ErrorCode.INVALID, f"{limitation.label} is the last of its claim, so none follows it.")
    following = own.pop(limitation.position + 1)
    joined = patents.spanning(text.text, text.signposts, Span(limitation.start, following.end))
    await limitation.update_from_dict(joined).save()
    await Limitation.filter(id=following.id).update(current=False)
    await Evidence.filter(limitation_id=following.id).update(limitation_id=limitation.id)
    change.note(claim, "LIMITATIONS_MERGED", None, limitations=[limitation.label, following.label])
    await _renumber(claim, own)
    await proposing.pass_notes(change, claim, following, limitation)
    return claim


async def _claim_of(limitation: Limitation, loaded: Text | None) -> tuple[Claim, Text, list[Limitation]]:
    document = await Document.get(id=limitation.document_id)
    await patent_of(document)
    if not limitation.current or limitation.generation != document.generation:
        raise Refusal(
            ErrorCode.CONFLICT, "That limitation has been merged, or its patent has been read again."
        )
    own = await Limitation.filter(claim_id=limitation.claim_id, current=True).order_by("position")
    return await Claim.get(id=limitation.claim_id), still_current(loaded, document), own


async def _renumber(claim: Claim, limitations: list[Limitation]) -> None:
    await Claim.filter(id=claim.id).update(is_recut=True)
    for position, each in enumerate(limitations):
        await Limitation.filter(id=each.id).update(position=position)


def _check_steady(document: Document) -> None:
    if document.state is DocumentState.REPROCESSING:
        raise Refusal(ErrorCode.CONFLICT, f"{document.filename} is being reprocessed.")
