"""How lists are narrowed and sorted."""

from datetime import UTC, datetime
from enum import Enum
from typing import Annotated, Any
from uuid import UUID

import strawberry

from domain.content import ContentType
from domain.errors import ErrorCode, Refusal
from domain.figures import DiagramType
from domain.kinds import DocumentKind
from domain.states import DocumentState, ImageState, JobStatus, TaskStatus
from domain.tasks import TaskPriority, TaskType
from domain.text import normalise
from graphql_schema.base import optional, parse_id
from graphql_schema.connections import NEWEST_FIRST, OLDEST_FIRST, listing
from graphql_schema.enums import expose
from storage import models
from storage.paging import Listing, Order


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


def as_uuid(id_: str | None) -> UUID | None:
    """One that is malformed matches nothing."""
    return None if id_ is None else parse_id(id_) or UUID(int=0)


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


@strawberry.input(description="Which images to list. All conditions must hold.")
class ImageFilter:
    states: list[ImageState] | None = optional("In one of these states.")
    page: int | None = optional("On this page of their file.")
    label: str | None = optional("With this label, such as 2A.")
    types: list[DiagramType] | None = optional("Of one of these classes.")
    archived: bool | None = optional(
        "Those of readings that were replaced or rolled back, instead of the others."
    )


@strawberry.input(description="Which tasks to list. All conditions must hold.")
class TaskFilter:
    statuses: list[TaskStatus] | None = optional("With one of these statuses. OPEN unless given.")
    priorities: list[TaskPriority] | None = optional(
        "With one of these priorities. All but LOW unless given."
    )
    types: list[TaskType] | None = optional("Of one of these types.")
    assignee: str | None = optional("That this person has.")
    assigned: bool | None = optional("That somebody has, or that nobody has.")
    document_id: strawberry.ID | None = optional("About this document.")
    candidate_document_id: strawberry.ID | None = optional("With a candidate in this document.")


@strawberry.input(description="Which jobs to list.")
class JobFilter:
    statuses: list[JobStatus] | None = optional("With one of these statuses.")


@strawberry.input(description="Which diagrams to list.")
class DiagramFilter:
    retired: bool | None = optional("Those that no image shows any more, instead of the others.")


class TimeOrder(Enum):
    OLDEST = "OLDEST"
    NEWEST = "NEWEST"

    def on(self, *columns: str) -> Order:
        return Order(columns, descending=self is TimeOrder.NEWEST)


expose(TimeOrder, "How to sort by time.", OLDEST="The earliest first.", NEWEST="The latest first.")


class TaskOrder(Enum):
    MOST_URGENT = Order(("urgency", "seq"))
    OLDEST = OLDEST_FIRST
    NEWEST = NEWEST_FIRST


expose(
    TaskOrder,
    "How to sort tasks.",
    MOST_URGENT="By priority, and the oldest first within each.",
    OLDEST="In order of opening.",
    NEWEST="The latest first.",
)

Documents = Annotated[DocumentFilter | None, strawberry.argument("Which to list.")]
DocumentsOrder = Annotated[DocumentOrder, strawberry.argument("Their order.")]
ByTime = Annotated[TimeOrder, strawberry.argument("Their order.")]
Jobs = Annotated[JobFilter | None, strawberry.argument("Which to list.")]
Diagrams = Annotated[DiagramFilter | None, strawberry.argument("Which to list.")]
Images = Annotated[ImageFilter | None, strawberry.argument("Which to list.")]
Tasks = Annotated[TaskFilter | None, strawberry.argument("Which to list.")]
TasksOrder = Annotated[TaskOrder, strawberry.argument("Their order.")]


def documents(filter: DocumentFilter | None, order: DocumentOrder) -> Listing:
    return listing(models.Document, "corpus_id", order.value, **(filter or DocumentFilter()).where())


def images(
    parent_column: str, filter: ImageFilter | None, order: TimeOrder = TimeOrder.OLDEST, **where: Any
) -> Listing:
    given = filter or ImageFilter()
    where |= {
        "state__in": given.states,
        "page": given.page,
        "diagram_type__in": given.types,
        "archived": bool(given.archived),
    }
    return listing(
        models.Image, parent_column, order.on("seq"), label=given.label and given.label.upper(), **where
    )


def tasks(parent_column: str, filter: TaskFilter | None, order: TaskOrder = TaskOrder.MOST_URGENT) -> Listing:
    given = filter or TaskFilter()
    urgent = [TaskPriority.CRITICAL, TaskPriority.STANDARD]
    return listing(
        models.Task,
        parent_column,
        order.value,
        state__in=[TaskStatus.OPEN] if given.statuses is None else given.statuses,
        priority__in=urgent if given.priorities is None else given.priorities,
        type__in=given.types,
        assignee=given.assignee,
        assignee__isnull=None if given.assigned is None else not given.assigned,
        document_id=as_uuid(given.document_id),
        candidate_document_id=as_uuid(given.candidate_document_id),
    )
