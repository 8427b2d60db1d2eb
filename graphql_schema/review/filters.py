"""The filters and orders for lists of review tasks and recovery."""

from enum import Enum
from typing import Annotated

import strawberry

from domain.review.states import TaskStatus
from domain.review.tasks import TaskPriority, TaskType
from graphql_schema.core.connections import NEWEST_FIRST, OLDEST_FIRST, listing
from graphql_schema.core.enums import expose
from graphql_schema.core.filters import as_uuid
from graphql_schema.core.views import optional
from storage import models
from storage.queries.paging import Listing, Order


@strawberry.input(description="Which tasks to list. All conditions must hold.")
class TaskFilter:
    statuses: list[TaskStatus] | None = optional("With one of these statuses. OPEN unless given.")
    priorities: list[TaskPriority] | None = optional(
        "With one of these priorities. All but LOW unless given."
    )
    types: list[TaskType] | None = optional("Of one of these types.")
    assignee: str | None = optional("That this person has.")
    assigned: bool | None = optional("That somebody has, or that nobody has.")
    document_id: strawberry.ID | None = optional("About this document.")
    candidate_document_id: strawberry.ID | None = optional("With a candidate in this document.")


class TaskOrder(Enum):
    MOST_URGENT = Order(("urgency", "seq"))
    OLDEST = OLDEST_FIRST
    NEWEST = NEWEST_FIRST


expose(
    TaskOrder,
    "How to sort tasks.",
    MOST_URGENT="By priority, and the oldest first within each.",
    OLDEST="In order of opening.",
    NEWEST="The latest first.",
)
WhichTasks = Annotated[TaskFilter | None, strawberry.argument("Which to list.")]
TasksOrder = Annotated[TaskOrder, strawberry.argument("Their order.")]


def task_listing(
    parent_column: str, filter: TaskFilter | None, order: TaskOrder = TaskOrder.MOST_URGENT
) -> Listing:
    given = filter or TaskFilter()
    urgent = [TaskPriority.CRITICAL, TaskPriority.STANDARD]
    return listing(
        models.Task,
        parent_column,
        order.value,
        state__in=[TaskStatus.OPEN] if given.statuses is None else given.statuses,
        priority__in=urgent if given.priorities is None else given.priorities,
        type__in=given.types,
        assignee=given.assignee,
        assignee__isnull=None if given.assigned is None else not given.assigned,
        document_id=as_uuid(given.document_id),
        candidate_document_id=as_uuid(given.candidate_document_id),
    )
