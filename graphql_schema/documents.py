"""Documents and their pages."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Awaitable
from contextlib import aclosing, nullcontext
from datetime import datetime
from typing import Annotated

import strawberry

from actors import citing, purging, sources
from domain import chunking
from domain.access import DEFAULT_CORPUS, Role
from domain.content import BlockKind, ContentType
from domain.designations import explain
from domain.errors import Refusal
from domain.jobs import ProcessingStatus, processing_status
from domain.kinds import DocumentKind
from domain.states import DocumentState, GraphStatus
from graphql_schema import (
    citations,
    corpora,
    filters,
    images,
    jobs,
    lazy,
    passages,
    patents,
    tasks,
    transitions,
)
from graphql_schema.base import (
    CorpusName,
    Day,
    Id,
    IdempotencyKey,
    Long,
    column,
    parse_id,
    resolver,
    stream,
)
from graphql_schema.connections import (
    After,
    Connection,
    First,
    Most,
    Offset,
    check_whole,
    latest,
    listing,
    page,
    window,
)
from graphql_schema.context import Info
from graphql_schema.errors import UserError
from graphql_schema.execution import has_room_for
from graphql_schema.graph import analyses
from graphql_schema.nodes import Node
from graphql_schema.pages import Page
from graphql_schema.revisions import Reprocessing, Revision, latest_reprocessing, revisions_of
from graphql_schema.watching import watch
from storage import models
from storage.designated import withheld_among
from storage.paging import Listing, Order

Quote = Annotated[str, strawberry.argument("The words to find.")]

_LONGEST_BATCHED = 100_000


@strawberry.type(description="A manager's word that a document is READY as it is.")
class Override:
    by: str = strawberry.field(description="Who.")
    reason: str = strawberry.field(description="Why.")
    at: datetime = strawberry.field(description="When.")
    completion: float = strawberry.field(description="The document's, at that time.")


@strawberry.type(description="One file, and all that was read from it.")
class Document(Node):
    model = models.Document
    row: strawberry.Private[models.Document]

    document_id: strawberry.ID = column("The same as `id`.", "id")
    filename: str = column("The name that it came with, without any folders.")
    kind: DocumentKind | None = column("As given, or as detected once its text is read.")
    exhibit: str | None = column("Its exhibit number, which its cites start with.")
    date: Day | None = column(
        "When it was published: as a person set it, or else from its patent record.", "dated"
    )
    content_type: ContentType | None = column("Null until it is opened, and for a file that was refused.")
    content_hash: str | None = column("SHA-256 of `text`.")
    file_hash: str | None = column(
        "SHA-256 of the file. Null for an empty or oversized one, which is not kept.", "blob"
    )
    file_size_bytes: Long = column("The file's size; 0 until a URL is fetched.")
    source_url: str | None = column(
        "Its URL, without the query and fragment, which may hold a key. Null for an upload.",
        "shown_url",
    )
    upload_date: datetime = column("When it arrived.", "created_at")
    state: DocumentState = column("Where it stands.")
    state_reason: str | None = column("Why it is in that state, once its images are known or it has failed.")
    version: int = column("Rises with every change. Of two copies, the one with the higher is newer.")
    settled: bool = column("No automatic work remains. It may still wait for a person.")
    completion: float = column("The weighted share of its images that are complete, from 0 to 1.")
    page_count: int | None = column("Null until it is opened, and for formats with no pages.")
    pages_read: int = column("How many pages have been read so far.")
    chunk_count: int | None = column("Null until its text is read.")
    listed_figures: list[str] = column("The labels in its own list of figures.")
    missing_figures: list[str] = column("Those of `listedFigures` that were not found in it.")
    error_message: str | None = column("If it FAILED: the file, the cause and the remedy.")
    locked: bool = column("It FAILED for want of its password, which `unlockDocument` takes.")
    legends: list[str] = column("The confidentiality legends on its pages.")
    designated: bool = column(
        "Whether it is designated material: by `legend`, unless a manager has said otherwise.",
        "is_designated",
    )
    designation_override: bool | None = column("What `designateDocument` has set, if anything.", "designated")
    legend: str | None = column(
        "The first confidentiality legend found anywhere in it: on a page, in a header or in a picture."
    )
    processing_started_at: datetime | None = column("When it was opened.")
    processing_completed_at: datetime | None = column("When it last settled.")
    ingestion_job_id: strawberry.ID = column("The id of the job that first brought it.", "job_id")

    @resolver("What its cites call it: as a person set it, or such as `Guttag '261`, or its file name.")
    def short_name(self) -> str:
        return self.row.source.short_name

    @resolver("Why it goes to no outside model. Null if nothing that is known of it keeps it in.")
    async def withheld_reason(self, info: Info) -> str | None:
        load, original = info.context.load, self.row.duplicate_of_id or self.row.id
        corpus, first, later = await asyncio.gather(
            load.get(models.Corpus, self.row.corpus_id),
            load.find(models.Document, original),
            load.rows(Listing(models.Document, "duplicate_of_id", (), Order(("seq",))), original),
        )
        withheld = withheld_among(corpus, self.row, filter(None, (first, *later)))
        return explain(withheld)

    @resolver("Null unless its `kind` is PATENT and its text has been read.")
    async def patent(self, info: Info) -> lazy.Patent | None:
        found = await info.context.load.of_reading(models.Patent, self.row.id, self.row.generation)
        if found is None or self.kind is not DocumentKind.PATENT:
            return None
        return patents.Patent(row=found, owner=self.row)

    @resolver("The span of its text between two offsets, with its cite. Null if there is no such span.")
    async def excerpt(
        self,
        info: Info,
        start: Annotated[int, strawberry.argument("In Unicode code points.")],
        end: Annotated[int, strawberry.argument("The offset just past its end.")],
    ) -> lazy.Citation | None:
        stored = await self._text(info)
        if stored is None or not 0 <= start < end <= len(stored.text):
            return None
        return citations.Citation.of_span(stored, start, end)

    @resolver("Its state, in brief.")
    def processing_status(self) -> ProcessingStatus:
        return processing_status(self.state, self.settled)

    @resolver("A signed, expiring path that downloads the original file.")
    def url(self, info: Info) -> str | None:
        return info.context.links.path_of(self.row) if self.row.blob else None

    @resolver("Its URL as it was submitted, with any key. Null for an upload, and for a role below MANAGER.")
    async def submitted_url(self, info: Info) -> str | None:
        corpus = await info.context.load.get(models.Corpus, self.row.corpus_id)
        return self.row.source_url if info.context.principal.may(Role.MANAGER, corpus.name) else None

    @resolver("Set by `forceReady`, until the document is reprocessed.")
    def override(self) -> Override | None:
        given = self.row.override
        if given is None:
            return None
        at = datetime.fromisoformat(given["at"])
        return Override(by=given["by"], reason=given["reason"], at=at, completion=given["completion"])

    @resolver("Each time that it has been read, oldest first.")
    async def revisions(self, info: Info) -> list[Revision]:
        return await revisions_of(info, self.row.id)

    @resolver("The one under way, or else the last.")
    async def reprocessing(self, info: Info) -> Reprocessing | None:
        return await latest_reprocessing(info, self.row.id)

    @resolver("The corpus that it is in.")
    async def corpus(self, info: Info) -> corpora.Corpus:
        return await corpora.Corpus.get(info, self.row.corpus_id)

    @resolver("The job that first brought it.")
    async def job(self, info: Info) -> lazy.IngestionJob:
        return await jobs.IngestionJob.get(info, self.row.job_id)

    @resolver("An earlier document with the same text. Search gives their passages once.")
    async def duplicate_of(self, info: Info) -> Document | None:
        return await Document.find(info, self.row.duplicate_of_id)

    @resolver(
        "The corpus's other documents with the same text or bytes, oldest first. `purge` takes them too."
    )
    async def same_text(self) -> list[Document]:
        twins = purging.with_same_text(self.row).filter(corpus_id=self.row.corpus_id)
        return [Document.of(row) for row in await twins]

    @resolver("Its whole text. Offsets into it count Unicode code points, not UTF-16 units.")
    async def text(self, info: Info) -> str | None:
        stored = await self._text(info) if has_room_for(self._least_length()) else None
        return stored.text if stored else None

    @resolver("Its text as Markdown, with headings and tables, under any confidentiality legends.")
    async def markdown(self, info: Info) -> str | None:
        if not (self.content_hash and has_room_for(self._least_length())):
            return None
        async with info.context.load.one_at_a_time:
            return await citing.as_markdown(info.context.services, self.row)

    @resolver(
        "Every place where a quotation stands, best match first; tolerant of spacing, hyphenation and small "
        "OCR errors. Check `verbatim`, or quote the citation's own `text`."
    )
    async def locate(
        self, info: Info, quote: Quote, first: Most = None, offset: Offset = 0
    ) -> list[lazy.Citation]:
        found, total = await self._locate(info, quote, window(first, offset))
        check_whole(len(found), total)
        return found

    @resolver("At how many places `locate` finds a quotation.")
    async def locate_count(self, info: Info, quote: Quote) -> int:
        _, total = await self._locate(info, quote, slice(0))
        return total

    @resolver("The text at a cite. Null if the document has no such place, or more than one.")
    async def text_at(
        self,
        info: Info,
        cite: Annotated[
            str, strawberry.argument("Any citation's `label`, or such as `col. 4 ll. 12-18` or `¶ 45`.")
        ],
    ) -> lazy.Citation | None:
        stored = await self._text(info)
        excerpt = citing.text_at(stored, cite) if stored else None
        return citations.Citation.of_excerpt(stored, excerpt) if stored and excerpt else None

    @resolver("The pages that have been read, in order. Empty for formats with no pages.")
    async def pages(self, info: Info) -> list[Page]:
        listed = self._in_order(models.Page, "number")
        return [Page.of(row) for row in await info.context.load.rows(listed, self.row.id)]

    @resolver("One page, once it has been read.")
    async def page(self, info: Info, number: Annotated[int, strawberry.argument("From 1.")]) -> Page | None:
        listed = self._in_order(models.Page, "number", number=number)
        return next(map(Page.of, await info.context.load.rows(listed, self.row.id)), None)

    @resolver("The passages that search finds, in order.")
    async def chunks(self, info: Info, first: First = 50, after: After = None) -> Connection[lazy.Chunk]:
        return await page(info, passages.Chunk, self._in_order(models.Chunk), self.row.id, first, after)

    @resolver("Its headings, paragraphs, tables and formulas, in order.")
    async def blocks(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        kinds: Annotated[list[BlockKind] | None, strawberry.argument("Only those of these kinds.")] = None,
    ) -> Connection[lazy.TextBlock]:
        listed = self._in_order(models.TextBlock, kind__in=kinds)
        return await page(info, passages.TextBlock, listed, self.row.id, first, after)

    @resolver("Its sentences, in order.")
    async def sentences(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[lazy.Sentence]:
        return await page(info, passages.Sentence, self._in_order(models.Sentence), self.row.id, first, after)

    @resolver("The latest run to build its knowledge graph.")
    async def graph(self, info: Info) -> lazy.GraphRun | None:
        return await latest(
            info, analyses.GraphRun, "document_id", self.row.id, generation=self.row.generation
        )

    @resolver("That of its latest run, or NOT_STARTED.")
    async def graph_status(self, info: Info) -> GraphStatus:
        run = await self.graph(info)
        return run.status if run else GraphStatus.NOT_STARTED

    @resolver("Its images, in order.")
    async def images(
        self, info: Info, first: First = 50, after: After = None, filter: filters.Images = None
    ) -> Connection[lazy.Image]:
        generation = None if filter and filter.archived else self.row.generation
        listed = filters.images("document_id", filter, generation=generation)
        return await page(info, images.Image, listed, self.row.id, first, after)

    @resolver("Its open tasks above LOW priority, unless the filter says otherwise.")
    async def tasks(
        self, info: Info, first: First = 50, after: After = None, filter: filters.Tasks = None
    ) -> Connection[lazy.Task]:
        return await page(info, tasks.Task, filters.tasks("document_id", filter), self.row.id, first, after)

    @resolver("Its own changes of state, oldest first.")
    async def transitions(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: filters.ByTime = filters.TimeOrder.OLDEST,
    ) -> Connection[transitions.Transition]:
        return await transitions.history(info, self.row.id, first, after, order_by)

    def _in_order(self, model: type[models.Derived], by: str = "position", **where: object) -> Listing:
        return listing(model, "document_id", Order((by,)), generation=self.row.generation, **where)

    async def _locate(self, info: Info, quote: str, part: slice) -> tuple[list[citations.Citation], int]:
        async with info.context.load.one_at_a_time:
            if (stored := await self._stored_text(info)) is None:
                return [], 0
            excerpts, total = await citing.locate(info.context.services, stored, quote, part)
        return [citations.Citation.of_excerpt(stored, each) for each in excerpts], total

    def _least_length(self) -> int:
        """Returns a lower bound on the length of its text, which is known without loading that."""
        return max((self.chunk_count or 0) - 1, 0) * chunking.SHORTEST

    async def _text(self, info: Info) -> models.Text | None:
        """Loads short texts in a batch, and long ones one after another."""
        is_long = self._least_length() > _LONGEST_BATCHED
        async with info.context.load.one_at_a_time if is_long else nullcontext():
            return await self._stored_text(info) if has_room_for(0) else None  # Refused while it waited.

    async def _stored_text(self, info: Info) -> models.Text | None:
        return await info.context.load.of_reading(models.Text, self.row.id, self.row.generation)


@strawberry.type(description="The result of a mutation on a document.")
class DocumentPayload:
    document: Document | None = strawberry.field(
        description="The document as it now is; null if there are errors."
    )
    errors: list[UserError] = strawberry.field(description="Empty on success.")


async def document_payload(command: Awaitable[models.Document]) -> DocumentPayload:
    """Runs a command on a document, and gives the document or why the command was turned down."""
    try:
        return DocumentPayload(document=Document.of(await command), errors=[])
    except Refusal as refusal:
        return DocumentPayload(document=None, errors=[UserError.of(refusal)])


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
class Mutation:
    @resolver(
        "Tries a locked PDF again. Its unlocked copy is stored, and the password is not. Needs MANAGER."
    )
    async def unlock_document(
        self,
        info: Info,
        id: Id,
        password: Annotated[str, strawberry.argument("The password that opens it.")],
        idempotency_key: IdempotencyKey = None,
    ) -> DocumentPayload:
        context = info.context
        return await document_payload(
            sources.unlock(context.services, context.principal, parse_id(id), password, idempotency_key)
        )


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
