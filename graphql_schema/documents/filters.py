"""The filters and sort orders for lists of documents and jobs."""

from datetime import UTC, datetime
from enum import Enum
from typing import Annotated, Any

import strawberry

from domain.documents.content import ContentType
from domain.documents.kinds import DocumentKind
from domain.documents.notices import READER_VERSION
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
    states: list[DocumentState] | None = optional("Only documents in one of these states.")
    kinds: list[DocumentKind] | None = optional("Only documents of one of these kinds.")
    content_types: list[ContentType] | None = optional("Only documents in one of these formats.")
    settled: bool | None = optional(
        "Only documents on which no automatic work remains, or if false, the others."
    )
    outdated: bool | None = optional(
        "Only documents that an older reader read or, if false, the current one."
    )
    filename_contains: str | None = optional("Only documents whose file name contains this, ignoring case.")
    uploaded_from: datetime | None = optional(
        "Only documents uploaded at or after this time. UTC unless it has an offset."
    )
    uploaded_before: datetime | None = optional(
        "Only documents uploaded before this time. UTC unless it has an offset."
    )

    def where(self) -> dict[str, Any]:
        """Return the filter as ORM conditions, with None for those that were not given."""
        return {
            "state__in": self.states,
            "kind__in": self.kinds,
            "content_type__in": self.content_types,
            "settled": self.settled,
            "reader_version__lt": READER_VERSION if self.outdated else None,
            "reader_version__gte": READER_VERSION if self.outdated is False else None,
            "content_hash__isnull": False if self.outdated else None,
            "folded_name__contains": self.filename_contains and normalise(self.filename_contains).casefold(),
            "created_at__gte": _in_utc(self.uploaded_from),
            "created_at__lt": _in_utc(self.uploaded_before),
        }


@strawberry.input(description="Which jobs to list.")
class JobFilter:
    statuses: list[JobStatus] | None = optional("Only jobs with one of these statuses.")


class DocumentOrder(Enum):
    OLDEST = OLDEST_FIRST
    NEWEST = NEWEST_FIRST
    FILENAME = Order(("folded_name", "seq"))
    FILENAME_DESC = Order(("folded_name", "seq"), descending=True)
    LEAST_COMPLETE = Order(("completion", "seq"))


expose(
    DocumentOrder,
    "How to sort documents.",
    OLDEST="The earliest upload first.",
    NEWEST="The latest upload first.",
    FILENAME="By file name, from A to Z.",
    FILENAME_DESC="By file name, from Z to A.",
    LEAST_COMPLETE="The lowest completion first.",
)


DocumentFilterArg = Annotated[DocumentFilter | None, strawberry.argument("Which documents to list.")]
DocumentOrderArg = Annotated[DocumentOrder, strawberry.argument("How to sort the documents.")]
JobFilterArg = Annotated[JobFilter | None, strawberry.argument("Which jobs to list.")]


def document_listing(filter: DocumentFilter | None, order: DocumentOrder) -> Listing:
    return listing(models.Document, "corpus_id", order.value, **(filter or DocumentFilter()).where())


def _in_utc(moment: datetime | None) -> datetime | None:
    """Convert a time to UTC, because SQLite compares times as text. A time with no zone is taken as UTC."""
    if moment and not 1900 < moment.year < 9000:
        raise Refusal(ErrorCode.INVALID, "A time must be between the years 1900 and 9000.")
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC) if moment else None
