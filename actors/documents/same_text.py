"""Marks a document as a duplicate when an earlier document of its corpus has the same text."""

from collections.abc import Iterable

from domain.audit.events import Relation
from domain.text.normalisation import content_hash
from storage.ledger.change import Change
from storage.models import Document


async def update_duplicates(change: Change, hashes: Iterable[str | None]) -> None:
    """Update `duplicate_of` for every document whose text has one of these hashes.

    Among documents with the same text, the original is the one that was ingested first, regardless of which
    was read first. A document with embedded files duplicates none, since one cover sheet fits any files.
    """
    for text_hash in set(hashes) - {None, content_hash("")}:
        alike = await Document.filter(corpus_id=change.corpus.id, content_hash=text_hash).order_by("seq")
        first = next((document for document in alike if not document.attachment_count), None)
        for document in alike:
            original = None if document is first or document.attachment_count else first
            if document.duplicate_of_id != (original and original.id):
                await change.update(document, duplicate_of_id=original and original.id)
                if original:
                    change.link(original, Relation.SAME_TEXT, document)
