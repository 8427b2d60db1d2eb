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
    """Return, by each new picture's position, the image that it replaces in the given earlier generation."""
    earlier = await Image.filter(document_id=document.id, generation=generation).order_by("position")
    new = [FigureLocation(at, blob, picture.page, picture.box) for at, (picture, blob) in enumerate(kept)]
    old = [
        FigureLocation(at, each.blob, each.page, Box(*each.box) if each.box else None)
        for at, each in enumerate(earlier)
    ]
    return {position: earlier[at] for position, at in match_predecessors(new, old).items()}


async def outgoing_diagrams(image: Image) -> set[UUID]:
    """Return the ids of the diagrams whose canonical image this reprocessing will archive with no successor.

    A new image of the document must not be linked to one of them as a duplicate.
    """
    siblings = Image.filter(document_id=image.document_id, archived=False)
    earlier = siblings.filter(generation__lt=image.generation)
    succeeded = siblings.filter(generation=image.generation, inherits=True).values("predecessor_id")
    outgoing = earlier.exclude(id__in=Subquery(succeeded)).values("id")
    return {id_ for (id_,) in await Diagram.filter(canonical_id__in=Subquery(outgoing)).values_list("id")}
