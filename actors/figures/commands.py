"""The effects of a reviewer's actions on images and descriptions. `actors.review.actions` calls them."""

from actors.figures import descriptions, diagrams, images, interpretation, same_drawing, tasks
from actors.runtime.tasks import close_tasks
from domain.audit.events import Relation
from domain.errors import ErrorCode, Refusal
from domain.figures.classification import Classification, Rule
from domain.figures.descriptions import MAX_DESCRIPTION_LENGTH
from domain.figures.images import DiagramType
from domain.figures.states import ImageState
from domain.review.states import TaskStatus
from domain.review.tasks import CLASSIFICATION_TASK_TYPES
from domain.text.normalisation import normalise
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Description, Diagram, Image, Task


async def ignore(change: Change, image: Image, reason: str) -> None:
    """Leave an image out of the evidence, and record who chose to."""
    await images.ignore(change, image, reason, by=change.cause.actor)


async def restore(change: Change, image: Image, reason: str) -> None:
    """Bring back an ignored image, and queue its duplicate check.

    Its classification is recorded as the person's choice. A DECORATIVE or unclassified image becomes
    SUPPORTING.
    """
    await diagrams.requeue_check(
        change, image, reason, ignored_reason=None, ignored_by=None, error_message=None
    )
    is_decorative = image.diagram_type in (DiagramType.DECORATIVE, None)
    type_ = DiagramType.SUPPORTING if is_decorative else DiagramType(image.diagram_type or "")
    await images.save_classification(change, image, Classification(type_, Rule.PERSON, reason))


async def reclassify(
    change: Change, image: Image, reason: str, to: DiagramType, review_critical: bool
) -> None:
    """Set an image's classification, such as CRITICAL, and close any open task that asks for it.

    An image that is classified as DECORATIVE is ignored. Any other continues if it was waiting on that task.
    """
    await images.save_classification(change, image, Classification(to, Rule.PERSON, reason))
    if to is DiagramType.DECORATIVE:
        await ignore(change, image, reason)
    else:
        await tasks.reprioritise(change, image)
        answered = Task.filter(image_id=image.id, type__in=CLASSIFICATION_TASK_TYPES, state=TaskStatus.OPEN)
        if task := await answered.first():
            await close_tasks(change, answered, f"{change.cause.actor} has classified it as {to}.")
            description = await Description.get(id=task.description_id)
            await interpretation.continue_after_classification(
                change, image, description, reason, review_critical
            )
        await change.enqueue_for_document(Step.EVALUATE, image.document_id)


async def unlink(change: Change, image: Image, reason: str) -> None:
    """Separate a duplicate from its diagram, and give it a diagram of its own.

    It is recorded as different from the canonical image, so that the two are not linked again. Other images
    of its drawing move with it, as does an approved description that was written from that drawing.
    """
    diagram = await Diagram.get(id=image.diagram_id)
    canonical = await Image.get(id=diagram.canonical_id)
    await diagrams.mark_different(change, image, canonical)
    await diagrams.register_as_new(change, image, reason, automatic=False)
    for copy in await same_drawing.duplicates_linked_through(image, canonical):
        await diagrams.relink_copy(change, copy, image)
    earlier = await Description.get(id=diagram.description_id) if diagram.description_id else None
    await diagrams.update_after_duplicate_left(change, diagram)
    if earlier and earlier.approved_by and diagram.description_id is None:
        await _copy_description(change, earlier, await Diagram.get(id=image.diagram_id), reason)


async def _copy_description(change: Change, earlier: Description, diagram: Diagram, reason: str) -> None:
    """Copy a description that a person wrote or approved to another diagram, and put the copy in use.

    Do nothing unless that diagram shows the drawing that the description was written from.
    """
    if await same_drawing.description_applies_to(earlier, diagram.id):
        copy = await descriptions.create_draft(
            change, diagram, await Image.get(id=earlier.image_id), earlier.draft
        )
        change.link(earlier, Relation.DERIVED_FROM, copy)
        await descriptions.adopt(change, diagram, copy, earlier.approved_by, reason)


async def promote(change: Change, image: Image, reason: str) -> None:
    """Make a duplicate its diagram's canonical image, and the former canonical image a duplicate."""
    diagram = await Diagram.get(id=image.diagram_id)
    former = await Image.get(id=diagram.canonical_id)
    await diagrams.recheck_pending_duplicates(change, diagram)
    await change.move(former, ImageState.DUPLICATE_LINKED, reason, similarity=image.similarity)
    change.link(former, Relation.DUPLICATE, diagram)
    await tasks.close_image_tasks(change, former, "Another image is now the diagram's canonical image.")
    await descriptions.discard_drafts(change, diagram, former)
    await diagrams.make_canonical(change, image, diagram, reason, automatic=False)


async def edit(change: Change, description: Description, reason: str, text: str) -> Description:
    """Replace a diagram's description with a new version that a person wrote, and return that version."""
    text = normalise(text)
    if not 0 < len(text) <= MAX_DESCRIPTION_LENGTH:
        raise Refusal(ErrorCode.INVALID, f"A description has 1 to {MAX_DESCRIPTION_LENGTH:,} characters.")
    diagram = await Diagram.get(id=description.diagram_id)
    edited = await descriptions.create_edited_draft(change, diagram, description, text)
    await descriptions.adopt(change, diagram, edited, change.cause.actor, reason)
    return edited
