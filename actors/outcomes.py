"""The step that puts a document in the state that its images and tasks call for."""

from datetime import timedelta
from typing import Any

from tortoise.expressions import Subquery

from actors import rollback, switching, tasks
from actors.steps import Handler, Run
from domain import completion
from domain.completion import PATIENCE, Outcome, Standing
from domain.states import IN_FLIGHT, OUTCOMES, DocumentState, ImageState
from domain.work import Step
from storage.ledger import Change
from storage.models import Document, Image
from storage.searchable import of_document

_AFTER_DEADLINE = timedelta(hours=1)


async def evaluate(run: Run) -> None:
    """While an image is in flight this row stays, parked until the deadline, so the document is unsettled."""
    async with run.commit() as change:
        document = await Document.get(id=run.row.entity_id)
        if document.state is DocumentState.REPROCESSING:
            await _end_reprocessing(change, document)
        elif document.state in OUTCOMES:
            await _apply_rules(change, document)
        else:
            return
        if document.state is DocumentState.FAILED:
            return
        if any(each.in_flight for each in await standings(document)):
            await run.park(max(_time_left(change, document), timedelta(0)) or _AFTER_DEADLINE, "its images")


def _time_left(change: Change, document: Document) -> timedelta:
    return (document.busy_since or change.now) + PATIENCE - change.now


async def _apply_rules(change: Change, document: Document) -> None:
    images = await standings(document)
    unread, ignored = await tasks.count_unread_pages(document)
    overdue = _time_left(change, document) <= timedelta(0)
    outcome = completion.outcome(
        images, unread_pages=unread, overdue=overdue, overridden=bool(document.override)
    )
    if left_out := ignored + (unread if document.override else 0):
        outcome = Outcome(outcome.state, f"{outcome.reason} Unread pages that are left out: {left_out}.")
    if document.state is DocumentState.REPROCESSING and outcome.state is not DocumentState.READY:
        # Reprocessing ends in READY or BLOCKED. From there the rules may go on to PARTIALLY_PROCESSED.
        await _enter(change, document, Outcome(DocumentState.BLOCKED, outcome.reason), images)
    await _enter(change, document, outcome, images)


async def _enter(change: Change, document: Document, outcome: Outcome, images: list[Standing]) -> None:
    share, reason = float(completion.completion(images)), outcome.reason + await _pause_notice(document)
    values: dict[str, Any] = {"completion": share, "state_reason": reason}
    if outcome.state is not document.state:
        await change.move(document, outcome.state, reason, {"completion": share}, **values)
    elif (document.completion, document.state_reason) != (share, reason):
        await change.update(document, **values)


async def _end_reprocessing(change: Change, document: Document) -> None:
    (run,) = await rollback.under_way(subject_id=document.id)
    images = await standings(document)
    if run.stage is not DocumentState.IMAGES_EXTRACTED:
        return
    if any(image.in_flight or image.state in IN_FLIGHT for image in images):
        reason = f"It is being read again.{await _pause_notice(document)}"
        await change.update(document, completion=float(completion.completion(images)), state_reason=reason)
        return
    await switching.ignore_as_before(change, document)
    if fault := await switching.fault_in(document, run):
        await rollback.undo(change, run, f"The new reading of {document.filename} was rolled back: {fault}.")
        await document.refresh_from_db()
    else:
        await switching.switch(change, document, run)
        await document.refresh_from_db()
        await _apply_rules(change, document)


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
    images, waiting = of_document(Image, document), {"waiting_for__isnull": False}
    shared = Image.filter(
        diagram_id__in=Subquery(images.filter(diagram__description_id=None).values("diagram_id"))
    )
    paused = await images.filter(**waiting).first() or await shared.filter(**waiting).first()
    return f" A figure waits for {paused.waiting_for}." if paused else ""


HANDLERS = {Step.EVALUATE: Handler(evaluate)}
