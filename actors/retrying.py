"""Stopping work, and the administrative way out of FAILED."""

from actors import descriptions, diagrams, documents, rollback, tasks
from actors.charts import proposing
from actors.graph import runs
from domain.audit import Cause
from domain.states import IN_FLIGHT, READING, DescriptionState, DocumentState, ImageState
from domain.work import Step
from storage.ledger import Change, Ledger
from storage.models import Chart, Description, Diagram, Document, GraphRun, Image, Job, Task
from storage.searchable import of_document

_UNFINISHED = {*IN_FLIGHT, ImageState.BLOCKED, ImageState.NEEDS_HITL} - {ImageState.REPROCESSING}


async def cancel(change: Change, subject: Document | Job | GraphRun, reason: str) -> None:
    if isinstance(subject, GraphRun):
        await runs.cancel(change, subject, reason)
        return
    if isinstance(subject, Document):
        await _cancel_document(change, subject, reason)
        return
    change.note(subject, "CANCELLED", reason)  # `cancel_documents` does the rest.


async def cancel_documents(ledger: Ledger, cause: Cause, job: Job, reason: str) -> None:
    """Cancel a job's unsettled documents, each in a transaction of its own."""
    # Not those that an earlier job brought, and that this one only named again.
    unsettled = Document.filter(job_id=job.id, settled=False)
    running = unsettled.exclude(state__in=(DocumentState.FAILED, DocumentState.REPROCESSING))
    for (id_,) in await running.order_by("seq").values_list("id"):
        async with ledger.change(job.corpus_id, cause) as change:
            if document := await running.get_or_none(id=id_):
                await _cancel_document(change, document, reason)


async def _cancel_document(change: Change, document: Document, reason: str) -> None:
    """What is finished stays, and stays searchable."""
    message = f"{document.filename} was cancelled by {change.cause.actor}: {reason}"
    await documents.mark_failed(change, document, message)
    await documents.stop_work(change, document)
    for run in await rollback.under_way(document_id=document.id):
        await rollback.undo(change, run, message)
    about_pages = Task.filter(document_id=document.id, image_id=None)
    await tasks.close(change, about_pages, "The document was cancelled.")
    # One at a time, since each that leaves its diagram may pass it to another.
    while image := await of_document(Image, document).filter(state__in=_UNFINISHED).order_by("seq").first():
        await diagrams.take_out(change, image, ImageState.FAILED, message, error_message=message)


async def retry(change: Change, subject: Document | Image | Description | Chart, reason: str) -> None:
    if isinstance(subject, Document):
        await _retry_document(change, subject, reason)
    elif isinstance(subject, Image):
        await _retry_image(change, subject, reason)
    elif isinstance(subject, Chart):
        await proposing.start(change, subject, reason)
    else:
        await change.move(subject, DescriptionState.READY, reason)


async def _retry_document(change: Change, document: Document, reason: str) -> None:
    state = document.earlier_state or DocumentState.INGESTED
    await change.move(document, state, reason, **documents.NO_FAILURE)
    if state is DocumentState.INGESTED:
        await change.enqueue(Step.INSPECT if document.blob else Step.FETCH, document)
    elif state is DocumentState.NORMALIZED:
        await documents.start_reading(change, document)
    else:
        await tasks.ask_about_unread_pages(change, document)
        await change.enqueue(Step.EXTRACT_IMAGES if state in READING else Step.EVALUATE, document)
    for image in await of_document(Image, document).filter(state=ImageState.FAILED, blob__isnull=False):
        await _retry_image(change, await Image.get(id=image.id), reason)


async def _retry_image(change: Change, image: Image, reason: str) -> None:
    """One whose reprocessing was rolled back returns to its earlier state. Any other resumes."""
    cleared = {"error_message": None, "earlier_state": None}
    diagram = await Diagram.get_or_none(id=image.diagram_id) if image.diagram_id else None
    if diagram and diagram.canonical_id != image.id:
        await diagrams.advance(change, image, ImageState.DUPLICATE_LINKED, reason, **cleared)
    elif diagram and diagram.description_id:
        await diagrams.advance(change, image, ImageState.READY, reason, **cleared)
        await descriptions.ask_if_reused(change, diagram)
    elif diagram:
        await change.update(image, **cleared)
        await diagrams.make_canonical(change, image, diagram, reason, automatic=False)
    elif image.earlier_state is ImageState.IGNORED:
        await diagrams.advance(change, image, ImageState.IGNORED, reason, **cleared)
    elif image.perceptual_hash:
        await diagrams.check_again(change, image, reason, **cleared)
    else:
        await diagrams.advance(change, image, ImageState.IMAGE_EXTRACTED, reason, **cleared)
        await change.enqueue(Step.HASH, image)
