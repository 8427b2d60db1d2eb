"""Waits for documents to settle, showing progress bars meanwhile."""

import asyncio
import time

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from tortoise.expressions import Q, Subquery

from api.cli.core.output import err
from domain.documents.states import DocumentState
from domain.figures.states import IN_FLIGHT
from domain.work import Step, WorkStatus
from storage.ledger.change import utc_now
from storage.models import Attachment, Document, Image, Work

_REFRESH_SECONDS = 0.25
_PLAIN_LINE_SECONDS = 10


async def settle_with_attachments(document_ids: Subquery) -> list[Document]:
    """Wait for documents to settle, and then for those made from their embedded files. Return them all."""
    await show_progress(document_ids)
    documents = await Document.filter(id__in=document_ids).order_by("seq")
    parents = documents
    while parent_ids := [each.id for each in parents if each.attachment_count]:
        child_ids = Subquery(Attachment.filter(parent_id__in=parent_ids).values("document_id"))
        await show_progress(child_ids)
        known = set(documents)
        parents = [
            each for each in await Document.filter(id__in=child_ids).order_by("seq") if each not in known
        ]
        documents = [*documents, *parents]
    # A file that fails blocks its holder, which had settled by then.
    holders = Document.filter(id__in=[each.id for each in documents if each.attachment_count])
    if await holders.filter(settled=False).exists():
        await show_progress(Subquery(holders.values("id")))
    latest = {each.id: each for each in await holders}
    return [latest.get(each.id, each) for each in documents]


async def show_progress(document_ids: Subquery) -> None:
    """Show progress bars until the documents have settled.

    Progress is read from the database, so the work of other processes counts too.
    """
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=err, refresh_per_second=1 / _REFRESH_SECONDS) as progress:
        bars = {name: progress.add_task(name, total=None) for name in ("Pages", "Images", "Documents")}
        written_at = time.monotonic()
        while True:
            busy = await _is_busy(document_ids)
            counts = await _progress_counts(document_ids)
            for name, (done, total) in counts.items():
                progress.update(bars[name], completed=done, total=total or None, visible=bool(total))
            if not busy:
                return
            # Bars are not drawn in a pipe or a log, so print a plain line at intervals.
            if not err.is_terminal and time.monotonic() - written_at > _PLAIN_LINE_SECONDS:
                err.print(", ".join(f"{name} {done}/{total}" for name, (done, total) in counts.items()))
                written_at = time.monotonic()
            await asyncio.sleep(_REFRESH_SECONDS)


async def _is_busy(document_ids: Subquery) -> bool:
    """Return whether there is still work to wait for on these documents.

    Besides the steps that keep a document unsettled, this counts any of its steps that is due or running, and
    any repair of its corpus's search index.
    """
    live = Q(holds=True) | Q(due_at__lte=utc_now()) | ~Q(status=WorkStatus.PENDING)
    corpora = Subquery(Document.filter(id__in=document_ids).values("corpus_id"))
    repairs = Q(step=Step.REPAIR_INDEX, corpus_id__in=corpora)
    return await Work.exists(Q(live, document_id__in=document_ids) | repairs)


async def _progress_counts(document_ids: Subquery) -> dict[str, tuple[int, int]]:
    """Return the number done and the total for each progress bar, by its label."""
    rows = await Document.filter(id__in=document_ids).values_list(
        "state", "settled", "pages_read", "page_count"
    )
    pages = [(read, total or 0) for state, _, read, total in rows if state is not DocumentState.FAILED]
    images = Image.filter(document_id__in=document_ids, archived=False)
    return {
        "Pages": (sum(read for read, _ in pages), sum(total for _, total in pages)),
        "Images": (await images.exclude(state__in=IN_FLIGHT).count(), await images.count()),
        "Documents": (sum(settled for _, settled, _, _ in rows), len(rows)),
    }
