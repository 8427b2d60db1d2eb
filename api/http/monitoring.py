"""The routes for health checks and Prometheus metrics.

Metrics are read from the database, so any one server reports on all workers.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import accumulate, product

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from tortoise.functions import Min

from actors.runtime import health, heartbeat
from actors.runtime.services import Services
from domain.errors import ErrorCode, Refusal
from domain.work import Queue, WorkStatus
from storage.models import Corpus, Document, Image, Reprocessing, Task, Work, WorkerRecord
from storage.queries.counting import count_by


async def liveness(request: Request) -> Response:
    """Answer `/healthz` with 200, which shows only that the process is serving."""
    return JSONResponse({"status": "ok"})


async def readiness(services: Services, request: Request) -> Response:
    """Answer `/readyz` with 200, or with 503 and the names of the services that are down.

    Only an ADMIN is told the causes, since a cause may name a host.
    """
    down = {name: cause for name, cause in (await health.check_dependencies(services)).items() if cause}
    causes = {"causes": down} if request.auth.principal.admin else {}
    return JSONResponse(
        {"status": "down" if down else "ok", "down": list(down), **causes}, 503 if down else 200
    )


async def metrics(services: Services, request: Request) -> Response:
    """Answer `/metrics` with the queues, workers, entity states and LLM spending, for an ADMIN only."""
    if not request.auth.principal.admin:
        raise Refusal(ErrorCode.FORBIDDEN, "The metrics span all corpora, and so need ADMIN.")
    now = services.ledger.clock()
    families = [
        *await _queue_metrics(now),
        *_worker_metrics(await heartbeat.live_workers(now)),
        await _state_metric(),
        *_spend_metrics(await Corpus.all()),
    ]
    registry = CollectorRegistry(auto_describe=False)
    registry.register(_StaticCollector(families))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


class _StaticCollector(Collector):
    """A Prometheus collector of metrics that were gathered beforehand, since `collect` cannot await."""

    def __init__(self, families: Iterable[Metric]) -> None:
        self._families = families

    def collect(self) -> Iterable[Metric]:
        return self._families


async def _queue_metrics(now: datetime) -> list[Metric]:
    depth = GaugeMetricFamily("leadline_queue_depth", "Steps in the queue.", labels=("queue", "status"))
    found = {(queue, status): total for queue, status, total in await count_by(Work.all(), "queue", "status")}
    for labels in product(Queue, WorkStatus):
        depth.add_metric(labels, found.get(labels, 0))
    delay = GaugeMetricFamily(
        "leadline_queue_delay_seconds", "How long the queue's oldest step has been due.", labels=["queue"]
    )
    due = Work.filter(due_at__lte=now).annotate(since=Min("due_at")).group_by("queue")
    oldest = dict(await due.values_list("queue", "since"))
    for queue in Queue:
        delay.add_metric([queue], (now - oldest.get(queue, now)).total_seconds())
    return [depth, delay]


def _worker_metrics(workers: list[WorkerRecord]) -> Iterator[Metric]:
    serving = GaugeMetricFamily("leadline_workers", "Live workers that take this queue.", labels=["queue"])
    for queue in Queue:
        serving.add_metric([queue], sum(queue in each.queues and not each.draining for each in workers))
    yield serving
    times = HistogramMetricFamily("leadline_step_seconds", "How long steps take.", labels=("worker", "step"))
    bounds = [*map(str, heartbeat.DURATION_BUCKETS), "+Inf"]
    for worker in workers:
        for step, timing in worker.timings.items():
            buckets = list(zip(bounds, accumulate(timing["counts"]), strict=True))
            times.add_metric((f"{worker.name}:{worker.id.hex[:4]}", step), buckets, timing["seconds"])
    yield times


async def _state_metric() -> Metric:
    family = GaugeMetricFamily("leadline_entities", "Entities in each state.", labels=("kind", "state"))
    for rows in (Document.all(), Image.filter(archived=False), Task.all(), Reprocessing.all()):
        found = dict(await count_by(rows, "state"))
        for state in rows.model.machine.states:
            family.add_metric((rows.model.entity_kind, state), found.get(state, 0))
    return family


def _spend_metrics(corpora: list[Corpus]) -> Iterator[Metric]:
    for unit in ("usd", "tokens"):
        family = CounterMetricFamily(
            f"leadline_model_spend_{unit}", "Spent on language models.", labels=["corpus"]
        )
        for corpus in corpora:
            family.add_metric([corpus.name], getattr(corpus, f"spent_{unit}"))
        yield family
