"""The registry: how images come to share a diagram, and leave it."""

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

_UNRELATED: dict[str, Any] = {
    "similarity": None,
    "comparison_id": None,
    "awaited_id": None,
    "waiting_for": None,
}
_OUTDATED = "The drawing that the description was made from has left the diagram."


async def wake_checks_behind(change: Change, image: Image) -> None:
    """Wake the duplicate checks of the later look-alikes that waited for this image's."""
    behind = Subquery(Image.filter(awaited_id=image.id).values("id"))
    await work.wake(Step.CHECK, change.now, entity_id__in=behind)


async def advance(
    change: Change, image: Image, target: ImageState, reason: str | None = None, **values: Any
) -> None:
    """Moves an image, and has its document look at its state again."""
    await change.move(image, target, reason, **values)
    await change.enqueue_for_document(Step.EVALUATE, image.document_id)


async def new_diagram(change: Change, image: Image) -> Diagram:
    corpus = change.corpus
    corpus.registry_size += 1
    await corpus.save(update_fields=("registry_size",))
    # An image that is brought back finds what people wrote of it. The new serial has checks look at it.
    if retired := await Diagram.filter(canonical_id=image.id, retired_at__isnull=False).first():
        await retired.update_from_dict({"retired_at": None, "serial": corpus.registry_size}).save()
        change.note(retired, "REVIVED", "Its image is back.")
        return retired
    perceptual_hash, embedding = image.outline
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


async def register(change: Change, image: Image, reason: str, *, automatic: bool = True) -> None:
    await make_canonical(change, image, await new_diagram(change, image), reason, automatic=automatic)
    await release_twins(change, image)


async def point_at(change: Change, diagram: Diagram, image: Image) -> None:
    if diagram.canonical_id != image.id:
        diagram.canonical_id = image.id
        await diagram.save(update_fields=("canonical_id",))
        change.link(image, Relation.CANONICAL, diagram)


async def link(
    change: Change, image: Image, diagram: Diagram, comparison: Comparison, reason: str | None
) -> None:
    await advance(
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
    await descriptions.ask_if_reused(change, diagram)
    await release_twins(change, image)


async def take_along(change: Change, twin: Image, image: Image) -> None:
    """Move a duplicate to the diagram of the unlinked image whose copy it is."""
    exact = {"similarity": 1.0, "comparison_id": None} if twin.pixel_hash == image.pixel_hash else {}
    await change.update(twin, diagram_id=image.diagram_id, **exact)
    change.note(twin, "RELINKED", f"It shows the same drawing as the image {image.id}, which was unlinked.")
    change.link(twin, Relation.DUPLICATE, await Diagram.get(id=image.diagram_id))
    for step in (Step.INDEX, Step.EVALUATE):
        await change.enqueue_for_document(step, twin.document_id)


async def mark_different(change: Change, one: Image, other: Image) -> None:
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


async def check_again(change: Change, image: Image, reason: str | None, **values: Any) -> None:
    await advance(change, image, ImageState.HASHED, reason, **_UNRELATED, **values)
    await change.enqueue(Step.CHECK, image)


async def make_canonical(
    change: Change, image: Image, diagram: Diagram, reason: str, *, automatic: bool = True
) -> None:
    """It is interpreted only if no description stands."""
    await point_at(change, diagram, image)
    await change.move(
        image, ImageState.UNIQUE, reason, automatic=automatic, diagram_id=diagram.id, **_UNRELATED
    )
    await _withdraw_if_outdated(change, diagram)
    await advance(change, image, ImageState.NEEDS_INTERPRETATION, automatic=True)
    if diagram.description_id:
        await change.move(image, ImageState.INTERPRETED, "Its diagram's description stands.", automatic=True)
        await finish(change, image)
        await descriptions.ask_if_reused(change, diagram)
    else:
        await change.enqueue(Step.INTERPRET, image)
    await descriptions.refresh_documents(change, diagram)


async def finish(change: Change, image: Image, reason: str | None = None) -> None:
    """Takes a canonical image whose description is adopted to READY."""
    confirmed = image.state is ImageState.NEEDS_HITL
    await change.move(image, ImageState.CANONICALIZED, reason, automatic=not confirmed, class_doubt=None)
    await advance(change, image, ImageState.READY, automatic=True)
    await change.enqueue_for_document(Step.INDEX, image.document_id)


async def withdraw(change: Change, image: Image, target: ImageState, reason: str, **values: Any) -> None:
    """Ends an image's work and its tasks, and its part in its diagram."""
    await tasks.close_about(change, image, f"The image is {target}.")
    diagram_id = image.diagram_id
    await advance(change, image, target, reason, diagram_id=None, earlier_state=None, **_UNRELATED, **values)
    await change.cancel_work(Work.filter(entity_id=image.id))
    await _repair_diagram(change, image, diagram_id)


async def archive(change: Change, images: Sequence[Image], reason: str) -> None:
    """All leave their diagrams before any is mended, so that none of them is promoted."""
    diagram_ids = [image.diagram_id for image in images]
    for image in images:
        await tasks.close_about(change, image, reason)
        await change.update(image, archived=True, diagram_id=None, awaited_id=None, waiting_for=None)
        change.note(image, "ARCHIVED", reason)
    for image, diagram_id in zip(images, diagram_ids, strict=True):
        await _repair_diagram(change, image, diagram_id)


async def _repair_diagram(change: Change, image: Image, diagram_id: UUID | None) -> None:
    await wake_checks_behind(change, image)
    await change.enqueue(Step.RELEASE_CHECKS, change.corpus)
    if diagram_id is None:
        return
    await change.enqueue_for_document(Step.INDEX, image.document_id)
    diagram = await Diagram.get(id=diagram_id)
    await descriptions.discard_drafts(change, diagram, image)
    if diagram.canonical_id == image.id:
        await _replace_canonical(change, diagram)
    else:
        await after_duplicate_left(change, diagram)


async def after_duplicate_left(change: Change, diagram: Diagram) -> None:
    """Describe the diagram again if its description was made from the drawing that has left."""
    if await _withdraw_if_outdated(change, diagram):
        await describe_again(change, diagram)
    await descriptions.ask_if_reused(change, diagram)


async def describe_again(change: Change, diagram: Diagram) -> None:
    """Have a READY canonical image interpreted. One in any other state is, as it becomes READY."""
    canonical = await Image.get(id=diagram.canonical_id)
    if canonical.state is ImageState.READY:
        await advance(change, canonical, ImageState.NEEDS_INTERPRETATION, _OUTDATED, automatic=True)
        await change.enqueue(Step.INTERPRET, canonical)


async def _withdraw_if_outdated(change: Change, diagram: Diagram) -> bool:
    """Archive a description whose drawing the diagram no longer shows, and return whether it was."""
    from storage.ledger import reprocessings  # It imports this module.

    current = await Description.get_or_none(id=diagram.description_id) if diagram.description_id else None
    if current is None or await same_drawing.holds_for(current, diagram.id):
        return False
    for run in await reprocessings.under_way(subject_id=current.id):
        await roll_back_description(change, run, _OUTDATED)
    for version in await Description.filter(diagram_id=diagram.id).exclude(state=DescriptionState.ARCHIVED):
        await descriptions.archive(change, version, _OUTDATED)
    diagram.description_id = None
    diagram.perceptual_hash, diagram.embedding = (await Image.get(id=diagram.canonical_id)).outline
    await diagram.save(update_fields=("description_id", "perceptual_hash", "embedding"))
    await descriptions.refresh_documents(change, diagram, cascade=True)
    return True


async def _replace_canonical(change: Change, diagram: Diagram) -> None:
    """After the canonical image has left: promotes the oldest duplicate, or retires an empty diagram."""
    await withdraw_questions(change, diagram)
    members = await Image.filter(diagram_id=diagram.id).select_related("document").order_by("cover", "seq")

    def is_busy(image: Image) -> tuple[bool, bool]:
        return (
            image.state is not ImageState.DUPLICATE_LINKED,
            image.document.state is DocumentState.REPROCESSING,
        )

    heir = min(members, key=is_busy, default=None)
    if heir is None:
        await Diagram.filter(id=diagram.id).update(retired_at=change.now)
        change.note(diagram, "RETIRED", "No image shows it any more.")
    elif heir.state is ImageState.DUPLICATE_LINKED:
        await make_canonical(change, heir, diagram, "Promoted, as the oldest duplicate.")
    else:  # It is being reprocessed or was rolled back, and takes up its part when that is over.
        await point_at(change, diagram, heir)
        await after_duplicate_left(change, diagram)
        await descriptions.refresh_documents(change, diagram)


async def withdraw_questions(change: Change, diagram: Diagram) -> None:
    """The images that were to be compared with the outgoing canonical are checked again."""
    for task in await Task.filter(candidate_id=diagram.canonical_id, state=TaskStatus.OPEN):
        reason = "The picture that it was compared with no longer stands for its diagram."
        await _withdraw_question(change, await Image.get(id=task.image_id), reason)


async def release_twins(change: Change, image: Image) -> None:
    """Nobody should be asked the same question about each copy of one picture."""
    twins = Image.filter(
        corpus_id=image.corpus_id, pixel_hash=image.pixel_hash, state=ImageState.BLOCKED, archived=False
    )
    for twin in await twins:
        await _withdraw_question(change, twin, "The question was settled for an identical picture.")


async def _withdraw_question(change: Change, image: Image, reason: str) -> None:
    await tasks.close_about(change, image, reason)
    await check_again(change, image, reason, automatic=True)


async def roll_back_description(change: Change, run: Reprocessing, message: str) -> None:
    """End a description's reprocessing as a failure, and put the description back in use."""
    description = await Description.get(id=run.subject_id)
    await change.move(description, DescriptionState.FAILED, message)
    await release_waiting(change, await Diagram.get(id=description.diagram_id))
    await reprocessings.end_as_rolled_back(change, run, message)


async def release_waiting(change: Change, diagram: Diagram) -> None:
    """After its description was reprocessed: back into the index, and the images that waited go on."""
    await descriptions.refresh_documents(change, diagram, cascade=True)
    for image in await Image.filter(awaited_id=diagram.id, archived=False):
        await check_again(change, image, "The description is no longer being reprocessed.", automatic=True)
