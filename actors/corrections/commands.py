"""The commands that correct or confirm words, decide a certificate's changes, and undo either."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar
from uuid import UUID, uuid4

from actors.corrections.rewrite import Rewrite, TextState, load_text_state
from actors.documents.editing import check_not_reprocessing, check_text_hash
from actors.runtime.commands import Command, authorise
from actors.runtime.services import Services
from domain.access.roles import Principal, Role
from domain.corrections.anchors import Anchor, anchor_of
from domain.corrections.requests import CorrectionRequest, merge_edits, requested_edits
from domain.corrections.states import CorrectionKind, CorrectionStatus
from domain.errors import ErrorCode, Refusal
from domain.review.actions import check_reason
from domain.text.edits import Edit, Edits
from storage.ledger.change import Change, Stale
from storage.models import Document, PageContent, Placement
from storage.models.corrections import Correction
from storage.queries.generations import of_document

Result = TypeVar("Result")

_MAX_TRIES = 5


async def correct_words(
    services: Services,
    principal: Principal,
    document_id: UUID | None,
    text_hash: str,
    requests: Sequence[CorrectionRequest],
    reason: str | None = None,
) -> list[Correction]:
    """Correct or confirm spans of a document's text, all or none. Return the corrections, in text order.

    `text_hash` is the hash of the text that the caller took the offsets from. Refuse if that has changed.
    """
    command = await authorise(services, principal, Role.REVIEWER, Document, document_id)
    why = _optional_reason(reason)

    async def attempt(state: TextState) -> list[Correction]:
        check_text_hash(state.document, text_hash)
        step = requested_edits(state.text.text, state.text.cite_map, requests)
        merged = merge_edits(state.text.text, state.edits, step)
        covered = Edits(merged)
        replaced = [each for each in state.applied if each.edit and covered.around(*each.edit.span)]
        made = [edit for edit in merged if edit.before or edit.after]
        anchors = await _anchors_of(state, made)
        rewrite = await Rewrite.prepare(services, state, step, made, replaced)

        async def apply(change: Change, document: Document) -> list[Correction]:
            first = max((each.position for each in await state.reload(document)), default=0) + 1
            rows = [
                _new_reading(change, document, position, edit, anchor, why)
                for position, (edit, anchor) in enumerate(zip(made, anchors, strict=True), first)
            ]
            for each in replaced:
                _note(change, document, "CORRECTION_REPLACED", why, each)
            await rewrite.store(change, services, document, rows)
            for each in rows:
                _note(change, document, f"WORDS_{each.status}", why, each, start=each.start, end=each.end)
            return rows

        return await command.run(apply)

    return await _with_current_text(command, attempt)


async def decide(
    services: Services,
    principal: Principal,
    correction_id: UUID | None,
    status: CorrectionStatus,
    reason: str | None = None,
) -> Correction:
    """Accept or dismiss a change of a certificate of correction. The text stays as printed."""
    command, key = await _authorise(services, principal, correction_id)
    why = _optional_reason(reason)

    async def apply(change: Change, document: Document) -> Correction:
        row = await _current(document, key)
        if row.kind is not CorrectionKind.CERTIFICATE or row.lost:
            raise Refusal(ErrorCode.INVALID, "Only a change that a certificate offers can be decided.")
        if row.status is not status:
            await row.update_from_dict({"status": status, **_decision(change, why)}).save()
            await change.update(document)
            _note(change, document, f"CERTIFIED_CHANGE_{status}", why, row)
        return row

    return await command.run(apply)


async def undo(
    services: Services, principal: Principal, correction_id: UUID | None, reason: str | None = None
) -> Document:
    """Restore a correction's words as read, with their doubts, or offer a certificate's change again."""
    command, key = await _authorise(services, principal, correction_id)
    why = _optional_reason(reason)

    async def attempt(state: TextState) -> Document:
        rewrite = None
        if applied := [each for each in state.applied if each.key == key]:
            step = Edits(each for each in state.edits.inverse() if each.start == applied[0].start)
            rewrite = await Rewrite.prepare(services, state, step, [], applied)

        async def apply(change: Change, document: Document) -> Document:
            await state.reload(document)
            row = await _current(document, key)
            if row.status is CorrectionStatus.OFFERED:
                raise Refusal(ErrorCode.CONFLICT, "Nobody has accepted or dismissed that change.")
            _note(change, document, "CORRECTION_UNDONE", why, row, status=row.status)
            if rewrite:
                await rewrite.store(change, services, document, [])
                return document
            if row.lost:
                await row.delete()
            else:
                undecided = dict.fromkeys(_decision(change, None))
                await row.update_from_dict({"status": CorrectionStatus.OFFERED, **undecided}).save()
            await change.update(document)
            return document

        return await command.run(apply)

    return await _with_current_text(command, attempt)


async def _with_current_text(
    command: Command[Document], attempt: Callable[[TextState], Awaitable[Result]]
) -> Result:
    """Call `attempt` with the document's text and corrections, and again if another person got in first.

    The slow work is done before the corpus is locked, so it may rest on corrections that have since changed.
    """
    for _ in range(_MAX_TRIES):
        try:
            return await attempt(await load_text_state(command.target.id))
        except Stale:
            continue
    raise Refusal(ErrorCode.CONFLICT, f"Others are correcting {command.target.filename}. Try again.")


async def _authorise(
    services: Services, principal: Principal, key: UUID | None
) -> tuple[Command[Document], UUID]:
    """Return a command on the document of the correction with this id, and the id."""
    if (row := await Correction.filter(key=key).first() if key else None) is None:
        raise Refusal(ErrorCode.NOT_FOUND, "There is no such correction.")
    return await authorise(services, principal, Role.REVIEWER, Document, row.document_id), row.key


async def _current(document: Document, key: UUID) -> Correction:
    check_not_reprocessing(document)
    if row := await of_document(Correction, document).filter(key=key).first():
        return row
    raise Refusal(ErrorCode.NOT_FOUND, "There is no such correction.")


async def _anchors_of(state: TextState, edits: Sequence[Edit]) -> list[Anchor]:
    """Return the anchor of each edit of the text as read, with its boxes if it is on a page."""
    as_read, anchors = state.edits.inverse().apply(state.text.text), []
    for edit in edits:
        pages = state.read_cite_map.pages
        numbers = {each.page for each in pages if each.start <= edit.end and edit.start <= each.end}
        placements = await of_document(Placement, state.document).filter(number__in=numbers)
        contents = await of_document(PageContent, state.document).filter(number__in=numbers)
        placed = [line for each in placements for line in each.placed_as_read]
        lines = {each.number: each.lines for each in contents if each.has_boxes}
        anchors.append(anchor_of(as_read, edit, placed, lines))
    return anchors


def _new_reading(
    change: Change, document: Document, position: int, edit: Edit, anchor: Anchor, reason: str | None
) -> Correction:
    return Correction(
        **document.as_owner(),
        **_decision(change, reason),
        key=uuid4(),
        position=position,
        kind=CorrectionKind.READING,
        status=CorrectionStatus.of_reading(edit.before, edit.after),
        before=edit.before,
        after=edit.after,
        read_edit=list(edit),
        read_anchor=Correction.encode_anchor(anchor),
    )


def _decision(change: Change, reason: str | None) -> dict[str, Any]:
    return {"decided_by": change.cause.actor, "decided_at": change.now, "reason": reason}


def _optional_reason(reason: str | None) -> str | None:
    return check_reason(reason) if reason and reason.strip() else None


def _note(
    change: Change, document: Document, action: str, reason: str | None, row: Correction, **detail: Any
) -> None:
    change.note(document, action, reason, id=str(row.key), before=row.before, after=row.after, **detail)
