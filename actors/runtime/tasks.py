"""Opens and closes review tasks. The answers to them are handled in `actors.review.decisions`."""

from typing import Any

from tortoise.queryset import QuerySet

from domain.review.states import TaskStatus
from domain.review.tasks import ReviewQuestion, TaskPriority
from storage.ledger.change import SYSTEM_ACTOR, Change
from storage.models import Task


async def close_tasks(change: Change, tasks: QuerySet[Task], reason: str) -> None:
    """Close the given tasks that are still open, without a decision, because they have become moot."""
    for task in await tasks.filter(state=TaskStatus.OPEN):
        await change.move(
            task,
            TaskStatus.CLOSED,
            reason,
            automatic=True,
            rationale=reason,
            ended_by=SYSTEM_ACTOR,
            ended_at=change.now,
        )


async def open_task(change: Change, doubt: ReviewQuestion, priority: TaskPriority, **subject: Any) -> Task:
    """Create a review task with the type and question in `doubt`.

    `subject` holds the columns that say what the task is about, such as `document_id` and `page`.
    """
    type_, question = doubt
    values = {"type": type_, "priority": priority, "urgency": priority.rank, "question": question}
    return await change.create(Task, question, automatic=True, **values, **subject)
