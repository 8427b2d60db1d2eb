"""The review queue."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import datetime
from functools import partial
from typing import Annotated, Any

import strawberry

from actors import decisions, situations
from domain.access import DEFAULT_CORPUS
from domain.actions import Action
from domain.audit import EntityKind
from domain.errors import Refusal
from domain.states import TaskStatus
from domain.tasks import Decision, TaskPriority, TaskType
from graphql_schema import comparisons, diagrams, documents, filters, images, lazy, transitions
from graphql_schema.base import CorpusName, Id, IdempotencyKey, Version, column, parse_id, resolver, stream
from graphql_schema.connections import After, Connection, First, page
from graphql_schema.context import Info
from graphql_schema.errors import UserError
from graphql_schema.nodes import Node
from storage import models
from storage.database import patiently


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
    async def document(self, info: Info) -> lazy.Document:
        return await documents.Document.get(info, self.row.document_id)

    @resolver("The image that it is about.")
    async def image(self, info: Info) -> lazy.Image | None:
        return await images.Image.find(info, self.row.image_id)

    @resolver(
        "For APPROVE_DUPLICATE: the registry's image. APPROVE links the two; REJECT parts them for good, "
        "and `image` is processed as unique unless it is like yet another."
    )
    async def candidate(self, info: Info) -> lazy.Image | None:
        return await images.Image.find(info, self.row.candidate_id)

    @resolver("For APPROVE_DUPLICATE: where the two differ, and an overlay.")
    async def comparison(self, info: Info) -> lazy.Comparison | None:
        return await comparisons.Comparison.find(info, self.row.comparison_id)

    @resolver("The description that APPROVE would adopt or confirm.")
    async def description(self, info: Info) -> lazy.DiagramDescription | None:
        return await diagrams.DiagramDescription.find(info, self.row.description_id)

    @resolver("What the caller may decide now. Empty once it has ended, or while somebody else has it.")
    async def allowed_decisions(self, info: Info) -> list[Decision]:
        if Action.DECIDE not in await self.actions(info):
            return []
        barred = Decision.CORRECT if await self.correction_obstacle(info) else None
        return [decision for decision in self.row.decisions if decision is not barred]

    @resolver("Why the caller may not type in this unread page, where that needs a higher role.")
    async def correction_obstacle(self, info: Info) -> str | None:
        return await situations.correction_obstacle(info.context.load, self.row, info.context.principal)


@strawberry.type(description="The result of a mutation on a task.")
class TaskPayload:
    task: Task | None = strawberry.field(description="The task as it now is; null if there are errors.")
    errors: list[UserError] = strawberry.field(description="Empty on success.")

    @classmethod
    def of(cls, result: models.Task | Refusal) -> TaskPayload:
        if isinstance(result, Refusal):
            return cls(task=None, errors=[UserError.of(result)])
        return cls(task=Task.of(result), errors=[])


@strawberry.type
class Query:
    @resolver("One task.")
    async def task(self, info: Info, id: Id) -> Task | None:
        return await Task.find(info, parse_id(id))

    @resolver("Open tasks above LOW priority, most urgent first, unless a filter says otherwise.")
    async def tasks(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: filters.Tasks = None,
        order_by: filters.TasksOrder = filters.TaskOrder.MOST_URGENT,
    ) -> Connection[Task]:
        listed = filters.tasks("corpus_id", filter, order_by)
        return await page(info, Task, listed, await info.context.corpus_id(corpus), first, after)


@strawberry.type
class Mutation:
    @resolver("Decides a task. Needs REVIEWER. Of two people at once, one gets CONFLICT.")
    async def resolve_task(
        self,
        info: Info,
        id: Id,
        decision: Annotated[Decision, strawberry.argument("One of the task's `allowedDecisions`.")],
        rationale: Annotated[str | None, strawberry.argument("Why. It goes into the audit trail.")] = None,
        text: Annotated[str | None, strawberry.argument("For CORRECT: the right text.")] = None,
        expected_version: Version = None,
        idempotency_key: IdempotencyKey = None,
    ) -> TaskPayload:
        context = info.context
        try:
            task = await decisions.resolve(
                context.services,
                context.principal,
                parse_id(id),
                decision,
                rationale=rationale,
                text=text,
                version=expected_version,
                idempotency_key=idempotency_key,
            )
        except Refusal as refusal:
            return TaskPayload.of(refusal)
        return TaskPayload.of(task)


@strawberry.type
class Subscription:
    @stream("Sends every open task at once, then each task as it opens, changes hands or ends.")
    async def tasks(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        document_id: Annotated[strawberry.ID | None, strawberry.argument("Only this document's.")] = None,
    ) -> AsyncGenerator[Task, None]:
        which: dict[str, Any] = {} if document_id is None else {"document_id": filters.as_uuid(document_id)}
        found = await info.context.corpus(corpus)
        seq = found.head_seq if found else 0
        standing = models.Task.filter(corpus__name=corpus, state=TaskStatus.OPEN, seq__lte=seq, **which)
        for row in await standing.order_by("urgency", "seq"):
            await info.context.require_role_still(corpus)
            yield Task.of(row)
        following = transitions.follow(info.context, corpus, seq, entity_kind=EntityKind.TASK, **which)
        async with aclosing(following) as events:
            async for event in events:
                if task := await patiently(partial(Task.find, info, event.entity_id)):  # Unless it is purged.
                    yield task
