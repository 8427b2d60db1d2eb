"""Opens, updates and closes the review tasks about images and their descriptions."""

from typing import Any
from uuid import UUID

from tortoise.queryset import QuerySet

from actors.runtime.tasks import close_tasks, open_task
from domain.audit.events import Relation
from domain.figures.images import DiagramType
from domain.figures.thresholds import describe_comparison
from domain.review.states import TaskStatus
from domain.review.tasks import ReviewQuestion, TaskPriority, TaskType
from storage.ledger.change import Change
from storage.models import Comparison, Description, Image, Task


async def open_duplicate_task(change: Change, image: Image, candidate: Image, comparison: Comparison) -> None:
    """Open a task that asks whether an image and a candidate are the same figure."""
    task = await _open_image_task(
        change,
        image,
        ReviewQuestion(
            TaskType.APPROVE_DUPLICATE, f"{describe_comparison(comparison.found)} Are they the same figure?"
        ),
        _priority(image),
        candidate_id=candidate.id,
        candidate_document_id=candidate.document_id,
        comparison_id=comparison.id,
        similarity=comparison.similarity,
    )
    change.link(candidate, Relation.QUESTIONED, task)


async def open_description_task(
    change: Change,
    image: Image,
    description: Description,
    doubt: ReviewQuestion,
    *,
    has_fallback: bool = False,
) -> None:
    """Open a task that asks the question in `doubt` about an image's classification, text or description.

    `has_fallback` means that an earlier description stays in use if the draft is rejected.
    """
    task = await _open_image_task(
        change, image, doubt, _priority(image), description_id=description.id, has_fallback=has_fallback
    )
    change.link(description, Relation.QUESTIONED, task)


async def open_reuse_task(change: Change, canonical: Image, description: Description) -> None:
    """Open a low-priority task to approve a description that other documents have come to share."""
    doubt = ReviewQuestion(
        TaskType.APPROVE_CANONICALIZATION, "Other documents now share this description. Is it right?"
    )
    await _open_low_priority_task(change, canonical, description, doubt)


async def open_sparse_description_task(change: Change, canonical: Image, description: Description) -> None:
    """Open a low-priority task to describe a figure of which its document says next to nothing.

    Nobody is asked about a cover picture.
    """
    if not canonical.cover:
        question = "The document says next to nothing about this figure. What does it show?"
        await _open_low_priority_task(
            change, canonical, description, ReviewQuestion(TaskType.WRITE_DESCRIPTION, question)
        )


def tasks_about(description: Description) -> QuerySet[Task]:
    """Return a query for all the tasks about a description, whether open or not."""
    return Task.filter(description_id=description.id)


async def reprioritise(change: Change, image: Image) -> None:
    """Update the priority of an image's open tasks after it is reclassified. Low-priority tasks stay low."""
    priority = _priority(image)
    waiting = Task.filter(
        image_id=image.id, state=TaskStatus.OPEN, priority__not_in=(priority, TaskPriority.LOW)
    )
    for task in await waiting:
        await change.update(task, priority=priority, urgency=priority.rank)
        change.note(task, "REPRIORITISED", None, priority=priority)


async def transfer_candidate(change: Change, predecessor_id: UUID, successor: Image) -> None:
    """Point the open duplicate tasks whose candidate is `predecessor_id` at `successor` instead.

    Reprocessing has replaced the one image with the other. Both show the same figure, so the question stands.
    """
    for task in await Task.filter(candidate_id=predecessor_id, state=TaskStatus.OPEN):
        await change.update(task, candidate_id=successor.id)
        change.link(successor, Relation.QUESTIONED, task)


async def close_image_tasks(change: Change, image: Image, reason: str) -> None:
    await close_tasks(change, Task.filter(image_id=image.id), reason)


def _priority(image: Image) -> TaskPriority:
    return TaskPriority.CRITICAL if image.diagram_type is DiagramType.CRITICAL else TaskPriority.STANDARD


async def _open_low_priority_task(
    change: Change, canonical: Image, description: Description, doubt: ReviewQuestion
) -> None:
    task = await _open_image_task(change, canonical, doubt, TaskPriority.LOW, description_id=description.id)
    change.link(description, Relation.QUESTIONED, task)


async def _open_image_task(
    change: Change, image: Image, doubt: ReviewQuestion, priority: TaskPriority, **subject: Any
) -> Task:
    where = {
        "document_id": image.document_id,
        "generation": image.generation,
        "page": image.page,
        "image_id": image.id,
    }
    task = await open_task(change, doubt, priority, **where, **subject)
    change.link(image, Relation.QUESTIONED, task)
    return task
