"""Finds which documents are designated as confidential, and so are withheld from outside LLMs."""

from collections.abc import Iterable
from uuid import UUID

from tortoise.expressions import Q

from domain.llm import designations
from domain.llm.designations import Withheld
from domain.text.normalisation import content_hash
from storage.models import Corpus, Document


async def why_withheld(corpus: Corpus, document_id: UUID) -> Withheld | None:
    """Return why a document may not be sent to an outside LLM, or None if it may."""
    document = await Document.get(id=document_id)
    return why_withheld_given_copies(corpus, document, await with_same_text(document))


def why_withheld_given_copies(
    corpus: Corpus, document: Document, copies: Iterable[Document]
) -> Withheld | None:
    """Return why a document may not be sent to an outside LLM, or None if it may. This runs no query.

    `copies` are the documents with the same text. If one of them is designated, this one is withheld too,
    unless a manager has cleared it.
    """
    if not corpus.outside_models:
        return designations.FORBIDDEN
    if corpus.designated_to_outside_models or document.designated is False:
        return None
    if document.designated:
        return designations.as_designated("a manager has designated the document")
    if document.legend:
        return designations.as_designated(f"the document is marked “{document.legend}”")
    if any(copy.is_designated for copy in copies):
        return designations.SAME_TEXT
    return None if document.screened_generation else designations.UNSCREENED


async def with_same_text(document: Document) -> list[Document]:
    """Return the document and the others in its corpus that have the same text.

    Their confidentiality legends may differ, since a legend stamped on a page is not part of the text.
    """
    original = document.duplicate_of_id or document.id
    same = Q(id=original) | Q(duplicate_of_id=original)
    # A document with embedded files is marked as no duplicate, whatever its text.
    if document.content_hash not in (None, content_hash("")):
        same |= Q(content_hash=document.content_hash)
    return await Document.filter(same, corpus_id=document.corpus_id)


async def possibly_designated_ids(corpus: Corpus) -> frozenset[UUID]:
    """Return the ids of the documents that are designated, or have not been searched for legends yet."""
    marked = Q(found_legend__isnull=False) | Q(screened_generation=0)
    found = Document.filter(Q(designated=True) | (Q(designated=None) & marked), corpus_id=corpus.id)
    return frozenset(id_ for (id_,) in await found.values_list("id"))
