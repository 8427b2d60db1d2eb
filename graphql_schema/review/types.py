"""The `Task` type, counts and groups of tasks, and the `tasks` fields of `Document` and `Image`."""

from __future__ import annotations

from datetime import datetime
from uuid import UUID

import strawberry

from actors import doubts
from actors.review import permission_facts
from domain.review.actions import Action
from domain.review.states import TaskStatus
from domain.review.tasks import Decision, TaskPriority, TaskType
from graphql_schema.audit.nodes import Node
from graphql_schema.core.connections import After, Connection, First, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import column, resolver
from graphql_schema.documents.doubts import Doubt, stand_in_for_text
from graphql_schema.documents.types import Document
from graphql_schema.figures.comparisons import Comparison
from graphql_schema.figures.diagrams import DiagramDescription
from graphql_schema.figures.types import Image
from graphql_schema.review.filters import TaskFilter, TaskFilterArg, TaskOrder, task_listing
from storage import models


@strawberry.type(description="A question that the pipeline puts to a person.")
class Task(Node):
    model = models.Task
    row: strawberry.Private[models.Task]

    type: TaskType = column("The kind of question that the task asks.")
    priority: TaskPriority = column("How urgent the task is.")
    status: TaskStatus = column("Whether the task still needs a person.", "state")
    version: int = column("A counter that increases with every change.")
    question: str = column("The question, in words.")
    page: int | None = column("The page of the file that the task is about.")
    similarity: float | None = column("For APPROVE_DUPLICATE: how alike the two images are, from 0 to 1.")
    assignee: str | None = column("Who has claimed the task, or was assigned it.")
    decision: Decision | None = column("The decision that resolved the task.")
    correction: str | None = column("The text that was given with a CORRECT decision.")
    rationale: str | None = column("The reason for the decision, or for closing the task.")
    ended_by: str | None = column("Who decided or closed the task.")
    ended_at: datetime | None = column("When the task was decided or closed.")
    created_at: datetime = column("When the task was opened.")

    @resolver("The document that the task belongs to.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)

    @resolver("The image that the task is about, if any.")
    async def image(self, info: Info) -> Image | None:
        return await Image.find(info, self.row.image_id)

    @resolver(
        "For APPROVE_DUPLICATE: the registered image that `image` may duplicate. APPROVE links the two. "
        "REJECT separates them permanently, and `image` is processed as unique unless it resembles another."
    )
    async def candidate(self, info: Info) -> Image | None:
        return await Image.find(info, self.row.candidate_id)

    @resolver("For APPROVE_DUPLICATE: where the two images differ, and an overlay of them.")
    async def comparison(self, info: Info) -> Comparison | None:
        return await Comparison.find(info, self.row.comparison_id)

    @resolver("For an open VERIFY_WORDS: the words to confirm or correct, in order.")
    async def doubts(self, info: Info) -> list[Doubt]:
        if self.type is not TaskType.VERIFY_WORDS or self.status is not TaskStatus.OPEN:
            return []
        document = await info.context.load.get(models.Document, self.row.document_id)
        return Doubt.all_of(stand_in_for_text(document), (await doubts.find_to_review(document)).doubts)

    @resolver("The description that APPROVE would adopt or confirm.")
    async def description(self, info: Info) -> DiagramDescription | None:
        return await DiagramDescription.find(info, self.row.description_id)

    @resolver(
        "The decisions that the caller may make now. Empty once the task has ended, or while it is assigned "
        "to somebody else."
    )
    async def allowed_decisions(self, info: Info) -> list[Decision]:
        if Action.DECIDE not in await self.actions(info):
            return []
        return self.row.decision_rules.allowed(may_correct=not await self.correction_obstacle(info))

    @resolver(
        "For a task about an unread page: why the caller needs a higher role to type in its text, if so."
    )
    async def correction_obstacle(self, info: Info) -> str | None:
        return await permission_facts.correction_obstacle(info.context.load, self.row, info.context.principal)


@strawberry.type(description="The number of tasks of one type and priority.")
class TaskCount:
    type: TaskType = strawberry.field(description="The type of the tasks that are counted.")
    priority: TaskPriority = strawberry.field(description="The priority of the tasks that are counted.")
    count: int = strawberry.field(description="The number of tasks.")


@strawberry.type(description="The open APPROVE_DUPLICATE tasks between two documents.")
class DuplicateGroup:
    pair: strawberry.Private[tuple[UUID, UUID]]
    count: int = strawberry.field(description="The number of tasks in the group.")

    @resolver("The document whose images wait for a decision.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.pair[0])

    @resolver("The document that has the candidate duplicates of those images.")
    async def candidate_document(self, info: Info) -> Document:
        return await Document.get(info, self.pair[1])

    @resolver("The tasks in the group, oldest first.")
    async def tasks(self, info: Info, first: First = 50, after: After = None) -> Connection[Task]:
        task_filter = TaskFilter(candidate_document_id=strawberry.ID(str(self.pair[1])))
        listed = task_listing("document_id", task_filter, TaskOrder.OLDEST)
        return await paginate(info, Task, listed, self.pair[0], first, after)


@extend(Document, after="images")
class DocumentTasks(Document):
    @resolver("The document's review tasks. By default, the open ones above LOW priority.")
    async def tasks(
        self, info: Info, first: First = 50, after: After = None, filter: TaskFilterArg = None
    ) -> Connection[Task]:
        return await paginate(info, Task, task_listing("document_id", filter), self.row.id, first, after)


@extend(Image, after="lines")
class ImageTasks(Image):
    @resolver("The image's review tasks. By default, the open ones above LOW priority.")
    async def tasks(
        self, info: Info, first: First = 50, after: After = None, filter: TaskFilterArg = None
    ) -> Connection[Task]:
        return await paginate(info, Task, task_listing("image_id", filter), self.row.id, first, after)
