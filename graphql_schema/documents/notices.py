"""What a document holds besides its text: notices, annotations and embedded files."""

from __future__ import annotations

from typing import Annotated

import strawberry

from domain.documents.notices import NoticeKind
from graphql_schema.core.connections import After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import Long, View, column, resolver
from graphql_schema.documents.types import Document
from storage import models
from storage.queries.attachments import PURGED_PARENT_ID
from storage.queries.paging import Order

_ATTACHMENTS = listing(models.Attachment, "parent_id", Order(("position",)))
_EMBEDDINGS = listing(models.Attachment, "document_id", Order(("depth", "position")))


@strawberry.type(description="A report of something that is in a file but not in its text.")
class Notice(View):
    model = models.Notice
    row: strawberry.Private[models.Notice]

    kind: NoticeKind = column("What was left out.")
    message: str = column("The report, in words. It never quotes hidden text.")
    page: int | None = column("The page of the file that it is about, if any.")


@strawberry.type(
    description="A comment that someone added to a PDF or a Word file. It is not in the document's text, so "
    "it is never searched, cited or sent to a model."
)
class Annotation(View):
    model = models.Annotation
    row: strawberry.Private[models.Annotation]

    text: str = column("The comment's words.")
    author: str | None = column("Who wrote the comment, according to the file.")
    page: int | None = column("The page of the file that the comment is on. Null for a format with no pages.")
    about: str | None = column("The document's words that the comment is attached to, if any.")


@strawberry.type(description="A file that is embedded in a PDF, such as an exhibit in a portfolio.")
class Attachment(View):
    model = models.Attachment
    row: strawberry.Private[models.Attachment]

    filename: str | None = column("The name that the PDF gives the file. Null if its document was purged.")
    size_bytes: Long = column("The file's size in bytes.", "size")
    page: int | None = column("The page that the file is attached to, if any.")
    duplicate: bool = column(
        "Whether the corpus already had these bytes. If so, `document` is the existing one."
    )

    @resolver("The document that the file became. Null if it was purged.")
    async def document(self, info: Info) -> Document | None:
        return await Document.find(info, self.row.document_id)


@extend(Document, after="page")
class DocumentNotices(Document):
    @resolver(
        "Reports of hidden text, redactions and content that could not be read, in page order. An UNREAD one "
        "keeps the document BLOCKED until a person decides."
    )
    async def notices(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        kinds: Annotated[list[NoticeKind] | None, strawberry.argument("Only notices of these kinds.")] = None,
    ) -> Connection[Notice]:
        listed = self._in_order(models.Notice, kind__in=kinds)
        return await paginate(info, Notice, listed, self.row.id, first, after)

    @resolver("The comments that people added to the file, in order. They are never evidence.")
    async def annotations(self, info: Info, first: First = 50, after: After = None) -> Connection[Annotation]:
        return await paginate(info, Annotation, self._in_order(models.Annotation), self.row.id, first, after)

    @resolver("The files that are embedded in the document. Each becomes a document of its own.")
    async def attachments(self, info: Info, first: First = 50, after: After = None) -> Connection[Attachment]:
        return await paginate(info, Attachment, _ATTACHMENTS, self.row.id, first, after)

    @resolver("The documents in which this one's file is embedded.")
    async def embedded_in(self, info: Info) -> list[Document]:
        load = info.context.load
        parent_ids = dict.fromkeys(each.parent_id for each in await load.rows(_EMBEDDINGS, self.row.id))
        parent_ids.pop(PURGED_PARENT_ID, None)
        return [Document.of(row) for row in await load.get_many(models.Document, parent_ids)]
