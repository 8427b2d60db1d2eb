"""Verifies look-alikes: for a check, and for a person who asks what a figure is like."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from tortoise.expressions import Subquery

from actors.figures import images, predecessors, registry
from actors.runtime.compute import picture_turn
from actors.runtime.pool.processes import CpuPool
from actors.runtime.services import Services
from domain.errors import BadInput, ErrorCode, Refusal
from domain.figures import comparison as figure_comparison
from engines import figures
from engines.figures.converting import save_as_png
from storage.files import scratch
from storage.ledger.change import Change
from storage.models import Comparison, Corpus, Diagram, Image, Parting

MOST_SIMILAR = 20


@dataclass(frozen=True, slots=True)
class Match:
    candidate: Image
    found: figure_comparison.Comparison

    async def save(self, change: Change, image: Image) -> Comparison:
        return await Comparison.create(
            corpus_id=change.corpus.id,
            created_at=change.now,
            image_id=image.id,
            candidate_id=self.candidate.id,
            **Comparison.encode(self.found),
        )


async def verify(services: Services, pool: CpuPool, taken: figures.Specimen, candidate: Image) -> Match:
    async with images.specimen(services, candidate) as other:
        return Match(candidate, await pool.run(figures.compare, taken, other, services.ocr))


async def shortlist(
    services: Services, corpus: Corpus, image: Image, barred: Collection[UUID]
) -> list[Image]:
    """One under the same label comes first: of two diagrams that both fit, that is the one meant."""
    nearest = await registry.nearest(
        services, corpus, *image.outline, figures.MAX_CANDIDATES_COMPARED, barred
    )
    return sorted(nearest, key=lambda other: (other.cover, not image.label or other.label != image.label))


async def barred_diagrams(image: Image) -> set[UUID]:
    outgoing = await predecessors.outgoing_diagrams(image) if image.generation > 1 else set()
    return await diagrams_of_other_labels(image) | await _parted_from(image) | outgoing


async def diagrams_of_other_labels(image: Image) -> set[UUID]:
    """Two figures with different labels in one document never share a diagram."""
    if image.label is None:
        return set()
    siblings = Image.filter(
        document_id=image.document_id, generation=image.generation, diagram_id__isnull=False
    )
    others = siblings.filter(label__isnull=False).exclude(label=image.label)
    return {id_ for (id_,) in await others.values_list("diagram_id")}


async def _parted_from(image: Image) -> set[UUID]:
    """What a person said of one picture holds for its exact copies, unless it parted two such copies."""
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


async def like_image(services: Services, image: Image, limit: int) -> list[Match]:
    """Other diagrams than its own."""
    if not image.perceptual_hash:
        raise Refusal(ErrorCode.CONFLICT, f"The image is {image.state}, and has no fingerprint to search by.")
    corpus, own = await Corpus.get(id=image.corpus_id), {image.diagram_id} if image.diagram_id else set()
    nearest = await registry.nearest(services, corpus, *image.outline, limit, own)
    async with picture_turn(corpus.id), images.specimen(services, image) as taken:
        return await _ranked(services, taken, nearest)


async def like_picture(services: Services, corpus: Corpus, content: bytes, limit: int) -> list[Match]:
    """The picture is not kept."""
    async with picture_turn(corpus.id):
        return await _like_picture(services, corpus, content, limit)


async def _like_picture(services: Services, corpus: Corpus, content: bytes, limit: int) -> list[Match]:
    with scratch.folder_in(services.data_dir) as folder:
        taken = figures.Specimen(folder / "picture.png")
        if problem := await services.prompt_cpu.run(save_as_png, content, taken.path):
            raise Refusal(ErrorCode.INVALID, f"{problem.partition('. ')[0]}. Send a PNG, a JPEG or a TIFF.")
        try:
            found = await services.prompt_cpu.run(figures.fingerprint, taken)
        except BadInput as fault:
            raise Refusal(ErrorCode.INVALID, f"The file {fault.cause}.") from fault
        nearest = await registry.nearest(services, corpus, found.perceptual_hash, found.embedding, limit)
        return await _ranked(services, taken, nearest)


async def _ranked(services: Services, taken: figures.Specimen, nearest: list[Image]) -> list[Match]:
    matches = [await verify(services, services.prompt_cpu, taken, other) for other in nearest]
    return sorted(matches, key=lambda match: -match.found.similarity)


async def overlay(services: Services, comparison: Comparison) -> bytes:
    """Drawn when it is asked for: most comparisons are never looked at."""
    image, candidate = [await Image.get(id=id_) for id_ in (comparison.image_id, comparison.candidate_id)]
    async with (
        picture_turn(image.corpus_id),
        images.specimen(services, image) as one,
        images.specimen(services, candidate) as other,
    ):
        return await services.prompt_cpu.run(figures.overlay, one, other, comparison.found)


async def diagram_of(candidate: Image) -> Diagram | None:
    """As it is now, if the image still stands for one."""
    return await Diagram.get_or_none(canonical_id=candidate.id, retired_at=None)
