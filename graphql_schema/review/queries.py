"""The queries that list, count and group review tasks."""

from __future__ import annotations

import strawberry
from tortoise.functions import Count, Min

from domain.access.roles import DEFAULT_CORPUS
from domain.review.states import TaskStatus
from domain.review.tasks import TaskType
from graphql_schema.core.connections import After, Connection, First, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.views import CorpusName, Id, parse_id, resolver
from graphql_schema.review.filters import TaskFilterArg, TaskOrder, TaskOrderArg, task_listing
from graphql_schema.review.types import DuplicateGroup, Task, TaskCount
from storage import models
from storage.queries.counting import count_by


@strawberry.type
class TaskQueries:
    @resolver("The task with this id.")
    async def task(self, info: Info, id: Id) -> Task | None:
        return await Task.find(info, parse_id(id))

    @resolver("A corpus's review tasks. By default, the open ones above LOW priority, most urgent first.")
    async def tasks(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: TaskFilterArg = None,
        order_by: TaskOrderArg = TaskOrder.MOST_URGENT,
    ) -> Connection[Task]:
        listed = task_listing("corpus_id", filter, order_by)
        return await paginate(info, Task, listed, await info.context.corpus_id(corpus), first, after)


@strawberry.type
class QueueQueries:
    @resolver("Counts, by type and priority, of the tasks that `tasks` would list with the same filter.")
    async def task_counts(
        self, info: Info, corpus: CorpusName = DEFAULT_CORPUS, filter: TaskFilterArg = None
    ) -> list[TaskCount]:
        where = dict(task_listing("corpus_id", filter).where)
        rows = models.Task.filter(corpus_id=await info.context.corpus_id(corpus), **where)
        found = await count_by(rows, "urgency", "priority", "type")
        return [TaskCount(type=type_, priority=priority, count=total) for _, priority, type_, total in found]

    @resolver("The open APPROVE_DUPLICATE tasks, grouped by pair of documents, the oldest pair first.")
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
