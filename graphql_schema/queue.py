"""Working the review queue: counting, grouping, sharing out, and deciding many at once."""

from __future__ import annotations

from typing import Annotated
from uuid import UUID

import strawberry
from tortoise.functions import Count, Min

from actors import assigning, decisions
from domain.access import DEFAULT_CORPUS
from domain.actions import Action
from domain.errors import Refusal
from domain.states import TaskStatus
from domain.tasks import Decision, TaskPriority, TaskType
from graphql_schema import filters
from graphql_schema.base import CorpusName, Id, parse_id, resolver
from graphql_schema.connections import After, Connection, First, page
from graphql_schema.context import Info
from graphql_schema.documents import Document
from graphql_schema.errors import UserError
from graphql_schema.tasks import Task, TaskPayload
from storage import models
from storage.counting import counts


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
        which = filters.TaskFilter(candidate_document_id=strawberry.ID(str(self.pair[1])))
        listed = filters.tasks("document_id", which, filters.TaskOrder.OLDEST)
        return await page(info, Task, listed, self.pair[0], first, after)


@strawberry.type(description="The result of deciding many tasks.")
class TasksPayload:
    results: list[TaskPayload] = strawberry.field(description="One for each id, in order.")
    errors: list[UserError] = strawberry.field(description="All of theirs, or why none was tried.")


@strawberry.type
class Query:
    @resolver("Counts the tasks that `tasks` would list with the same filter.")
    async def task_counts(
        self, info: Info, corpus: CorpusName = DEFAULT_CORPUS, filter: filters.Tasks = None
    ) -> list[TaskCount]:
        where = dict(filters.tasks("corpus_id", filter).where)
        rows = models.Task.filter(corpus_id=await info.context.corpus_id(corpus), **where)
        found = await counts(rows, "urgency", "priority", "type")
        return [TaskCount(type=type_, priority=priority, count=total) for _, priority, type_, total in found]

    @resolver("The open APPROVE_DUPLICATE tasks by pair of documents, the oldest pair first.")
    async def duplicate_groups(self, info: Info, corpus: CorpusName = DEFAULT_CORPUS) -> list[DuplicateGroup]:
        pair = ("document_id", "candidate_document_id")
        rows = models.Task.filter(
            corpus_id=await info.context.corpus_id(corpus),
            state=TaskStatus.OPEN,
            type=TaskType.APPROVE_DUPLICATE,
        )
        grouped = rows.annotate(total=Count("id"), since=Min("seq")).group_by(*pair).order_by("since")
        return [
            DuplicateGroup(pair=(one, other), count=total)
            for one, other, total, _ in await grouped.values_list(*pair, "total", "since")
        ]


@strawberry.type
class Mutation:
    @resolver("Gives many tasks one decision. Each stands or is refused by itself. Needs REVIEWER.")
    async def resolve_tasks(
        self,
        info: Info,
        ids: Annotated[list[strawberry.ID], strawberry.argument(f"Up to {decisions.MOST_AT_ONCE} tasks.")],
        decision: Annotated[Decision, strawberry.argument("Any but CORRECT.")],
        rationale: Annotated[str | None, strawberry.argument("Why. It goes into the audit trail.")] = None,
    ) -> TasksPayload:
        services, principal = info.context.services, info.context.principal
        try:
            decided = await decisions.resolve_many(
                services, principal, list(map(parse_id, ids)), decision, rationale
            )
        except Refusal as refusal:
            return TasksPayload(results=[], errors=[UserError.of(refusal)])
        results = [TaskPayload.of(each) for each in decided]
        return TasksPayload(results=results, errors=[error for each in results for error in each.errors])

    @resolver("Takes a task that nobody has. Other reviewers then cannot decide it. Needs REVIEWER.")
    async def claim_task(self, info: Info, id: Id) -> TaskPayload:
        return await _hand(info, Action.CLAIM, id)

    @resolver("Puts a task back. Needs REVIEWER, or MANAGER for somebody else's.")
    async def release_task(self, info: Info, id: Id) -> TaskPayload:
        return await _hand(info, Action.RELEASE, id)

    @resolver("Gives a task to a reviewer, whoever has it. Needs MANAGER.")
    async def assign_task(
        self, info: Info, id: Id, to: Annotated[str, strawberry.argument("The name of their token.")]
    ) -> TaskPayload:
        return await _hand(info, Action.ASSIGN, id, to)


async def _hand(info: Info, action: Action, id_: str, to: str | None = None) -> TaskPayload:
    try:
        task = await assigning.hand(info.context.services, info.context.principal, action, parse_id(id_), to)
    except Refusal as refusal:
        return TaskPayload.of(refusal)
    return TaskPayload.of(task)
