"""The subscriptions for review tasks and recovery."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from typing import Annotated, Any

import strawberry

from domain.access.roles import DEFAULT_CORPUS
from domain.audit.events import EntityKind
from domain.review.states import TaskStatus
from graphql_schema.audit.transitions import follow
from graphql_schema.core.context import Info
from graphql_schema.core.filters import as_uuid
from graphql_schema.core.views import CorpusName, stream
from graphql_schema.review.types import Task
from storage import models
from storage.database import retry_during_outage


@strawberry.type
class TaskSubscriptions:
    @stream("Sends every open task at once, then each task as it opens, changes hands or ends.")
    async def tasks(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        document_id: Annotated[strawberry.ID | None, strawberry.argument("Only this document's.")] = None,
    ) -> AsyncGenerator[Task, None]:
        which: dict[str, Any] = {} if document_id is None else {"document_id": as_uuid(document_id)}
        found = await info.context.corpus(corpus)
        seq = found.head_seq if found else 0
        standing = models.Task.filter(corpus__name=corpus, state=TaskStatus.OPEN, seq__lte=seq, **which)
        for row in await standing.order_by("urgency", "seq"):
            await info.context.require_role_still(corpus)
            yield Task.of(row)
        following = follow(info.context, corpus, seq, entity_kind=EntityKind.TASK, **which)
        async with aclosing(following) as events:
            async for event in events:
                if task := await retry_during_outage(
                    partial(Task.find, info, event.entity_id)
                ):  # Unless it is purged.
                    yield task
