"""A document's outcome: the completion rules, and failure."""

from datetime import timedelta
from typing import Any

from tortoise.functions import Count

from actors.steps import Handler, Run
from domain import completion
from domain.completion import PATIENCE, Standing
from domain.errors import BadInput, Locked
from domain.jobs import LONGEST_ERROR
from domain.states import OUTCOMES, DocumentState, TaskStatus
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
        values: dict[str, Any] = {"completion": share, "state_reason": outcome.reason}
        if outcome.state is document.state:
            await change.update(document, **values)
        else:
            await change.move(document, outcome.state, outcome.reason, {"completion": share}, **values)
        if any(image.in_flight for image in images):
            await run.park(_AFTER_DEADLINE if overdue else time_left, "its images")


async def standings(document: Document) -> list[Standing]:
    columns = ("state", "diagram_type")
    groups = of_document(Image, document).annotate(
        total=Count("id"), described=Count("diagram__description_id")
    )
    found = []
    for state, type_, total, described in await groups.group_by(*columns).values_list(
        *columns, "total", "described"
    ):
        found += [Standing(state, type_, True)] * described + [Standing(state, type_)] * (total - described)
    return found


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
    await Work.filter(entity_id=document.id, step=Step.READ_PAGES).exclude(id=row.id).delete()
    await change.enqueue(Step.RELEASE_CHECKS, change.corpus)


HANDLERS = {Step.EVALUATE: Handler(evaluate)}
