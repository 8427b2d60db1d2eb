"""The review tasks about images and their descriptions."""

from typing import Any
from uuid import UUID

from tortoise.queryset import QuerySet

from actors.runtime.tasks import close_tasks, open_task
from domain.audit.events import Relation
from domain.figures.images import DiagramType
from domain.figures.matching import in_words
from domain.review.states import TaskStatus
from domain.review.tasks import Doubt, TaskPriority, TaskType
from storage.ledger.change import Change
from storage.models import Comparison, Description, Image, Task


async def ask_if_duplicate(change: Change, image: Image, candidate: Image, comparison: Comparison) -> None:
    task = await _open_about(
        change,
        image,
        Doubt(TaskType.APPROVE_DUPLICATE, f"{in_words(comparison.found)} Are they the same figure?"),
        _priority(image),
        candidate_id=candidate.id,
        candidate_document_id=candidate.document_id,
        comparison_id=comparison.id,
        similarity=comparison.similarity,
    )
    change.link(candidate, Relation.QUESTIONED, task)


async def ask_about_description(
    change: Change, image: Image, description: Description, doubt: Doubt, *, has_fallback: bool = False
) -> None:
    task = await _open_about(
        change, image, doubt, _priority(image), description_id=description.id, has_fallback=has_fallback
    )
    change.link(description, Relation.QUESTIONED, task)


async def ask_about_reuse(change: Change, canonical: Image, description: Description) -> None:
    doubt = Doubt(
        TaskType.APPROVE_CANONICALIZATION, "Other documents now share this description. Is it right?"
    )
    task = await _open_about(change, canonical, doubt, TaskPriority.LOW, description_id=description.id)
    change.link(description, Relation.QUESTIONED, task)


def about(description: Description) -> QuerySet[Task]:
    return Task.filter(description_id=description.id)


async def reprioritise(change: Change, image: Image) -> None:
    priority = _priority(image)
    waiting = Task.filter(
        image_id=image.id, state=TaskStatus.OPEN, priority__not_in=(priority, TaskPriority.LOW)
    )
    for task in await waiting:
        await change.update(task, priority=priority, urgency=priority.rank)
        change.note(task, "REPRIORITISED", None, priority=priority)


async def pass_candidacy(change: Change, predecessor_id: UUID, successor: Image) -> None:
    """The question is the same, since the figure is."""
    for task in await Task.filter(candidate_id=predecessor_id, state=TaskStatus.OPEN):
        await change.update(task, candidate_id=successor.id)
        change.link(successor, Relation.QUESTIONED, task)


async def close_about(change: Change, image: Image, reason: str) -> None:
    await close_tasks(change, Task.filter(image_id=image.id), reason)


def _priority(image: Image) -> TaskPriority:
    return TaskPriority.CRITICAL if image.diagram_type is DiagramType.CRITICAL else TaskPriority.STANDARD


async def _open_about(
    change: Change, image: Image, doubt: Doubt, priority: TaskPriority, **subject: Any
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
