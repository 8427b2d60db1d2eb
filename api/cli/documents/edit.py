"""Sets a document's short name, exhibit number, date or kind, for `leadline edit`."""

from typing import Any

from actors.documents import editing
from api.cli.core.lookup import find_document
from api.cli.core.output import say
from api.cli.core.runner import DONE, Store


async def edit(store: Store, name: str, corpus: str | None, changes: dict[str, Any]) -> int:
    """Apply the changes to the named document, and print how it will be cited."""
    found = await find_document(name, corpus)
    document = await editing.edit_document(store.services, store.principal, found.id, changes)
    say(f"{document.filename} is a {document.kind}, and is cited as {document.source.named(with_date=True)}.")
    return DONE
