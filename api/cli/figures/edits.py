"""Runs the subcommands of `leadline figures`."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tortoise.expressions import Subquery

from actors.review import figure_edits
from api.cli.core.lookup import find_document
from api.cli.core.output import coloured_state, save, say, table
from api.cli.core.progress import settle_with_attachments
from api.cli.core.runner import DONE, Store, run
from api.wiring import foreground_worker
from domain.documents.content import Box
from domain.errors import ErrorCode, Refusal
from domain.figures.edits import WantedFigure, format_box, parse_label
from storage.models import Document, Image
from storage.models.figures import FigureEdit
from storage.queries.generations import of_document

_MIN_ID_PREFIX = 4
_SHOWN_ID_LENGTH = 8


@dataclass(frozen=True)
class Editor:
    """Turns each subcommand's arguments into an edit of one document."""

    store: Store
    document: Document

    async def redraw(self, figure: str, boxes: str, reason: str) -> None:
        image = await self._find(figure)
        await self._replace([image], [WantedFigure(image.label, _parse_boxes(boxes))], reason)

    async def split(self, figure: str, parts: Sequence[str], reason: str) -> None:
        pairs = (part.rpartition("=") for part in parts)
        wanted = [WantedFigure(label, _parse_boxes(boxes)) for label, _, boxes in pairs]
        await self._replace([await self._find(figure)], wanted, reason)

    async def join(self, figures: Sequence[str], label: str | None, reason: str) -> None:
        images = list(dict.fromkeys([await self._find(figure) for figure in figures]))
        if len(images) < 2 or len({image.page for image in images}) > 1:
            raise Refusal(ErrorCode.INVALID, "Give two or more figures of the same page.")
        first = next((image.label for image in images if image.label), None)
        boxes = tuple(Box(*image.box) for image in images if image.box)
        await self._replace(images, [WantedFigure(first if label is None else label, boxes)], reason)

    async def add(self, page: int, boxes: str, label: str | None, reason: str) -> None:
        await self._replace([], [WantedFigure(label, _parse_boxes(boxes))], reason, page)

    async def set_label(self, figure: str, label: str, reason: str) -> None:
        image = await self._find(figure)
        await self._replace([image], [WantedFigure(label, picture_of=image.id)], reason)

    async def undo(self, page: int | None, reason: str) -> None:
        edits = FigureEdit.filter(document_id=self.document.id, undone_at=None).order_by("-seq")
        if not (last := await (edits if page is None else edits.filter(page=page)).first()):
            raise Refusal(ErrorCode.NOT_FOUND, "There is no edit to undo.")
        await figure_edits.undo_edit(
            self.store.services, self.store.principal, self.document.id, last.id, reason
        )

    async def _replace(
        self, images: Sequence[Image], figures: Sequence[WantedFigure], reason: str, page: int = 0
    ) -> None:
        page, ids = (images[0].page or 0) if images else page, [image.id for image in images]
        await figure_edits.edit_figures(
            self.store.services, self.store.principal, self.document.id, page, ids, figures, reason
        )

    async def _find(self, name: str) -> Image:
        """Return the one image that has this label, or else whose id starts so."""
        images, found = await _images(self.document), []
        with suppress(Refusal):
            label = parse_label(name)
            found = [image for image in images if label and image.label == label]
        if not found and len(name) >= _MIN_ID_PREFIX:
            found = [image for image in images if str(image.id).startswith(name.lower())]
        if not found:
            raise Refusal(ErrorCode.NOT_FOUND, f"No figure has the label or the id {name!r}.")
        if len(found) > 1:
            choices = "".join(f"\n  {image.id}  {image.place.label}" for image in found)
            raise Refusal(ErrorCode.INVALID, f"Several figures match {name!r}. Give an id:{choices}")
        return found[0]


def edit(
    name: str, corpus: str | None, data_dir: Path | None, make: Callable[[Editor], Awaitable[None]]
) -> None:
    """Make an edit, run a worker until its document settles, and list the document's figures."""

    async def command(store: Store) -> int:
        document = await find_document(name, corpus)
        await make(Editor(store, document))
        async with foreground_worker(store.services, store.settings):
            await settle_with_attachments(Subquery(Document.filter(id=document.id).values("id")))
        return await list_figures(store, str(document.id), corpus, None)

    run(command, must_exist=True, data_dir=data_dir)


async def list_figures(store: Store, name: str, corpus: str | None, folder: Path | None) -> int:
    """Print a document's figures and their edits, and save the pictures in `folder` if it is given."""
    document = await find_document(name, corpus)
    images = await _images(document)
    table(
        ("Id", "Figure", "Page", "Box", "State"),
        [
            (_id(it), it.place.label, it.page, it.box and format_box(it.box), coloured_state(it.state))
            for it in images
        ],
    )
    for each in await FigureEdit.filter(document_id=document.id).order_by("seq"):
        undone = f" (undone by {each.undone_by})" if each.undone_by else ""
        say(f"{each.edited_by} edited page {each.page} on {each.created_at:%Y-%m-%d}{undone}: {each.reason}")
    for image in images:
        if folder and image.blob:
            async with store.services.blobs.local(image.corpus_id, image.blob) as path:
                await save(folder / f"{_id(image)}.png", await asyncio.to_thread(path.read_bytes))
    return DONE


async def _images(document: Document) -> list[Image]:
    return await of_document(Image, document).filter(archived=False).order_by("position")


def _id(image: Image) -> str:
    return str(image.id)[:_SHOWN_ID_LENGTH]


def _parse_boxes(text: str) -> tuple[Box, ...]:
    try:
        return tuple(Box._make(map(float, box.split(","))) for box in text.split("+"))
    except (TypeError, ValueError):
        raise Refusal(
            ErrorCode.INVALID, f"{text!r} is not a box. Give four numbers, such as 0.1,0.2,0.9,0.5."
        ) from None
