"""Reports on the workers, the queues and each corpus, for `leadline status`."""

from datetime import datetime
from typing import Any

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from actors.audit import scrub
from actors.llm.savings import savings
from actors.reprocessing import outdated
from actors.runtime import health, heartbeat, stalls
from actors.search import repair
from api.cli.core.output import count, notice, say, table
from api.cli.core.runner import DONE, FAILED, Store
from api.cli.llm import models
from domain.documents.notices import OLDER_READER_WARNING
from domain.documents.states import DocumentState
from domain.reprocessing.states import ReprocessingStatus
from domain.review.states import TaskStatus
from domain.review.tasks import TaskPriority
from domain.work import Queue, WorkStatus
from storage.ledger import reprocessings
from storage.models import Corpus, Diagram, Document, Image, Task, Work, WorkerRecord
from storage.queries import corpora
from storage.queries.counting import count_by

_MAX_LISTED_DOCUMENTS = 20


async def status(store: Store, corpus_name: str | None) -> int:
    """Print the store's status. Return `FAILED` if a service is down or a corpus has a fault."""
    say(f"Store: {store.settings.store_name}")
    down = {name: cause for name, cause in (await health.check_dependencies(store.services)).items() if cause}
    for name, cause in down.items():
        say(f"Down: the {name}. {cause}", "red")
    now = store.services.ledger.clock()
    workers = await heartbeat.live_workers(now)
    await _print_workers_and_queues(workers, now)
    is_healthy = not down
    for corpus in await corpora.named_or_all(corpus_name):
        await _print_corpus(corpus)
        faults = (
            *await scrub.faults(corpus),
            await repair.fault(store.services, corpus),
            *await stalls.find_stalls(corpus, workers, now),
        )
        for fault in filter(None, faults):
            say(f"  {fault}", "red")
            is_healthy = False
        await _print_waiting(corpus)
    for warning in models.missing_model_warnings(store.settings):
        notice(warning)
    return DONE if is_healthy else FAILED


async def _print_workers_and_queues(workers: list[WorkerRecord], now: datetime) -> None:
    running = dict(await count_by(Work.filter(status=WorkStatus.RUNNING, due_at__gt=now), "owner"))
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
    conditions = (
        Q(due_at__lte=now),
        Q(due_at__gt=now, status__not=WorkStatus.PENDING),
        Q(due_at__gt=now, status=WorkStatus.PENDING),
    )
    due, started, later = [dict(await count_by(Work.filter(condition), "queue")) for condition in conditions]
    worker_counts = {
        queue: sum(queue in each.queues and not each.draining for each in workers) for queue in Queue
    }
    if listed := [queue for queue in Queue if queue in due | started | later]:
        say()
        table(
            ("Queue", "Due", "Running", "Set aside", "Workers"),
            (
                (queue, *(each.get(queue, 0) for each in (due, started, later, worker_counts)))
                for queue in listed
            ),
        )


async def _print_corpus(corpus: Corpus) -> None:
    """Print a corpus's totals, its open tasks, and any reprocessing that is under way."""
    say(f"\nCorpus {corpus.name}", "bold")
    say(f"  Documents: {await _count_by_state(Document.filter(corpus_id=corpus.id))}")
    say(f"  Images: {await _count_by_state(Image.filter(corpus_id=corpus.id, archived=False))}")
    say(f"  Diagrams: {await Diagram.filter(corpus_id=corpus.id, retired_at=None).count():,}")
    saved = await savings(corpus.id)
    money = f", {saved.model_calls:,} model calls, ${saved.cost_usd:,.2f}" if saved.model_calls else ""
    say(f"  Saved by recognising figures: {count(saved.interpretations, 'interpretation')}{money}")
    waiting = Task.filter(corpus_id=corpus.id, state=TaskStatus.OPEN).exclude(priority=TaskPriority.LOW)
    say(f"  Open tasks: {await waiting.count():,}")
    await _print_outdated(corpus)
    for run in await reprocessings.under_way(corpus_id=corpus.id):
        when = f"{run.deadline:%Y-%m-%d %H:%M} UTC"
        is_late = run.state is ReprocessingStatus.OVERDUE
        due = f"overdue since {when}: extend or abort it" if is_late else f"due by {when}"
        say(f"  Reprocessing the {run.subject_kind.lower()} {run.subject_id}, {due}", "yellow")


async def _print_outdated(corpus: Corpus) -> None:
    """Name the documents that an older reader read, and the command that reads them again."""
    documents = outdated.in_corpus(corpus.id)
    if not (total := await documents.count()):
        return
    names = [name for (name,) in await documents.limit(_MAX_LISTED_DOCUMENTS).values_list("filename")]
    more = f", and {total - len(names):,} more" if total > len(names) else ""
    say(f"  Outdated: {count(total, 'document')} ({', '.join(names)}{more}).", "yellow")
    say(f"    {OLDER_READER_WARNING} Run `leadline reprocess --outdated --reason ...`.", "yellow")


async def _print_waiting(corpus: Corpus) -> None:
    """Print the corpus's unfinished documents and other queued work, with what each is waiting for."""
    held = (DocumentState.BLOCKED, DocumentState.PARTIALLY_PROCESSED)
    waiting = Document.filter(Q(settled=False) | Q(state__in=held), corpus_id=corpus.id).order_by("seq")
    listed = [
        (each.filename, each.state, await _waiting_reason(each))
        for each in await waiting.limit(_MAX_LISTED_DOCUMENTS)
    ]
    if own := await _summarise_steps(Work.filter(corpus_id=corpus.id, document_id=None)):
        listed.append(("The corpus", "", own))
    if aside := await _summarise_steps(
        Work.filter(corpus_id=corpus.id, holds=False, document_id__isnull=False)
    ):
        listed.append(("Set aside", "", aside))
    if listed:
        say()
        table(("Waiting", "State", "For"), listed)
    if (more := await waiting.count() - _MAX_LISTED_DOCUMENTS) > 0:
        say(f"And {count(more, 'more document')}.")


async def _waiting_reason(document: Document) -> str:
    """Return the steps that hold a document up or, if there are none, the reason for its state."""
    return (
        await _summarise_steps(Work.filter(document_id=document.id, holds=True))
        or document.state_reason
        or ""
    )


async def _summarise_steps(rows: QuerySet[Work]) -> str:
    """Describe work rows in one line, such as "<step> ×3: running; <step>: a worker".

    Rows are grouped by step, status and what they wait for. Only the first three groups are shown.
    """
    parts = []
    for step, status, cause, total in await count_by(rows, "step", "status", "waiting_for"):
        what = (cause or "a worker") if status is WorkStatus.PENDING else "running"
        parts.append(f"{step}{f' ×{total}' * (total > 1)}: {what}")
    return "; ".join(parts[:3]) + "; …" * (len(parts) > 3)


async def _count_by_state(rows: QuerySet[Any]) -> str:
    """Return the number of rows with a breakdown by state, such as "3 (1 FAILED, 2 READY)"."""
    found = await count_by(rows, "state")
    parts = ", ".join(f"{number:,} {state}" for state, number in found)
    return f"{sum(number for _, number in found):,} ({parts})" if found else "0"
