"""Decides which images show exactly the same drawing, so that a description of one is true of the other.

Two images show the same drawing if their pixels are identical, if the duplicate check linked them
automatically, or if reprocessing replaced one with the other and found it unchanged. A link that a person
approved does not count, since a person may let two slightly different drawings share a diagram.
"""

from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from domain.audit.events import Relation
from domain.figures.comparison import MIN_LINK_SIMILARITY
from domain.figures.images import DescriptionSource
from storage.models import Comparison, Description, Image, LineageRecord, Parting, Task


async def description_applies_to(description: Description, diagram_id: UUID) -> bool:
    """Return whether a diagram's images show every drawing that a description was written from."""
    return all([await _is_shown(source, diagram_id) for source in await _source_images(description)])


async def duplicates_linked_through(image: Image, canonical: Image) -> list[Image]:
    """Return the duplicates that must move with `image` when it is unlinked from `canonical`'s diagram.

    These have the same pixels as `image`, or were linked automatically by comparison with those pixels. Exact
    copies of `canonical` always stay.
    """
    if image.pixel_hash == canonical.pixel_hash:
        return []
    verified = _automatic_matches(image).filter(candidate_id__in=_identical_to(image)).values("id")
    others = Image.filter(diagram_id=canonical.diagram_id).exclude(pixel_hash=canonical.pixel_hash)
    return await others.filter(Q(pixel_hash=image.pixel_hash) | Q(comparison_id__in=Subquery(verified)))


async def _source_images(description: Description) -> list[Image]:
    """Return the images that a description was written from.

    A person's edit may have two: the original source image, and the image that was canonical at the time.
    """
    ids = {description.image_id}
    if description.source is DescriptionSource.HUMAN:
        written = await LineageRecord.get(target_id=description.id, relation=Relation.DESCRIBED)
        canonicals = LineageRecord.filter(target_id=description.diagram_id, relation=Relation.CANONICAL)
        shown = canonicals.filter(serial__lte=written.serial).order_by("-serial", "-position").limit(1)
        ids |= {record.source_id for record in await shown}
    return await Image.filter(id__in=ids)


async def _is_shown(source: Image, diagram_id: UUID) -> bool:
    """Return whether any image of the diagram shows the same drawing as `source`."""
    if source.diagram_id == diagram_id:
        return True
    members = Image.filter(diagram_id=diagram_id)
    shown = await _hashes_with_predecessors(members)
    if source.id in shown:
        return True
    if await Parting.exists(pixel_hash=source.pixel_hash, other_id__in=Subquery(members.values("id"))):
        return False
    copies = _identical_to(source)
    compared = _automatic_matches(source).filter(Q(image_id__in=copies) | Q(candidate_id__in=copies))
    rescans = {id_ for pair in await compared.values_list("image_id", "candidate_id") for id_ in pair}
    same = Image.filter(Q(id__in=copies) | Q(id__in=rescans))
    hashes = {pixel_hash for (pixel_hash,) in await same.values_list("pixel_hash")}
    return not hashes.isdisjoint(shown.values())


async def _hashes_with_predecessors(images: QuerySet[Image]) -> dict[UUID, str]:
    """Return the pixel hashes, by image id, of these images and of their unchanged earlier versions.

    An earlier version is the image that one replaced when its document was reprocessed.
    """
    hashes: dict[UUID, str] = {}
    while rows := await images.values_list("id", "pixel_hash", "inherits", "predecessor_id"):
        hashes |= {id_: pixel_hash for id_, pixel_hash, _, _ in rows}
        images = Image.filter(id__in=[earlier for _, _, inherits, earlier in rows if inherits])
    return hashes


def _identical_to(image: Image) -> Subquery:
    """Return a subquery for the ids of the corpus's images with the same pixels, this one included."""
    return Subquery(Image.filter(corpus_id=image.corpus_id, pixel_hash=image.pixel_hash).values("id"))


def _automatic_matches(image: Image) -> QuerySet[Comparison]:
    """Return the comparisons in the image's corpus that were close enough to link without a person."""
    asked = Task.filter(corpus_id=image.corpus_id, comparison_id__isnull=False).values("comparison_id")
    alike = Comparison.filter(corpus_id=image.corpus_id, similarity__gte=MIN_LINK_SIMILARITY)
    return alike.exclude(id__in=Subquery(asked))
