"""The `IngestionJob` type, which tracks one batch of files, and the `job` field of `Document`."""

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
from graphql_schema.core.filters import TimeOrder, TimeOrderArg
from graphql_schema.core.views import View, column, resolver
from graphql_schema.documents.types import Document
from storage import models
from storage.queries.paging import Order

_FILES = listing(models.JobFile, "job_id", Order(("position",)))


@strawberry.type(description="One file of a job, as it was submitted.")
class JobFile(View):
    model = models.JobFile
    row: strawberry.Private[models.JobFile]

    filename: str = column("The name that the file was submitted under.")
    duplicate: bool = column(
        "Whether the corpus already had these bytes. If so, `document` is the existing one."
    )

    @resolver("The document that holds the file.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)


@strawberry.type(description="Why one document of a job failed.")
class JobError:
    document_id: strawberry.ID = strawberry.field(description="The id of the document that failed.")
    error_message: str = strawberry.field(
        description="A message that names the file, the cause and the remedy."
    )


@strawberry.type(description="One batch of files. Once it has ended, its status and counts no longer change.")
class IngestionJob(Node):
    model = models.Job
    row: strawberry.Private[models.Job]

    job_id: strawberry.ID = column("The same as `id`.", "id")
    status: JobStatus = column("The job's progress.", "state")
    version: int = column("A counter that increases when the job's status or counts change.")
    total_documents: int = column("The number of documents. Files with the same bytes count as one.")
    documents_processed: int = column("The number of documents that are settled and not FAILED.")
    documents_failed: int = column("The number of documents that FAILED.")
    submitted_by: str = column("Who submitted the job.")
    started_at: datetime = column("When the job was submitted.", "created_at")
    completed_at: datetime | None = column("When the job ended. Null until then.")

    @resolver("Whether the job has one document or several.")
    def job_type(self) -> JobType:
        return JobType.SINGLE if self.total_documents == 1 else JobType.BATCH

    @resolver("The job's files, in the order submitted.")
    async def files(self, info: Info) -> list[JobFile]:
        return [JobFile.of(row) for row in await info.context.load.rows(_FILES, self.row.id)]

    @resolver("The job's documents, in the order submitted.")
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

    @resolver("The total number of pages in the documents that have been opened so far.")
    async def page_count(self, info: Info) -> int:
        return sum(row.page_count or 0 for row in await self._documents(info))

    @resolver("The total number of pages that have been read so far.")
    async def pages_read(self, info: Info) -> int:
        return sum(row.pages_read for row in await self._documents(info))

    @resolver("The job's changes of status, oldest first.")
    async def transitions(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: TimeOrderArg = TimeOrder.OLDEST,
    ) -> Connection[Transition]:
        return await transitions_of(info, self.row.id, first, after, order_by)

    async def _documents(self, info: Info) -> list[models.Document]:
        load = info.context.load
        files = await load.rows(_FILES, self.row.id)
        return await load.get_many(models.Document, dict.fromkeys(file.document_id for file in files))


@extend(Document, after="corpus")
class DocumentJob(Document):
    @resolver("The job that first submitted the document.")
    async def job(self, info: Info) -> IngestionJob:
        return await IngestionJob.get(info, self.row.job_id)
