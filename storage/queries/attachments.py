"""Finds the documents that were embedded in other documents."""

from collections.abc import Collection
from uuid import UUID

from tortoise.expressions import Subquery
from tortoise.queryset import QuerySet

from storage.models import Attachment, Document

PURGED_PARENT_ID = UUID(int=0)
"""The `parent_id` of a file whose document was kept when the document that held it was purged."""


async def extracted_from(documents: Collection[Document]) -> list[Document]:
    """Return the documents that were made from files in these, at any depth, outermost first.

    A document that the corpus already had, when a copy of it was found in one of these, is left out.
    """
    found: list[Document] = []
    parents = [each.id for each in documents if each.attachment_count]
    while parents:
        created = Attachment.filter(parent_id__in=parents, duplicate=False)
        children = await Document.filter(id__in=Subquery(created.values("document_id"))).order_by("seq")
        found += children
        parents = [each.id for each in children if each.attachment_count]
    return found


def holders_of(document_id: UUID) -> QuerySet[Document]:
    """Select the documents in which this one's file is embedded."""
    holding = Attachment.filter(document_id=document_id)
    return Document.filter(id__in=Subquery(holding.values("parent_id"))).order_by("seq")


async def origin_of(document_id: UUID) -> Attachment | None:
    """Return the embedded file that a document was made from, or None if it was submitted by itself."""
    return await Attachment.get_or_none(document_id=document_id, duplicate=False)


async def sources_of(document_id: UUID) -> list[Document]:
    """Return the document that this one was extracted from, then the one that that came from, and so on."""
    found: list[Document] = []
    while (origin := await origin_of(document_id)) and (
        parent := await Document.get_or_none(id=origin.parent_id)
    ):
        found.append(parent)
        document_id = parent.id
    return found
