"""`leadline reprocess` and `retry`. Other acts are mutations, which `leadline query` runs."""

from tortoise.expressions import Subquery

from actors.review import actions
from api.cli.core.lookup import find_document
from api.cli.core.output import say
from api.cli.core.progress import show_progress
from api.cli.core.runner import DONE, FAILED, Store
from api.wiring import working_in_foreground
from domain.documents.states import DocumentState
from domain.review.actions import Action
from storage.models import Document


async def act_and_wait(store: Store, action: Action, name: str, corpus: str | None, reason: str) -> int:
    """Run again after an interruption, it sees the work through."""
    document = await find_document(name, corpus)
    resumes = action is Action.REPROCESS and document.state is DocumentState.REPROCESSING
    if not resumes:
        await actions.perform(
            store.services, store.principal, actions.ActionRequest(action, document.id, reason)
        )
    async with working_in_foreground(store.services, store.settings):
        await show_progress(Subquery(Document.filter(id=document.id).values("id")))
    await document.refresh_from_db()
    say(f"{document.filename} is {document.state}. {document.state_reason or ''}")
    return FAILED if document.state is DocumentState.FAILED else DONE
