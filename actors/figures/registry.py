"""Finds duplicate candidates in an in-memory cache of each corpus's diagram fingerprints.

Every candidate is confirmed against the database, so a stale cache entry does no harm.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING
from uuid import UUID

from actors.runtime.services import CachedShortlist, Services
from storage.models import Corpus, Diagram, Image

if TYPE_CHECKING:
    from engines.figures.shortlist import Shortlist

_LOAD_BATCH_SIZE = 5000
# Ask the cache for more diagrams than are needed, since some will turn out to be retired.
_OVERFETCH_FACTOR = 4


async def nearest_images(
    services: Services,
    corpus: Corpus,
    perceptual_hash: str,
    embedding: bytes,
    limit: int,
    excluded: Collection[UUID] = (),
) -> list[Image]:
    """Return the canonical images of the diagrams that are closest to a fingerprint, best first."""
    shortlist = await _load_shortlist(services, corpus)
    serials = shortlist.nearest(perceptual_hash, embedding, limit=_OVERFETCH_FACTOR * limit + len(excluded))
    if not serials:
        return []
    active = Diagram.filter(corpus_id=corpus.id, serial__in=serials, retired_at=None)
    by_serial = dict(await active.exclude(id__in=excluded).values_list("serial", "canonical_id"))
    ids = [by_serial[serial] for serial in serials if serial in by_serial][:limit]
    return sorted(await Image.filter(id__in=ids), key=lambda image: ids.index(image.id))


async def _load_shortlist(services: Services, corpus: Corpus) -> "Shortlist":
    """Return a corpus's cached fingerprints, after loading any diagrams that were added since last time.

    Diagrams are numbered in the order of their registration, so only the new rows have to be read.
    """
    from engines.figures.shortlist import Shortlist

    if corpus.id not in services.shortlists:
        services.shortlists[corpus.id] = CachedShortlist(Shortlist())
    cached = services.shortlists[corpus.id]
    async with cached.lock:
        while cached.size < corpus.registry_size:
            last = min(cached.size + _LOAD_BATCH_SIZE, corpus.registry_size)
            added = Diagram.filter(corpus_id=corpus.id, serial__gt=cached.size, serial__lte=last)
            rows = await added.order_by("serial").values_list("serial", "perceptual_hash", "embedding")
            for row in rows:
                cached.shortlist.add(*row)
            cached.size = last
    return cached.shortlist
