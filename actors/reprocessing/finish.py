"""The end of a document's reprocessing: its new reading is checked, and takes the earlier one's place."""

from collections.abc import Sequence
from typing import Any

from tortoise.queryset import QuerySet

from actors.documents import same_text
from actors.documents.completion import apply_rules, image_progress, pause_notice
from actors.figures import descriptions, diagrams, images, tasks
from actors.reprocessing import rollback
from domain import completion
from domain.documents.states import DocumentState
from domain.figures.states import IN_FLIGHT, DescriptionState, ImageState
from domain.reprocessing.states import ReprocessingStatus
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Description, Diagram, Document, Image, Page, Reprocessing
from storage.queries.generations import of_document


async def finish_if_done(change: Change, document: Document) -> None:
    (run,) = await reprocessings.under_way(subject_id=document.id)
    images = await image_progress(document)
    if run.stage is not DocumentState.IMAGES_EXTRACTED:
        return
    if any(image.in_flight or image.state in IN_FLIGHT for image in images):
        reason = f"It is being read again.{await pause_notice(document)}"
        await change.update(document, completion=float(completion.completion(images)), state_reason=reason)
        return
    await ignore_as_before(change, document)
    if fault := await fault_in(document, run):
        await rollback.roll_back(
            change, run, f"The new reading of {document.filename} was rolled back: {fault}."
        )
        await document.refresh_from_db()
    else:
        await switch(change, document, run)
        await document.refresh_from_db()
        await apply_rules(change, document)


async def ignore_as_before(change: Change, document: Document) -> None:
    """A picture that has failed again has no fingerprint by which to take over a person's decision."""
    failed = of_document(Image, document).filter(state=ImageState.FAILED, predecessor_id__isnull=False)
    for image in await failed:
        earlier = await Image.get(id=image.predecessor_id)
        if earlier.ignored_by and earlier.blob == image.blob:
            await images.ignore(change, image, earlier.ignored_reason or "", by=earlier.ignored_by)


async def fault_in(document: Document, run: Reprocessing) -> str | None:
    """Why the new reading is worse than the earlier one, if it plainly is."""
    if run.saved["chunk_count"] and not document.chunk_count:
        return "it now has no text"
    failures: dict[str, QuerySet[Any]] = {
        "pages could not be read": Page.filter(document_id=document.id, problem__isnull=False),
        "images failed": Image.filter(document_id=document.id, state=ImageState.FAILED),
    }
    for what, rows in failures.items():
        now, before = [
            await rows.filter(generation=each).count()
            for each in (document.generation, run.saved["generation"])
        ]
        if now > before:
            return f"{now} {what}, against {before} before"
    return None


async def switch(change: Change, document: Document, run: Reprocessing) -> None:
    earlier, earlier_hash = run.saved["generation"], run.saved["content_hash"]
    successors = await of_document(Image, document).filter(inherits=True)
    inherited = await _pass_on_diagrams(change, successors)
    await rollback.archive_generation(change, document, earlier, "A new reading has taken its place.")
    for image, diagram in inherited:
        await diagram.refresh_from_db()
        draft = await Description.get_or_none(image_id=image.id, state=DescriptionState.DRAFT)
        if draft and image.state is ImageState.READY:
            await descriptions.offer(change, diagram, draft)
        elif diagram.description_id is None:  # Withdrawn, with the draft, while the document was read again.
            await diagrams.describe_again(change, diagram)
        await descriptions.ask_if_reused(change, diagram)
    await reprocessings.end(
        change, run, ReprocessingStatus.COMPLETED, f"Reading {document.generation} is in use."
    )
    await same_text.regroup(change, {earlier_hash, document.content_hash})
    await change.cascade(document.id)


async def _pass_on_diagrams(change: Change, successors: Sequence[Image]) -> list[tuple[Image, Diagram]]:
    passed = []
    for image in successors:
        diagram = await Diagram.get_or_none(canonical_id=image.predecessor_id, retired_at=None)
        if diagram and diagram.id == image.diagram_id and image.state is not ImageState.DUPLICATE_LINKED:
            await tasks.pass_candidacy(change, diagram.canonical_id, image)
            await diagrams.point_at(change, diagram, image)
            passed.append((image, diagram))
    return passed
