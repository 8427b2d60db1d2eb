"""The command by which a person corrects a field of a patent's record."""

from uuid import UUID

from actors import doubts
from actors.documents import records
from actors.documents.editing import check_not_reprocessing
from actors.runtime.commands import authorise
from actors.runtime.services import Services
from domain.access.roles import Principal, Role
from domain.errors import ErrorCode, Refusal
from domain.patents.record import Field, check_correction
from domain.review.actions import check_reason
from storage.ledger.change import Change
from storage.models import Document, Patent, Record


async def patent_of(document: Document) -> Patent:
    """Return a document's patent record. Refuse if the document has none, or is being reprocessed."""
    check_not_reprocessing(document)
    patent = await Record.of(document)
    if not isinstance(patent, Patent):
        what = f"is {document.kind}, not a patent" if document.content_hash else "has not been read"
        raise Refusal(ErrorCode.INVALID, f"{document.filename} {what}, and so has no record and no claims.")
    return patent


async def correct(
    services: Services,
    principal: Principal,
    document_id: UUID | None,
    field: Field,
    values: list[str] | None,
    reason: str,
    version: int | None = None,
) -> Document:
    """Override one field of a patent's record. `values=None` removes an earlier correction.

    A correction survives reprocessing.
    """
    command = await authorise(services, principal, Role.REVIEWER, Document, document_id)

    async def apply(change: Change, document: Document) -> Document:
        patent, why = await patent_of(document), check_reason(reason)
        before = patent.values(field, document)
        corrections = {name: each for name, each in document.corrections.items() if name != field}
        if values is not None:
            corrections[field] = {
                "values": check_correction(field, values),
                "by": change.cause.actor,
                "at": change.now.isoformat(),
            }
        await change.update(document, corrections=corrections)
        await records.set_names_from_record(change, document)
        await doubts.update_task(change, document)
        change.note(
            document,
            "RECORD_CORRECTED",
            why,
            field=field,
            before=before,
            after=patent.values(field, document),
        )
        return document

    return await command.run(apply, version=version)
