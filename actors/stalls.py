"""Finds work that will not get done unless somebody acts, so that `leadline status` can fail for it."""

from collections.abc import Sequence
from datetime import datetime

from tortoise.expressions import Q

from actors.graph.steps import HELD
from actors.indexing import BROKEN_MODEL
from domain.work import ASIDE, TRIES, Queue, Step, WorkStatus
from storage.counting import counts
from storage.models import Corpus, Work, WorkerRecord

# Such steps never give up, so their rows would wait for ever in silence.
_IN_TROUBLE = Q(outages__gt=0) | Q(failures__gte=TRIES)
_BROKEN_EMBEDDER = Q(step=Step.EMBED, waiting_for__startswith=BROKEN_MODEL)
# For a budget, a key, a provider or a parser. A run that a person has paused waits on purpose.
_PAUSED = Q(queue__in=(Queue.MODELS, Queue.PARSING), holds=False, failures=0) & ~Q(waiting_for=HELD)


async def in_corpus(corpus: Corpus, workers: Sequence[WorkerRecord], now: datetime) -> list[str]:
    """Return a sentence for each cause. Waiting for a review, or for the model's download, is none."""
    rows = Work.filter(corpus_id=corpus.id)
    waiting = rows.filter(status=WorkStatus.PENDING, waiting_for__isnull=False)
    found = [
        f"Stalled: {step}{f' ×{total}' * (total > 1)}, waiting for: {cause.rstrip('.')}."
        for step, cause, total in await counts(
            waiting.filter(_IN_TROUBLE | _BROKEN_EMBEDDER | _PAUSED), "step", "waiting_for"
        )
    ]
    taken = {queue for worker in workers if not worker.draining for queue in worker.queues}
    awaited = Q(holds=True, document_id__isnull=False) | Q(step__in=ASIDE, waiting_for=None)
    due = await counts(rows.filter(awaited, due_at__lte=now), "queue")
    if untaken := [queue for queue, _ in due if queue not in taken]:
        found.append(
            f"Stalled: no worker takes {', '.join(untaken)}. Start `leadline worker` or `leadline serve`."
        )
    return found
