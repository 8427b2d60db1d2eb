"""Cancels the unfinished work of a document or a job."""

from actors.documents import states
from actors.figures import diagrams
from actors.reprocessing import rollback
from actors.runtime.tasks import close_tasks
from domain.audit.events import Cause
from domain.documents.states import DocumentState
from domain.figures.states import IN_FLIGHT, ImageState
from domain.review.tasks import TaskType
from storage.ledger import reprocessings
from storage.ledger.change import Change, Ledger
from storage.models import Document, Image, Job, Task
from storage.queries.generations import of_document

_UNFINISHED = {*IN_FLIGHT, ImageState.BLOCKED, ImageState.NEEDS_HITL} - {ImageState.REPROCESSING}


async def record_job_cancelled(change: Change, job: Job, reason: str) -> None:
    """Record that a job was cancelled. `cancel_documents` then stops its work."""
    change.note(job, "CANCELLED", reason)


async def cancel_documents(ledger: Ledger, cause: Cause, job: Job, reason: str) -> None:
    """Cancel a job's unsettled documents, each in its own transaction.

    Documents that have failed or are being reprocessed are skipped.
    """
    # Filtering by `job_id` leaves out documents that an earlier job created and this one only sent again.
    unsettled = Document.filter(job_id=job.id, settled=False)
    running = unsettled.exclude(state__in=(DocumentState.FAILED, DocumentState.REPROCESSING))
    for (id_,) in await running.order_by("seq").values_list("id"):
        async with ledger.change(job.corpus_id, cause) as change:
            if document := await running.get_or_none(id=id_):
                await cancel_document(change, document, reason)


async def cancel_document(change: Change, document: Document, reason: str) -> None:
    """Fail a document and its unfinished images, and stop their work. Finished results stay searchable.

    Any reprocessing of its images or descriptions is rolled back, and the tasks about its pages are closed.
    """
    message = f"{document.filename} was cancelled by {change.cause.actor}: {reason}"
    await states.mark_failed(change, document, message)
    await states.stop_work(change, document)
    for reprocessing in await reprocessings.under_way(document_id=document.id):
        await rollback.roll_back(change, reprocessing, message)
    about_pages = Task.filter(document_id=document.id, image_id=None).exclude(type=TaskType.VERIFY_WORDS)
    await close_tasks(change, about_pages, "The document was cancelled.")
    # Query again each time, since an image that leaves its diagram may cause another to be promoted.
    while image := await of_document(Image, document).filter(state__in=_UNFINISHED).order_by("seq").first():
        await diagrams.withdraw_image(change, image, ImageState.FAILED, message, error_message=message)
