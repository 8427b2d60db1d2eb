"""The steps INTERPRET and DESCRIBE, which describe a diagram by OCR and, if there is one, a vision model.

A description that is in doubt goes to a person for review.
"""

import asyncio
from collections.abc import Sequence

from tortoise.expressions import F, Subquery

from actors.figures import descriptions, diagrams, images, tasks
from actors.llm import designations, gateway
from actors.runtime.services import Services
from actors.runtime.steps import StepRun
from domain.documents.content import Line
from domain.errors import BadInput
from domain.figures.descriptions import (
    STRUCTURE_PROMPT,
    DescriptionDraft,
    description_prompt_input,
    draft_from_document,
    draft_from_llm,
    question_for_review,
)
from domain.figures.images import DiagramType
from domain.figures.states import ImageState
from domain.review.tasks import ReviewQuestion, TaskType
from domain.work import Step
from engines import figures
from engines.figures.converting import scale_down
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Description, Diagram, Image, ModelRequest, Text, Work
from storage.queue import work


async def interpret(run: StepRun) -> None:
    """Run the step INTERPRET: read the text in an image, and queue DESCRIBE for the vision model.

    If there is no vision model, or the document is withheld from it, describe the image from text alone.

    A confidentiality legend in the image's text marks the whole document as confidential.
    """
    image = await Image.get(id=run.row.entity_id)
    lines = await read_picture_text(run.services, image) if image.read is None else image.read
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
            await _finish_interpretation(
                change, run.services, image, draft_from_document(lines, image.discussion)
            )


async def read_picture_text(services: Services, image: Image) -> Sequence[Line]:
    """Return the lines of text that OCR finds in an image."""
    async with images.open_specimen(services, image) as specimen:
        return await services.cpu.run(figures.read_text, specimen.path, services.ocr)


async def describe(run: StepRun) -> None:
    """Run the step DESCRIBE: have the vision model describe an image, and save the result."""
    image = await Image.get(id=run.row.entity_id)
    draft, request = await draft_description(run, image, image.read or ())
    async with run.commit() as change:
        await _finish_interpretation(change, run.services, image, draft, request)


async def draft_description(
    run: StepRun, image: Image, lines: Sequence[Line]
) -> tuple[DescriptionDraft, ModelRequest | None]:
    """Return a draft description of an image, and the LLM request that produced it, if any.

    If there is no vision model, or the document is withheld from it, the draft is made from text alone.
    """
    services, model = run.services, run.services.vision
    await designations.screen_picture(services, image, lines)
    if model is None or await designations.check(services, model, image.document_id):
        return draft_from_document(lines, image.discussion), None
    async with images.open_specimen(services, image) as specimen:
        png = await services.interactive_cpu.run(scale_down, specimen.path)
    structure, request = await gateway.ask(
        run, model, STRUCTURE_PROMPT, description_prompt_input(lines, image.discussion), about=image, png=png
    )
    text = await Text.get(document_id=image.document_id, generation=image.generation)
    return await asyncio.to_thread(draft_from_llm, structure, lines, text.text), request


def find_doubt(
    services: Services, image: Image, draft: DescriptionDraft, *, is_first: bool = False
) -> ReviewQuestion | None:
    """Return the question to ask a reviewer about an image's classification, OCR text or draft, or None.

    `is_first` says that the diagram has no description yet. A numbered figure, or one on a drawing sheet,
    then raises no question merely because its document says little about it.
    """
    return image.doubt or question_for_review(
        draft,
        image.read or (),
        critical=image.diagram_type is DiagramType.CRITICAL,
        review_critical=services.review_critical,
        may_be_sparse=is_first and (image.on_sheet or image.label is not None),
    )


async def continue_after_classification(
    change: Change, image: Image, description: Description, reason: str | None, review_critical: bool
) -> None:
    """Continue with an image that was waiting for a person to classify it.

    An image has one question open at a time, so its draft description may still need review. If so, open a
    task about it. Otherwise put the description in use, and mark the image READY.
    """
    if image.state is not ImageState.NEEDS_HITL:
        return
    draft, critical = description.draft, image.diagram_type is DiagramType.CRITICAL
    if further := question_for_review(
        draft, image.read or (), critical=critical, review_critical=review_critical
    ):
        await tasks.open_description_task(change, image, description, further)
    else:
        diagram = await Diagram.get(id=description.diagram_id)
        await descriptions.adopt(change, diagram, description, reason=reason)
        await diagrams.mark_ready(change, image, reason)


async def _finish_interpretation(
    change: Change,
    services: Services,
    image: Image,
    draft: DescriptionDraft,
    request: ModelRequest | None = None,
) -> None:
    """Work out whether a draft description needs review, and save it with `_save_draft`."""
    is_first = await Diagram.exists(id=image.diagram_id, description_id=None)
    await _save_draft(change, image, draft, request, find_doubt(services, image, draft, is_first=is_first))


async def _save_draft(
    change: Change,
    image: Image,
    draft: DescriptionDraft,
    request: ModelRequest | None,
    review_doubt: ReviewQuestion | None,
) -> None:
    """Save a draft description of an image, and decide whether it is used, archived or reviewed.

    `review_doubt` is the question that the draft raises, if any. A doubtful draft is archived if the diagram
    already has a description, and otherwise goes to a reviewer, unless the image is a cover picture. The
    image becomes READY unless it has to wait for that review.
    """
    detail = {"lines": len(image.lines or ()), "source": draft.source, "confidence": draft.confidence}
    await change.move(image, ImageState.INTERPRETED, detail=detail, waiting_for=None)
    diagram = await Diagram.get(id=image.diagram_id)
    description = await descriptions.create_draft(change, diagram, image, draft, request)
    # While its document is being reprocessed, the image is not yet canonical, so its draft has to wait.
    is_staged = diagram.canonical_id != image.id
    if review_doubt and diagram.description_id:
        await descriptions.archive(
            change, description, f"The earlier description is kept. {review_doubt.question}"
        )
        await diagrams.mark_ready(change, image)
    elif review_doubt and not image.cover:
        await change.move(image, ImageState.NEEDS_HITL, review_doubt.question)
        await tasks.open_description_task(change, image, description, review_doubt)
        await descriptions.refresh_documents(change, diagram)
    else:
        if not is_staged:
            await descriptions.adopt_or_archive(change, diagram, description)
        await diagrams.mark_ready(change, image)


async def describe_without_model(change: Change, row: Work, fault: BadInput) -> None:
    """Handle a DESCRIBE step that has failed for good: draft a description from text alone.

    The draft goes to a reviewer, unless the diagram already has a description or the image is a cover
    picture.
    """
    image = await Image.get(id=row.entity_id)
    question = f"The figure {fault.cause}. This draft is made from the text alone. Is it right?"
    draft = draft_from_document(image.read or (), image.discussion)
    await _save_draft(change, image, draft, None, ReviewQuestion(TaskType.WRITE_DESCRIPTION, question))


async def record_pause(change: Change, row: Work, waiting_for: str) -> None:
    """Record on an image what its paused DESCRIBE step is waiting for."""
    image = await Image.get(id=row.entity_id)
    if image.waiting_for != waiting_for:
        await change.update(image, waiting_for=waiting_for)
        change.note(image, "PAUSED", f"It waits for {waiting_for}.")
        await descriptions.refresh_documents(change, await Diagram.get(id=image.diagram_id))


async def resume_paused_descriptions(change: Change) -> None:
    """Resume every description in the corpus that is paused for the vision model."""
    for reprocessing in await reprocessings.under_way(corpus_id=change.corpus.id, waiting_for__isnull=False):
        await change.update(reprocessing, waiting_for=None)
        await change.enqueue(Step.REDESCRIBE, reprocessing)
    # A spent budget may have paused thousands of images, so they are updated in bulk.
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
