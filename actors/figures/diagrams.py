"""Links images to the diagrams of a corpus's registry, and repairs a diagram when an image leaves it."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from tortoise.expressions import Subquery

from actors.figures import descriptions, same_drawing, tasks
from domain.audit.events import Relation
from domain.documents.states import DocumentState
from domain.figures.states import DescriptionState, ImageState
from domain.review.states import TaskStatus
from domain.work import Step
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Comparison, Description, Diagram, Image, Parting, Reprocessing, Task, Work
from storage.queue import work

_NO_MATCH: dict[str, Any] = {
    "similarity": None,
    "comparison_id": None,
    "awaited_id": None,
    "waiting_for": None,
}
"""The column values that clear an image's duplicate match, and whatever it was waiting for."""
_OUTDATED_REASON = "The drawing that the description was made from has left the diagram."


async def wake_waiting_checks(change: Change, image: Image) -> None:
    """Wake the duplicate checks of the similar images that were waiting for this image to be checked."""
    waiting = Subquery(Image.filter(awaited_id=image.id).values("id"))
    await work.wake(Step.CHECK, change.now, entity_id__in=waiting)


async def move_image(
    change: Change, image: Image, target: ImageState, reason: str | None = None, **values: Any
) -> None:
    """Move an image to a new state, and queue EVALUATE so that its document's state follows."""
    await change.move(image, target, reason, **values)
    await change.enqueue_for_document(Step.EVALUATE, image.document_id)


async def create_or_revive_diagram(change: Change, image: Image) -> Diagram:
    """Add a diagram for this image to the registry, and return it.

    If the image was once the canonical image of a diagram that has been retired, that diagram is reused.
    """
    corpus = change.corpus
    corpus.registry_size += 1
    await corpus.save(update_fields=("registry_size",))
    # Reviving keeps the descriptions that people wrote. The new serial makes duplicate checks see it again.
    if retired := await Diagram.filter(canonical_id=image.id, retired_at__isnull=False).first():
        await retired.update_from_dict({"retired_at": None, "serial": corpus.registry_size}).save()
        change.note(retired, "REVIVED", "Its image is in use again.")
        return retired
    perceptual_hash, embedding = image.shortlist_key
    diagram = await Diagram.create(
        corpus_id=corpus.id,
        created_at=change.now,
        serial=corpus.registry_size,
        canonical_id=image.id,
        perceptual_hash=perceptual_hash,
        embedding=embedding,
    )
    change.link(image, Relation.CANONICAL, diagram)
    return diagram


async def register_as_new(change: Change, image: Image, reason: str, *, automatic: bool = True) -> None:
    """Register an image as the canonical image of a diagram of its own.

    Images with identical pixels that were waiting for a decision are checked again.
    """
    await make_canonical(
        change, image, await create_or_revive_diagram(change, image), reason, automatic=automatic
    )
    await recheck_identical_images(change, image)


async def set_canonical_image(change: Change, diagram: Diagram, image: Image) -> None:
    """Record which image is a diagram's canonical one, without changing that image's state."""
    if diagram.canonical_id != image.id:
        diagram.canonical_id = image.id
        await diagram.save(update_fields=("canonical_id",))
        change.link(image, Relation.CANONICAL, diagram)


async def link_duplicate(
    change: Change, image: Image, diagram: Diagram, comparison: Comparison, reason: str | None
) -> None:
    """Link an image to an existing diagram as a duplicate, and record the comparison that justifies it.

    The image's document is reindexed, and a task may be opened to approve the shared description. Images with
    identical pixels that were waiting for a decision are checked again.
    """
    await move_image(
        change,
        image,
        ImageState.DUPLICATE_LINKED,
        reason,
        detail={
            "diagram": str(diagram.id),
            "canonical": str(diagram.canonical_id),
            "similarity": comparison.similarity,
        },
        diagram_id=diagram.id,
        similarity=comparison.similarity,
        comparison_id=comparison.id,
    )
    change.link(image, Relation.DUPLICATE, diagram)
    await change.enqueue_for_document(Step.INDEX, image.document_id)
    await descriptions.update_reuse_task(change, diagram)
    await recheck_identical_images(change, image)


async def relink_copy(change: Change, copy: Image, image: Image) -> None:
    """Move the duplicate `copy` to the diagram of `image`.

    `image` has just been unlinked and given a diagram of its own, and `copy` shows the same drawing.
    """
    exact = {"similarity": 1.0, "comparison_id": None} if copy.pixel_hash == image.pixel_hash else {}
    await change.update(copy, diagram_id=image.diagram_id, **exact)
    change.note(copy, "RELINKED", f"It shows the same drawing as the image {image.id}, which was unlinked.")
    change.link(copy, Relation.DUPLICATE, await Diagram.get(id=image.diagram_id))
    for step in (Step.INDEX, Step.EVALUATE):
        await change.enqueue_for_document(step, copy.document_id)


async def mark_different(change: Change, one: Image, other: Image) -> None:
    """Record that two images show different drawings, so that duplicate checks never link them."""
    await Parting.bulk_create(
        Parting(
            corpus_id=change.corpus.id,
            image_id=a.id,
            pixel_hash=a.pixel_hash,
            other_id=b.id,
            other_hash=b.pixel_hash,
        )
        for a, b in ((one, other), (other, one))
    )


async def requeue_check(change: Change, image: Image, reason: str | None, **values: Any) -> None:
    """Return an image to HASHED, and queue its duplicate check again."""
    await move_image(change, image, ImageState.HASHED, reason, **_NO_MATCH, **values)
    await change.enqueue(Step.CHECK, image)


async def make_canonical(
    change: Change, image: Image, diagram: Diagram, reason: str, *, automatic: bool = True
) -> None:
    """Make an image its diagram's canonical image, and take it on towards READY.

    The diagram's description is archived if no image still shows the drawing that it describes. If a
    description remains, the image is READY at once. Otherwise INTERPRET is queued.
    """
    await set_canonical_image(change, diagram, image)
    await change.move(
        image, ImageState.UNIQUE, reason, automatic=automatic, diagram_id=diagram.id, **_NO_MATCH
    )
    await _archive_outdated_description(change, diagram)
    await move_image(change, image, ImageState.NEEDS_INTERPRETATION, automatic=True)
    if diagram.description_id:
        await change.move(
            image, ImageState.INTERPRETED, "Its diagram already has a description.", automatic=True
        )
        await mark_ready(change, image)
        await descriptions.update_reuse_task(change, diagram)
    else:
        await change.enqueue(Step.INTERPRET, image)
    await descriptions.refresh_documents(change, diagram)


async def mark_ready(change: Change, image: Image, reason: str | None = None) -> None:
    """Move an interpreted canonical image to READY, by way of CANONICALIZED, and reindex its document."""
    confirmed = image.state is ImageState.NEEDS_HITL
    await change.move(image, ImageState.CANONICALIZED, reason, automatic=not confirmed, class_doubt=None)
    await move_image(change, image, ImageState.READY, automatic=True)
    await change.enqueue_for_document(Step.INDEX, image.document_id)


async def withdraw_image(
    change: Change, image: Image, target: ImageState, reason: str, **values: Any
) -> None:
    """Move an image to IGNORED or FAILED, end its steps and tasks, and remove it from its diagram."""
    await tasks.close_image_tasks(change, image, f"The image is {target}.")
    diagram_id = image.diagram_id
    await move_image(
        change, image, target, reason, diagram_id=None, earlier_state=None, **_NO_MATCH, **values
    )
    await change.cancel_work(Work.filter(entity_id=image.id))
    await _repair_diagram(change, image, diagram_id)


async def archive_images(change: Change, images: Sequence[Image], reason: str) -> None:
    """Archive images, close their tasks and remove them from their diagrams.

    All of them are removed before any diagram is repaired, so that none is promoted to canonical.
    """
    diagram_ids = [image.diagram_id for image in images]
    for image in images:
        await tasks.close_image_tasks(change, image, reason)
        await change.update(image, archived=True, diagram_id=None, awaited_id=None, waiting_for=None)
        change.note(image, "ARCHIVED", reason)
    for image, diagram_id in zip(images, diagram_ids, strict=True):
        await _repair_diagram(change, image, diagram_id)


async def _repair_diagram(change: Change, image: Image, diagram_id: UUID | None) -> None:
    """Update a diagram after an image has left it, choosing a new canonical image if necessary.

    Also wake the duplicate checks that waited for the image, even if it had no diagram.
    """
    await wake_waiting_checks(change, image)
    await change.enqueue(Step.RELEASE_CHECKS, change.corpus)
    if diagram_id is None:
        return
    await change.enqueue_for_document(Step.INDEX, image.document_id)
    diagram = await Diagram.get(id=diagram_id)
    await descriptions.discard_drafts(change, diagram, image)
    if diagram.canonical_id == image.id:
        await _replace_canonical(change, diagram)
    else:
        await update_after_duplicate_left(change, diagram)


async def update_after_duplicate_left(change: Change, diagram: Diagram) -> None:
    """Update a diagram's description and its approval task after a duplicate image has left.

    The diagram is described again if its description was made from the drawing that left.
    """
    if await _archive_outdated_description(change, diagram):
        await requeue_interpretation(change, diagram)
    await descriptions.update_reuse_task(change, diagram)


async def requeue_interpretation(change: Change, diagram: Diagram) -> None:
    """Queue INTERPRET for a diagram's canonical image, if that is READY.

    An image in any other state is interpreted anyway on its way to READY.
    """
    canonical = await Image.get(id=diagram.canonical_id)
    if canonical.state is ImageState.READY:
        await move_image(change, canonical, ImageState.NEEDS_INTERPRETATION, _OUTDATED_REASON, automatic=True)
        await change.enqueue(Step.INTERPRET, canonical)


async def _archive_outdated_description(change: Change, diagram: Diagram) -> bool:
    """Archive a diagram's description if no image still shows the drawing that it was written from.

    Return whether it was archived.
    """
    current = await Description.get_or_none(id=diagram.description_id) if diagram.description_id else None
    if current is None or await same_drawing.description_applies_to(current, diagram.id):
        return False
    await withdraw_description(change, diagram, _OUTDATED_REASON)
    return True


async def withdraw_description(change: Change, diagram: Diagram, reason: str) -> None:
    """Archive a diagram's description and its drafts, and roll back any reprocessing of it."""
    for reprocessing in await reprocessings.under_way(subject_id=diagram.description_id):
        await roll_back_description(change, reprocessing, reason)
    for version in await Description.filter(diagram_id=diagram.id).exclude(state=DescriptionState.ARCHIVED):
        await descriptions.archive(change, version, reason)
    diagram.description_id = None
    diagram.perceptual_hash, diagram.embedding = (await Image.get(id=diagram.canonical_id)).shortlist_key
    await diagram.save(update_fields=("description_id", "perceptual_hash", "embedding"))
    await descriptions.refresh_documents(change, diagram, cascade=True)


async def _replace_canonical(change: Change, diagram: Diagram) -> None:
    """Replace a canonical image that has left its diagram, or retire the diagram if no image remains.

    The oldest duplicate is chosen. Cover pictures, and images that are being reprocessed, are a last resort.
    """
    await recheck_pending_duplicates(change, diagram)
    members = await Image.filter(diagram_id=diagram.id).select_related("document").order_by("cover", "seq")

    def is_busy(image: Image) -> tuple[bool, bool]:
        return (
            image.state is not ImageState.DUPLICATE_LINKED,
            image.document.state is DocumentState.REPROCESSING,
        )

    successor = min(members, key=is_busy, default=None)
    if successor is None:
        await Diagram.filter(id=diagram.id).update(retired_at=change.now)
        change.note(diagram, "RETIRED", "No image shows it any more.")
    elif successor.state is ImageState.DUPLICATE_LINKED:
        await make_canonical(change, successor, diagram, "Promoted, as the oldest duplicate.")
    else:
        # The image is being reprocessed or was rolled back. It gets its new state when that is resolved.
        await set_canonical_image(change, diagram, successor)
        await update_after_duplicate_left(change, diagram)
        await descriptions.refresh_documents(change, diagram)


async def recheck_pending_duplicates(change: Change, diagram: Diagram) -> None:
    """Repeat the duplicate check of each image that awaits a decision against this diagram's canonical image.

    Call this just before the canonical image is replaced. The open tasks that compare with it are closed.
    """
    for task in await Task.filter(candidate_id=diagram.canonical_id, state=TaskStatus.OPEN):
        reason = "The picture that it was compared with is no longer its diagram's canonical image."
        await _close_tasks_and_recheck(change, await Image.get(id=task.image_id), reason)


async def recheck_identical_images(change: Change, image: Image) -> None:
    """Queue a new duplicate check for each BLOCKED image whose pixels are identical to this one's.

    One decision thus covers every copy of a picture.
    """
    copies = Image.filter(
        corpus_id=image.corpus_id, pixel_hash=image.pixel_hash, state=ImageState.BLOCKED, archived=False
    )
    for copy in await copies:
        await _close_tasks_and_recheck(change, copy, "The question was answered for an identical picture.")


async def _close_tasks_and_recheck(change: Change, image: Image, reason: str) -> None:
    await tasks.close_image_tasks(change, image, reason)
    await requeue_check(change, image, reason, automatic=True)


async def roll_back_description(change: Change, reprocessing: Reprocessing, message: str) -> None:
    """Roll back a description's reprocessing. The description becomes FAILED, but is searchable again."""
    description = await Description.get(id=reprocessing.subject_id)
    await change.move(description, DescriptionState.FAILED, message)
    await release_after_reprocessing(change, await Diagram.get(id=description.diagram_id))
    await reprocessings.end_as_rolled_back(change, reprocessing, message)


async def release_after_reprocessing(change: Change, diagram: Diagram) -> None:
    """Reindex a diagram's documents once its description's reprocessing has ended.

    The images that were waiting to be linked to the diagram get their duplicate check again.
    """
    await descriptions.refresh_documents(change, diagram, cascade=True)
    for image in await Image.filter(awaited_id=diagram.id, archived=False):
        await requeue_check(change, image, "The description is no longer being reprocessed.", automatic=True)
