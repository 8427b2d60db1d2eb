"""Permanently deletes a document, or finishes an interrupted purge, for `leadline purge`."""

import asyncio
from collections.abc import Sequence
from uuid import UUID

from tortoise.expressions import Subquery

from actors.audit import scrub
from actors.audit.purge import find_past_purges as earlier_purges
from actors.audit.purge import with_same_text
from actors.review import actions
from actors.runtime.services import automatic_cause
from api.cli.core.lookup import find_document
from api.cli.core.output import notice, say
from api.cli.core.progress import show_progress
from api.cli.core.runner import DONE, FAILED, Store
from api.wiring import foreground_worker
from domain.errors import ErrorCode, Refusal
from domain.review.actions import Action
from domain.text.normalisation import normalise
from storage.models import Attachment, Document, Purge
from storage.queries import corpora
from storage.queries.attachments import extracted_from, holders_of


async def purge(
    store: Store,
    name: str,
    corpus: str | None,
    reason: str,
    confirmed: bool,
    keep_same_text: bool,
    keep_attachments: bool,
) -> int:
    """Permanently delete the named document, and wait until its text is erased from the disk.

    The corpus's other documents with the same text are deleted too, unless `keep_same_text`, and so are
    those made from its embedded files, unless `keep_attachments`. Without `confirmed`, only print what would
    be deleted, and return `FAILED`. Running the command again after an interruption finishes the purge.
    """
    earlier = await earlier_purges(name, await corpora.named_or_all(corpus))
    document = await _find_target(name, corpus, earlier)
    if document is None:
        return await _resume(store, earlier, confirmed)
    attached = [] if keep_attachments else await extracted_from([document])
    copies = await _copies_in_any_corpus([document, *attached])
    deleted = [copy for copy in copies if copy.corpus_id == document.corpus_id and not keep_same_text]
    leftovers = await _describe_leftovers(document, [*attached, *deleted])
    if not confirmed:
        say(f"This would delete {_describe(document)}, and all that derives from it, for good.")
        _print_family(attached, "would go too, unless you add --keep-attachments", leftovers)
        _print_same_text(copies, deleted, "would go too, unless you add --keep-same-text", "would stay")
        say("Add --yes to do so.")
        return FAILED
    options = {"keep_same_text": keep_same_text, "keep_attachments": keep_attachments, "asked_as": name}
    event = await actions.perform(
        store.services,
        store.principal,
        actions.ActionRequest(Action.PURGE, document.id, reason, options=options),
    )
    # Report the copies before waiting: their names are not stored, so a resumed purge could not list them.
    deleted = [copy for copy in copies if str(copy.id) in event.detail.get("sameText", ())]
    _print_family(attached, "goes too", leftovers)
    _print_same_text(copies, deleted, "goes too", "is still there")
    await _finish_and_settle(
        store, {document.corpus_id, *(each.corpus_id for each in earlier if not each.compacted)}
    )
    say(f"Purged {_describe(document)}.")
    return DONE


async def wait_until_finished(store: Store, corpus_id: UUID) -> None:
    """Finish the corpus's pending purges, printing what they are waiting for whenever that changes."""
    last_reported = None
    while waiting_for := await scrub.finish(store.services, corpus_id, automatic_cause()):
        if waiting_for != last_reported:
            notice(f"Waiting for {(last_reported := waiting_for)}.")
        await asyncio.sleep(scrub.RETRY_DELAY.total_seconds())


async def _find_target(name: str, corpus: str | None, earlier: Sequence[Purge]) -> Document | None:
    """Return the document to purge, or None if `name` refers to a document that is already purged.

    `earlier` holds the purges of documents that had this name. Once "a.pdf" is purged, the name may match
    "data.pdf" instead, which must never be purged by mistake. Such a partial match is refused, or gives None
    if one of those purges is unfinished.
    """
    try:
        document = await find_document(name, corpus)
    except Refusal as refusal:
        is_unfinished = any(not each.compacted for each in earlier)
        if is_unfinished or (earlier and refusal.code is ErrorCode.NOT_FOUND):
            return None
        raise
    if not earlier or document.filename == normalise(name):
        return document
    if any(not each.compacted for each in earlier):
        return None
    raise Refusal(
        ErrorCode.INVALID,
        f"{name!r} named the document {earlier[-1].purged_id}, which has been purged. "
        f"To purge {_describe(document)}, give its id.",
    )


async def _resume(store: Store, purges: Sequence[Purge], confirmed: bool) -> int:
    """Finish any of these purges that were interrupted, or report that the document is already gone.

    Without `confirmed`, only report.
    """
    unfinished = [each for each in purges if not each.compacted]
    if not unfinished:
        say(f"The document {purges[-1].purged_id} has already been purged.")
        if confirmed:
            await _finish_and_settle(store, {purges[-1].corpus_id})
        return DONE
    ids = ", ".join(str(each.purged_id) for each in unfinished)
    if not confirmed:
        say(f"The purge of the document {ids} has not finished. Add --yes to finish it.")
        return FAILED
    await _finish_and_settle(store, {each.corpus_id for each in unfinished})
    say(f"Purged the document {ids}.")
    return DONE


async def _finish_and_settle(store: Store, corpus_ids: set[UUID]) -> None:
    """Finish the purges of these corpora, and run a worker until their remaining documents have settled."""
    for corpus_id in corpus_ids:
        await wait_until_finished(store, corpus_id)
    async with foreground_worker(store.services, store.settings):
        # Documents that shared figures with the purged one have them described and indexed again.
        await show_progress(Subquery(Document.filter(corpus_id__in=corpus_ids).values("id")))


async def _copies_in_any_corpus(documents: Sequence[Document]) -> list[Document]:
    """Return the other documents, with their corpora, that have the same text or bytes as any of these."""
    copies = [copy for each in documents for copy in await with_same_text(each).select_related("corpus")]
    return [copy for copy in dict.fromkeys(copies) if copy not in documents]


async def _describe_leftovers(document: Document, others: Sequence[Document]) -> list[str]:
    """Return a line for each document that stays, and has some of the words of those that are purged."""
    purged = [document, *others]
    lines = [
        f"{holder.filename} ({holder.id}) has {each.filename} embedded, and keeps it until it is purged too."
        for each in purged
        for holder in await holders_of(each.id)
        if holder not in purged
    ]
    linked = Attachment.filter(parent_id__in=[each.id for each in purged], duplicate=True)
    lines += (
        f"{each.filename} ({each.id}) is embedded in it, and stays, since the corpus had it before."
        for each in await Document.filter(id__in=Subquery(linked.values("document_id"))).order_by("seq")
        if each not in purged
    )
    if document.chunk_count and not document.is_portfolio:
        alike = Document.filter(corpus_id=document.corpus_id, content_hash=document.content_hash)
        lines += (
            f"{each.filename} ({each.id}) has the same text, and stays, since their embedded files differ."
            for each in await alike.order_by("seq")
            if each not in purged and (each.attachment_count or document.attachment_count)
        )
    return lines


def _print_family(attached: Sequence[Document], fate: str, leftovers: Sequence[str]) -> None:
    """Print a line for each document that the purged one holds, and the lines about those that stay."""
    for each in attached:
        say(f"{each.filename} ({each.id}) is embedded in it, and {fate}.", "yellow")
    for line in leftovers:
        say(line, "yellow")


def _print_same_text(
    copies: Sequence[Document], deleted: Sequence[Document], if_deleted: str, if_kept: str
) -> None:
    """Print a line for each copy of the purged document, saying whether the copy is deleted or kept.

    A copy is another document with the same text. Its line ends with `if_deleted` or `if_kept`.
    """
    for copy in copies:
        say(
            f"{_describe(copy)}, has the same text, and {if_deleted if copy in deleted else if_kept}.",
            "yellow",
        )


def _describe(document: Document) -> str:
    return f"{document.filename} ({document.id}), in the corpus {document.corpus.name}"
