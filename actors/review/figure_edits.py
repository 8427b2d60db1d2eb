"""The commands by which a reviewer edits the figures of a page, and undoes an edit."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from actors.documents import files
from actors.documents.editing import require_current_text
from actors.figures.edits.replacement import NewFigure, on_page, replace_images, with_discussions
from actors.review.permission_facts import check_allowed
from actors.runtime.commands import authorise
from actors.runtime.compute import limit_picture_work
from actors.runtime.pending_files import PendingFiles
from actors.runtime.services import Services
from domain.access.roles import Principal, Role
from domain.documents.states import OUTCOME_STATES
from domain.errors import BadInput, ErrorCode, Refusal
from domain.figures.edits import WantedFigure, check_figures, enclosing, format_box
from domain.figures.states import ImageState
from domain.review.actions import Action, check_reason
from engines.figures.redrawing import cut_boxes
from storage.blobs import stream_bytes
from storage.ledger import reprocessings
from storage.ledger.change import Change
from storage.models import Document, Image, Text
from storage.models.figures import FigureEdit
from storage.queries.generations import of_document
from storage.queries.pages import reading_of_page


async def edit_figures(
    services: Services,
    principal: Principal,
    document_id: UUID | None,
    page: int,
    replaced: Sequence[UUID | None],
    figures: Sequence[WantedFigure],
    reason: str,
) -> Document:
    """Replace some images of a page with the given figures. Either list may be empty."""
    command = await authorise(services, principal, Role.REVIEWER, Document, document_id)
    why, wanted, target = check_reason(reason), check_figures(figures, replaced), command.target
    await _check_editable(target, page)
    sources = {each.id: each for each in _find_replaced(await on_page(target, page), replaced)}
    text = await of_document(Text, target).get()
    async with PendingFiles(services, target.corpus_id) as pending:
        added = [
            NewFigure.copy_of(sources[each.picture_of], each.label)
            if each.picture_of
            else await _cut(services, pending, target, page, each)
            for each in wanted
        ]
        added = await with_discussions(services, target, text, page, added, replaced)

        async def apply(change: Change, document: Document) -> Document:
            await _check_editable(document, page, target.generation)
            require_current_text(text, document)
            before = await on_page(document, page)
            removed = _find_replaced(before, replaced)
            await _check_removable(change, principal, removed)
            created = await replace_images(change, document, text, page, removed, added)
            edit = await FigureEdit.create(
                **document.as_owner(),
                page=page,
                seq=change.corpus.head_seq + 1,
                before=[str(each.id) for each in before],
                after=[str(each.id) for each in await on_page(document, page)],
                reason=why,
                edited_by=change.cause.actor,
                created_at=change.now,
            )
            drawn = [[list(box) for box in each.boxes] for each in wanted]
            change.note(document, "FIGURES_EDITED", why, **_detail(edit, removed, created), boxes=drawn)
            return document

        await command.run(apply, files=pending)
    # Reload the document, since it became unsettled as the transaction closed.
    return await Document.with_corpus(target.id)


async def undo_edit(
    services: Services, principal: Principal, document_id: UUID | None, edit_id: UUID | None, reason: str
) -> Document:
    """Give a page the figures that it had before an edit, which must be the last in force on that page."""
    command = await authorise(services, principal, Role.REVIEWER, Document, document_id)
    why, target = check_reason(reason), command.target
    edit = await _find_undoable(target, edit_id)
    await _check_editable(target, edit.page)
    earlier = await Image.filter(id__in=edit.before).order_by("position")
    text, current = await of_document(Text, target).get(), await on_page(target, edit.page)
    copies = [NewFigure.copy_of(each, each.label) for each in earlier]
    copies = await with_discussions(services, target, text, edit.page, copies, [each.id for each in current])

    async def apply(change: Change, document: Document) -> Document:
        await _check_editable(document, edit.page, target.generation)
        require_current_text(text, document)
        await _find_undoable(document, edit_id)
        present = await on_page(document, edit.page)
        removed = [each for each in present if not any(copy.is_same_as(each) for copy in copies)]
        await _check_removable(change, principal, removed)
        added = [copy for copy in copies if not any(map(copy.is_same_as, present))]
        created = await replace_images(change, document, text, edit.page, removed, added)
        await FigureEdit.filter(id=edit.id).update(undone_by=change.cause.actor, undone_at=change.now)
        change.note(document, "FIGURE_EDIT_UNDONE", why, **_detail(edit, removed, created))
        return document

    await command.run(apply)
    return await Document.with_corpus(target.id)


async def _check_editable(document: Document, page: int, generation: int | None = None) -> None:
    """Refuse unless the page's figures can be edited now, and the document is still in `generation`."""
    name = document.filename
    if document.state not in OUTCOME_STATES:
        raise Refusal(ErrorCode.CONFLICT, f"{name} is {document.state}, so its figures cannot be edited now.")
    if generation not in (None, document.generation):
        raise Refusal(ErrorCode.CONFLICT, f"{name} has just been reprocessed. Try again.")
    if not document.page_count:
        raise Refusal(ErrorCode.INVALID, f"{name} has no pages, so its figures cannot be edited.")
    if not 1 <= page <= document.page_count:
        raise Refusal(ErrorCode.INVALID, f"{name} has no page {page}. Its last is {document.page_count}.")
    if await reprocessings.under_way(document_id=document.id):
        raise Refusal(ErrorCode.CONFLICT, f"A figure of {name} is being reprocessed. Wait, or abort that.")


def _find_replaced(images: Sequence[Image], ids: Sequence[UUID | None]) -> list[Image]:
    if not set(ids) <= {each.id for each in images}:
        raise Refusal(
            ErrorCode.CONFLICT, "An image to replace is not on that page. It may have been replaced already."
        )
    return [each for each in images if each.id in ids]


async def _check_removable(change: Change, principal: Principal, images: Sequence[Image]) -> None:
    """Refuse unless the person may ignore each image, since replacing one also ends its tasks."""
    for image in images:
        if image.state is not ImageState.IGNORED:
            await check_allowed(change, principal, image, Action.IGNORE)


async def _find_undoable(document: Document, edit_id: UUID | None) -> FigureEdit:
    edits = FigureEdit.filter(document_id=document.id)
    if not (edit := await edits.get_or_none(id=edit_id) if edit_id else None):
        raise Refusal(ErrorCode.NOT_FOUND, f"{document.filename} has no such edit of its figures.")
    if edit.undone_at:
        raise Refusal(ErrorCode.CONFLICT, f"{edit.undone_by} has already undone that edit.")
    if await edits.filter(page=edit.page, undone_at=None, seq__gt=edit.seq).exists():
        raise Refusal(ErrorCode.CONFLICT, f"Page {edit.page} has a later edit. Undo that one first.")
    return edit


async def _cut(
    services: Services, pending: PendingFiles, document: Document, page: int, figure: WantedFigure
) -> NewFigure:
    """Cut a figure from its boxes, and store its picture. Refuse boxes that show nothing."""
    reading = await reading_of_page(document, page)
    try:
        async with limit_picture_work(document.corpus_id), files.readable_path(services, document) as path:
            picture = await services.interactive_cpu.run(
                cut_boxes, path, reading, figure.boxes, figure.label, services.ocr
            )
    except BadInput as fault:
        raise Refusal(ErrorCode.INVALID, fault.about(document.filename)) from fault
    if picture.problem or not picture.png:
        box = format_box(enclosing(figure.boxes))
        raise Refusal(ErrorCode.INVALID, f"No figure can be cut from the box {box}. {picture.problem}")
    return NewFigure(replace(picture, png=None), await pending.put(stream_bytes(picture.png)))


def _detail(edit: FigureEdit, removed: Sequence[Image], created: Sequence[Image]) -> dict[str, object]:
    """Return what the audit trail records of an edit or its undoing."""
    before, after = (
        [{"image": str(each.id), "label": each.label, "box": each.box} for each in images]
        for images in (removed, created)
    )
    return {"edit": str(edit.id), "page": edit.page, "before": before, "after": after}
