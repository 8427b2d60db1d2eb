"""The filters for lists of images and diagrams."""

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
    states: list[ImageState] | None = optional("Only images in one of these states.")
    page: int | None = optional("Only images on this page of their file.")
    label: str | None = optional("Only images with this label, such as 2A.")
    types: list[DiagramType] | None = optional("Only images of one of these classes.")
    archived: bool | None = optional(
        "If true, list the images that an edit, a revision or a rollback replaced, and no current ones."
    )


@strawberry.input(description="Which diagrams to list.")
class DiagramFilter:
    retired: bool | None = optional(
        "If true, list the diagrams that no image shows any more instead of those in use."
    )


DiagramFilterArg = Annotated[DiagramFilter | None, strawberry.argument("Which diagrams to list.")]
ImageFilterArg = Annotated[ImageFilter | None, strawberry.argument("Which images to list.")]


def image_listing(
    parent_column: str, filter: ImageFilter | None, order: TimeOrder = TimeOrder.OLDEST, **where: Any
) -> Listing:
    """Build the listing of a parent's images. Archived images are listed only if the filter asks for them."""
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
