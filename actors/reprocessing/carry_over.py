"""Carries an unchanged figure's diagram and review decisions over to its document's new generation."""

from tortoise.expressions import Subquery

from actors.figures import diagrams, duplicate_check
from actors.figures.images import CLASS_COLUMNS
from actors.runtime.steps import StepRun
from domain.audit.events import Relation
from domain.documents.states import DocumentState
from domain.figures.classification import Rule
from domain.figures.states import ImageState
from domain.work import Step
from storage.ledger.change import Change, Stale
from storage.models import Diagram, Image, Parting


async def inherit_or_check(run: StepRun) -> None:
    """Run the step CHECK: check an image for duplicates, unless reprocessing found it unchanged.

    An unchanged image instead joins the diagram of the image that it replaces, if that has one.
    """
    image = await Image.get(id=run.row.entity_id).select_related("document")
    is_carried_over = image.inherits and image.document.state is DocumentState.REPROCESSING
    if not (is_carried_over and await _inherit_diagram(run, image)):
        await duplicate_check.check(run, image)


async def inherit_decisions(change: Change, image: Image, predecessor: Image) -> None:
    """Mark a reprocessed image as unchanged, and copy people's decisions from the image that it replaces.

    The decisions are its classification, its corrected text, and which images it is different from.
    """
    values: dict[str, object] = {"inherits": True}
    if predecessor.rule is Rule.PERSON:
        values |= {name: getattr(predecessor, name) for name in CLASS_COLUMNS}
    if predecessor.lines_corrected_by:
        values |= {"lines": predecessor.lines, "lines_corrected_by": predecessor.lines_corrected_by}
    await change.update(image, **values)
    change.note(image, "INHERITED", "It is unchanged.", predecessor=str(predecessor.id))
    different = Parting.filter(image_id=predecessor.id).values("other_id")
    for other in await Image.filter(id__in=Subquery(different)):
        await diagrams.mark_different(change, image, other)


async def _predecessor_and_diagram(image: Image) -> tuple[Image, Diagram] | None:
    """Return the image that this one replaces after reprocessing, and that image's diagram.

    Return None if this image has changed, or if the replaced image is in no diagram.
    """
    if not image.inherits:
        return None
    predecessor = await Image.get(id=image.predecessor_id)
    return (predecessor, await Diagram.get(id=predecessor.diagram_id)) if predecessor.diagram_id else None


async def _join_diagram(change: Change, image: Image, predecessor: Image, diagram: Diagram) -> None:
    """Put an unchanged image in the diagram of `predecessor`, the image that it replaces.

    If the predecessor is a duplicate, so is the image. If it is canonical, the image is interpreted, and
    takes over when the reprocessing ends. Until then the diagram keeps its canonical image and description.
    """
    reason = f"It is unchanged from the image {predecessor.id} of the earlier revision."
    if diagram.canonical_id == predecessor.id:
        await change.move(image, ImageState.UNIQUE, reason, diagram_id=diagram.id)
        await diagrams.move_image(change, image, ImageState.NEEDS_INTERPRETATION)
        await change.enqueue(Step.INTERPRET, image)
        return
    kept = {
        "diagram_id": diagram.id,
        "similarity": predecessor.similarity,
        "comparison_id": predecessor.comparison_id,
    }
    await diagrams.move_image(change, image, ImageState.DUPLICATE_LINKED, reason, **kept)
    change.link(image, Relation.DUPLICATE, diagram)


async def _inherit_diagram(run: StepRun, image: Image) -> bool:
    """Put an unchanged image in the diagram of the image that it replaces, and commit the CHECK step.

    Return False, without committing, if the replaced image is in no diagram.
    """
    if await _predecessor_and_diagram(image):
        async with run.commit() as change:
            if (inherited := await _predecessor_and_diagram(image)) is None:
                raise Stale("the predecessor has left its diagram")
            await duplicate_check.mark_checked(change, image, 0)
            await _join_diagram(change, image, *inherited)
    return run.committed
