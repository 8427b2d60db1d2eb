"""Renames documents whose filename was taken from a part of their URL that may be a secret key.

Only stores that were written in storage format 1 have such names.
"""

from tortoise.expressions import Q

from actors.audit.erase import BLANKED, blank
from actors.runtime.services import Services, automatic_cause
from domain.documents.urls import name_from_url
from domain.text.normalisation import clean_filename
from domain.work import Step
from storage.ledger.change import Change
from storage.models import AuditEvent, Document, Image, JobFile


async def remove_keys_from_names(services: Services) -> None:
    """Rename every document whose name may hold a key from its URL, and blank the events that quote it.

    Storage format 1 took a name from after an `@` in the query, and kept parameters such as `;jsessionid=`.
    """
    suspect = Q(document__source_url__contains="@") | Q(filename__contains="=")
    originals = JobFile.filter(suspect, duplicate=False, document__source_url__isnull=False)
    for file in await originals.select_related("document"):
        name = clean_filename(name_from_url(file.document.source_url or ""))
        if file.filename != name:
            async with services.ledger.change(file.corpus_id, automatic_cause()) as change:
                if document := await Document.get_or_none(id=file.document_id):
                    await _rename(change, document, file.filename, name)


async def _rename(change: Change, document: Document, old: str, new: str) -> None:
    """Replace a document's old name in its rows and error messages, and blank the events that quote it."""
    has_old_name = document.filename == old

    def renamed(text: str | None) -> str | None:
        return text.replace(old, new, 1) if text and has_old_name else text

    await change.update(
        document,
        **Document.named(new if has_old_name else document.filename),
        error_message=renamed(document.error_message),
        state_reason=renamed(document.state_reason),
    )
    await JobFile.filter(document_id=document.id, filename=old).update(filename=new)
    for image in await Image.filter(document_id=document.id, error_message__contains=old):
        await change.update(image, error_message=renamed(image.error_message))
    quoting = AuditEvent.filter(Q(reason__contains=old) | Q(action="FETCHED"), document_id=document.id)
    reason = "The document's name held a part of its URL that may be a secret key."
    # The event belongs to the corpus, so that a later purge of the document keeps the list of blanked events.
    change.note(change.corpus, BLANKED, reason, document=str(document.id), blanked=await blank(quoting))
    await change.enqueue(Step.INDEX, document)
