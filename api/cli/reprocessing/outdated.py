"""Reprocesses the documents that an older reader read, for `leadline reprocess --outdated`."""

from tortoise.expressions import Subquery

from actors.reprocessing import outdated
from api.cli.core.output import coloured_state, count, say, table
from api.cli.core.progress import settle_with_attachments
from api.cli.core.runner import DONE, FAILED, Store
from api.wiring import foreground_worker
from domain.documents.states import DocumentState
from domain.reprocessing.states import UNDER_WAY
from storage.models import Document, Reprocessing
from storage.queries import corpora

_ADVICE = {
    DocumentState.FAILED: "Retry it, and run this again.",
    DocumentState.PARTIALLY_PROCESSED: "Finish its figures or force it READY, and run this again.",
}


async def reprocess_outdated(store: Store, corpus_name: str | None, reason: str) -> int:
    """Reprocess every outdated document that can be, and list those that remain. Return `FAILED` if any does.

    Reprocessings that are already under way are waited for too, so an interrupted run can be repeated.
    """
    chosen = await corpora.named_or_all(corpus_name)
    for corpus in chosen:
        await outdated.reprocess(store.services, store.principal, corpus.name, reason)
    runs = Reprocessing.filter(corpus_id__in=[corpus.id for corpus in chosen])
    first = await runs.filter(state__in=UNDER_WAY).order_by("created_at").first()
    documents = []
    if first:
        async with foreground_worker(store.services, store.settings):
            since = runs.filter(created_at__gte=first.created_at)
            documents = await settle_with_attachments(Subquery(since.values("document_id")))
    if documents:
        table(
            ("Document", "State", ""),
            ((each.filename, coloured_state(each.state), each.state_reason) for each in documents),
        )
    remaining: list[Document] = [each for corpus in chosen for each in await outdated.in_corpus(corpus.id)]
    for each in remaining:
        advice = _ADVICE.get(each.state, "Run this again once its other work has ended.")
        say(f"{each.filename} is still outdated: it is {each.state}. {advice}", "yellow")
    say(f"{count(len(documents), 'document')} read, {len(remaining) or 'none'} still outdated.")
    return FAILED if remaining else DONE
