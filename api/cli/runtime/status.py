"""`leadline status`."""

from datetime import datetime
from typing import Any

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from actors.audit import scrub
from actors.llm.savings import savings
from actors.runtime import health, heartbeat, stalls
from actors.search import repair
from api.cli.core.output import count, notice, say, table
from api.cli.core.runner import DONE, FAILED, Store
from api.cli.llm import models
from domain.documents.states import DocumentState
from domain.reprocessing.states import ReprocessingStatus
from domain.review.states import TaskStatus
from domain.review.tasks import TaskPriority
from domain.work import Queue, WorkStatus
from storage.ledger import reprocessings
from storage.models import Corpus, Diagram, Document, Image, Task, Work, WorkerRecord
from storage.queries import corpora
from storage.queries.counting import counts

_MOST_LISTED = 20


async def status(store: Store, corpus_name: str | None) -> int:
    say(f"Store: {store.settings.store_name}")
    down = {name: cause for name, cause in (await health.troubles(store.services)).items() if cause}
    for name, cause in down.items():
        say(f"Down: the {name}. {cause}", "red")
    now = store.services.ledger.clock()
    workers = await heartbeat.alive(now)
    await _of_workers(workers, now)
    is_sound = not down
    for corpus in await corpora.chosen(corpus_name):
        await _of_corpus(corpus)
        faults = (
            *await scrub.faults(corpus),
            await repair.fault(store.services, corpus),
            *await stalls.in_corpus(corpus, workers, now),
        )
        for fault in filter(None, faults):
            say(f"  {fault}", "red")
            is_sound = False
        await _what_waits(corpus)
    for lack in models.missing(store.settings):
        notice(lack)
    return DONE if is_sound else FAILED


async def _of_workers(workers: list[WorkerRecord], now: datetime) -> None:
    running = dict(await counts(Work.filter(status=WorkStatus.RUNNING, due_at__gt=now), "owner"))
    if workers:
        say()
        table(
            ("Worker", "Slots", "Running", "Since (UTC)", "Queues"),
            (
                (each.name, each.slots, running.get(each.id, 0), f"{each.started_at:%Y-%m-%d %H:%M}",
                 "draining" if each.draining else ", ".join(each.queues))
                for each in workers
            ),
        )  # fmt: skip
    ways = (
        Q(due_at__lte=now),
        Q(due_at__gt=now, status__not=WorkStatus.PENDING),
        Q(due_at__gt=now, status=WorkStatus.PENDING),
    )
    due, out, later = [dict(await counts(Work.filter(way), "queue")) for way in ways]
    takers = {queue: sum(queue in each.queues and not each.draining for each in workers) for queue in Queue}
    if listed := [queue for queue in Queue if queue in due | out | later]:
        say()
        table(
            ("Queue", "Due", "Running", "Set aside", "Workers"),
            ((queue, *(each.get(queue, 0) for each in (due, out, later, takers))) for queue in listed),
        )


async def _of_corpus(corpus: Corpus) -> None:
    say(f"\nCorpus {corpus.name}", "bold")
    say(f"  Documents: {await _by_state(Document.filter(corpus_id=corpus.id))}")
    say(f"  Images: {await _by_state(Image.filter(corpus_id=corpus.id, archived=False))}")
    say(f"  Diagrams: {await Diagram.filter(corpus_id=corpus.id, retired_at=None).count():,}")
    saved = await savings(corpus.id)
    money = f", {saved.model_calls:,} model calls, ${saved.cost_usd:,.2f}" if saved.model_calls else ""
    say(f"  Saved by recognising figures: {count(saved.interpretations, 'interpretation')}{money}")
    waiting = Task.filter(corpus_id=corpus.id, state=TaskStatus.OPEN).exclude(priority=TaskPriority.LOW)
    say(f"  Open tasks: {await waiting.count():,}")
    for run in await reprocessings.under_way(corpus_id=corpus.id):
        when = f"{run.deadline:%Y-%m-%d %H:%M} UTC"
        is_late = run.state is ReprocessingStatus.OVERDUE
        due = f"overdue since {when}: extend or abort it" if is_late else f"due by {when}"
        say(f"  Reprocessing the {run.subject_kind.lower()} {run.subject_id}, {due}", "yellow")


async def _what_waits(corpus: Corpus) -> None:
    held = (DocumentState.BLOCKED, DocumentState.PARTIALLY_PROCESSED)
    waiting = Document.filter(Q(settled=False) | Q(state__in=held), corpus_id=corpus.id).order_by("seq")
    listed = [
        (each.filename, each.state, await _waits_for(each)) for each in await waiting.limit(_MOST_LISTED)
    ]
    if own := await _steps(Work.filter(corpus_id=corpus.id, document_id=None)):
        listed.append(("The corpus", "", own))
    if aside := await _steps(Work.filter(corpus_id=corpus.id, holds=False, document_id__isnull=False)):
        listed.append(("Set aside", "", aside))
    if listed:
        say()
        table(("Waiting", "State", "For"), listed)
    if (more := await waiting.count() - _MOST_LISTED) > 0:
        say(f"And {count(more, 'more document')}.")


async def _waits_for(document: Document) -> str:
    return await _steps(Work.filter(document_id=document.id, holds=True)) or document.state_reason or ""


async def _steps(rows: QuerySet[Work]) -> str:
    said = []
    for step, status, cause, total in await counts(rows, "step", "status", "waiting_for"):
        what = (cause or "a worker") if status is WorkStatus.PENDING else "running"
        said.append(f"{step}{f' ×{total}' * (total > 1)}: {what}")
    return "; ".join(said[:3]) + "; …" * (len(said) > 3)


async def _by_state(rows: QuerySet[Any]) -> str:
    found = await counts(rows, "state")
    parts = ", ".join(f"{number:,} {state}" for state, number in found)
    return f"{sum(number for _, number in found):,} ({parts})" if found else "0"
