"""Keeps the figures of edited pages when their document is reprocessed."""

from collections.abc import Sequence
from dataclasses import replace

from actors.figures.edits.replacement import text_offset
from storage.models import Document, Image
from storage.models.figures import FigureEdit, StoredPicture


async def with_edited_pages(document: Document, found: Sequence[StoredPicture]) -> list[StoredPicture]:
    """Return a document's newly cut pictures, but on an edited page those that its last edit left."""
    edits = await FigureEdit.filter(document_id=document.id, undone_at=None).order_by("seq")
    last = {edit.page: edit for edit in edits}
    pictures = [each for each in found if each[0].page not in last]
    for page, edit in last.items():
        offset = await text_offset(document, page)
        for image in await Image.filter(id__in=edit.after).order_by("position"):
            pictures.append((replace(image.picture, offset=offset), image.blob))
    return sorted(pictures, key=lambda each: each[0].page or 0)
