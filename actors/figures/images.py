"""Creates, fingerprints and classifies images (the step HASH), and marks them as ignored or failed."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, replace
from datetime import timedelta
from typing import Any

from actors.figures import diagrams
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from domain.audit.events import Relation
from domain.documents.citations import Place
from domain.documents.content import Box, Line, Picture
from domain.documents.jobs import MAX_ERROR_LENGTH
from domain.errors import BadInput
from domain.figures.classification import Classification, PictureTraits, Rule, classify
from domain.figures.comparison import Fingerprint
from domain.figures.discussion import Discussion
from domain.figures.images import DiagramType
from domain.figures.states import ImageState
from domain.work import Step
from engines import figures
from engines.figures import ornaments
from storage.ledger.change import Change, Stale
from storage.models import Document, Image, Work
from storage.queries.generations import of_document

CLASS_COLUMNS = ("diagram_type", "rule", "rule_reason", "class_doubt")
"""The columns that hold an image's classification."""

# A parked HASH step is woken when its document's last image is created. This delay is only a fallback.
_RECHECK_DELAY = timedelta(minutes=5)


async def create_image(
    change: Change,
    document: Document,
    picture: Picture,
    place: Place,
    discussion: Discussion,
    predecessor: Image | None,
    **values: Any,
) -> None:
    """Create the image for an extracted picture and queue HASH, or fail it if it could not be decoded."""
    image = await change.create(
        Image,
        document_id=document.id,
        generation=document.generation,
        cite=place.stated(),
        page=picture.page,
        box=list(picture.box) if picture.box else None,
        turned=picture.turned,
        label=picture.label,
        label_boxes=[list(box) for box in picture.label_boxes],
        lines=Image.encode_lines(picture.lines),
        caption=discussion.caption,
        passages=[list(passage) for passage in discussion.passages],
        passages_nearby=discussion.nearby,
        predecessor_id=predecessor.id if predecessor else None,
        **values,
    )
    change.link(document, Relation.EXTRACTED, image)
    if predecessor:
        change.link(predecessor, Relation.DERIVED_FROM, image)
    if image.blob:
        await change.enqueue(Step.HASH, image)
    else:
        await _fail(change, image, picture.problem or "The picture could not be decoded.")


@asynccontextmanager
async def open_specimen(services: Services, image: Image) -> AsyncIterator[figures.Specimen]:
    """Yield the `Specimen` that the figure engines take: an image's local file, label boxes and text."""
    assert image.blob, "an image with no stored picture fails when it is created"
    async with services.blobs.local(image.corpus_id, image.blob) as path:
        yield figures.Specimen(path, tuple(Box(*box) for box in image.label_boxes), image.read, image.label)


async def fingerprint_and_classify(
    services: Services, image: Image
) -> tuple[Fingerprint | None, Classification]:
    """Return an image's fingerprint and its classification.

    A blank picture cannot be fingerprinted. If it is decoration, such as a plain band, the fingerprint is
    None. Otherwise `BadInput` is raised.
    """
    document = await Document.get(id=image.document_id)
    copies = await of_document(Image, document).filter(blob=image.blob, archived=False).count()
    async with open_specimen(services, image) as picture:
        may_be_ornament = not (image.on_sheet or image.label)
        ornament = (
            await services.cpu.run(ornaments.detect_ornament, picture.path) if may_be_ornament else None
        )
        try:
            found = await services.cpu.run(figures.fingerprint, picture)
        except BadInput:
            verdict = classify(_traits(image, document, image.read or (), copies=copies, ornament=ornament))
            if ornament and verdict.type is DiagramType.DECORATIVE:
                return None, verdict
            raise
    appearance = {"copies": copies, "ornament": ornament, "pixels": (found.width, found.height)}
    return found, classify(_traits(image, document, image.read or (), **appearance))


async def fingerprint(
    run: StepRun, inherit_decisions: Callable[[Change, Image, Image], Awaitable[None]]
) -> None:
    """Run the step HASH: fingerprint an image and classify it, and ignore it if it is decorative.

    During reprocessing, the image may show the same drawing as the one that it replaces. Then
    `inherit_decisions` is called with both, and the new image is ignored if a person had ignored the old one.
    """
    image = await Image.get(id=run.row.entity_id)
    # Its class depends on the document's title and other images, so wait for EXTRACT_IMAGES to finish.
    extracting = Work.filter(entity_id=image.document_id, step=Step.EXTRACT_IMAGES)
    if await extracting.exists():
        async with run.commit():
            if not await extracting.exists():
                raise Stale("the other images were registered meanwhile")
            await run.park(_RECHECK_DELAY, "the rest of its document's images")
        return
    found, verdict = await fingerprint_and_classify(run.services, image)
    predecessor = await _unchanged_predecessor(run.services, image, found)
    async with run.commit() as change:
        if found:
            await diagrams.move_image(change, image, ImageState.HASHED, **asdict(found))
        await save_classification(change, image, verdict)
        if predecessor:
            await inherit_decisions(change, image, predecessor)
        if predecessor and predecessor.ignored_by:
            await ignore(change, image, predecessor.ignored_reason or "", by=predecessor.ignored_by)
        elif image.diagram_type is DiagramType.DECORATIVE or not found:
            await ignore(change, image, verdict.reason)
        await change.enqueue(Step.RELEASE_CHECKS, change.corpus)


async def _unchanged_predecessor(services: Services, image: Image, found: Fingerprint | None) -> Image | None:
    """Return the image that this one replaces in the earlier generation, if both show the same drawing."""
    predecessor = await Image.get(id=image.predecessor_id) if image.predecessor_id else None
    if not (predecessor and predecessor.pixel_hash and found):
        return None
    if predecessor.pixel_hash == found.pixel_hash:
        return predecessor
    async with open_specimen(services, image) as new, open_specimen(services, predecessor) as old:
        compared = await services.cpu.run(figures.compare, new, old, services.ocr)
    return predecessor if compared.similarity >= services.thresholds.link_at else None


def classification_columns(verdict: Classification) -> dict[str, Any]:
    """Return the values of `CLASS_COLUMNS` for a classification."""
    doubt = list(verdict.doubt) if verdict.doubt else None
    return {
        "diagram_type": verdict.type,
        "rule": verdict.rule,
        "rule_reason": verdict.reason,
        "class_doubt": doubt,
    }


async def save_classification(change: Change, image: Image, verdict: Classification) -> None:
    """Save an image's classification, and record a CLASSIFIED event."""
    await change.update(image, **classification_columns(verdict))
    change.note(image, "CLASSIFIED", verdict.reason, type=verdict.type, rule=verdict.rule)


async def classify_by_words(change: Change, image: Image, lines: Sequence[Line]) -> None:
    """Classify a SUPPORTING image again with the text found in it, and save the result if it is CRITICAL.

    A classification that a person chose is never changed.
    """
    if image.diagram_type is DiagramType.SUPPORTING and image.rule is not Rule.PERSON:
        verdict = classify(_traits(image, await Document.get(id=image.document_id), lines))
        if verdict.type is DiagramType.CRITICAL:
            await save_classification(change, image, replace(verdict, doubt=image.doubt))


def _traits(image: Image, document: Document, lines: Sequence[Line], **appearance: Any) -> PictureTraits:
    """Collect the facts about an image that the classification rules use."""
    return PictureTraits(
        label=image.label,
        caption=image.caption,
        words=" ".join(line.text for line in lines),
        title=document.title,
        page=image.page,
        box=Box(*image.box) if image.box else None,
        on_sheet=image.on_sheet,
        **appearance,
    )


async def ignore(change: Change, image: Image, reason: str, by: str | None = None) -> None:
    """Move an image to IGNORED, end its steps and tasks, and remove it from its diagram.

    `by` names the person who decided, and is None if a rule did.
    """
    await diagrams.withdraw_image(
        change, image, ImageState.IGNORED, reason, ignored_reason=reason, ignored_by=by
    )


async def give_up_on_image(change: Change, row: Work, fault: BadInput) -> None:
    """Fail the image whose step has failed for good."""
    image = await Image.get(id=row.entity_id).select_related("document")
    await _fail(change, image, fault.about(f"An image in {image.document.filename} ({image.place.label})"))


async def _fail(change: Change, image: Image, message: str) -> None:
    message = message[:MAX_ERROR_LENGTH]
    await diagrams.withdraw_image(change, image, ImageState.FAILED, message, error_message=message)
