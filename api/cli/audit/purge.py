"""`leadline purge`."""

import asyncio
from collections.abc import Sequence
from uuid import UUID

from tortoise.expressions import Subquery

from actors.audit import purge as audit_purge
from actors.audit import scrub
from actors.review import actions
from actors.runtime.services import automatic_cause
from api.cli.core.lookup import find_document
from api.cli.core.output import notice, say
from api.cli.core.progress import show_progress
from api.cli.core.runner import DONE, FAILED, Store
from api.wiring import working_in_foreground
from domain.errors import ErrorCode, Refusal
from domain.review.actions import Action
from domain.text.normalisation import normalise
from storage.models import Document, Purge
from storage.queries import corpora


async def purge(
    store: Store, name: str, corpus: str | None, reason: str, confirmed: bool, keep_same_text: bool
) -> int:
    """Run again after an interruption, it finishes the purge that it began."""
    earlier = await audit_purge.earlier(name, await corpora.chosen(corpus))
    document = await _meant(name, corpus, earlier)
    if document is None:
        return await _resume(store, earlier, confirmed)
    twins = await audit_purge.with_same_text(document).select_related("corpus")
    taken = [twin for twin in twins if twin.corpus_id == document.corpus_id and not keep_same_text]
    if not confirmed:
        say(f"This would delete {_title(document)}, and all that derives from it, for good.")
        _tell_of(twins, taken, "would go too, unless you add --keep-same-text", "would stay")
        say("Add --yes to do so.")
        return FAILED
    options = {"keep_same_text": keep_same_text, "asked_as": name}
    event = await actions.perform(
        store.services,
        store.principal,
        actions.ActionRequest(Action.PURGE, document.id, reason, options=options),
    )
    # Now, since their names are kept nowhere for a later run to give.
    taken = [twin for twin in twins if str(twin.id) in event.detail.get("sameText", ())]
    _tell_of(twins, taken, "goes too", "is still there")
    await _see_through(
        store, {document.corpus_id, *(each.corpus_id for each in earlier if not each.compacted)}
    )
    say(f"Purged {_title(document)}.")
    return DONE


async def finish(store: Store, corpus_id: UUID) -> None:
    """Return once the corpus has no unfinished purge, and say meanwhile what that waits for."""
    said = None
    while waiting_for := await scrub.finish(store.services, corpus_id, automatic_cause()):
        if waiting_for != said:
            notice(f"Waiting for {(said := waiting_for)}.")
        await asyncio.sleep(scrub.PAUSE.total_seconds())


async def _meant(name: str, corpus: str | None, earlier: Sequence[Purge]) -> Document | None:
    """Return None if the name means an earlier purge.

    With its document gone, the name may match part of another's, and that one must never go in its place.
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
        f"To purge {_title(document)}, give its id.",
    )


async def _resume(store: Store, purges: Sequence[Purge], confirmed: bool) -> int:
    unfinished = [each for each in purges if not each.compacted]
    if not unfinished:
        say(f"The document {purges[-1].purged_id} has already been purged.")
        if confirmed:
            await _see_through(store, {purges[-1].corpus_id})
        return DONE
    ids = ", ".join(str(each.purged_id) for each in unfinished)
    if not confirmed:
        say(f"The purge of the document {ids} has not finished. Add --yes to finish it.")
        return FAILED
    await _see_through(store, {each.corpus_id for each in unfinished})
    say(f"Purged the document {ids}.")
    return DONE


async def _see_through(store: Store, corpus_ids: set[UUID]) -> None:
    for corpus_id in corpus_ids:
        await finish(store, corpus_id)
    async with working_in_foreground(store.services, store.settings):
        # Those that shared its figures are described and indexed again.
        await show_progress(Subquery(Document.filter(corpus_id__in=corpus_ids).values("id")))


def _tell_of(twins: Sequence[Document], taken: Sequence[Document], goes: str, stays: str) -> None:
    for twin in twins:
        say(f"{_title(twin)}, has the same text, and {goes if twin in taken else stays}.", "yellow")


def _title(document: Document) -> str:
    return f"{document.filename} ({document.id}), in the corpus {document.corpus.name}"
