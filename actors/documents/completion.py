"""The step EVALUATE, which sets a document's state from the progress of its images and pages."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any

from tortoise.expressions import Subquery

from actors.documents import unread
from actors.runtime.steps import StepRun
from domain import completion
from domain.completion import TIME_TO_COMPLETE, ImageProgress, Outcome
from domain.documents.states import OUTCOME_STATES, DocumentState
from domain.figures.states import IN_FLIGHT, ImageState
from storage.ledger.change import Change
from storage.models import Document, Image
from storage.queries.generations import of_document

_OVERDUE_RECHECK_DELAY = timedelta(hours=1)


async def evaluate(run: StepRun, finish_reprocessing: Callable[[Change, Document], Awaitable[None]]) -> None:
    """Run the step EVALUATE: set a document's state from the progress of its images and pages.

    If the document is being reprocessed, call `finish_reprocessing` instead. While any image is still being
    processed, the step parks until the document would be overdue, which keeps the document unsettled.
    """
    async with run.commit() as change:
        document = await Document.get(id=run.row.entity_id)
        if document.state is DocumentState.REPROCESSING:
            await finish_reprocessing(change, document)
        elif document.state in OUTCOME_STATES:
            await apply_rules(change, document)
        else:
            return
        if document.state is DocumentState.FAILED:
            return
        if any(each.in_flight for each in await image_progress(document)):
            await run.park(
                max(_time_left(change, document), timedelta(0)) or _OVERDUE_RECHECK_DELAY, "its images"
            )


def _time_left(change: Change, document: Document) -> timedelta:
    """Return the time until the document's processing counts as overdue. It is negative afterwards."""
    return (document.busy_since or change.now) + TIME_TO_COMPLETE - change.now


async def apply_rules(change: Change, document: Document) -> None:
    """Move a document to the state that the rules in `domain.completion` give it, such as READY."""
    images = await image_progress(document)
    pages, parts = await unread.count_pages(document), await unread.count_parts(document)
    outcome = completion.decide_outcome(
        images,
        unread_pages=pages.undecided,
        unread_parts=parts.undecided,
        overdue=_time_left(change, document) <= timedelta(0),
        overridden=bool(document.override),
    )
    for noun, (undecided, ignored) in (("pages", pages), ("parts", parts)):
        if left_out := ignored + (undecided if document.override else 0):
            outcome = Outcome(outcome.state, f"{outcome.reason} Unread {noun} that are left out: {left_out}.")
    if document.state is DocumentState.REPROCESSING and outcome.state is not DocumentState.READY:
        # REPROCESSING can only lead to READY or BLOCKED, so any other outcome is reached through BLOCKED.
        await _save_outcome(change, document, Outcome(DocumentState.BLOCKED, outcome.reason), images)
    await _save_outcome(change, document, outcome, images)


async def _save_outcome(
    change: Change, document: Document, outcome: Outcome, images: list[ImageProgress]
) -> None:
    """Save a document's state, its reason and its completion, if any of them has changed."""
    share, reason = float(completion.completion(images)), outcome.reason + await pause_notice(document)
    values: dict[str, Any] = {"completion": share, "state_reason": reason}
    if outcome.state is not document.state:
        await change.move(document, outcome.state, reason, {"completion": share}, **values)
    elif (document.completion, document.state_reason) != (share, reason):
        await change.update(document, **values)


async def image_progress(document: Document) -> list[ImageProgress]:
    """Return the progress of each of a document's current images, as the completion rules need it."""
    images = of_document(Image, document).filter(archived=False)
    undescribed = images.filter(state=ImageState.DUPLICATE_LINKED, diagram__description_id=None)
    canonicals = Image.filter(id__in=Subquery(undescribed.values("diagram__canonical_id")))
    in_flight = canonicals.filter(state__in=IN_FLIGHT, waiting_for=None)
    being_described = {id_ for (id_,) in await in_flight.values_list("diagram_id")}
    columns = ("state", "diagram_type", "cover", "waiting_for", "diagram_id", "diagram__description_id")
    return [
        ImageProgress(
            state,
            type_,
            described=description_id is not None,
            held=diagram_id not in being_described if state is ImageState.DUPLICATE_LINKED else bool(paused),
            cover=cover,
        )
        for state, type_, cover, paused, diagram_id, description_id in await images.values_list(*columns)
    ]


async def pause_notice(document: Document) -> str:
    """Return a sentence such as " A figure waits for a provider.", or "" if none of the figures is paused.

    It starts with a space, to be appended to the reason for the document's state.
    """
    images, waiting = of_document(Image, document), {"waiting_for__isnull": False}
    shared = Image.filter(
        diagram_id__in=Subquery(images.filter(diagram__description_id=None).values("diagram_id"))
    )
    paused = await images.filter(**waiting).first() or await shared.filter(**waiting).first()
    return f" A figure waits for {paused.waiting_for}." if paused else ""
