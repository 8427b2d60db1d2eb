"""What a figure in a document's new reading takes over from the same figure in the earlier one."""

from tortoise.expressions import Subquery

from actors.figures import diagrams, recognition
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
    """Run the step CHECK. An unchanged figure skips it, and joins its predecessor's diagram."""
    image = await Image.get(id=run.row.entity_id).select_related("document")
    is_carried_over = image.inherits and image.document.state is DocumentState.REPROCESSING
    if not (is_carried_over and await _inherit(run, image)):
        await recognition.check(run, image)


async def take_decisions(change: Change, image: Image, predecessor: Image) -> None:
    """For a figure that is unchanged: what people have said of it still holds."""
    values: dict[str, object] = {"inherits": True}
    if predecessor.rule is Rule.PERSON:
        values |= {name: getattr(predecessor, name) for name in CLASS_COLUMNS}
    if predecessor.lines_corrected_by:
        values |= {"lines": predecessor.lines, "lines_corrected_by": predecessor.lines_corrected_by}
    await change.update(image, **values)
    change.note(image, "INHERITED", "It is unchanged.", predecessor=str(predecessor.id))
    parted = Parting.filter(image_id=predecessor.id).values("other_id")
    for other in await Image.filter(id__in=Subquery(parted)):
        await diagrams.mark_different(change, image, other)


async def _place_of_predecessor(image: Image) -> tuple[Image, Diagram] | None:
    if not image.inherits:
        return None
    predecessor = await Image.get(id=image.predecessor_id)
    return (predecessor, await Diagram.get(id=predecessor.diagram_id)) if predecessor.diagram_id else None


async def _take_place(change: Change, image: Image, predecessor: Image, diagram: Diagram) -> None:
    """The diagram keeps its canonical image and its description until the document's switch."""
    reason = f"It is the image {predecessor.id}, read again."
    if diagram.canonical_id == predecessor.id:
        await change.move(image, ImageState.UNIQUE, reason, diagram_id=diagram.id)
        await diagrams.advance(change, image, ImageState.NEEDS_INTERPRETATION)
        await change.enqueue(Step.INTERPRET, image)
        return
    kept = {
        "diagram_id": diagram.id,
        "similarity": predecessor.similarity,
        "comparison_id": predecessor.comparison_id,
    }
    await diagrams.advance(change, image, ImageState.DUPLICATE_LINKED, reason, **kept)
    change.link(image, Relation.DUPLICATE, diagram)


async def _inherit(run: StepRun, image: Image) -> bool:
    """False if its predecessor is in no diagram."""
    if await _place_of_predecessor(image):
        async with run.commit() as change:
            if (place := await _place_of_predecessor(image)) is None:
                raise Stale("the predecessor has left its diagram")
            await recognition.mark_checked(change, image, 0)
            await _take_place(change, image, *place)
    return run.committed
