"""`leadline reprocess`, `retry` and `purge`. Other acts are mutations, which `leadline query` runs."""

from tortoise.expressions import Subquery

from actors import acts
from api.commands import DONE, FAILED, Store
from api.commands.output import say
from api.commands.progress import show_progress, until_gone
from api.commands.show import find_document
from api.wiring import attended
from domain.actions import Action
from domain.states import DocumentState
from storage.models import Document, Purge


async def redo(store: Store, action: Action, name: str, corpus: str | None, reason: str) -> int:
    """Run again after an interruption, it sees the work through."""
    document = await find_document(name, corpus)
    resumes = action is Action.REPROCESS and document.state is DocumentState.REPROCESSING
    if not resumes:
        await acts.perform(store.services, store.principal, acts.Act(action, document.id, reason))
    async with attended(store.services, store.settings):
        await show_progress(Subquery(Document.filter(id=document.id).values("id")))
    await document.refresh_from_db()
    say(f"{document.filename} is {document.state}. {document.state_reason or ''}")
    return FAILED if document.state is DocumentState.FAILED else DONE


async def purge(store: Store, name: str, corpus: str | None, reason: str, confirmed: bool) -> int:
    document = await find_document(name, corpus)
    named = f"{document.filename} ({document.id}), in the corpus {document.corpus.name}"
    if not confirmed:
        say(f"This would delete {named}, and all that derives from it, for good. Add --yes to do so.")
        return FAILED
    twins = await Document.filter(
        corpus_id=document.corpus_id, content_hash=document.content_hash or ""
    ).exclude(id=document.id)
    await acts.perform(store.services, store.principal, acts.Act(Action.PURGE, document.id, reason))
    async with attended(store.services, store.settings):
        await until_gone(Purge.filter(purged_id=document.id, compacted=False))
        # Those that shared its figures are indexed again.
        await show_progress(Subquery(Document.filter(corpus_id=document.corpus_id).values("id")))
    say(f"Purged {named}.")
    for twin in twins:
        say(f"{twin.filename} has the same text, and is still there.", "yellow")
    return DONE
