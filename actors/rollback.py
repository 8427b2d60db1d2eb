"""How reprocessing ends, and above all how it ends badly: FAILED, with the earlier results back in place."""

from typing import Any

from tortoise.expressions import Subquery

from actors import descriptions, diagrams, identity, patents, tasks
from domain.audit import EntityKind
from domain.jobs import LONGEST_ERROR
from domain.states import UNDER_WAY, DescriptionState, DocumentState, ImageState, ReprocessingStatus, Trigger
from domain.work import Step
from storage.ledger import Change
from storage.models import Description, Diagram, Document, Image, Reprocessing, Revision, Task, Work


async def under_way(**which: Any) -> list[Reprocessing]:
    return await Reprocessing.filter(state__in=UNDER_WAY, **which).order_by("seq")


async def end(change: Change, run: Reprocessing, status: ReprocessingStatus, outcome: str) -> None:
    await change.move(run, status, outcome, outcome=outcome, ended_at=change.now, waiting_for=None, saved={})
    await change.cancel_work(Work.filter(entity_id=run.id))


async def undo(change: Change, run: Reprocessing, message: str) -> None:
    message = message[:LONGEST_ERROR]
    if run.subject_kind is EntityKind.DOCUMENT:
        await _undo_document(change, await Document.get(id=run.subject_id), run.saved, message)
    elif run.subject_kind is EntityKind.IMAGE:
        image = await Image.get(id=run.subject_id)
        await diagrams.advance(
            change, image, ImageState.FAILED, message, error_message=message, waiting_for=None
        )
        await change.cascade(image.document_id)
    else:
        description = await Description.get(id=run.subject_id)
        await change.move(description, DescriptionState.FAILED, message)
        await release(change, await Diagram.get(id=description.diagram_id))
    aborted = change.cause.trigger is not Trigger.AUTOMATIC
    await end(change, run, ReprocessingStatus.ABORTED if aborted else ReprocessingStatus.FAILED, message)


async def release(change: Change, diagram: Diagram) -> None:
    """After its description was reprocessed: back into the index, and the images that waited go on."""
    await descriptions.stir(change, diagram, cascade=True)
    for image in await Image.filter(awaited_id=diagram.id, archived=False):
        await diagrams.check_again(
            change, image, "The description is no longer being reprocessed.", automatic=True
        )


async def _undo_document(change: Change, document: Document, saved: dict[str, Any], message: str) -> None:
    discarded_hash = document.content_hash
    await change.cancel_work(Work.filter(entity_id=document.id).exclude(step=Step.INDEX))
    await archive_generation(change, document, document.generation, "Its reprocessing was rolled back.")
    failure: dict[str, Any] = {"error_message": message, "state_reason": message}
    await change.move(
        document, DocumentState.FAILED, message, {"generation": saved["generation"]}, **saved | failure
    )
    await patents.name_from_record(change, document)
    await identity.regroup(change, {discarded_hash, document.content_hash})
    await change.cascade(document.id)


async def archive_generation(change: Change, document: Document, generation: int, reason: str) -> None:
    """Its rows stay, for lineage and old citations, but take no more part in anything."""
    images = Image.filter(document_id=document.id, generation=generation)
    await change.cancel_work(Work.filter(entity_id__in=Subquery(images.values("id"))))
    await tasks.close(change, Task.filter(document_id=document.id, generation=generation), reason)
    await diagrams.archive(change, await images, reason)
    await Revision.filter(subject_id=document.id, number=generation).update(archived_at=change.now)
    change.note(document, "ARCHIVED", reason, generation=generation)
