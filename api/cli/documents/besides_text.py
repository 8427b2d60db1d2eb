"""Prints a document's notices, embedded files and comments, for `leadline show`."""

from api.cli.core.output import coloured_state, say, table
from domain.documents.notices import OLDER_READER_WARNING
from storage.models import Annotation, Attachment, Document, Notice
from storage.queries.attachments import holders_of
from storage.queries.generations import of_document


async def print_besides_text(document: Document) -> None:
    if document.is_outdated:
        say(f"{OLDER_READER_WARNING} Reprocess it.", "yellow")
    for holder in await holders_of(document.id):
        say(f"It is embedded in {holder.filename}.")
    for each in await of_document(Notice, document).order_by("position"):
        say(f"Page {each.page}: {each.message}" if each.page else each.message, "yellow")
    if attachments := await Attachment.filter(parent_id=document.id).order_by("position"):
        say()
        table(("Embedded file", "State", "Document"), [await _attachment_row(each) for each in attachments])
    if annotations := await of_document(Annotation, document).order_by("position"):
        say()
        table(
            ("Comment (not evidence)", "By", "Page", "On the words"),
            ((each.text, each.author, each.page, each.about) for each in annotations),
        )


async def _attachment_row(attachment: Attachment) -> tuple[object, ...]:
    document = await Document.get_or_none(id=attachment.document_id) if attachment.document_id else None
    return (
        (attachment.filename, coloured_state(document.state), document.id) if document else ("", "purged", "")
    )
