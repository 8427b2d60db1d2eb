"""Opens and closes the questions that are put to people. Their answers are in `decisions`."""

from typing import Any
from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from domain.audit import Relation
from domain.figures import DiagramType
from domain.matching import in_words
from domain.states import TaskStatus
from domain.tasks import Decision, Doubt, TaskPriority, TaskType
from storage.ledger import SYSTEM, Change
from storage.models import Comparison, Description, Document, Image, Page, Task
from storage.searchable import of_document


async def ask_about_unread_pages(change: Change, document: Document) -> None:
    """But for those that a person has said to go on without, in this reading or an earlier one."""
    about_pages = Task.filter(document_id=document.id, image_id=None)
    settled = Q(decision=Decision.IGNORE) | Q(state=TaskStatus.OPEN, generation=document.generation)
    covered = {page for (page,) in await about_pages.filter(settled).values_list("page")}
    for page in await of_document(Page, document).filter(problem__isnull=False).order_by("number"):
        if page.number not in covered:
            doubt = Doubt(TaskType.VERIFY_OCR, f"Page {page.number} could not be read: {page.problem}")
            where = {"document_id": document.id, "generation": document.generation, "page": page.number}
            task = await _open(change, doubt, TaskPriority.CRITICAL, **where)
            change.link(document, Relation.QUESTIONED, task)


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


async def count_unread_pages(document: Document) -> tuple[int, int]:
    """Return how many unread pages wait for a person, and how many a person has said to go on without."""
    unread = of_document(Page, document).filter(problem__isnull=False)
    decided = Task.filter(document_id=document.id, image_id=None, decision=Decision.IGNORE)
    ignored = await unread.filter(number__in=Subquery(decided.values("page"))).count()
    return await unread.count() - ignored, ignored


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
    await close(change, Task.filter(image_id=image.id), reason)


async def close(change: Change, pointless: QuerySet[Task], reason: str) -> None:
    """Ends those of the tasks that are still open."""
    for task in await pointless.filter(state=TaskStatus.OPEN):
        await change.move(
            task,
            TaskStatus.CLOSED,
            reason,
            automatic=True,
            rationale=reason,
            ended_by=SYSTEM,
            ended_at=change.now,
        )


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
    task = await _open(change, doubt, priority, **where, **subject)
    change.link(image, Relation.QUESTIONED, task)
    return task


async def _open(change: Change, doubt: Doubt, priority: TaskPriority, **subject: Any) -> Task:
    type_, question = doubt
    asked = {"type": type_, "priority": priority, "urgency": priority.rank, "question": question}
    return await change.create(Task, question, automatic=True, **asked, **subject)
