"""The `Document` type, and the payload of mutations on a document.

Other modules add fields to `Document` with `extend`, such as `chunks`, `images` and `patent`.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable
from contextlib import nullcontext
from datetime import datetime
from typing import Annotated

import strawberry

from actors.audit import purge
from actors.documents import citations, portfolios
from domain.access.roles import Role
from domain.documents import chunking
from domain.documents.content import ContentType
from domain.documents.jobs import ProcessingStatus, processing_status
from domain.documents.kinds import DocumentKind
from domain.documents.states import DocumentState
from domain.llm.designations import explain_withholding
from graphql_schema.access.corpora import Corpus
from graphql_schema.audit.nodes import Node
from graphql_schema.audit.transitions import Transition, transitions_of
from graphql_schema.core.connections import (
    After,
    Connection,
    First,
    Offset,
    OptionalFirst,
    check_list_length,
    list_slice,
    listing,
)
from graphql_schema.core.context import Info
from graphql_schema.core.errors import UserError, outcome_of
from graphql_schema.core.execution import reserve_response_bytes
from graphql_schema.core.extend import extend
from graphql_schema.core.filters import TimeOrder, TimeOrderArg
from graphql_schema.core.views import Day, Long, column, resolver
from graphql_schema.documents.citations import Citation
from graphql_schema.documents.pages import Page
from graphql_schema.reprocessing.types import Reprocessing, Revision, latest_reprocessing, revisions_of
from storage import models
from storage.queries.designated import why_withheld_given_copies
from storage.queries.paging import Listing, Order

Quote = Annotated[str, strawberry.argument("The quotation to find.")]

_MAX_BATCHED_TEXT_LENGTH = 100_000


@strawberry.type(description="A manager's decision, through `forceReady`, that a document is READY as it is.")
class Override:
    by: str = strawberry.field(description="The manager who made the override.")
    reason: str = strawberry.field(description="The reason that the manager gave.")
    at: datetime = strawberry.field(description="When the override was made.")
    completion: float = strawberry.field(
        description="The document's completion at the time of the override, from 0 to 1."
    )


@strawberry.type(description="One file, and all that was read from it.")
class Document(Node):
    model = models.Document
    row: strawberry.Private[models.Document]

    document_id: strawberry.ID = column("The same as `id`.", "id")
    filename: str = column("The name that the file was submitted under, without any folders.")
    kind: DocumentKind | None = column("The document's kind: as given, or as detected once its text is read.")
    exhibit: str | None = column("The exhibit number, which the document's full cites start with.")
    date: Day | None = column(
        "The publication date: as a person set it, or else from the patent record.", "dated"
    )
    content_type: ContentType | None = column(
        "The file's format. Null until the file is opened, and for a file that was refused."
    )
    content_hash: str | None = column(
        "SHA-256 of `text`, without the text of a portfolio's files.", "text_hash"
    )
    file_hash: str | None = column(
        "SHA-256 of the file. Null for an empty or oversized file, which is not kept.", "blob"
    )
    file_size_bytes: Long = column("The file's size in bytes. For a URL, 0 until it is fetched.")
    source_url: str | None = column(
        "The URL that the file came from, without its query and fragment, which may hold a key. Null for an "
        "upload.",
        "shown_url",
    )
    upload_date: datetime = column("When the document was submitted.", "created_at")
    state: DocumentState = column("The document's state in the pipeline.")
    state_reason: str | None = column(
        "Why the document is in its state. Set once its images are known or it has failed."
    )
    version: int = column(
        "A counter that increases with every change, so the copy with the higher value is newer."
    )
    settled: bool = column("Whether all automatic work has ended. The document may still wait for a person.")
    completion: float = column("The weighted share of the document's images that are complete, from 0 to 1.")
    page_count: int | None = column(
        "The number of pages. Null until the file is opened, and for formats with no pages."
    )
    pages_read: int = column("The number of pages that have been read so far.")
    chunk_count: int | None = column("The number of chunks. Null until the text is read.")
    listed_figures: list[str] = column("The figure labels in the document's own list of figures.")
    missing_figures: list[str] = column(
        "The labels for which no figure was found, of those that the text lists or that the sheets skip."
    )
    error_message: str | None = column("Why the document FAILED: the file, the cause and the remedy.")
    locked: bool = column("Whether the document FAILED because it needs a password. See `unlockDocument`.")
    legends: list[str] = column(
        "The confidentiality legends on the document's pages, in its headers or watermarks, or on the "
        "document that it was embedded in."
    )
    outdated: bool = column(
        "Whether an older reader read the document, so that its text may include hidden words. See "
        "`reprocessOutdated`.",
        "is_outdated",
    )
    portfolio: bool = column(
        "Whether the file is a PDF portfolio: a cover for the documents in `attachments`.", "is_portfolio"
    )
    designated: bool = column(
        "Whether the document is designated (confidential): true if it has a `legend`, unless a manager has "
        "overridden that.",
        "is_designated",
    )
    designation_override: bool | None = column(
        "The value that a manager set with `designateDocument`, if any.", "designated"
    )
    legend: str | None = column(
        "The first confidentiality legend found in the document: on a page, in a header or in a picture."
    )
    processing_started_at: datetime | None = column("When the file was opened.")
    processing_completed_at: datetime | None = column("When automatic work on the document last ended.")
    ingestion_job_id: strawberry.ID = column("The id of the job that first submitted the document.", "job_id")

    @resolver(
        "The name that cites use: as a person set it, or else from the patent record (`Guttag '261`) or the "
        "file name."
    )
    def short_name(self) -> str:
        return self.row.source.short_name

    @resolver("Why the document is not sent to outside models. Null if nothing known about it prevents that.")
    async def withheld_reason(self, info: Info) -> str | None:
        load, original = info.context.load, self.row.duplicate_of_id or self.row.id
        corpus, first, later = await asyncio.gather(
            load.get(models.Corpus, self.row.corpus_id),
            load.find(models.Document, original),
            load.rows(Listing(models.Document, "duplicate_of_id", (), Order(("seq",))), original),
        )
        copies = [first, *later]
        if self.row.chunk_count and self.row.content_hash:  # One with embedded files is no duplicate.
            alike = Listing(models.Document, "content_hash", (("corpus_id", corpus.id),), Order(("seq",)))
            copies += await load.rows(alike, self.row.content_hash)
        withheld = why_withheld_given_copies(corpus, self.row, filter(None, copies))
        return explain_withholding(withheld)

    @resolver("The text between two offsets, with its cite. Null if there is no such span.")
    async def excerpt(
        self,
        info: Info,
        start: Annotated[int, strawberry.argument("The offset of the span's start, in Unicode code points.")],
        end: Annotated[int, strawberry.argument("The offset just past the span's end.")],
    ) -> Citation | None:
        stored = await self._text(info)
        if stored is None or not 0 <= start < end <= len(stored.text):
            return None
        return Citation.of_span(stored, start, end)

    @resolver("A summary of the document's state.")
    def processing_status(self) -> ProcessingStatus:
        return processing_status(self.state, self.settled)

    @resolver("A signed, expiring path that downloads the original file. Null if no file is stored.")
    def url(self, info: Info) -> str | None:
        return info.context.links.path_of(self.row) if self.row.blob else None

    @resolver(
        "The URL as it was submitted, including any key. Null for an upload, and for a role below MANAGER."
    )
    async def submitted_url(self, info: Info) -> str | None:
        corpus = await info.context.load.get(models.Corpus, self.row.corpus_id)
        return self.row.source_url if info.context.principal.may(Role.MANAGER, corpus.name) else None

    @resolver("The override that `forceReady` set, if any. It lasts until the document is reprocessed.")
    def override(self) -> Override | None:
        given = self.row.override
        if given is None:
            return None
        at = datetime.fromisoformat(given["at"])
        return Override(by=given["by"], reason=given["reason"], at=at, completion=given["completion"])

    @resolver("The document's revisions, one for each time that it was processed, oldest first.")
    async def revisions(self, info: Info) -> list[Revision]:
        return await revisions_of(info, self.row.id)

    @resolver("The document's current or most recent reprocessing, if any.")
    async def reprocessing(self, info: Info) -> Reprocessing | None:
        return await latest_reprocessing(info, self.row.id)

    @resolver("The corpus that the document is in.")
    async def corpus(self, info: Info) -> Corpus:
        return await Corpus.get(info, self.row.corpus_id)

    @resolver("An earlier document with the same text. Search returns their passages only once.")
    async def duplicate_of(self, info: Info) -> Document | None:
        return await Document.find(info, self.row.duplicate_of_id)

    @resolver(
        "The corpus's other documents with the same text or bytes, oldest first. `purge` deletes them too."
    )
    async def same_text(self) -> list[Document]:
        copies = purge.with_same_text(self.row).filter(corpus_id=self.row.corpus_id)
        return [Document.of(row) for row in await copies]

    @resolver(
        "The document's whole text. Offsets into it count Unicode code points, not UTF-16 units. A "
        "portfolio's text is followed by that of each of its files, which is searched and cited as "
        "the file's own."
    )
    async def text(self, info: Info) -> str | None:
        parts = [await self._own_text(info)]
        for file in await portfolios.files_of(self.row):
            parts += [portfolios.heading_of(file), await Document.of(file)._own_text(info)]
        return None if parts[0] is None else "\n\n".join([parts[0], *filter(None, parts[1:])])

    @resolver(
        "The document's text as Markdown, with headings and tables. Any confidentiality legends come first."
    )
    async def markdown(self, info: Info) -> str | None:
        if not (self.content_hash and reserve_response_bytes(self._min_text_length())):
            return None
        async with info.context.load.whole_document_lock:
            return await citations.as_markdown(info.context.services, self.row)

    @resolver(
        "Every place where a quotation appears, best match first. Matching tolerates spacing, hyphenation "
        "and small OCR errors, so check `verbatim`, or quote the citation's own `text`. In a portfolio, each "
        "file's matches follow the cover's, and cite that file."
    )
    async def locate(
        self, info: Info, quote: Quote, first: OptionalFirst = None, offset: Offset = 0
    ) -> list[Citation]:
        found, total = await self._locate(info, quote, list_slice(first, offset))
        check_list_length(len(found), total)
        return found

    @resolver("The number of places where `locate` finds a quotation.")
    async def locate_count(self, info: Info, quote: Quote) -> int:
        _, total = await self._locate(info, quote, slice(0))
        return total

    @resolver("The text at a cite. Null if the document has no such place, or more than one.")
    async def text_at(
        self,
        info: Info,
        cite: Annotated[
            str, strawberry.argument("A citation's `label`, or a cite such as `col. 4 ll. 12-18` or `¶ 45`.")
        ],
    ) -> Citation | None:
        stored = await self._text(info)
        excerpt = citations.excerpt_at_cite(stored, cite) if stored else None
        return Citation.of_excerpt(stored, excerpt) if stored and excerpt else None

    @resolver("The pages that have been read, in order. Empty for formats with no pages.")
    async def pages(self, info: Info) -> list[Page]:
        listed = self._in_order(models.Page, "number")
        return [Page.of(row) for row in await info.context.load.rows(listed, self.row.id)]

    @resolver("The page with this number, once it has been read.")
    async def page(
        self,
        info: Info,
        number: Annotated[int, strawberry.argument("The page's position in the file, from 1.")],
    ) -> Page | None:
        listed = self._in_order(models.Page, "number", number=number)
        return next(map(Page.of, await info.context.load.rows(listed, self.row.id)), None)

    @resolver("The document's own changes of state, oldest first.")
    async def transitions(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        order_by: TimeOrderArg = TimeOrder.OLDEST,
    ) -> Connection[Transition]:
        return await transitions_of(info, self.row.id, first, after, order_by)

    def _in_order(self, model: type[models.Derived], by: str = "position", **where: object) -> Listing:
        """Build the listing of a table's rows for the document's current generation, sorted on `by`."""
        return listing(model, "document_id", Order((by,)), generation=self.row.generation, **where)

    async def _locate(self, info: Info, quote: str, part: slice) -> tuple[list[Citation], int]:
        """Find a quotation. Return the citations for one slice of the matches, and the number of matches."""
        found: list[Citation] = []
        total = 0
        async with info.context.load.whole_document_lock:
            for row in (self.row, *await portfolios.files_of(self.row)):
                if (stored := await Document.of(row)._stored_text(info)) is None:
                    continue
                rest = slice(max((part.start or 0) - total, 0), max(part.stop - total, 0))
                excerpts, count = await citations.locate_quotation(info.context.services, stored, quote, rest)
                found += [Citation.of_excerpt(stored, each) for each in excerpts]
                total += count
        return found, total

    async def _own_text(self, info: Info) -> str | None:
        stored = await self._text(info) if reserve_response_bytes(self._min_text_length()) else None
        return stored.text if stored else None

    def _min_text_length(self) -> int:
        """Return a lower bound on the text's length, from the chunk count, without loading the text."""
        return max((self.chunk_count or 0) - 1, 0) * chunking.MIN_CHUNK_LENGTH

    async def _text(self, info: Info) -> models.Text | None:
        """Load the document's text. Short texts are batched; long ones load one at a time, to save memory."""
        is_long = self._min_text_length() > _MAX_BATCHED_TEXT_LENGTH
        async with info.context.load.whole_document_lock if is_long else nullcontext():
            # The response may have exceeded a limit while this waited for the lock.
            return await self._stored_text(info) if reserve_response_bytes(0) else None

    async def _stored_text(self, info: Info) -> models.Text | None:
        return await info.context.load.of_generation(models.Text, self.row.id, self.row.generation)


@extend(Citation, after="full")
class CitationDocument(Citation):
    @resolver("The document that is cited.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.owner.document_id)


@strawberry.type(description="The result of a mutation on a document.")
class DocumentPayload:
    document: Document | None = strawberry.field(
        description="The updated document. Null if there are errors."
    )
    errors: list[UserError] = strawberry.field(description="Empty on success.")


async def document_payload(command: Awaitable[models.Document]) -> DocumentPayload:
    """Await a command on a document, and return a payload with the document or the reason for refusal."""
    row, errors = await outcome_of(command)
    return DocumentPayload(document=Document.of(row) if row else None, errors=errors)
