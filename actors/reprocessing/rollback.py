"""Aborts a reprocessing, or ends a failed one: its subject is FAILED, with its earlier results back."""

from typing import Any

from tortoise.expressions import Subquery

from actors.documents import records, same_text, states
from actors.figures import diagrams
from actors.runtime.tasks import close_tasks
from domain.audit.events import EntityKind
from domain.documents.jobs import LONGEST_ERROR
from domain.documents.states import DocumentState
from domain.errors import BadInput
from domain.figures.states import ImageState
from domain.text.normalisation import storable
from domain.work import Step
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Description, Document, Image, Reprocessing, Revision, Task, Work

Subject = Document | Image | Description


async def abort(change: Change, subject: Subject, reason: str) -> None:
    (run,) = await reprocessings.under_way(subject_id=subject.id)
    message = f"{change.cause.actor} aborted its reprocessing, and its earlier results stand: {reason}"
    await roll_back(change, run, message)


async def give_up_on_document(change: Change, row: Work, fault: BadInput) -> None:
    """Handle a document's step that has failed for good: roll back its reprocessing, or else fail it."""
    document = await Document.get(id=row.entity_id)
    if run := await reprocessings.of_document(document):
        await roll_back(change, run, f"{storable(fault.about(document.filename))} Its earlier results stand.")
    else:
        await states.fail_at_step(change, document, fault, row.step)


async def roll_back(change: Change, run: Reprocessing, message: str) -> None:
    """Make the subject FAILED with this message, put its earlier results back, and end the reprocessing."""
    message = message[:LONGEST_ERROR]
    if run.subject_kind is EntityKind.DOCUMENT:
        await _roll_back_document(change, run, message)
    elif run.subject_kind is EntityKind.IMAGE:
        await _roll_back_image(change, run, message)
    else:
        await diagrams.roll_back_description(change, run, message)


async def _roll_back_image(change: Change, run: Reprocessing, message: str) -> None:
    image = await Image.get(id=run.subject_id)
    await diagrams.advance(change, image, ImageState.FAILED, message, error_message=message, waiting_for=None)
    await change.cascade(image.document_id)
    await reprocessings.end_as_rolled_back(change, run, message)


async def _roll_back_document(change: Change, run: Reprocessing, message: str) -> None:
    document, saved = await Document.get(id=run.subject_id), run.saved
    discarded_hash = document.content_hash
    await change.cancel_work(Work.filter(entity_id=document.id).exclude(step=Step.INDEX))
    await archive_generation(change, document, document.generation, "Its reprocessing was rolled back.")
    failure: dict[str, Any] = {"error_message": message, "state_reason": message}
    await change.move(
        document, DocumentState.FAILED, message, {"generation": saved["generation"]}, **saved | failure
    )
    await records.set_names_from_record(change, document)
    await same_text.regroup(change, {discarded_hash, document.content_hash})
    await change.cascade(document.id)
    await reprocessings.end_as_rolled_back(change, run, message)


async def archive_generation(change: Change, document: Document, generation: int, reason: str) -> None:
    """Its rows stay, for lineage and old citations, but take no more part in anything."""
    images = Image.filter(document_id=document.id, generation=generation)
    await change.cancel_work(Work.filter(entity_id__in=Subquery(images.values("id"))))
    await close_tasks(change, Task.filter(document_id=document.id, generation=generation), reason)
    await diagrams.archive(change, await images, reason)
    await Revision.filter(subject_id=document.id, number=generation).update(archived_at=change.now)
    change.note(document, "ARCHIVED", reason, generation=generation)
