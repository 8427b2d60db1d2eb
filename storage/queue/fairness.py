"""Chooses which due work rows a worker takes next, so that corpora take turns.

Turns are kept separately for each lane, which is a group of queues with its own threads.
"""

from collections import Counter
from collections.abc import AsyncIterator, Collection
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from uuid import UUID

from tortoise.functions import Min

from domain.work import SPARE_SLOTS, Lane, Queue
from storage.models import Work
from storage.queue import shares

# `part` sorts before age, so the ranges of long documents take turns and a short one need not wait for them.
_URGENCY_ORDER = ("priority", "part", "id")


@dataclass
class FairScheduler:
    """One worker's scheduler, which remembers when it last served each corpus in each lane."""

    _last_served: dict[tuple[Lane, UUID], int] = field(default_factory=dict)
    _turn_numbers: "count[int]" = field(default_factory=lambda: count(1))

    async def choose(
        self, lane: Lane, owner: UUID, slots: int, now: datetime, queues: Collection[Queue]
    ) -> AsyncIterator[Work]:
        """Yield due work rows until the worker `owner` is full. Lease each before asking for the next.

        The corpus with the fewest rows in flight goes first, or in a tie the one that was served longest ago.
        Its most urgent row is chosen. A corpus with none in flight may exceed the worker's capacity, by up to
        `SPARE_SLOTS` rows in all, so that it need not wait for another corpus's long steps.
        """
        owned = Work.filter(owner=owner, lane=lane, due_at__gt=now)
        in_flight = Counter(corpus_id for (corpus_id,) in await owned.values_list("corpus_id"))

        def has_room(corpus_id: UUID) -> bool:
            return in_flight.total() < lane.bound(slots) + (0 if in_flight[corpus_id] else SPARE_SLOTS)

        due = Work.filter(lane=lane, queue__in=queues, due_at__lte=now)
        by_corpus = due.annotate(oldest=Min("id")).group_by("corpus_id").order_by("oldest")
        waiting = [id_ for id_, _ in await by_corpus.values_list("corpus_id", "oldest") if has_room(id_)]
        limits = await shares.current_limits(due, lane, slots) if waiting else []
        while waiting := list(filter(has_room, waiting)):
            corpus_id = min(waiting, key=lambda id_: (in_flight[id_], self._last_served.get((lane, id_), 0)))
            allowed = await shares.exclude_full_shares(due, owned, limits)
            if row := await allowed.filter(corpus_id=corpus_id).order_by(*_URGENCY_ORDER).first():
                yield row
                in_flight[corpus_id] += 1
                self._last_served[lane, corpus_id] = next(self._turn_numbers)
            else:
                waiting.remove(corpus_id)
