"""Ends a document's reprocessing: checks the new generation, and switches to it or rolls it back."""

from collections.abc import Sequence
from typing import Any

from tortoise.queryset import QuerySet

from actors import doubts
from actors.documents import same_text
from actors.documents.completion import apply_rules, image_progress, pause_notice
from actors.figures import descriptions, diagrams, images, tasks
from actors.reprocessing import rollback
from domain import completion
from domain.documents.notices import NoticeKind
from domain.documents.states import DocumentState
from domain.figures.states import IN_FLIGHT, DescriptionState, ImageState
from domain.reprocessing.states import ReprocessingStatus
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Description, Diagram, Document, Image, Notice, Page, Reprocessing
from storage.queries.generations import of_document


async def finish_if_done(change: Change, document: Document) -> None:
    """End a document's reprocessing if all its images are processed. Otherwise only update its progress.

    The new generation replaces the earlier one, unless it has lost its text or has more unreadable pages or
    failed images. In that case it is rolled back.
    """
    (reprocessing,) = await reprocessings.under_way(subject_id=document.id)
    progress = await image_progress(document)
    if reprocessing.stage is not DocumentState.IMAGES_EXTRACTED:
        return
    if any(image.in_flight or image.state in IN_FLIGHT for image in progress):
        reason = f"It is being reprocessed.{await pause_notice(document)}"
        await change.update(document, completion=float(completion.completion(progress)), state_reason=reason)
        return
    await _reapply_ignores(change, document)
    if regression := await _find_regression(document, reprocessing):
        await rollback.roll_back(
            change, reprocessing, f"The new revision of {document.filename} was rolled back: {regression}."
        )
        await document.refresh_from_db()
    else:
        await _switch_generation(change, document, reprocessing)
        await document.refresh_from_db()
        await apply_rules(change, document)


async def _reapply_ignores(change: Change, document: Document) -> None:
    """Ignore each failed image of the new generation if a person had ignored the same picture before.

    The step HASH normally carries that decision over, but a failed image has no fingerprint to match by.
    """
    failed = of_document(Image, document).filter(state=ImageState.FAILED, predecessor_id__isnull=False)
    for image in await failed:
        earlier = await Image.get(id=image.predecessor_id)
        if earlier.ignored_by and earlier.blob == image.blob:
            await images.ignore(change, image, earlier.ignored_reason or "", by=earlier.ignored_by)


async def _find_regression(document: Document, reprocessing: Reprocessing) -> str | None:
    """Return why the new generation is worse than the earlier one, or None if it is not.

    It is worse if it has lost its text, or has more unreadable pages or more failed images.
    """
    had_text = reprocessing.saved["chunk_count"]
    # If all the earlier text was hidden, a rollback would put it back into search.
    left_out = of_document(Notice, document).filter(kind=NoticeKind.HIDDEN_TEXT)
    if had_text and not document.chunk_count and not await left_out.exists():
        return "it now has no text"
    failures: dict[str, QuerySet[Any]] = {
        "pages could not be read": Page.filter(document_id=document.id, problem__isnull=False),
        "images failed": Image.filter(document_id=document.id, state=ImageState.FAILED),
    }
    for what, rows in failures.items():
        now, before = [
            await rows.filter(generation=each).count()
            for each in (document.generation, reprocessing.saved["generation"])
        ]
        if now > before:
            return f"{now} {what}, against {before} before"
    return None


async def _switch_generation(change: Change, document: Document, reprocessing: Reprocessing) -> None:
    """Put a document's new generation into use, archive the earlier one, and complete the reprocessing."""
    earlier, earlier_hash = reprocessing.saved["generation"], reprocessing.saved["content_hash"]
    successors = await of_document(Image, document).filter(inherits=True)
    inherited = await _transfer_diagrams(change, successors)
    await doubts.update_task(change, document)
    await rollback.archive_generation(change, document, earlier, "A new revision has replaced it.")
    for image, diagram in inherited:
        await diagram.refresh_from_db()
        draft = await Description.get_or_none(image_id=image.id, state=DescriptionState.DRAFT)
        if draft and image.state is ImageState.READY:
            await descriptions.adopt_or_archive(change, diagram, draft)
        elif diagram.description_id is None:
            # The description and the draft were both archived during the reprocessing.
            await diagrams.requeue_interpretation(change, diagram)
        await descriptions.update_reuse_task(change, diagram)
    await reprocessings.end(
        change, reprocessing, ReprocessingStatus.COMPLETED, f"Revision {document.generation} is in use."
    )
    await same_text.update_duplicates(change, {earlier_hash, document.content_hash})
    await change.cascade(document.id)


async def _transfer_diagrams(change: Change, successors: Sequence[Image]) -> list[tuple[Image, Diagram]]:
    """Make each unchanged image the canonical image of its diagram, if the image that it replaces was.

    Return the pairs of image and diagram for which this was done.
    """
    transferred = []
    for image in successors:
        diagram = await Diagram.get_or_none(canonical_id=image.predecessor_id, retired_at=None)
        if diagram and diagram.id == image.diagram_id and image.state is not ImageState.DUPLICATE_LINKED:
            await tasks.transfer_candidate(change, diagram.canonical_id, image)
            await diagrams.set_canonical_image(change, diagram, image)
            transferred.append((image, diagram))
    return transferred
