"""Finds the images of a document's earlier generation that its new ones replace."""

from collections.abc import Sequence
from uuid import UUID

from tortoise.expressions import Subquery

from domain.documents.content import Box
from domain.reprocessing.predecessors import FigureLocation, match_predecessors
from storage.models import Diagram, Document, Image
from storage.models.figures import StoredPicture


async def predecessors_of(
    kept: Sequence[StoredPicture], document: Document, generation: int
) -> dict[int, Image]:
    """Match a reprocessed document's new pictures to the images of its earlier `generation`.

    Return a mapping from a picture's index in `kept` to the image that it replaces. Unmatched pictures are
    left out.
    """
    in_use = Image.filter(document_id=document.id, generation=generation, archived=False)
    earlier = await in_use.order_by("position")
    new = [FigureLocation(at, blob, picture.page, picture.box) for at, (picture, blob) in enumerate(kept)]
    old = [
        FigureLocation(at, each.blob, each.page, Box(*each.box) if each.box else None)
        for at, each in enumerate(earlier)
    ]
    return {position: earlier[at] for position, at in match_predecessors(new, old).items()}


async def outgoing_diagrams(image: Image) -> set[UUID]:
    """Return the ids of the diagrams that will lose their canonical image when a reprocessing ends.

    `image` belongs to the document's new revision, and must not be linked to such a diagram as a duplicate.
    Their canonical images belong to the earlier revision, and have no unchanged counterpart in the new one.
    """
    siblings = Image.filter(document_id=image.document_id, archived=False)
    earlier = siblings.filter(generation__lt=image.generation)
    succeeded = siblings.filter(generation=image.generation, inherits=True).values("predecessor_id")
    outgoing = earlier.exclude(id__in=Subquery(succeeded)).values("id")
    return {id_ for (id_,) in await Diagram.filter(canonical_id__in=Subquery(outgoing)).values_list("id")}
