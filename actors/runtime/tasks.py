"""Opens and closes review tasks. The answers to them are handled in `actors.review.decisions`."""

from typing import Any

from tortoise.queryset import QuerySet

from domain.review.states import TaskStatus
from domain.review.tasks import Doubt, TaskPriority
from storage.ledger.change import SYSTEM, Change
from storage.models import Task


async def close_tasks(change: Change, pointless: QuerySet[Task], reason: str) -> None:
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


async def open_task(change: Change, doubt: Doubt, priority: TaskPriority, **subject: Any) -> Task:
    type_, question = doubt
    asked = {"type": type_, "priority": priority, "urgency": priority.rank, "question": question}
    return await change.create(Task, question, automatic=True, **asked, **subject)
