"""Compares an image in detail with its duplicate candidates, for the step CHECK and for similarity search."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from tortoise.expressions import Subquery

from actors.figures import images, predecessors, registry
from actors.runtime.compute import limit_picture_work
from actors.runtime.pool.processes import CpuPool
from actors.runtime.services import Services
from domain.errors import BadInput, ErrorCode, Refusal
from domain.figures.comparison import Comparison as ComparisonResult
from engines import figures
from engines.figures.converting import save_as_png
from storage.files import scratch
from storage.ledger.change import Change
from storage.models import Comparison, Corpus, Diagram, Image, Parting

MAX_SIMILAR_RESULTS = 20
"""The most results that a search for similar figures may ask for."""


@dataclass(frozen=True, slots=True)
class Match:
    """A candidate image, and the result of comparing a picture with it."""

    candidate: Image
    found: ComparisonResult

    async def save(self, change: Change, image: Image) -> Comparison:
        """Store the result as a `Comparison` row between `image` and the candidate."""
        return await Comparison.create(
            corpus_id=change.corpus.id,
            created_at=change.now,
            image_id=image.id,
            candidate_id=self.candidate.id,
            **Comparison.encode(self.found),
        )


async def compare_with_candidate(
    services: Services, pool: CpuPool, specimen: figures.Specimen, candidate: Image
) -> Match:
    """Compare a picture with a candidate image, in a subprocess of the given pool."""
    async with images.open_specimen(services, candidate) as other:
        return Match(candidate, await pool.run(figures.compare, specimen, other, services.ocr))


async def shortlist_candidates(
    services: Services, corpus: Corpus, image: Image, excluded: Collection[UUID]
) -> list[Image]:
    """Return the canonical images that an image may duplicate, in the order in which to compare them.

    Cover pictures come last. Among the rest, those with the same figure label as the image come first, since
    if two diagrams both match, the one with that label is the right one.
    """
    nearest = await registry.nearest_images(
        services, corpus, *image.shortlist_key, figures.MAX_CANDIDATES_COMPARED, excluded
    )
    return sorted(nearest, key=lambda other: (other.cover, not image.label or other.label != image.label))


async def excluded_diagrams(image: Image) -> set[UUID]:
    """Return the ids of the diagrams that an image must not be linked to, however similar they look."""
    outgoing = await predecessors.outgoing_diagrams(image) if image.generation > 1 else set()
    return await diagrams_of_other_labels(image) | await _diagrams_marked_different(image) | outgoing


async def diagrams_of_other_labels(image: Image) -> set[UUID]:
    """Return the ids of the diagrams of the same document's figures that have a different label.

    Two figures with different labels in one document never share a diagram.
    """
    if image.label is None:
        return set()
    siblings = Image.filter(
        document_id=image.document_id, generation=image.generation, diagram_id__isnull=False
    )
    others = siblings.filter(label__isnull=False).exclude(label=image.label)
    return {id_ for (id_,) in await others.values_list("diagram_id")}


async def _diagrams_marked_different(image: Image) -> set[UUID]:
    """Return the ids of the diagrams that a person has said are different from this image.

    Such a decision extends to all exact copies of the two pictures. If the two were themselves identical, it
    applies only to those two images.
    """
    partings = Parting.filter(corpus_id=image.corpus_id, pixel_hash=image.pixel_hash)
    if not await partings.exists():
        return set()
    placed = Image.filter(corpus_id=image.corpus_id, diagram_id__isnull=False)
    unlike = partings.exclude(other_hash=image.pixel_hash).values("other_hash")
    own = partings.filter(image_id=image.id).values("other_id")
    rows = [
        *await placed.filter(pixel_hash__in=Subquery(unlike)).values_list("diagram_id"),
        *await placed.filter(id__in=Subquery(own)).values_list("diagram_id"),
    ]
    return {id_ for (id_,) in rows}


async def find_similar_to_image(services: Services, image: Image, limit: int) -> list[Match]:
    """Return the canonical images that are most similar to an image, best first.

    The image's own diagram is left out. Refuse if the image has no fingerprint.
    """
    if not image.perceptual_hash:
        raise Refusal(ErrorCode.CONFLICT, f"The image is {image.state}, and has no fingerprint to search by.")
    corpus, own = await Corpus.get(id=image.corpus_id), {image.diagram_id} if image.diagram_id else set()
    nearest = await registry.nearest_images(services, corpus, *image.shortlist_key, limit, own)
    async with limit_picture_work(corpus.id), images.open_specimen(services, image) as specimen:
        return await _compare_and_rank(services, specimen, nearest)


async def find_similar_to_picture(
    services: Services, corpus: Corpus, content: bytes, limit: int
) -> list[Match]:
    """Return the canonical images most similar to an uploaded picture, best first. The upload is not kept."""
    async with limit_picture_work(corpus.id):
        return await _search_by_picture(services, corpus, content, limit)


async def _search_by_picture(services: Services, corpus: Corpus, content: bytes, limit: int) -> list[Match]:
    with scratch.temporary_folder(services.data_dir) as folder:
        specimen = figures.Specimen(folder / "picture.png")
        if problem := await services.interactive_cpu.run(save_as_png, content, specimen.path):
            raise Refusal(ErrorCode.INVALID, f"{problem.partition('. ')[0]}. Send a PNG, a JPEG or a TIFF.")
        try:
            found = await services.interactive_cpu.run(figures.fingerprint, specimen)
        except BadInput as fault:
            raise Refusal(ErrorCode.INVALID, f"The file {fault.cause}.") from fault
        nearest = await registry.nearest_images(
            services, corpus, found.perceptual_hash, found.embedding, limit
        )
        return await _compare_and_rank(services, specimen, nearest)


async def _compare_and_rank(
    services: Services, specimen: figures.Specimen, nearest: list[Image]
) -> list[Match]:
    """Compare a picture with each of the images, and return the matches, most similar first."""
    matches = [
        await compare_with_candidate(services, services.interactive_cpu, specimen, other) for other in nearest
    ]
    return sorted(matches, key=lambda match: -match.found.similarity)


async def render_overlay(services: Services, comparison: Comparison) -> bytes:
    """Render the overlay that shows where two compared images differ.

    It is rendered on demand, since most comparisons are never viewed.
    """
    image, candidate = [await Image.get(id=id_) for id_ in (comparison.image_id, comparison.candidate_id)]
    async with (
        limit_picture_work(image.corpus_id),
        images.open_specimen(services, image) as one,
        images.open_specimen(services, candidate) as other,
    ):
        return await services.interactive_cpu.run(figures.overlay, one, other, comparison.found)


async def diagram_of_canonical(candidate: Image) -> Diagram | None:
    """Return the active diagram whose canonical image this is, or None."""
    return await Diagram.get_or_none(canonical_id=candidate.id, retired_at=None)
