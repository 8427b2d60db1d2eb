"""Finds the document that a command's argument names."""

from contextlib import suppress
from uuid import UUID

from domain.errors import ErrorCode, Refusal
from domain.text.normalisation import normalise
from storage.models import Document
from storage.queries import corpora

_MAX_LISTED_MATCHES = 10


async def find_document(name: str, corpus_name: str | None) -> Document:
    """Return the one document that `name` identifies, and refuse if there is none or there are several.

    An id takes precedence over an exact file name, and that over part of a file name in any letter case. With
    no `corpus_name`, all corpora are searched.
    """
    name = normalise(name)
    chosen = [corpus.id for corpus in await corpora.named_or_all(corpus_name)]
    documents = Document.filter(corpus_id__in=chosen).select_related("corpus").order_by("created_at")
    matching = documents.filter(filename=name[:255])
    if not await matching.exists():
        matching = documents.filter(folded_name__contains=name.casefold())
    with suppress(ValueError):
        if await documents.filter(id=UUID(name)).exists():
            matching = documents.filter(id=UUID(name))
    found = await matching.limit(_MAX_LISTED_MATCHES)
    if not found:
        raise Refusal(ErrorCode.NOT_FOUND, f"No document has the id or the name {name!r}.")
    if len(found) > 1:
        choices = "".join(f"\n  {each.id}  {each.filename}, in {each.corpus.name}" for each in found)
        if more := await matching.count() - len(found):
            choices += f"\n  and {more:,} more"
        raise Refusal(ErrorCode.INVALID, f"Several documents match {name!r}. Give an id:{choices}")
    return found[0]
