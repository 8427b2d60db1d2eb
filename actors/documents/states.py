"""Moves a document between states: through the pipeline's stages, to FAILED, and back to the start."""

from typing import Any

from actors.documents import unread
from domain.documents.jobs import MAX_ERROR_LENGTH
from domain.documents.states import DocumentState
from domain.errors import BadInput, PasswordRequired
from domain.text.normalisation import storable
from domain.work import PAGES_PER_RANGE, Step
from storage.ledger.change import Change
from storage.ledger.reprocessings import of_document
from storage.models import Document, Work
from storage.queue import work

NO_FAILURE: dict[str, Any] = {
    "error_message": None,
    "state_reason": None,
    "failed_step": None,
    "earlier_state": None,
    "locked": False,
}
"""The column values that clear a document's failure."""


async def reach_stage(
    change: Change, document: Document, stage: DocumentState, detail: dict[str, Any], **values: Any
) -> None:
    """Move a document to a pipeline stage, and set the columns in `values`.

    A document that is being reprocessed keeps its state, and the stage is recorded on its reprocessing.
    """
    if reprocessing := await of_document(document):
        await change.update(document, **values)
        await change.update(reprocessing, stage=stage)
        change.note(document, "STAGE_COMPLETED", None, stage=stage, **detail)
    else:
        await change.move(document, stage, detail=detail, **values)


async def start_reading(change: Change, document: Document) -> None:
    """Queue READ_PAGES for each range of the document's pages, or EXTRACT_TEXT if it has no pages."""
    for first in range(1, (document.page_count or 0) + 1, PAGES_PER_RANGE):
        await change.enqueue(Step.READ_PAGES, document, first)
    if not document.page_count:
        await change.enqueue(Step.EXTRACT_TEXT, document)


async def fail(change: Change, document: Document, fault: BadInput, step: Step | None = None) -> None:
    """Move a document to FAILED because of bad input, and record the step that found the problem."""
    await mark_failed(
        change,
        document,
        fault.about(document.filename),
        failed_step=step,
        locked=isinstance(fault, PasswordRequired),
    )


async def mark_failed(change: Change, document: Document, message: str, **values: Any) -> None:
    """Move a document to FAILED with this message, and remember its state so that a retry can resume."""
    message = storable(message)[:MAX_ERROR_LENGTH]
    failure: dict[str, Any] = {
        "error_message": message,
        "state_reason": message,
        "earlier_state": document.state,
    }
    await change.move(document, DocumentState.FAILED, message, **failure, **values)
    if document.content_hash is None:
        await unread.report_to_holders(change, document)


async def restart_ingestion(
    change: Change, document: Document, step: Step, reason: str, **values: Any
) -> None:
    """Move a FAILED document back to INGESTED, and queue `step`.

    This is for a document whose file was never opened, as when its download failed or it needed a password.
    """
    await change.move(document, DocumentState.INGESTED, reason, **(values | NO_FAILURE))
    await change.enqueue(step, document)


async def stop_work(change: Change, document: Document) -> None:
    """Cancel a document's queued steps, except indexing and embedding, so that its text stays searchable."""
    await change.cancel_work(Work.filter(entity_id=document.id).exclude(step__in=(Step.INDEX, Step.EMBED)))
    # No more images will be extracted, so the existing ones need not wait for them.
    await work.wake(Step.HASH, change.now, document_id=document.id)
    await change.enqueue(Step.RELEASE_CHECKS, change.corpus)


async def fail_at_step(change: Change, document: Document, fault: BadInput, step: Step) -> None:
    """Fail a document and stop its other work, unless it has failed already."""
    if document.state is not DocumentState.FAILED:
        await fail(change, document, fault, step)
        await stop_work(change, document)
