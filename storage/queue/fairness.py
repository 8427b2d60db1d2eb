"""Chooses which due rows a worker takes next, so that corpora take turns at each lane."""

from collections import Counter
from collections.abc import AsyncIterator, Collection
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from uuid import UUID

from tortoise.functions import Min

from domain.work import SPARE_PLACES, Lane, Queue
from storage.models import Work
from storage.queue import shares

# By part before age: the ranges of long documents take turns, so a short one need not wait for them.
_MOST_URGENT = ("priority", "part", "id")


@dataclass
class FairScheduler:
    """Remembers in which order a worker last served each corpus."""

    _last: dict[tuple[Lane, UUID], int] = field(default_factory=dict)
    _numbers: "count[int]" = field(default_factory=lambda: count(1))

    async def choose(
        self, lane: Lane, owner: UUID, slots: int, now: datetime, queues: Collection[Queue]
    ) -> AsyncIterator[Work]:
        """Yield rows until the owner has no room. The caller hands each over before it asks for the next.

        The next row is the most urgent of the corpus that has the fewest out, or else has waited longest.
        A corpus with none out may take a spare place, so that it never waits for another's long steps.
        """
        own = Work.filter(owner=owner, lane=lane, due_at__gt=now)
        out = Counter(corpus_id for (corpus_id,) in await own.values_list("corpus_id"))

        def has_room(corpus_id: UUID) -> bool:
            return out.total() < lane.bound(slots) + (0 if out[corpus_id] else SPARE_PLACES)

        due = Work.filter(lane=lane, queue__in=queues, due_at__lte=now)
        by_corpus = due.annotate(oldest=Min("id")).group_by("corpus_id").order_by("oldest")
        waiting = [id_ for id_, _ in await by_corpus.values_list("corpus_id", "oldest") if has_room(id_)]
        limits = await shares.limits(due, lane, slots) if waiting else []
        while waiting := list(filter(has_room, waiting)):
            corpus_id = min(waiting, key=lambda id_: (out[id_], self._last.get((lane, id_), 0)))
            allowed = await shares.with_room(due, own, limits)
            if row := await allowed.filter(corpus_id=corpus_id).order_by(*_MOST_URGENT).first():
                yield row
                out[corpus_id] += 1
                self._last[lane, corpus_id] = next(self._numbers)
            else:
                waiting.remove(corpus_id)
