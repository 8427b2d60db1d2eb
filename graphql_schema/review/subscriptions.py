"""The subscription that follows a corpus's review tasks."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from typing import Annotated, Any

import strawberry

from domain.access.roles import DEFAULT_CORPUS
from domain.audit.events import EntityKind
from domain.review.states import TaskStatus
from graphql_schema.audit.transitions import follow_events
from graphql_schema.core.context import Info
from graphql_schema.core.filters import filter_id
from graphql_schema.core.views import CorpusName, subscription
from graphql_schema.review.types import Task
from storage import models
from storage.database import retry_during_outage


@strawberry.type
class TaskSubscriptions:
    @subscription("Sends every open task at once, then each task as it opens, changes assignee or ends.")
    async def tasks(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        document_id: Annotated[
            strawberry.ID | None, strawberry.argument("Only tasks about this document.")
        ] = None,
    ) -> AsyncGenerator[Task, None]:
        where: dict[str, Any] = {} if document_id is None else {"document_id": filter_id(document_id)}
        found = await info.context.corpus(corpus)
        seq = found.head_seq if found else 0
        open_tasks = models.Task.filter(corpus__name=corpus, state=TaskStatus.OPEN, seq__lte=seq, **where)
        for row in await open_tasks.order_by("urgency", "seq"):
            await info.context.recheck_access(corpus)
            yield Task.of(row)
        following = follow_events(info.context, corpus, seq, entity_kind=EntityKind.TASK, **where)
        async with aclosing(following) as events:
            async for event in events:
                # A task that has been purged is not found.
                if task := await retry_during_outage(partial(Task.find, info, event.entity_id)):
                    yield task
