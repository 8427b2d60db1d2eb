"""A document's moves: through its stages, to FAILED, and to READY by a manager's word."""

from typing import Any

from domain.documents.jobs import LONGEST_ERROR
from domain.documents.states import DocumentState
from domain.errors import BadInput, Locked
from domain.text.normalisation import storable
from domain.work import PAGES_IN_RANGE, Step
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


async def reach_stage(
    change: Change, document: Document, stage: DocumentState, detail: dict[str, Any], **values: Any
) -> None:
    """A document that is being reprocessed passes the same stages, but keeps its state."""
    if run := await of_document(document):
        await change.update(document, **values)
        await change.update(run, stage=stage)
        change.note(document, "STAGE_COMPLETED", None, stage=stage, **detail)
    else:
        await change.move(document, stage, detail=detail, **values)


async def start_reading(change: Change, document: Document) -> None:
    for first in range(1, (document.page_count or 0) + 1, PAGES_IN_RANGE):
        await change.enqueue(Step.READ_PAGES, document, first)
    if not document.page_count:
        await change.enqueue(Step.EXTRACT_TEXT, document)


async def fail(change: Change, document: Document, fault: BadInput, step: Step | None = None) -> None:
    await mark_failed(
        change, document, fault.about(document.filename), failed_step=step, locked=isinstance(fault, Locked)
    )


async def mark_failed(change: Change, document: Document, message: str, **values: Any) -> None:
    message = storable(message)[:LONGEST_ERROR]
    why: dict[str, Any] = {"error_message": message, "state_reason": message, "earlier_state": document.state}
    await change.move(document, DocumentState.FAILED, message, **why, **values)


async def start_again(change: Change, document: Document, step: Step, reason: str, **values: Any) -> None:
    """For a document that failed before it was opened."""
    await change.move(document, DocumentState.INGESTED, reason, **(values | NO_FAILURE))
    await change.enqueue(step, document)


async def stop_work(change: Change, document: Document) -> None:
    """Text that has been read stays searchable, so its indexing goes on."""
    await change.cancel_work(Work.filter(entity_id=document.id).exclude(step__in=(Step.INDEX, Step.EMBED)))
    await work.wake(Step.HASH, change.now, document_id=document.id)  # No more images are coming.
    await change.enqueue(Step.RELEASE_CHECKS, change.corpus)


async def fail_at_step(change: Change, document: Document, fault: BadInput, step: Step) -> None:
    """Fail a document and stop its other work, unless it has failed already."""
    if document.state is not DocumentState.FAILED:
        await fail(change, document, fault, step)
        await stop_work(change, document)
