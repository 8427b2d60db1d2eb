"""A diagram's descriptions: each is written as a draft, and one at a time is adopted."""

from tortoise.expressions import Subquery

from actors.figures import tasks as figure_tasks
from actors.runtime.tasks import close_tasks
from domain.audit.events import Relation
from domain.figures.descriptions import Draft, written
from domain.figures.images import DescriptionSource
from domain.figures.states import DescriptionState
from domain.review.states import TaskStatus
from domain.review.tasks import TaskPriority
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Description, Diagram, Document, Image, ModelRequest, Task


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


async def rewrite(change: Change, diagram: Diagram, earlier: Description, text: str) -> Description:
    """It may still quote the earlier one's document, and so must go if that is purged."""
    return await write(change, diagram, await Image.get(id=earlier.image_id), written(text))


async def adopt(
    change: Change,
    diagram: Diagram,
    description: Description,
    approved_by: str | None = None,
    reason: str | None = None,
) -> None:
    """Makes this the diagram's description, and so that of every image that shares it."""
    others = Description.filter(diagram_id=diagram.id).exclude(id=description.id)
    for other in await others.exclude(state=DescriptionState.ARCHIVED):
        await archive(change, other, f"Version {description.number} has taken its place.")
    await change.move(description, DescriptionState.READY, reason, approved_by=approved_by)
    diagram.description_id = description.id
    await diagram.save(update_fields=("description_id",))
    await refresh_documents(change, diagram)
    await ask_if_reused(change, diagram)


async def offer(change: Change, diagram: Diagram, draft: Description) -> bool:
    """Adopts a draft that came of reprocessing something else, unless a better description stands."""
    current = await Description.get(id=diagram.description_id) if diagram.description_id else None
    if current and (current.approved_by or current.source is DescriptionSource.HUMAN):
        reason = "What a person has written or confirmed stands."
    elif (
        current and current.source is DescriptionSource.MODEL and draft.source is DescriptionSource.EXTRACTED
    ):
        reason = "The model's description stands."
    elif current and current.state in (DescriptionState.REPROCESSING, DescriptionState.BLOCKED):
        reason = "The description is being reprocessed itself."
    else:
        await adopt(change, diagram, draft)
        return True
    await archive(change, draft, reason)
    return False


async def discard_drafts(change: Change, diagram: Diagram, image: Image) -> None:
    drafts = Description.filter(diagram_id=diagram.id, image_id=image.id, state=DescriptionState.DRAFT)
    for draft in await drafts:
        await reject(change, draft, "The image that it was written from has left the diagram.")


async def reject(change: Change, draft: Description, reason: str) -> None:
    """A description that was BLOCKED for this draft's sake goes on as it was."""
    await archive(change, draft, reason)
    versions = Description.filter(diagram_id=draft.diagram_id)
    if blocked := await versions.filter(state=DescriptionState.BLOCKED).first():
        asked = Task.filter(
            description_id__in=Subquery(versions.values("id")), has_fallback=True, state=TaskStatus.OPEN
        )
        if not await asked.exists():
            await change.move(blocked, DescriptionState.READY, reason, automatic=True)


async def archive(change: Change, description: Description, reason: str) -> None:
    await close_tasks(change, figure_tasks.about(description), reason)
    await change.move(description, DescriptionState.ARCHIVED, reason, automatic=True)


async def refresh_documents(change: Change, diagram: Diagram, *, cascade: bool = False) -> None:
    """Has every document that shows a diagram look again at its state and its index."""
    for (document_id,) in await Image.filter(diagram_id=diagram.id).distinct().values_list("document_id"):
        await change.enqueue(Step.INDEX, Document(id=document_id), cascade=cascade)
        await change.enqueue_for_document(Step.EVALUATE, document_id)


async def ask_if_reused(change: Change, diagram: Diagram) -> None:
    """Offers a description for approval, once, when a second document comes to rely on it."""
    if diagram.description_id is None:
        return
    description = await Description.get(id=diagram.description_id)
    canonical = await Image.get(id=diagram.canonical_id)
    reused = Image.filter(diagram_id=diagram.id).exclude(document_id=canonical.document_id)
    offers = figure_tasks.about(description).filter(state=TaskStatus.OPEN)
    wants_approval = description.approved_by is None and description.state is not DescriptionState.BLOCKED
    if not await reused.exists():
        await close_tasks(
            change, offers.filter(priority=TaskPriority.LOW), "No other document shares it now."
        )
    elif wants_approval and not await offers.exists():
        await figure_tasks.ask_about_reuse(change, canonical, description)
