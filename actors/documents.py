"""A document's moves: through its stages, to FAILED, and to READY by a manager's word."""

from typing import Any

from actors import rollback
from domain.errors import BadInput, Locked
from domain.jobs import LONGEST_ERROR
from domain.states import DocumentState
from domain.text import storable
from domain.work import PAGES_IN_RANGE, Step
from storage import work
from storage.ledger import Change
from storage.models import Document, Reprocessing, Work

NO_FAILURE: dict[str, Any] = {
    "error_message": None,
    "state_reason": None,
    "failed_step": None,
    "earlier_state": None,
    "locked": False,
}


async def reprocessing_of(document: Document) -> Reprocessing | None:
    return next(iter(await rollback.under_way(subject_id=document.id)), None)


async def reach(
    change: Change, document: Document, stage: DocumentState, detail: dict[str, Any], **values: Any
) -> None:
    """A document that is being reprocessed passes the same stages, but keeps its state."""
    if run := await reprocessing_of(document):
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


async def force_ready(change: Change, document: Document, reason: str) -> None:
    override = {
        "by": change.cause.actor,
        "reason": reason,
        "at": change.now.isoformat(),
        "completion": document.completion,
    }
    detail = {"completion": document.completion}
    await change.move(document, DocumentState.READY, reason, detail, override=override)
    await change.enqueue(Step.EVALUATE, document)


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


async def give_up(change: Change, row: Work, fault: BadInput) -> None:
    document = await Document.get(id=row.entity_id)
    if run := await reprocessing_of(document):
        await rollback.undo(
            change, run, f"{storable(fault.about(document.filename))} Its earlier results stand."
        )
    elif document.state is not DocumentState.FAILED:
        await fail(change, document, fault, row.step)
        await stop_work(change, document)
