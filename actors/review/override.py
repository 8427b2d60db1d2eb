"""The action FORCE_READY: a manager's override, which makes a document READY as it is."""

from domain.documents.states import DocumentState
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Document


async def force_ready(change: Change, document: Document, reason: str) -> None:
    """Make a document READY however incomplete it is, and record who did so, when and why."""
    override = {
        "by": change.cause.actor,
        "reason": reason,
        "at": change.now.isoformat(),
        "completion": document.completion,
    }
    detail = {"completion": document.completion}
    await change.move(document, DocumentState.READY, reason, detail, override=override)
    await change.enqueue(Step.EVALUATE, document)
