"""The registry: how images come to share a diagram, and leave it."""

from typing import Any

from actors import tasks
from domain.audit import Relation
from domain.figures import DescriptionSource, Draft
from domain.states import ImageState, TaskStatus
from domain.work import Step
from storage.ledger import Change
from storage.models import Description, Diagram, Image, Task


async def advance(
    change: Change, image: Image, target: ImageState, reason: str | None = None, **values: Any
) -> None:
    """Moves an image, and has its document look at its state again."""
    await change.move(image, target, reason, **values)
    await change.enqueue_for_document(Step.EVALUATE, image.document_id)


async def register(change: Change, image: Image) -> None:
    corpus = change.corpus
    corpus.registry_size += 1
    await corpus.save(update_fields=("registry_size",))
    diagram = await Diagram.create(
        corpus_id=corpus.id, created_at=change.now, serial=corpus.registry_size, canonical_id=image.id
    )
    await _make_canonical(change, image, diagram, "Nothing in the registry is like it.")
    await release_twins(change, image)


async def link(
    change: Change, image: Image, diagram: Diagram, similarity: float | None, reason: str | None
) -> None:
    detail = {"diagram": str(diagram.id), "canonical": str(diagram.canonical_id), "similarity": similarity}
    await advance(
        change,
        image,
        ImageState.DUPLICATE_LINKED,
        reason,
        detail=detail,
        diagram_id=diagram.id,
        similarity=similarity,
    )
    change.link(image, Relation.DUPLICATE, diagram)
    await change.enqueue_for_document(Step.INDEX, image.document_id)
    await release_twins(change, image)


async def check_again(change: Change, image: Image, reason: str | None, *, automatic: bool = False) -> None:
    await advance(change, image, ImageState.HASHED, reason, automatic=automatic, similarity=None)
    await change.enqueue(Step.CHECK, image)


async def describe(change: Change, diagram: Diagram, draft: Draft, source: DescriptionSource) -> None:
    """Makes this the diagram's description, and so that of every image that shares it."""
    description = await Description.create(
        corpus_id=diagram.corpus_id,
        created_at=change.now,
        diagram_id=diagram.id,
        version=await Description.filter(diagram_id=diagram.id).count() + 1,
        text=draft.text,
        source=source,
        confidence=draft.confidence,
    )
    await Diagram.filter(id=diagram.id).update(description_id=description.id)
    change.link(diagram, Relation.DESCRIBED, description)
    for document_id in {image.document_id for image in await Image.filter(diagram_id=diagram.id)}:
        await change.enqueue_for_document(Step.INDEX, document_id)
        await change.enqueue_for_document(Step.EVALUATE, document_id)


async def replace_canonical(change: Change, diagram: Diagram) -> None:
    """After the canonical image has left: promotes the oldest duplicate, or retires an empty diagram."""
    gone = "The picture that it was compared with has left the registry."
    for task in await Task.filter(candidate_id=diagram.canonical_id, state=TaskStatus.OPEN):
        await _withdraw_question(change, await Image.get(id=task.image_id), gone)
    if heir := await Image.filter(diagram_id=diagram.id).order_by("seq").first():
        await Diagram.filter(id=diagram.id).update(canonical_id=heir.id)
        await _make_canonical(change, heir, diagram, "Promoted, as the oldest duplicate.")
    else:
        await Diagram.filter(id=diagram.id).update(retired_at=change.now)
        change.note(diagram, "RETIRED", "No image shows it any more.")


async def _make_canonical(change: Change, image: Image, diagram: Diagram, reason: str) -> None:
    await change.move(
        image, ImageState.UNIQUE, reason, automatic=True, diagram_id=diagram.id, similarity=None
    )
    await advance(change, image, ImageState.NEEDS_INTERPRETATION, automatic=True)
    change.link(image, Relation.CANONICAL, diagram)
    await change.enqueue(Step.INTERPRET, image)


async def release_twins(change: Change, image: Image) -> None:
    """Nobody should be asked the same question about each copy of one picture."""
    twins = Image.filter(corpus_id=image.corpus_id, pixel_hash=image.pixel_hash, state=ImageState.BLOCKED)
    for twin in await twins:
        await _withdraw_question(change, twin, "The question was settled for an identical picture.")


async def _withdraw_question(change: Change, image: Image, reason: str) -> None:
    await tasks.close_about(change, image, reason)
    await check_again(change, image, reason, automatic=True)
