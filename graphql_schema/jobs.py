"""Uploads, and the jobs that track them."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterator, Iterable
from contextlib import aclosing
from datetime import datetime
from typing import Annotated

import strawberry
from starlette.datastructures import UploadFile
from strawberry.file_uploads import Upload

from actors import jobs
from domain.access import DEFAULT_CORPUS
from domain.errors import ErrorCode, Refusal
from domain.jobs import MEGABYTE, JobType
from domain.kinds import DocumentKind
from domain.states import JOB_ENDINGS, JobStatus
from graphql_schema import documents, filters, lazy, transitions
from graphql_schema.base import CorpusName, Id, IdempotencyKey, View, column, parse_id, resolver, stream
from graphql_schema.connections import After, Connection, First, listing, page
from graphql_schema.context import Info
from graphql_schema.errors import UserError
from graphql_schema.nodes import Node
from graphql_schema.watching import watch
from storage import models
from storage.paging import Order

_FILES = listing(models.JobFile, "job_id", Order(("position",)))

Kind = Annotated[DocumentKind | None, strawberry.argument("What they are. Detected if not given.")]


@strawberry.type(description="One file of a batch, as it was sent.")
class JobFile(View):
    model = models.JobFile
    row: strawberry.Private[models.JobFile]

    filename: str = column("The name that it was sent under.")
    duplicate: bool = column("The corpus already had these bytes, and `document` is the one that it had.")

    @resolver("Its document.")
    async def document(self, info: Info) -> lazy.Document:
        return await documents.Document.get(info, self.row.document_id)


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
    async def documents(self, info: Info) -> list[lazy.Document]:
        return [documents.Document.of(row) for row in await self._documents(info)]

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
        order_by: filters.ByTime = filters.TimeOrder.OLDEST,
    ) -> Connection[transitions.Transition]:
        return await transitions.history(info, self.row.id, first, after, order_by)

    async def _documents(self, info: Info) -> list[models.Document]:
        load = info.context.load
        files = await load.rows(_FILES, self.row.id)
        return await load.get_many(models.Document, dict.fromkeys(file.document_id for file in files))


@strawberry.type(description="The result of a mutation that starts a job.")
class JobPayload:
    job: IngestionJob | None = strawberry.field(description="The job; null if there are errors.")
    errors: list[UserError] = strawberry.field(
        description="Empty on success. A bad file is a FAILED document."
    )


@strawberry.type
class Query:
    @resolver("One job.")
    async def job(self, info: Info, id: Id) -> IngestionJob | None:
        return await IngestionJob.find(info, parse_id(id))

    @resolver("A corpus's jobs, oldest first.")
    async def jobs(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: filters.Jobs = None,
        order_by: filters.ByTime = filters.TimeOrder.OLDEST,
    ) -> Connection[IngestionJob]:
        listed = listing(models.Job, "corpus_id", order_by.on("seq"), state__in=filter and filter.statuses)
        return await page(info, IngestionJob, listed, await info.context.corpus_id(corpus), first, after)


@strawberry.type
class Mutation:
    @resolver(
        "Stores files and returns at once; follow the job to see them processed. "
        "Needs MANAGER, or ADMIN if the corpus is new."
    )
    async def ingest_files(
        self,
        info: Info,
        files: Annotated[list[Upload], strawberry.argument("From 1 to 100 files, in a multipart request.")],
        corpus: CorpusName = DEFAULT_CORPUS,
        kind: Kind = None,
        idempotency_key: IdempotencyKey = None,
    ) -> JobPayload:
        return await _ingest(info, map(_upload, files), corpus, kind, idempotency_key)

    @resolver(
        "Records URLs and returns at once; actors fetch them. A URL that the corpus already has returns its "
        "document, and is fetched again only if that failed. Needs MANAGER, or ADMIN if the corpus is new."
    )
    async def ingest_urls(
        self,
        info: Info,
        urls: Annotated[list[str], strawberry.argument("From 1 to 100 http or https URLs.")],
        corpus: CorpusName = DEFAULT_CORPUS,
        kind: Kind = None,
        idempotency_key: IdempotencyKey = None,
    ) -> JobPayload:
        return await _ingest(info, urls, corpus, kind, idempotency_key)


async def _ingest(
    info: Info, sources: Iterable[jobs.Upload | str], corpus: str, kind: DocumentKind | None, key: str | None
) -> JobPayload:
    services, principal = info.context.services, info.context.principal
    try:
        job = await jobs.ingest(services, principal, corpus, list(sources), kind=kind, idempotency_key=key)
    except Refusal as refusal:
        return JobPayload(job=None, errors=[UserError.of(refusal)])
    return JobPayload(job=IngestionJob.of(job), errors=[])


def _upload(file: object) -> jobs.Upload:
    if not isinstance(file, UploadFile):
        raise Refusal(
            ErrorCode.INVALID, "Each of `files` must be a file part of a GraphQL multipart request."
        )

    async def content() -> AsyncIterator[bytes]:
        await file.seek(0)  # One part may be mapped to several places in the list.
        while piece := await file.read(MEGABYTE):
            yield piece

    return jobs.Upload(file.filename or "", content(), file.size)


@strawberry.type
class Subscription:
    @stream(
        "Sends the current state at once, then each change to the job or its documents, "
        "page by page. Completes when the job has ended."
    )
    async def job(self, info: Info, id: Id) -> AsyncGenerator[IngestionJob, None]:
        async with aclosing(watch(info.context, models.Job, id, _document_versions)) as rows:
            async for row in rows:
                yield IngestionJob.of(row)
                if row.state in JOB_ENDINGS:
                    return


async def _document_versions(job: models.Job) -> object:
    return await models.JobFile.filter(job_id=job.id).order_by("position").values_list("document__version")
