"""Review tasks, and their counts and groups."""

from __future__ import annotations

from datetime import datetime
from uuid import UUID

import strawberry

from actors.review import permissions
from domain.review.actions import Action
from domain.review.states import TaskStatus
from domain.review.tasks import Decision, TaskPriority, TaskType
from graphql_schema.audit.nodes import Node
from graphql_schema.core.connections import After, Connection, First, page
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import column, resolver
from graphql_schema.documents.types import Document
from graphql_schema.figures.comparisons import Comparison
from graphql_schema.figures.diagrams import DiagramDescription
from graphql_schema.figures.types import Image
from graphql_schema.review.filters import TaskFilter, TaskOrder, WhichTasks, task_listing
from storage import models


@extend(Document, after="images")
class DocumentTasks(Document):
    @resolver("Its open tasks above LOW priority, unless the filter says otherwise.")
    async def tasks(
        self, info: Info, first: First = 50, after: After = None, filter: WhichTasks = None
    ) -> Connection[Task]:
        return await page(info, Task, task_listing("document_id", filter), self.row.id, first, after)


@extend(Image, after="lines")
class ImageTasks(Image):
    @resolver("Its open tasks above LOW priority, unless the filter says otherwise.")
    async def tasks(
        self, info: Info, first: First = 50, after: After = None, filter: WhichTasks = None
    ) -> Connection[Task]:
        return await page(info, Task, task_listing("image_id", filter), self.row.id, first, after)


@strawberry.type(description="How many tasks there are of one type and priority.")
class TaskCount:
    type: TaskType = strawberry.field(description="Their type.")
    priority: TaskPriority = strawberry.field(description="Their priority.")
    count: int = strawberry.field(description="How many.")


@strawberry.type(description="The open APPROVE_DUPLICATE tasks between two documents.")
class DuplicateGroup:
    pair: strawberry.Private[tuple[UUID, UUID]]
    count: int = strawberry.field(description="How many.")

    @resolver("The document whose images wait.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.pair[0])

    @resolver("The document of their candidates.")
    async def candidate_document(self, info: Info) -> Document:
        return await Document.get(info, self.pair[1])

    @resolver("The tasks, oldest first.")
    async def tasks(self, info: Info, first: First = 50, after: After = None) -> Connection[Task]:
        which = TaskFilter(candidate_document_id=strawberry.ID(str(self.pair[1])))
        listed = task_listing("document_id", which, TaskOrder.OLDEST)
        return await page(info, Task, listed, self.pair[0], first, after)


@strawberry.type(description="A question that the pipeline puts to a person.")
class Task(Node):
    model = models.Task
    row: strawberry.Private[models.Task]

    type: TaskType = column("What it asks.")
    priority: TaskPriority = column("How urgent it is.")
    status: TaskStatus = column("Whether it still needs a person.", "state")
    version: int = column("Rises with every change.")
    question: str = column("The question, in words.")
    page: int | None = column("The page that it is about.")
    similarity: float | None = column("For APPROVE_DUPLICATE: how alike the two images are, from 0 to 1.")
    assignee: str | None = column("Who has claimed it, or was given it.")
    decision: Decision | None = column("What was decided.")
    correction: str | None = column("The text that came with CORRECT.")
    rationale: str | None = column("Why it was so decided, or why it was closed.")
    ended_by: str | None = column("Who decided or closed it.")
    ended_at: datetime | None = column("When.")
    created_at: datetime = column("When it was opened.")

    @resolver("The document that waits for it.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)

    @resolver("The image that it is about.")
    async def image(self, info: Info) -> Image | None:
        return await Image.find(info, self.row.image_id)

    @resolver(
        "For APPROVE_DUPLICATE: the registry's image. APPROVE links the two; REJECT parts them for good, "
        "and `image` is processed as unique unless it is like yet another."
    )
    async def candidate(self, info: Info) -> Image | None:
        return await Image.find(info, self.row.candidate_id)

    @resolver("For APPROVE_DUPLICATE: where the two differ, and an overlay.")
    async def comparison(self, info: Info) -> Comparison | None:
        return await Comparison.find(info, self.row.comparison_id)

    @resolver("The description that APPROVE would adopt or confirm.")
    async def description(self, info: Info) -> DiagramDescription | None:
        return await DiagramDescription.find(info, self.row.description_id)

    @resolver("What the caller may decide now. Empty once it has ended, or while somebody else has it.")
    async def allowed_decisions(self, info: Info) -> list[Decision]:
        if Action.DECIDE not in await self.actions(info):
            return []
        return self.row.decision_rules.allowed(may_correct=not await self.correction_obstacle(info))

    @resolver("Why the caller may not type in this unread page, where that needs a higher role.")
    async def correction_obstacle(self, info: Info) -> str | None:
        return await permissions.correction_obstacle(info.context.load, self.row, info.context.principal)
