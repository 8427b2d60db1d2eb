"""Copies a document's short name and date, which its cites use, from its record."""

from storage.ledger.change import Change
from storage.models import Document, Record


async def set_names_from_record(change: Change, document: Document) -> None:
    """Set the document's short name and date from its record, unless a person has edited them."""
    summary = await Record.summary_of(document)
    names = {"short_name": summary.short_name, "dated": summary.dated}
    await change.update(document, **{name: names[name] for name in names if name not in document.edited})
