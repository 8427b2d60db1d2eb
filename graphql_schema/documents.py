"""Documents and their pages."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import datetime

import strawberry

from domain.access import DEFAULT_CORPUS
from domain.content import ContentType, PageKind, ReadMethod
from domain.jobs import ProcessingStatus, processing_status
from domain.kinds import DocumentKind
from domain.states import DocumentState
from graphql_schema import chunks, corpora, filters, images, jobs, lazy, tasks, transitions
from graphql_schema.base import CorpusName, Id, Long, Node, View, column, parse_id, resolver, stream
from graphql_schema.connections import After, Connection, First, NewestFirst, listing, page
from graphql_schema.context import Info
from graphql_schema.watching import watch
from storage import models
from storage.paging import Order


@strawberry.type(description="One page of a PDF.")
class Page(View):
    model = models.Page
    row: strawberry.Private[models.Page]

    number: int = column("Its place in the file, from 1.")
    kind: PageKind = column("What it holds.")
    width: float = column("In points, as displayed.")
    height: float = column("In points, as displayed.")
    method: ReadMethod = column("How its text was had.")
    confidence: float | None = column("The OCR's own mean confidence, from 0 to 1.")
    problem: str | None = column("Why it could not be read. Such a page is not an empty page.")


@strawberry.type(description="One file, and all that was read from it.")
class Document(Node):
    model = models.Document
    row: strawberry.Private[models.Document]

    document_id: strawberry.ID = column("The same as `id`.", "id")
    filename: str = column("The name that it came with, without any folders.")
    kind: DocumentKind | None = column("As given, or as detected once its text is read.")
    content_type: ContentType | None = column("Null until it is opened, and for a file that was refused.")
    content_hash: str | None = column("SHA-256 of `text`.")
    file_hash: str | None = column(
        "SHA-256 of the file. Null for an empty or oversized one, which is not kept.", "blob"
    )
    file_size_bytes: Long = column("The file's size.")
    source_url: str | None = column("Where it was fetched from. Null for an upload.")
    upload_date: datetime = column("When it arrived.", "created_at")
    state: DocumentState = column("Where it stands.")
    state_reason: str | None = column("Why it is in that state, once its images are known or it has failed.")
    version: int = column("Rises with every change. Of two copies, the one with the higher is newer.")
    settled: bool = column("No automatic work remains. It may still wait for a person.")
    completion: float = column("The weighted share of its images that are complete, from 0 to 1.")
    page_count: int | None = column("Null until it is opened, and for formats with no pages.")
    pages_read: int = column("How many pages have been read so far.")
    chunk_count: int | None = column("Null until its text is read.")
    error_message: str | None = column("If it FAILED: the file, the cause and the remedy.")
    processing_started_at: datetime | None = column("When it was opened.")
    processing_completed_at: datetime | None = column("When it last settled.")
    ingestion_job_id: strawberry.ID = column("The id of the job that first brought it.", "job_id")

    @resolver("Its state, in brief.")
    def processing_status(self) -> ProcessingStatus:
        return processing_status(self.state, self.settled)

    @resolver("A signed, expiring path that downloads the original file.")
    def url(self, info: Info) -> str | None:
        return info.context.links.path_of(self.row) if self.row.blob else None

    @resolver("The corpus that it is in.")
    async def corpus(self, info: Info) -> corpora.Corpus:
        return await corpora.Corpus.get(info, self.row.corpus_id)

    @resolver("The job that first brought it.")
    async def job(self, info: Info) -> lazy.IngestionJob:
        return await jobs.IngestionJob.get(info, self.row.job_id)

    @resolver("An earlier document with the same text. Search gives their passages once.")
    async def duplicate_of(self, info: Info) -> Document | None:
        return await Document.find(info, self.row.duplicate_of_id)

    @resolver("Its whole text. Offsets into it count Unicode code points, not UTF-16 units.")
    async def text(self, info: Info) -> str | None:
        texts = listing(models.Text, "document_id", Order(("generation",)), generation=self.row.generation)
        return next((row.text for row in await info.context.load.rows(texts, self.row.id)), None)

    @resolver("The pages that have been read, in order. Empty for formats with no pages.")
    async def pages(self, info: Info) -> list[Page]:
        pages = listing(models.Page, "document_id", Order(("number",)), generation=self.row.generation)
        return [Page.of(row) for row in await info.context.load.rows(pages, self.row.id)]

    @resolver("Its passages, in order.")
    async def chunks(self, info: Info, first: First = 50, after: After = None) -> Connection[lazy.Chunk]:
        listed = listing(models.Chunk, "document_id", Order(("position",)), generation=self.row.generation)
        return await page(info, chunks.Chunk, listed, self.row.id, first, after)

    @resolver("Its images, in order.")
    async def images(
        self, info: Info, first: First = 50, after: After = None, filter: filters.Images = None
    ) -> Connection[lazy.Image]:
        listed = filters.images("document_id", filter, generation=self.row.generation)
        return await page(info, images.Image, listed, self.row.id, first, after)

    @resolver("Its open tasks above LOW priority, unless the filter says otherwise.")
    async def tasks(
        self, info: Info, first: First = 50, after: After = None, filter: filters.Tasks = None
    ) -> Connection[lazy.Task]:
        return await page(info, tasks.Task, filters.tasks("document_id", filter), self.row.id, first, after)

    @resolver("Its own changes of state, oldest first.")
    async def transitions(
        self, info: Info, first: First = 50, after: After = None, newest_first: NewestFirst = False
    ) -> Connection[transitions.Transition]:
        return await transitions.history(info, self.row.id, first, after, newest_first)


@strawberry.type
class Query:
    @resolver("One document.")
    async def document(self, info: Info, id: Id) -> Document | None:
        return await Document.find(info, parse_id(id))

    @resolver("A corpus's documents.")
    async def documents(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: filters.Documents = None,
        order_by: filters.DocumentsOrder = filters.DocumentOrder.OLDEST,
    ) -> Connection[Document]:
        listed = filters.documents(filter, order_by)
        return await page(info, Document, listed, await info.context.corpus_id(corpus), first, after)


@strawberry.type
class Subscription:
    @stream(
        "Sends the current state at once, then each change, with `pagesRead` as pages are read. "
        "Changes that come close together arrive as one; `transitions` has every step."
    )
    async def document(self, info: Info, id: Id) -> AsyncGenerator[Document, None]:
        async with aclosing(watch(info.context, models.Document, id)) as rows:
            async for row in rows:
                yield Document.of(row)
