"""The subscriptions that follow one document or one job."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing

import strawberry

from domain.documents.states import FINAL_JOB_STATUSES
from graphql_schema.core.context import Info
from graphql_schema.core.views import Id, subscription
from graphql_schema.core.watch import watch
from graphql_schema.documents.jobs import IngestionJob
from graphql_schema.documents.types import Document
from storage import models


@strawberry.type
class DocumentSubscriptions:
    @subscription(
        "Sends the document at once, and then after each change, including progress in `pagesRead`. Changes "
        "that come close together arrive as one; `transitions` has every step."
    )
    async def document(self, info: Info, id: Id) -> AsyncGenerator[Document, None]:
        async with aclosing(watch(info.context, models.Document, id)) as rows:
            async for row in rows:
                yield Document.of(row)


@strawberry.type
class JobSubscriptions:
    @subscription(
        "Sends the job at once, and then after each change to it or its documents, including progress in "
        "`pagesRead`. Completes when the job has ended."
    )
    async def job(self, info: Info, id: Id) -> AsyncGenerator[IngestionJob, None]:
        async with aclosing(watch(info.context, models.Job, id, _document_versions)) as rows:
            async for row in rows:
                yield IngestionJob.of(row)
                if row.state in FINAL_JOB_STATUSES:
                    return


async def _document_versions(job: models.Job) -> object:
    """Return the versions of a job's documents, so that a change to any of them wakes the subscriber."""
    return await models.JobFile.filter(job_id=job.id).order_by("position").values_list("document__version")
