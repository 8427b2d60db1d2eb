"""`leadline reprocess` and `retry`. Other acts are mutations, which `leadline query` runs."""

from tortoise.expressions import Subquery

from actors import acts
from api.commands import DONE, FAILED, Store
from api.commands.output import say
from api.commands.progress import show_progress
from api.commands.show import find_document
from api.wiring import attended
from domain.actions import Action
from domain.states import DocumentState
from storage.models import Document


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
