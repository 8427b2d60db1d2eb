"""Checks the integrity of the access log and of each corpus, for `leadline verify`."""

import re

from actors.access import log
from actors.audit.verify import chain_contains, faults
from api.cli.core.output import count, say
from api.cli.core.runner import DONE, FAILED, Store
from domain.errors import ErrorCode, Refusal
from storage.models import AccessEvent
from storage.queries import corpora


async def verify(store: Store, corpus_name: str | None, head: str | None) -> int:
    """Check the access log and the corpora, print any faults, and return `FAILED` if there are some.

    `head` is an event's hash that was printed earlier. If given, it must still be in the access log or in a
    corpus's audit trail, which proves that the events up to it are unchanged.
    """
    if head is not None and not re.fullmatch(r"[0-9a-f]{64}", head := head.strip().lower()):
        raise Refusal(ErrorCode.INVALID, "--head takes the 64 hexadecimal digits that `verify` printed.")
    chosen = await corpora.named_or_all(corpus_name)
    is_sound = await _verify_access_log()
    head_found_in = "the access log" if head and await AccessEvent.exists(hash=head) else None
    for corpus in chosen:
        found = [fault async for fault in faults(store.services, corpus)]
        verdict = count(len(found), "fault") if found else "sound"
        say(f"{corpus.name}: {verdict}. {count(corpus.head_seq, 'event')}, head {corpus.head_hash}")
        for fault in found:
            say(f"  {fault}", "red")
        is_sound = is_sound and not found
        if head and await chain_contains(corpus, head):
            head_found_in = corpus.name
    if head and head_found_in:
        say(f"The lodged head is in the chain of {head_found_in}.")
    elif head:
        say("The lodged head is in no chain: events up to it have been rewritten or removed.", "red")
    return DONE if is_sound and (head_found_in or not head) else FAILED


async def _verify_access_log() -> bool:
    """Print the access log's faults, and return whether it is intact."""
    found = await log.faults()
    verdict = f"has {count(len(found), 'fault')}" if found else "is intact"
    say(f"The access log {verdict}. {count(await AccessEvent.all().count(), 'entry', 'entries')}.")
    for fault in found:
        say(f"  {fault}", "red")
    return not found
