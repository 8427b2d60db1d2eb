"""The filters and orders for lists of images and diagrams."""

from typing import Annotated, Any

import strawberry

from domain.figures.images import DiagramType
from domain.figures.states import ImageState
from graphql_schema.core.connections import listing
from graphql_schema.core.filters import TimeOrder
from graphql_schema.core.views import optional
from storage import models
from storage.queries.paging import Listing


@strawberry.input(description="Which images to list. All conditions must hold.")
class ImageFilter:
    states: list[ImageState] | None = optional("In one of these states.")
    page: int | None = optional("On this page of their file.")
    label: str | None = optional("With this label, such as 2A.")
    types: list[DiagramType] | None = optional("Of one of these classes.")
    archived: bool | None = optional(
        "Those of readings that were replaced or rolled back, instead of the others."
    )


@strawberry.input(description="Which diagrams to list.")
class DiagramFilter:
    retired: bool | None = optional("Those that no image shows any more, instead of the others.")


WhichDiagrams = Annotated[DiagramFilter | None, strawberry.argument("Which to list.")]
WhichImages = Annotated[ImageFilter | None, strawberry.argument("Which to list.")]


def image_listing(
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
