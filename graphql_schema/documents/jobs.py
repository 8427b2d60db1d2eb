"""Uploads, and the jobs that track them."""

from __future__ import annotations

from datetime import datetime

import strawberry

from domain.documents.jobs import JobType
from domain.documents.states import JobStatus
from graphql_schema.audit.nodes import Node
from graphql_schema.audit.transitions import Transition, transitions_of
from graphql_schema.core.connections import After, Connection, First, listing
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.filters import ByTime, TimeOrder
from graphql_schema.core.views import View, column, resolver
from graphql_schema.documents.types import Document
from storage import models
from storage.queries.paging import Order


@extend(Document, after="corpus")
class DocumentJob(Document):
    @resolver("The job that first brought it.")
    async def job(self, info: Info) -> IngestionJob:
        return await IngestionJob.get(info, self.row.job_id)


_FILES = listing(models.JobFile, "job_id", Order(("position",)))


@strawberry.type(description="One file of a batch, as it was sent.")
class JobFile(View):
    model = models.JobFile
    row: strawberry.Private[models.JobFile]

    filename: str = column("The name that it was sent under.")
    duplicate: bool = column("The corpus already had these bytes, and `document` is the one that it had.")

    @resolver("Its document.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)


@strawberry.type(description="Why one document of a job failed.")
class JobError:
    document_id: strawberry.ID = strawberry.field(description="Which.")
    error_message: str = strawberry.field(description="The file, the cause and the remedy.")


@strawberry.type(description="One batch of files. Once it has ended, its status and counts no longer change.")
class IngestionJob(Node):
    model = models.Job
    row: strawberry.Private[models.Job]

    job_id: strawberry.ID = column("The same as `id`.", "id")
    status: JobStatus = column("How far it has come.", "state")
    version: int = column("Rises when its status or counts change.")
    total_documents: int = column("How many documents it has. Files with the same bytes are one.")
    documents_processed: int = column("How many are settled and not FAILED.")
    documents_failed: int = column("How many FAILED.")
    submitted_by: str = column("Who sent it.")
    started_at: datetime = column("When it arrived.", "created_at")
    completed_at: datetime | None = column("When it ended.")

    @resolver("Whether it has one document or several.")
    def job_type(self) -> JobType:
        return JobType.SINGLE if self.total_documents == 1 else JobType.BATCH

    @resolver("Its files, in the order sent.")
    async def files(self, info: Info) -> list[JobFile]:
        return [JobFile.of(row) for row in await info.context.load.rows(_FILES, self.row.id)]

    @resolver("Its documents, in the order sent.")
    async def documents(self, info: Info) -> list[Document]:
        return [Document.of(row) for row in await self._documents(info)]

    @resolver("The ids of `documents`.")
    async def document_ids(self, info: Info) -> list[strawberry.ID]:
        return [strawberry.ID(str(row.id)) for row in await self._documents(info)]

    @resolver("An entry for each document that FAILED.")
    async def error_logs(self, info: Info) -> list[JobError]:
        return [
            JobError(document_id=strawberry.ID(str(row.id)), error_message=row.error_message)
            for row in await self._documents(info)
            if row.error_message
        ]

    @resolver("How many pages its documents have, of those that have been opened.")
    async def page_count(self, info: Info) -> int:
        return sum(row.page_count or 0 for row in await self._documents(info))

    @resolver("How many of those pages have been read.")
    async def pages_read(self, info: Info) -> int:
        return sum(row.pages_read for row in await self._documents(info))

    @resolver("Its changes of status, oldest first.")
    async def transitions(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: ByTime = TimeOrder.OLDEST,
    ) -> Connection[Transition]:
        return await transitions_of(info, self.row.id, first, after, order_by)

    async def _documents(self, info: Info) -> list[models.Document]:
        load = info.context.load
        files = await load.rows(_FILES, self.row.id)
        return await load.get_many(models.Document, dict.fromkeys(file.document_id for file in files))
