"""A document's outcome: the completion rules, and failure."""

from datetime import timedelta
from typing import Any

from tortoise.expressions import Subquery

from actors.steps import Handler, Run
from domain import completion
from domain.completion import PATIENCE, Standing
from domain.errors import BadInput, Locked
from domain.jobs import LONGEST_ERROR
from domain.states import IN_FLIGHT, OUTCOMES, DocumentState, ImageState, TaskStatus
from domain.text import storable
from domain.work import Step
from storage.ledger import Change
from storage.models import Document, Image, Task, Work
from storage.searchable import of_document

_AFTER_DEADLINE = timedelta(hours=1)


async def evaluate(run: Run) -> None:
    """While an image is in flight this row stays, parked until the deadline, so the document is unsettled."""
    async with run.commit() as change:
        document = await Document.get(id=run.row.entity_id)
        if document.state not in OUTCOMES:
            return
        images = await standings(document)
        unread = await Task.filter(document_id=document.id, state=TaskStatus.OPEN, image_id=None).count()
        time_left = (document.processing_started_at or document.created_at) + PATIENCE - change.now
        overdue = time_left <= timedelta(0)
        outcome = completion.outcome(images, unread_pages=unread, overdue=overdue)
        share = float(completion.completion(images))
        reason = outcome.reason + await _pause_notice(document)
        values: dict[str, Any] = {"completion": share, "state_reason": reason}
        if outcome.state is document.state:
            await change.update(document, **values)
        else:
            await change.move(document, outcome.state, reason, {"completion": share}, **values)
        if any(image.in_flight for image in images):
            await run.park(_AFTER_DEADLINE if overdue else time_left, "its images")


async def standings(document: Document) -> list[Standing]:
    images = of_document(Image, document)
    undescribed = images.filter(state=ImageState.DUPLICATE_LINKED, diagram__description_id=None)
    canonicals = Image.filter(id__in=Subquery(undescribed.values("diagram__canonical_id")))
    moving = canonicals.filter(state__in=IN_FLIGHT, waiting_for=None)
    being_described = {id_ for (id_,) in await moving.values_list("diagram_id")}
    columns = ("state", "diagram_type", "cover", "waiting_for", "diagram_id", "diagram__description_id")
    return [
        Standing(
            state,
            type_,
            described=description_id is not None,
            held=diagram_id not in being_described if state is ImageState.DUPLICATE_LINKED else bool(paused),
            cover=cover,
        )
        for state, type_, cover, paused, diagram_id, description_id in await images.values_list(*columns)
    ]


async def _pause_notice(document: Document) -> str:
    diagrams = of_document(Image, document).values("diagram_id")
    paused = await Image.filter(diagram_id__in=Subquery(diagrams), waiting_for__isnull=False).first()
    return f" Describing waits for {paused.waiting_for}." if paused else ""


async def fail(change: Change, document: Document, fault: BadInput, step: Step | None = None) -> None:
    message = storable(fault.about(document.filename))[:LONGEST_ERROR]
    why: dict[str, Any] = {
        "error_message": message,
        "state_reason": message,
        "locked": isinstance(fault, Locked),
    }
    await change.move(document, DocumentState.FAILED, message, failed_step=step, **why)


async def start_again(change: Change, document: Document, step: Step, reason: str, **values: Any) -> None:
    """For a document that failed before it was opened."""
    cleared: dict[str, Any] = {
        "error_message": None,
        "state_reason": None,
        "failed_step": None,
        "locked": False,
    }
    await change.move(document, DocumentState.INGESTED, reason, **(values | cleared))
    await change.enqueue(step, document)


async def give_up(change: Change, row: Work, fault: BadInput) -> None:
    document = await Document.get(id=row.entity_id)
    if document.state is not DocumentState.FAILED:
        await fail(change, document, fault, row.step)
    await change.cancel_work(Work.filter(entity_id=document.id, step__in=(Step.READ_PAGES, Step.CUT_FIGURES)))
    await change.enqueue(Step.RELEASE_CHECKS, change.corpus)


HANDLERS = {Step.EVALUATE: Handler(evaluate)}
