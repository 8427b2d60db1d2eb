"""Each corpus's diagrams, held in memory to shortlist from. It is a cache: the rows have the last word."""

from collections.abc import Collection
from typing import TYPE_CHECKING
from uuid import UUID

from actors.runtime.services import CachedShortlist, Services
from storage.models import Corpus, Diagram, Image

if TYPE_CHECKING:
    from engines.figures.shortlist import Shortlist

_ROWS_AT_ONCE = 5000
# Some of the nearest will turn out to be retired.
_SPARE = 4


async def nearest(
    services: Services,
    corpus: Corpus,
    perceptual_hash: str,
    embedding: bytes,
    limit: int,
    barred: Collection[UUID] = (),
) -> list[Image]:
    """The canonical images of the diagrams that are most like a fingerprint, best first."""
    shortlist = await _current(services, corpus)
    serials = shortlist.nearest(perceptual_hash, embedding, limit=_SPARE * limit + len(barred))
    if not serials:
        return []
    standing = Diagram.filter(corpus_id=corpus.id, serial__in=serials, retired_at=None)
    by_serial = dict(await standing.exclude(id__in=barred).values_list("serial", "canonical_id"))
    ids = [by_serial[serial] for serial in serials if serial in by_serial][:limit]
    return sorted(await Image.filter(id__in=ids), key=lambda image: ids.index(image.id))


async def _current(services: Services, corpus: Corpus) -> "Shortlist":
    """Serials only rise, so catching up costs only what other processes have added."""
    from engines.figures.shortlist import Shortlist

    if corpus.id not in services.shortlists:
        services.shortlists[corpus.id] = CachedShortlist(Shortlist())
    held = services.shortlists[corpus.id]
    async with held.lock:
        while held.size < corpus.registry_size:
            last = min(held.size + _ROWS_AT_ONCE, corpus.registry_size)
            added = Diagram.filter(corpus_id=corpus.id, serial__gt=held.size, serial__lte=last)
            rows = await added.order_by("serial").values_list("serial", "perceptual_hash", "embedding")
            for row in rows:
                held.shortlist.add(*row)
            held.size = last
    return held.shortlist
