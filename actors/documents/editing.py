"""The command that edits a document's short name, exhibit number, date and kind."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from actors import doubts
from actors.documents import records
from actors.documents.assembly import MAX_HEAD_PAGES, running_heads
from actors.runtime.commands import authorise
from actors.runtime.compute import compute
from actors.runtime.kinds import RecordKind
from actors.runtime.services import Services
from domain.access.roles import Principal, Role
from domain.corrections.offers import Offer, find_offers
from domain.documents.kinds import RunningHeads
from domain.documents.states import DocumentState
from domain.errors import ErrorCode, Refusal
from domain.text.normalisation import check_name, content_hash
from domain.work import Step
from storage.ledger import corrections
from storage.ledger.change import Change
from storage.models import Document, PageContent, Text
from storage.queries.generations import of_current_generation, of_document


class _NewRecord(NamedTuple):
    """The record that was extracted for a document's new kind, and the text that it was extracted from.

    Extraction is slow, so it is done before the corpus is locked.
    """

    text: Text | None = None
    found: Any = None
    offers: Sequence[Offer] = ()


async def edit_document(
    services: Services,
    principal: Principal,
    id_: UUID | None,
    changes: Mapping[str, Any],
    version: int | None = None,
) -> Document:
    """Set any of a document's `short_name`, `exhibit`, `dated` and `kind`.

    A value of None undoes the edit, so that any value from the document's record applies again. The kind
    cannot be None. Changing the kind, as to PATENT, also extracts that kind's record from the text.
    """
    command = await authorise(services, principal, Role.REVIEWER, Document, id_)
    record_kind = services.kinds.get(changes["kind"]) if "kind" in changes else None
    new_record = await _read_record(services, record_kind, command.target) if record_kind else _NewRecord()

    async def apply(change: Change, document: Document) -> Document:
        _check_changes(document, changes)
        if record_kind and not await of_document(record_kind.model, document).exists():
            text = require_current_text(new_record.text, document)
            await record_kind.store(change, document, text, new_record.found)
            await corrections.update_offers(change, document, new_record.offers)
        await _apply_changes(change, document, changes)
        return document

    return await command.run(apply, version=version)


async def _read_record(services: Services, kind: RecordKind[Any], document: Document) -> _NewRecord:
    """Extract this kind's record from the document's text, unless it has such a record or has no text."""
    if await of_document(kind.model, document).exists() or not (text := await load_current_text(document.id)):
        return _NewRecord()
    size = (services, document.corpus_id, len(text.text))
    found = await compute(*size, kind.read, text.text, await load_running_heads(document))
    return _NewRecord(text, found, await compute(*size, find_offers, text.text, text.cite_map, found))


async def load_running_heads(document: Document) -> RunningHeads:
    """Load the running heads that a document's record is read with."""
    return running_heads(await PageContent.readings(document, MAX_HEAD_PAGES))


async def load_current_text(document_id: UUID | None) -> Text | None:
    """Load the text of a document's current generation, or return None if it has none.

    Call this before locking the corpus, and `require_current_text` once it is locked.
    """
    return (
        await Text.filter(of_current_generation(), document_id=document_id).first() if document_id else None
    )


def check_text_hash(document: Document, seen: str | None) -> None:
    """Refuse if the caller took offsets from a text with the hash `seen`, and the text has changed since."""
    if seen is not None and seen != document.text_hash:
        raise Refusal(
            ErrorCode.CONFLICT,
            f"The text of {document.filename} has changed, so its words may have moved. Look at it again.",
        )


def require_current_text(text: Text | None, document: Document) -> Text:
    """Return the text, or refuse if it is missing, or has been reprocessed or corrected since."""
    if text is None or text.generation != document.generation:
        raise Refusal(ErrorCode.CONFLICT, f"{document.filename} has just been reprocessed. Try again.")
    if content_hash(text.text) != document.text_hash:
        raise Refusal(ErrorCode.CONFLICT, f"{document.filename} has just been corrected. Try again.")
    return text


def _check_changes(document: Document, changes: Mapping[str, Any]) -> None:
    """Refuse invalid names, and a change of kind that the document is not ready for."""
    for name, what in (("short_name", "A short name"), ("exhibit", "An exhibit number")):
        if changes.get(name) is not None:
            check_name(what, changes[name])
    if "kind" in changes:
        check_not_reprocessing(document)
        if changes["kind"] is None or document.content_hash is None:
            raise Refusal(
                ErrorCode.INVALID,
                "The kind cannot be empty, or be set before the document's text has been read.",
            )


async def _apply_changes(change: Change, document: Document, changes: Mapping[str, Any]) -> None:
    """Save the changes, remember which fields a person has set, and record an EDITED event."""
    before = {name: str(getattr(document, name) or "") for name in changes}
    edited = {*document.edited, *changes} - {name for name, value in changes.items() if value is None}
    await change.update(document, **changes, edited=sorted(edited))
    await records.set_names_from_record(change, document)
    if "kind" in changes:
        await change.enqueue(Step.INDEX, document)
        await doubts.update_task(change, document)
    after = {name: str(getattr(document, name) or "") for name in changes}
    change.note(document, "EDITED", None, before=before, after=after)


def check_not_reprocessing(document: Document) -> None:
    if document.state is DocumentState.REPROCESSING:
        raise Refusal(ErrorCode.CONFLICT, f"{document.filename} is being reprocessed.")
