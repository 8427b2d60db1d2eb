"""The filters and orders for lists of documents and jobs."""

from datetime import UTC, datetime
from enum import Enum
from typing import Annotated, Any

import strawberry

from domain.documents.content import ContentType
from domain.documents.kinds import DocumentKind
from domain.documents.states import DocumentState, JobStatus
from domain.errors import ErrorCode, Refusal
from domain.text.normalisation import normalise
from graphql_schema.core.connections import NEWEST_FIRST, OLDEST_FIRST, listing
from graphql_schema.core.enums import expose
from graphql_schema.core.views import optional
from storage import models
from storage.queries.paging import Listing, Order


@strawberry.input(description="Which documents to list. All conditions must hold.")
class DocumentFilter:
    states: list[DocumentState] | None = optional("In one of these states.")
    kinds: list[DocumentKind] | None = optional("Of one of these kinds.")
    content_types: list[ContentType] | None = optional("In one of these formats.")
    settled: bool | None = optional("Settled, or not.")
    filename_contains: str | None = optional("With this in the name, in either case.")
    uploaded_from: datetime | None = optional("Uploaded at or after this time; UTC unless it says otherwise.")
    uploaded_before: datetime | None = optional("Uploaded before this time.")

    def where(self) -> dict[str, Any]:
        return {
            "state__in": self.states,
            "kind__in": self.kinds,
            "content_type__in": self.content_types,
            "settled": self.settled,
            "folded_name__contains": self.filename_contains and normalise(self.filename_contains).casefold(),
            "created_at__gte": _in_utc(self.uploaded_from),
            "created_at__lt": _in_utc(self.uploaded_before),
        }


def _in_utc(moment: datetime | None) -> datetime | None:
    """SQLite compares times as text."""
    if moment and not 1900 < moment.year < 9000:
        raise Refusal(ErrorCode.INVALID, "A time must be between the years 1900 and 9000.")
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC) if moment else None


class DocumentOrder(Enum):
    OLDEST = OLDEST_FIRST
    NEWEST = NEWEST_FIRST
    FILENAME = Order(("folded_name", "seq"))
    FILENAME_DESC = Order(("folded_name", "seq"), descending=True)
    LEAST_COMPLETE = Order(("completion", "seq"))


expose(
    DocumentOrder,
    "How to sort documents.",
    OLDEST="In order of arrival.",
    NEWEST="The latest first.",
    FILENAME="By name.",
    FILENAME_DESC="By name, backwards.",
    LEAST_COMPLETE="The lowest completion first.",
)


@strawberry.input(description="Which jobs to list.")
class JobFilter:
    statuses: list[JobStatus] | None = optional("With one of these statuses.")


WhichDocuments = Annotated[DocumentFilter | None, strawberry.argument("Which to list.")]
DocumentsOrder = Annotated[DocumentOrder, strawberry.argument("Their order.")]
WhichJobs = Annotated[JobFilter | None, strawberry.argument("Which to list.")]


def document_listing(filter: DocumentFilter | None, order: DocumentOrder) -> Listing:
    return listing(models.Document, "corpus_id", order.value, **(filter or DocumentFilter()).where())
