"""Manages the versions of a diagram's description. Each starts as a draft, and at most one is in use."""

from tortoise.expressions import Subquery

from actors.figures import tasks
from actors.runtime.tasks import close_tasks
from domain.audit.events import Relation
from domain.figures.descriptions import DescriptionDraft, draft_from_person, is_sparse
from domain.figures.images import DescriptionSource
from domain.figures.states import DescriptionState
from domain.review.states import TaskStatus
from domain.review.tasks import TaskPriority, TaskType
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Description, Diagram, Document, Image, ModelRequest, Task


async def create_draft(
    change: Change,
    diagram: Diagram,
    image: Image,
    draft: DescriptionDraft,
    request: ModelRequest | None = None,
) -> Description:
    """Store a draft as the next version of a diagram's description, and return that version.

    `image` is the image that the draft was written from, and `request` is the LLM call that wrote it, if any.
    """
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


async def create_edited_draft(
    change: Change, diagram: Diagram, earlier: Description, text: str
) -> Description:
    """Store a person's edit of a description as a new draft.

    The draft keeps the earlier version's source image. It may still quote that image's document, and so must
    be deleted if the document is purged.
    """
    return await create_draft(change, diagram, await Image.get(id=earlier.image_id), draft_from_person(text))


async def adopt(
    change: Change,
    diagram: Diagram,
    description: Description,
    approved_by: str | None = None,
    reason: str | None = None,
) -> None:
    """Put a draft in use as its diagram's description, and archive the other versions.

    Every document that shows the diagram is reindexed. If nobody has approved the description, a low-priority
    task is opened: to write one if it is sparse, or else to approve it if several documents share it.
    """
    others = Description.filter(diagram_id=diagram.id).exclude(id=description.id)
    for other in await others.exclude(state=DescriptionState.ARCHIVED):
        await archive(change, other, f"Version {description.number} has replaced it.")
    await change.move(description, DescriptionState.READY, reason, approved_by=approved_by)
    diagram.description_id = description.id
    await diagram.save(update_fields=("description_id",))
    await refresh_documents(change, diagram)
    if approved_by is None and is_sparse(description.draft):
        await tasks.open_sparse_description_task(
            change, await Image.get(id=diagram.canonical_id), description
        )
    await update_reuse_task(change, diagram)


async def adopt_or_archive(change: Change, diagram: Diagram, draft: Description) -> bool:
    """Put a generated draft in use as a diagram's description, or archive it. Return True if it is used.

    The current description stays if a person wrote or approved it, if it came from an LLM and the draft did
    not, or if it is being reprocessed. In those cases the draft is archived.
    """
    current = await Description.get(id=diagram.description_id) if diagram.description_id else None
    if current and (current.approved_by or current.source is DescriptionSource.HUMAN):
        reason = "The description that a person wrote or approved is kept."
    elif (
        current and current.source is DescriptionSource.MODEL and draft.source is DescriptionSource.EXTRACTED
    ):
        reason = "The vision model's description is kept."
    elif current and current.state in (DescriptionState.REPROCESSING, DescriptionState.BLOCKED):
        reason = "The current description is itself being reprocessed."
    else:
        await adopt(change, diagram, draft)
        return True
    await archive(change, draft, reason)
    return False


async def discard_drafts(change: Change, diagram: Diagram, image: Image) -> None:
    """Reject the draft descriptions that were written from an image that is leaving the diagram."""
    drafts = Description.filter(diagram_id=diagram.id, image_id=image.id, state=DescriptionState.DRAFT)
    for draft in await drafts:
        await reject(change, draft, "The image that it was written from has left the diagram.")


async def reject(change: Change, draft: Description, reason: str) -> None:
    """Archive a draft description.

    If the diagram's current description was BLOCKED only until this draft was reviewed, it returns to READY.
    """
    await archive(change, draft, reason)
    versions = Description.filter(diagram_id=draft.diagram_id)
    if blocked := await versions.filter(state=DescriptionState.BLOCKED).first():
        asked = Task.filter(
            description_id__in=Subquery(versions.values("id")), has_fallback=True, state=TaskStatus.OPEN
        )
        if not await asked.exists():
            await change.move(blocked, DescriptionState.READY, reason, automatic=True)


async def archive(change: Change, description: Description, reason: str) -> None:
    """Move a description to ARCHIVED, and close its open tasks."""
    await close_tasks(change, tasks.tasks_about(description), reason)
    await change.move(description, DescriptionState.ARCHIVED, reason, automatic=True)


async def refresh_documents(change: Change, diagram: Diagram, *, cascade: bool = False) -> None:
    """Queue INDEX and EVALUATE for every document that shows a diagram.

    `cascade` marks the indexing as caused by reprocessing, which limits its share of the workers.
    """
    for (document_id,) in await Image.filter(diagram_id=diagram.id).distinct().values_list("document_id"):
        await change.enqueue(Step.INDEX, Document(id=document_id), cascade=cascade)
        await change.enqueue_for_document(Step.EVALUATE, document_id)


async def update_reuse_task(change: Change, diagram: Diagram) -> None:
    """Open a low-priority task to approve a description that several documents share, if it needs one.

    Close that task if no other document shares the description any more.
    """
    if diagram.description_id is None:
        return
    description = await Description.get(id=diagram.description_id)
    canonical = await Image.get(id=diagram.canonical_id)
    reused = Image.filter(diagram_id=diagram.id).exclude(document_id=canonical.document_id)
    open_tasks = tasks.tasks_about(description).filter(state=TaskStatus.OPEN)
    wants_approval = description.approved_by is None and description.state is not DescriptionState.BLOCKED
    if not await reused.exists():
        about_reuse = open_tasks.filter(priority=TaskPriority.LOW, type=TaskType.APPROVE_CANONICALIZATION)
        await close_tasks(change, about_reuse, "No other document shares it now.")
    elif wants_approval and not await open_tasks.exists():
        await tasks.open_reuse_task(change, canonical, description)
