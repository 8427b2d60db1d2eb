"""Lets a PDF portfolio stand for its files, which are what a PDF viewer shows of it."""

from uuid import UUID

from tortoise.expressions import Subquery

from storage.models import Attachment, Document


async def files_of(document: Document) -> list[Document]:
    """Return the documents in a portfolio that have text, in its order. Any other document has none.

    A portfolio inside it is followed by its own files.
    """
    found: dict[UUID, Document] = {}
    pending = list(reversed(await _children(document)))
    while pending:
        child = pending.pop()
        if child.id not in found:
            found[child.id] = child
            pending += reversed(await _children(child))
    return [each for each in found.values() if each.content_hash]


def heading_of(file: Document) -> str:
    """Return the lines that introduce a file's text in its portfolio's: its name, and its legends."""
    return "\n\n".join([f"[embedded file: {file.filename}]", *file.legends])


async def _children(document: Document) -> list[Document]:
    if not document.is_portfolio:
        return []
    attachments = Attachment.filter(parent_id=document.id)
    by_id = {
        each.id: each for each in await Document.filter(id__in=Subquery(attachments.values("document_id")))
    }
    ids = await attachments.order_by("position").values_list("document_id")
    return [by_id[id_] for (id_,) in ids if id_ in by_id]
