"""Finds work that will not get done unless somebody acts, so that `leadline status` can fail for it."""

from collections.abc import Sequence
from datetime import datetime

from tortoise.expressions import Q, Subquery

from domain.graph.states import GraphStatus
from domain.work import ASIDE, GRAPH_STEPS, TRIES, Queue, WorkStatus
from storage.models import Corpus, GraphRun, Work, WorkerRecord
from storage.queries.counting import counts

# Such steps never give up, so their rows would wait for ever in silence.
_IN_TROUBLE = Q(outages__gt=0) | Q(failures__gte=TRIES)
# For a budget, a key, a provider or a parser.
_PAUSED = Q(queue__in=(Queue.MODELS, Queue.PARSING), holds=False, failures=0)


async def in_corpus(corpus: Corpus, workers: Sequence[WorkerRecord], now: datetime) -> list[str]:
    """Return a sentence for each cause. Waiting for a review, or for the model's download, is none."""
    rows = Work.filter(corpus_id=corpus.id)
    waiting = rows.filter(status=WorkStatus.PENDING, waiting_for__isnull=False)
    held_runs = GraphRun.filter(corpus_id=corpus.id, state=GraphStatus.PAUSED, waiting_for=None)
    on_purpose = Q(step__in=GRAPH_STEPS, document_id__in=Subquery(held_runs.values("document_id")))
    found = [
        f"Stalled: {step}{f' ×{total}' * (total > 1)}, waiting for: {cause.rstrip('.')}."
        for step, cause, total in await counts(
            waiting.filter(_IN_TROUBLE | (_PAUSED & ~on_purpose)), "step", "waiting_for"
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
