"""Retries a FAILED document, image or description from the point at which it failed."""

from actors.documents import states, unread
from actors.figures import descriptions, diagrams
from domain.documents.states import READING_STATES, DocumentState
from domain.figures.states import DescriptionState, ImageState
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Description, Diagram, Document, Image
from storage.queries.generations import of_document


async def retry_document(change: Change, document: Document, reason: str) -> None:
    """Return a failed document to its earlier state, queue its next step, and retry its failed images."""
    state = document.earlier_state or DocumentState.INGESTED
    await change.move(document, state, reason, **states.NO_FAILURE)
    if state is DocumentState.INGESTED:
        await change.enqueue(Step.INSPECT if document.blob else Step.FETCH, document)
    elif state is DocumentState.NORMALIZED:
        await states.start_reading(change, document)
    else:
        await unread.open_tasks(change, document)
        await change.enqueue(Step.EXTRACT_IMAGES if state in READING_STATES else Step.EVALUATE, document)
    for image in await of_document(Image, document).filter(state=ImageState.FAILED, blob__isnull=False):
        await retry_image(change, await Image.get(id=image.id), reason)


async def retry_image(change: Change, image: Image, reason: str) -> None:
    """Resume a failed image where it stopped.

    If it failed because its reprocessing was rolled back, return it to the state that it had before.
    """
    cleared = {"error_message": None, "earlier_state": None}
    diagram = await Diagram.get_or_none(id=image.diagram_id) if image.diagram_id else None
    if diagram and diagram.canonical_id != image.id:
        await diagrams.move_image(change, image, ImageState.DUPLICATE_LINKED, reason, **cleared)
    elif diagram and diagram.description_id:
        await diagrams.move_image(change, image, ImageState.READY, reason, **cleared)
        await descriptions.update_reuse_task(change, diagram)
    elif diagram:
        await change.update(image, **cleared)
        await diagrams.make_canonical(change, image, diagram, reason, automatic=False)
    elif image.earlier_state is ImageState.IGNORED:
        await diagrams.move_image(change, image, ImageState.IGNORED, reason, **cleared)
    elif image.perceptual_hash:
        await diagrams.requeue_check(change, image, reason, **cleared)
    else:
        await diagrams.move_image(change, image, ImageState.IMAGE_EXTRACTED, reason, **cleared)
        await change.enqueue(Step.HASH, image)


async def retry_description(change: Change, description: Description, reason: str) -> None:
    """Make a description READY again after its reprocessing was rolled back."""
    await change.move(description, DescriptionState.READY, reason)
