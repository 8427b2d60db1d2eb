"""What a figure in a document's new reading takes over from the same figure in the earlier one."""

from collections.abc import Sequence
from uuid import UUID

from tortoise.expressions import Subquery

from actors import diagrams
from domain.audit import Relation
from domain.classifying import Rule
from domain.content import Box
from domain.states import ImageState
from domain.succession import Spot, predecessors
from domain.work import Step
from storage.ledger import Change
from storage.models import Diagram, Document, Image, Parting
from storage.models.figures import Kept

CLASS_COLUMNS = ("diagram_type", "rule", "rule_reason", "class_doubt")


async def predecessors_of(kept: Sequence[Kept], document: Document, generation: int) -> dict[int, Image]:
    """Find, by a new picture's position, the image in its place in an earlier generation."""
    earlier = await Image.filter(document_id=document.id, generation=generation).order_by("position")
    new = [Spot(at, blob, picture.page, picture.box) for at, (picture, blob) in enumerate(kept)]
    old = [
        Spot(at, each.blob, each.page, Box(*each.box) if each.box else None)
        for at, each in enumerate(earlier)
    ]
    return {position: earlier[at] for position, at in predecessors(new, old).items()}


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
        await diagrams.part(change, image, other)


async def place_of_predecessor(image: Image) -> tuple[Image, Diagram] | None:
    if not image.inherits:
        return None
    predecessor = await Image.get(id=image.predecessor_id)
    return (predecessor, await Diagram.get(id=predecessor.diagram_id)) if predecessor.diagram_id else None


async def take_place(change: Change, image: Image, predecessor: Image, diagram: Diagram) -> None:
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


async def outgoing_diagrams(image: Image) -> set[UUID]:
    """Those whose canonical image is about to be archived with no successor. Nothing duplicates that."""
    siblings = Image.filter(document_id=image.document_id, archived=False)
    earlier = siblings.filter(generation__lt=image.generation)
    succeeded = siblings.filter(generation=image.generation, inherits=True).values("predecessor_id")
    outgoing = earlier.exclude(id__in=Subquery(succeeded)).values("id")
    return {id_ for (id_,) in await Diagram.filter(canonical_id__in=Subquery(outgoing)).values_list("id")}
