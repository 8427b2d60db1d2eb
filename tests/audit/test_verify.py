import pytest

from storage.blobs import stream_bytes
from storage.blobs.folder import FolderBlobs
from storage.index import Edition
from storage.models import AuditEvent, Chunk, Corpus, Document
from tests.support.files import prose


def events(document):
    return AuditEvent.filter(corpus_id=document.corpus_id)


@pytest.mark.both_deployments
async def test_verify_finds_each_kind_of_damage(idle):
    async def overwrite_blob(document):
        blobs = idle.services.blobs
        if isinstance(blobs, FolderBlobs):
            async with blobs.local(document.corpus_id, document.blob) as path:
                path.write_bytes(b"other")
        else:
            await blobs._store.put_async(f"{document.corpus_id}/{document.blob}", b"other")

    async def lose_index(document):
        await idle.services.index.drop_before(Edition(document.corpus_id, 1))

    async def lose_blobs(document):
        await idle.services.blobs.put(document.corpus_id, stream_bytes(b"another file"))
        await idle.services.blobs.delete(document.corpus_id, [document.blob])

    async def cut_tail(document):
        await events(document).filter(seq=(await Corpus.get(id=document.corpus_id)).head_seq).delete()

    async def swap_events(document):
        for old, new in ((3, 0), (4, 3), (0, 4)):
            await events(document).filter(seq=old).update(seq=new)

    damages = {
        "Event 3 has been altered": lambda each: events(each).filter(seq=3).update(actor="someone"),
        "Event 2 has been altered": lambda each: events(each).filter(seq=2).update(reason="because"),
        "Events 3 to 3 are missing": lambda each: events(each).filter(seq=3).delete(),
        "Event 4 has been altered": swap_events,
        "not its recorded head": cut_tail,
        "its last event says READY": lambda each: Document.filter(id=each.id).update(state="BLOCKED"),
        "chunks do not match": lambda each: Chunk.filter(document_id=each.id).update(text="forged"),
        "has been altered.": overwrite_blob,
        "is missing.": lose_blobs,
        "the search index": lose_index,
    }
    async with idle.working():
        for corpus in damages:
            await idle.ingest({"a.txt": prose("valve")}, corpus)
    for words, damage in damages.items():
        await damage(await Document.get(corpus__name=words))
        assert words in " ".join(await idle.faults(words))
