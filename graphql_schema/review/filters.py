"""The filter and the sort orders for lists of review tasks."""

from enum import Enum
from typing import Annotated

import strawberry

from domain.review.states import TaskStatus
from domain.review.tasks import TaskPriority, TaskType
from graphql_schema.core.connections import NEWEST_FIRST, OLDEST_FIRST, listing
from graphql_schema.core.enums import expose
from graphql_schema.core.filters import filter_id
from graphql_schema.core.views import optional
from storage import models
from storage.queries.paging import Listing, Order


@strawberry.input(description="Which tasks to list. All conditions must hold.")
class TaskFilter:
    statuses: list[TaskStatus] | None = optional("Only tasks with one of these statuses. By default, OPEN.")
    priorities: list[TaskPriority] | None = optional(
        "Only tasks with one of these priorities. By default, all but LOW."
    )
    types: list[TaskType] | None = optional("Only tasks of one of these types.")
    assignee: str | None = optional("Only tasks assigned to the token with this name.")
    assigned: bool | None = optional("Only tasks that have an assignee, or if false, those with none.")
    document_id: strawberry.ID | None = optional("Only tasks about this document.")
    candidate_document_id: strawberry.ID | None = optional(
        "Only tasks whose candidate duplicate is in this document."
    )


class TaskOrder(Enum):
    MOST_URGENT = Order(("urgency", "seq"))
    OLDEST = OLDEST_FIRST
    NEWEST = NEWEST_FIRST


expose(
    TaskOrder,
    "How to sort tasks.",
    MOST_URGENT="By priority, and the oldest first within each.",
    OLDEST="The earliest opened first.",
    NEWEST="The latest opened first.",
)
TaskFilterArg = Annotated[TaskFilter | None, strawberry.argument("Which tasks to include.")]
TaskOrderArg = Annotated[TaskOrder, strawberry.argument("How to sort the tasks.")]


def task_listing(
    parent_column: str, filter: TaskFilter | None, order: TaskOrder = TaskOrder.MOST_URGENT
) -> Listing:
    """Build the listing of a parent's tasks: by default, the open ones above LOW priority."""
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
        document_id=filter_id(given.document_id),
        candidate_document_id=filter_id(given.candidate_document_id),
    )
