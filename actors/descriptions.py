"""A diagram's descriptions: each is written as a draft, and one at a time is adopted."""

from actors import tasks
from domain.audit import Relation
from domain.descriptions import Draft
from domain.states import DescriptionState, TaskStatus
from domain.work import Step
from storage.ledger import Change
from storage.models import Description, Diagram, Image, ModelRequest, Task


async def write(
    change: Change, diagram: Diagram, image: Image, draft: Draft, request: ModelRequest | None = None
) -> Description:
    last = await Description.filter(diagram_id=diagram.id).order_by("-number").first()
    description = await change.create(
        Description,
        diagram_id=diagram.id,
        image_id=image.id,
        number=last.number + 1 if last else 1,
        text=draft.text,
        seen=draft.seen,
        source=draft.source,
        confidence=draft.confidence,
        unsupported=list(draft.unsupported),
        request_id=request.id if request else None,
    )
    change.link(diagram, Relation.DESCRIBED, description)
    if request:
        change.link(request, Relation.ANSWERED, description)
    if last:
        change.link(last, Relation.DERIVED_FROM, description)
    return description


async def adopt(
    change: Change, diagram: Diagram, description: Description, approved_by: str | None = None
) -> None:
    """Makes this the diagram's description, and so that of every image that shares it."""
    others = Description.filter(diagram_id=diagram.id).exclude(id=description.id)
    for other in await others.exclude(state=DescriptionState.ARCHIVED):
        await archive(change, other, f"Version {description.number} has taken its place.")
    await change.move(description, DescriptionState.READY, approved_by=approved_by)
    diagram.description_id = description.id
    await diagram.save(update_fields=("description_id",))
    await stir(change, diagram)
    await ask_if_reused(change, diagram)


async def archive(change: Change, description: Description, reason: str) -> None:
    await tasks.close(change, Task.filter(description_id=description.id), reason)
    await change.move(description, DescriptionState.ARCHIVED, reason, automatic=True)


async def stir(change: Change, diagram: Diagram) -> None:
    """Has every document that shows a diagram look again at its state and its index."""
    for (document_id,) in await Image.filter(diagram_id=diagram.id).distinct().values_list("document_id"):
        await change.enqueue_for_document(Step.INDEX, document_id)
        await change.enqueue_for_document(Step.EVALUATE, document_id)


async def ask_if_reused(change: Change, diagram: Diagram) -> None:
    """Offers a description for approval, once, when a second document comes to rely on it."""
    if diagram.description_id is None:
        return
    description = await Description.get(id=diagram.description_id)
    canonical = await Image.get(id=diagram.canonical_id)
    reused = Image.filter(diagram_id=diagram.id).exclude(document_id=canonical.document_id)
    asked = Task.filter(description_id=description.id, state=TaskStatus.OPEN)
    if description.approved_by is None and await reused.exists() and not await asked.exists():
        await tasks.ask_about_reuse(change, canonical, description)
