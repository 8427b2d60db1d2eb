"""Runs `leadline retry` and `leadline reprocess`. For other actions, run a mutation with `leadline query`."""

from tortoise.expressions import Subquery

from actors.review import actions
from api.cli.core.lookup import find_document
from api.cli.core.output import say
from api.cli.core.progress import settle_with_attachments
from api.cli.core.runner import DONE, FAILED, Store
from api.wiring import foreground_worker
from domain.documents.states import DocumentState
from domain.review.actions import Action
from storage.models import Document


async def perform_and_wait(store: Store, action: Action, name: str, corpus: str | None, reason: str) -> int:
    """Perform an action on a document, run a worker until the document settles, and print its state.

    If a reprocessing is asked for and one is already under way, that one is resumed.
    """
    document = await find_document(name, corpus)
    resumes = action is Action.REPROCESS and document.state is DocumentState.REPROCESSING
    if not resumes:
        await actions.perform(
            store.services, store.principal, actions.ActionRequest(action, document.id, reason)
        )
    async with foreground_worker(store.services, store.settings):
        await settle_with_attachments(Subquery(Document.filter(id=document.id).values("id")))
    await document.refresh_from_db()
    say(f"{document.filename} is {document.state}. {document.state_reason or ''}")
    return FAILED if document.state is DocumentState.FAILED else DONE
