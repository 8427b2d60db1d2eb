"""The steps that describe a diagram: OCR, then a vision model if there is one, then a score."""

import asyncio
from collections.abc import Sequence

from tortoise.expressions import F, Subquery

from actors.figures import descriptions, diagrams, images, tasks
from actors.llm import designations, gateway
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from domain.documents.content import Line
from domain.errors import BadInput
from domain.figures.descriptions import STRUCTURE, Draft, doubt, extracted, from_model, material
from domain.figures.images import DiagramType
from domain.figures.states import ImageState
from domain.review.tasks import Doubt, TaskType
from domain.work import Step
from engines import figures
from engines.figures.converting import scale_down
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Description, Diagram, Image, ModelRequest, Text, Work
from storage.queue import work


async def interpret(run: StepRun) -> None:
    image = await Image.get(id=run.row.entity_id)
    lines = await read(run.services, image) if image.read is None else image.read
    await designations.screen_picture(run.services, image, lines)
    model = run.services.vision
    withheld = model and await designations.check(run.services, model, image.document_id)
    async with run.commit() as change:
        await change.update(image, lines=Image.encode_lines(lines))
        await images.classify_by_words(change, image, lines)
        if model and not withheld:
            await change.enqueue(Step.DESCRIBE, image)
        else:
            if model and withheld:
                change.note(image, "WITHHELD", f"It was not sent to {model.name}, since {withheld.cause}.")
            await _conclude(change, run.services, image, extracted(lines, image.discussion))


async def read(services: Services, image: Image) -> Sequence[Line]:
    async with images.specimen(services, image) as taken:
        return await services.cpu.run(figures.read_text, taken.path, services.ocr)


async def describe(run: StepRun) -> None:
    image = await Image.get(id=run.row.entity_id)
    draft, request = await draft_for(run, image, image.read or ())
    async with run.commit() as change:
        await _conclude(change, run.services, image, draft, request)


async def draft_for(run: StepRun, image: Image, lines: Sequence[Line]) -> tuple[Draft, ModelRequest | None]:
    """Draft a description by the vision model, unless there is none or the image is withheld from it."""
    services, model = run.services, run.services.vision
    await designations.screen_picture(services, image, lines)
    if model is None or await designations.check(services, model, image.document_id):
        return extracted(lines, image.discussion), None
    async with images.specimen(services, image) as taken:
        png = await services.prompt_cpu.run(scale_down, taken.path)
    structure, request = await gateway.ask(
        run, model, STRUCTURE, material(lines, image.discussion), about=image, png=png
    )
    text = await Text.get(document_id=image.document_id, generation=image.generation)
    return await asyncio.to_thread(from_model, structure, lines, text.text), request


def doubt_about(services: Services, image: Image, draft: Draft) -> Doubt | None:
    critical = image.diagram_type is DiagramType.CRITICAL
    return image.doubt or doubt(
        draft, image.read or (), critical=critical, review_critical=services.review_critical
    )


async def continue_after_classification(
    change: Change, image: Image, description: Description, reason: str | None, review_critical: bool
) -> None:
    """The doubt about its class may have hidden one about its words or its description."""
    if image.state is not ImageState.NEEDS_HITL:
        return
    draft, critical = description.draft, image.diagram_type is DiagramType.CRITICAL
    if further := doubt(draft, image.read or (), critical=critical, review_critical=review_critical):
        await tasks.ask_about_description(change, image, description, further)
    else:
        diagram = await Diagram.get(id=description.diagram_id)
        await descriptions.adopt(change, diagram, description, reason=reason)
        await diagrams.finish(change, image, reason)


async def _conclude(
    change: Change, services: Services, image: Image, draft: Draft, request: ModelRequest | None = None
) -> None:
    await _propose(change, image, draft, request, doubt_about(services, image, draft))


async def _propose(
    change: Change, image: Image, draft: Draft, request: ModelRequest | None, doubted: Doubt | None
) -> None:
    detail = {"lines": len(image.lines or ()), "source": draft.source, "confidence": draft.confidence}
    await change.move(image, ImageState.INTERPRETED, detail=detail, waiting_for=None)
    diagram = await Diagram.get(id=image.diagram_id)
    description = await descriptions.write(change, diagram, image, draft, request)
    # In a new reading of its document, it does not stand for the diagram until the switch.
    is_staged = diagram.canonical_id != image.id
    if doubted and diagram.description_id:
        await descriptions.archive(change, description, f"The earlier one stands. {doubted.question}")
        await diagrams.finish(change, image)
    elif doubted and not image.cover:
        await change.move(image, ImageState.NEEDS_HITL, doubted.question)
        await tasks.ask_about_description(change, image, description, doubted)
        await descriptions.refresh_documents(change, diagram)
    else:
        if not is_staged:
            await descriptions.offer(change, diagram, description)
        await diagrams.finish(change, image)


async def describe_without_model(change: Change, row: Work, fault: BadInput) -> None:
    """What was read is still worth having, so it goes to a person as the draft."""
    image = await Image.get(id=row.entity_id)
    question = f"It {fault.cause}. This draft is made from the text alone. Is it right?"
    draft = extracted(image.read or (), image.discussion)
    await _propose(change, image, draft, None, Doubt(TaskType.WRITE_DESCRIPTION, question))


async def record_pause(change: Change, row: Work, waiting_for: str) -> None:
    image = await Image.get(id=row.entity_id)
    if image.waiting_for != waiting_for:
        await change.update(image, waiting_for=waiting_for)
        change.note(image, "PAUSED", f"It waits for {waiting_for}.")
        await descriptions.refresh_documents(change, await Diagram.get(id=image.diagram_id))


async def resume(change: Change) -> None:
    """Takes up a corpus's paused descriptions."""
    for run in await reprocessings.under_way(corpus_id=change.corpus.id, waiting_for__isnull=False):
        await change.update(run, waiting_for=None)
        await change.enqueue(Step.REDESCRIBE, run)
    # A spent budget may have paused thousands, so they are taken up together and not one by one.
    paused = Image.filter(
        corpus_id=change.corpus.id, waiting_for__isnull=False, state=ImageState.NEEDS_INTERPRETATION
    )
    steps = Work.filter(step=Step.DESCRIBE, entity_id__in=Subquery(paused.values("id")))
    await steps.update(again=True, holds=True)
    await work.wake_rows(steps.filter(failures=0), change.now)
    showing = Image.filter(diagram_id__in=Subquery(paused.values("diagram_id")))
    for (document_id,) in await showing.distinct().values_list("document_id"):
        await change.enqueue_for_document(Step.EVALUATE, document_id)
    await paused.update(waiting_for=None, version=F("version") + 1)
