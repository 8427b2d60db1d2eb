"""The steps that take one image from its pixels to a description."""

from contextlib import AbstractAsyncContextManager
from dataclasses import asdict
from pathlib import Path

from actors import diagrams
from actors.steps import Handler, Run
from domain.audit import Relation
from domain.citations import Place
from domain.content import Picture
from domain.errors import BadInput
from domain.figures import DescriptionSource, describe
from domain.jobs import LONGEST_ERROR
from domain.states import ImageState
from domain.work import Step
from engines import figures
from storage.ledger import Change
from storage.models import Diagram, Document, Image, Work


async def register(
    change: Change, document: Document, position: int, place: Place, picture: Picture, blob: str | None
) -> None:
    image = await change.create(
        Image,
        document_id=document.id,
        generation=document.generation,
        position=position,
        cite=Image.encode(place),
        page=picture.page,
        box=list(picture.box) if picture.box else None,
        caption=picture.caption,
        blob=blob,
    )
    change.link(document, Relation.EXTRACTED, image)
    if blob:
        await change.enqueue(Step.HASH, image)
    else:
        await _fail(change, image, picture.problem or "The picture could not be decoded.")


async def fingerprint(run: Run) -> None:
    image = await Image.get(id=run.row.entity_id)
    async with _pixels(run, image) as path:
        found = await run.services.cpu.run(figures.fingerprint, path)
    async with run.commit() as change:
        await diagrams.advance(
            change,
            image,
            ImageState.HASHED,
            **{k: v for k, v in asdict(found).items() if k not in ("embedding", "medium")},
        )
        await change.enqueue(Step.RELEASE_CHECKS, change.corpus)


async def interpret(run: Run) -> None:
    image = await Image.get(id=run.row.entity_id)
    async with _pixels(run, image) as path:
        lines = await run.services.cpu.run(figures.read_text, path, run.services.ocr)
    draft = describe(lines)
    async with run.commit() as change:
        await change.move(
            image,
            ImageState.INTERPRETED,
            detail={"lines": len(lines), "confidence": draft.confidence},
            lines=[[line.text, list(line.box), line.confidence] for line in lines],
        )
        await diagrams.describe(
            change, await Diagram.get(id=image.diagram_id), draft, DescriptionSource.EXTRACTED
        )
        await change.move(image, ImageState.CANONICALIZED)
        await change.move(image, ImageState.READY)


async def give_up(change: Change, row: Work, fault: BadInput) -> None:
    image = await Image.get(id=row.entity_id).select_related("document")
    await _fail(change, image, fault.about(f"An image in {image.document.filename} ({image.place.label})"))
    await change.enqueue(Step.RELEASE_CHECKS, change.corpus)


async def _fail(change: Change, image: Image, message: str) -> None:
    diagram = await Diagram.get(id=image.diagram_id) if image.diagram_id else None
    message = message[:LONGEST_ERROR]
    await diagrams.advance(change, image, ImageState.FAILED, message, error_message=message, diagram_id=None)
    if diagram and diagram.canonical_id == image.id:
        await diagrams.replace_canonical(change, diagram)


def _pixels(run: Run, image: Image) -> AbstractAsyncContextManager[Path]:
    assert image.blob, "an image with no pixels fails on arrival"
    return run.services.blobs.local(image.corpus_id, image.blob)


HANDLERS = {Step.HASH: Handler(fingerprint, give_up), Step.INTERPRET: Handler(interpret, give_up)}
