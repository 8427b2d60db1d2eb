"""Rolls back a reprocessing that failed or was aborted.

The document, image or description gets its earlier results back, and is left in the state FAILED.
"""

from typing import Any

from tortoise.expressions import Subquery

from actors.documents import records, same_text, states
from actors.figures import diagrams
from actors.runtime.tasks import close_tasks
from domain.audit.events import EntityKind
from domain.documents.jobs import MAX_ERROR_LENGTH
from domain.documents.states import DocumentState
from domain.errors import BadInput
from domain.figures.states import ImageState
from domain.text.normalisation import storable
from domain.work import Step
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Description, Document, Image, Reprocessing, Revision, Task, Work

Subject = Document | Image | Description
"""An entity that can be reprocessed."""


async def abort(change: Change, subject: Subject, reason: str) -> None:
    """Roll back the reprocessing of a document, an image or a description, at a person's request."""
    (reprocessing,) = await reprocessings.under_way(subject_id=subject.id)
    message = f"{change.cause.actor} aborted its reprocessing, and its earlier results are kept: {reason}"
    await roll_back(change, reprocessing, message)


async def give_up_on_document(change: Change, row: Work, fault: BadInput) -> None:
    """Handle a document's step that has failed for good.

    If the document is being reprocessed, roll that back. Otherwise fail the document and stop its work.
    """
    document = await Document.get(id=row.entity_id)
    if reprocessing := await reprocessings.of_document(document):
        await roll_back(
            change, reprocessing, f"{storable(fault.about(document.filename))} Its earlier results are kept."
        )
    else:
        await states.fail_at_step(change, document, fault, row.step)


async def roll_back(change: Change, reprocessing: Reprocessing, message: str) -> None:
    """End a reprocessing, restore its entity's earlier results, and fail the entity with this message."""
    message = message[:MAX_ERROR_LENGTH]
    if reprocessing.subject_kind is EntityKind.DOCUMENT:
        await _roll_back_document(change, reprocessing, message)
    elif reprocessing.subject_kind is EntityKind.IMAGE:
        await _roll_back_image(change, reprocessing, message)
    else:
        await diagrams.roll_back_description(change, reprocessing, message)


async def _roll_back_image(change: Change, reprocessing: Reprocessing, message: str) -> None:
    image = await Image.get(id=reprocessing.subject_id)
    await diagrams.move_image(
        change, image, ImageState.FAILED, message, error_message=message, waiting_for=None
    )
    await change.cascade(image.document_id)
    await reprocessings.end_as_rolled_back(change, reprocessing, message)


async def _roll_back_document(change: Change, reprocessing: Reprocessing, message: str) -> None:
    """Archive the document's new generation, and restore the columns that were saved at the start."""
    document, saved = await Document.get(id=reprocessing.subject_id), reprocessing.saved
    discarded_hash = document.content_hash
    await change.cancel_work(Work.filter(entity_id=document.id).exclude(step=Step.INDEX))
    await archive_generation(change, document, document.generation, "Its reprocessing was rolled back.")
    failure: dict[str, Any] = {"error_message": message, "state_reason": message}
    await change.move(
        document, DocumentState.FAILED, message, {"generation": saved["generation"]}, **saved | failure
    )
    await records.set_names_from_record(change, document)
    await same_text.update_duplicates(change, {discarded_hash, document.content_hash})
    await change.cascade(document.id)
    await reprocessings.end_as_rolled_back(change, reprocessing, message)


async def archive_generation(change: Change, document: Document, generation: int, reason: str) -> None:
    """Archive one generation of a document: cancel its images' work, close its tasks and archive its images.

    The rows are kept, for lineage and for old citations.
    """
    images = Image.filter(document_id=document.id, generation=generation, archived=False)
    await change.cancel_work(Work.filter(entity_id__in=Subquery(images.values("id"))))
    await close_tasks(change, Task.filter(document_id=document.id, generation=generation), reason)
    await diagrams.archive_images(change, await images, reason)
    await Revision.filter(subject_id=document.id, number=generation).update(archived_at=change.now)
    change.note(document, "ARCHIVED", reason, generation=generation)
