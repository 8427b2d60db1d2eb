"""`leadline verify`."""

from actors import corpora
from actors.verify import faults
from api.commands import DONE, FAILED, Store
from api.commands.output import count, say


async def verify(store: Store, corpus_name: str | None) -> int:
    sound = True
    for corpus in await corpora.chosen(corpus_name):
        found = [fault async for fault in faults(store.services, corpus)]
        verdict = count(len(found), "fault") if found else "sound"
        say(f"{corpus.name}: {verdict}. {count(corpus.head_seq, 'event')}, head {corpus.head_hash}")
        for fault in found:
            say(f"  {fault}", "red")
        sound = sound and not found
    return DONE if sound else FAILED
