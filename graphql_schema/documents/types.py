"""Documents and their pages."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable
from contextlib import nullcontext
from datetime import datetime
from typing import Annotated

import strawberry

from actors.audit import purge
from actors.documents import citations
from domain.access.roles import Role
from domain.documents import chunking
from domain.documents.content import ContentType
from domain.documents.jobs import ProcessingStatus, processing_status
from domain.documents.kinds import DocumentKind
from domain.documents.states import DocumentState
from domain.llm.designations import explain
from graphql_schema.access.corpora import Corpus
from graphql_schema.audit.nodes import Node
from graphql_schema.audit.transitions import Transition, transitions_of
from graphql_schema.core.connections import (
    After,
    Connection,
    First,
    Most,
    Offset,
    check_whole,
    listing,
    window,
)
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError, outcome_of
from graphql_schema.core.execution import has_room_for
from graphql_schema.core.extend import extend
from graphql_schema.core.filters import ByTime, TimeOrder
from graphql_schema.core.views import Day, Long, column, resolver
from graphql_schema.documents.citations import Citation
from graphql_schema.documents.pages import Page
from graphql_schema.reprocessing.types import Reprocessing, Revision, latest_reprocessing, revisions_of
from storage import models
from storage.queries.designated import withheld_among
from storage.queries.paging import Listing, Order


@extend(Citation, after="full")
class CitationDocument(Citation):
    @resolver("The document that is cited.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.owner.document_id)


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

    @resolver("The span of its text between two offsets, with its cite. Null if there is no such span.")
    async def excerpt(
        self,
        info: Info,
        start: Annotated[int, strawberry.argument("In Unicode code points.")],
        end: Annotated[int, strawberry.argument("The offset just past its end.")],
    ) -> Citation | None:
        stored = await self._text(info)
        if stored is None or not 0 <= start < end <= len(stored.text):
            return None
        return Citation.of_span(stored, start, end)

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
    async def corpus(self, info: Info) -> Corpus:
        return await Corpus.get(info, self.row.corpus_id)

    @resolver("An earlier document with the same text. Search gives their passages once.")
    async def duplicate_of(self, info: Info) -> Document | None:
        return await Document.find(info, self.row.duplicate_of_id)

    @resolver(
        "The corpus's other documents with the same text or bytes, oldest first. `purge` takes them too."
    )
    async def same_text(self) -> list[Document]:
        twins = purge.with_same_text(self.row).filter(corpus_id=self.row.corpus_id)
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
            return await citations.as_markdown(info.context.services, self.row)

    @resolver(
        "Every place where a quotation stands, best match first; tolerant of spacing, hyphenation and small "
        "OCR errors. Check `verbatim`, or quote the citation's own `text`."
    )
    async def locate(
        self, info: Info, quote: Quote, first: Most = None, offset: Offset = 0
    ) -> list[Citation]:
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
    ) -> Citation | None:
        stored = await self._text(info)
        excerpt = citations.text_at(stored, cite) if stored else None
        return Citation.of_excerpt(stored, excerpt) if stored and excerpt else None

    @resolver("The pages that have been read, in order. Empty for formats with no pages.")
    async def pages(self, info: Info) -> list[Page]:
        listed = self._in_order(models.Page, "number")
        return [Page.of(row) for row in await info.context.load.rows(listed, self.row.id)]

    @resolver("One page, once it has been read.")
    async def page(self, info: Info, number: Annotated[int, strawberry.argument("From 1.")]) -> Page | None:
        listed = self._in_order(models.Page, "number", number=number)
        return next(map(Page.of, await info.context.load.rows(listed, self.row.id)), None)

    @resolver("Its own changes of state, oldest first.")
    async def transitions(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: ByTime = TimeOrder.OLDEST,
    ) -> Connection[Transition]:
        return await transitions_of(info, self.row.id, first, after, order_by)

    def _in_order(self, model: type[models.Derived], by: str = "position", **where: object) -> Listing:
        return listing(model, "document_id", Order((by,)), generation=self.row.generation, **where)

    async def _locate(self, info: Info, quote: str, part: slice) -> tuple[list[Citation], int]:
        async with info.context.load.one_at_a_time:
            if (stored := await self._stored_text(info)) is None:
                return [], 0
            excerpts, total = await citations.locate(info.context.services, stored, quote, part)
        return [Citation.of_excerpt(stored, each) for each in excerpts], total

    def _least_length(self) -> int:
        """Returns a lower bound on the length of its text, which is known without loading that."""
        return max((self.chunk_count or 0) - 1, 0) * chunking.SHORTEST

    async def _text(self, info: Info) -> models.Text | None:
        """Loads short texts in a batch, and long ones one after another."""
        is_long = self._least_length() > _LONGEST_BATCHED
        async with info.context.load.one_at_a_time if is_long else nullcontext():
            return await self._stored_text(info) if has_room_for(0) else None  # Refused while it waited.

    async def _stored_text(self, info: Info) -> models.Text | None:
        return await info.context.load.of_generation(models.Text, self.row.id, self.row.generation)


@strawberry.type(description="The result of a mutation on a document.")
class DocumentPayload:
    document: Document | None = strawberry.field(
        description="The document as it now is; null if there are errors."
    )
    errors: list[UserError] = strawberry.field(description="Empty on success.")


async def document_payload(command: Awaitable[models.Document]) -> DocumentPayload:
    """Runs a command on a document, and gives the document or why the command was turned down."""
    row, errors = await outcome_of(command)
    return DocumentPayload(document=Document.of(row) if row else None, errors=errors)
