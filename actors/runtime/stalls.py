"""Finds work that cannot finish unless an operator steps in, so that `leadline status` can report it."""

from collections.abc import Sequence
from datetime import datetime

from tortoise.expressions import Q, Subquery

from domain.graph.states import GraphStatus
from domain.work import GRAPH_STEPS, MAX_TRIES, NON_BLOCKING_STEPS, Queue, WorkStatus
from storage.models import Corpus, GraphRun, Work, WorkerRecord
from storage.queries.counting import count_by

# These rows are retried without limit, so they would otherwise wait for ever unnoticed.
_KEEPS_FAILING = Q(outages__gt=0) | Q(failures__gte=MAX_TRIES)
# These rows wait for an LLM budget, an API key, a provider or a parser.
_PAUSED = Q(queue__in=(Queue.MODELS, Queue.PARSING), holds=False, failures=0)


async def find_stalls(corpus: Corpus, workers: Sequence[WorkerRecord], now: datetime) -> list[str]:
    """Return one sentence for each cause of stalled work in a corpus.

    Waiting for a review, or for the embedding model's download, does not count as a stall.
    """
    rows = Work.filter(corpus_id=corpus.id)
    waiting = rows.filter(status=WorkStatus.PENDING, waiting_for__isnull=False)
    paused_by_person = GraphRun.filter(corpus_id=corpus.id, state=GraphStatus.PAUSED, waiting_for=None)
    on_purpose = Q(step__in=GRAPH_STEPS, document_id__in=Subquery(paused_by_person.values("document_id")))
    stalls = [
        f"Stalled: {step}{f' ×{total}' * (total > 1)}, waiting for: {cause.rstrip('.')}."
        for step, cause, total in await count_by(
            waiting.filter(_KEEPS_FAILING | (_PAUSED & ~on_purpose)), "step", "waiting_for"
        )
    ]
    served = {queue for worker in workers if not worker.draining for queue in worker.queues}
    awaited = Q(holds=True, document_id__isnull=False) | Q(step__in=NON_BLOCKING_STEPS, waiting_for=None)
    due = await count_by(rows.filter(awaited, due_at__lte=now), "queue")
    if unserved := [queue for queue, _ in due if queue not in served]:
        stalls.append(
            f"Stalled: no worker takes {', '.join(unserved)}. Start `leadline worker` or `leadline serve`."
        )
    return stalls
