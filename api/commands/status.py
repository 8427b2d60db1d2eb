"""`leadline status`."""

from typing import Any

from tortoise.functions import Count
from tortoise.queryset import QuerySet

from actors import corpora, rollback, search, spending
from api.commands import DONE, Store
from api.commands.output import count, notice, say, table
from domain.states import ReprocessingStatus, TaskStatus
from domain.tasks import TaskPriority
from domain.work import WorkStatus
from storage.ledger import utc_now
from storage.models import Corpus, Diagram, Document, Image, Task, Work


async def status(store: Store, corpus_name: str | None) -> int:
    say(f"Store: {store.settings.data_dir}")
    for corpus in await corpora.chosen(corpus_name):
        await _of_corpus(corpus)
    if reason := await search.shortfall(store.services, None):
        notice(f"\n{reason}")
    return DONE


async def _of_corpus(corpus: Corpus) -> None:
    say(f"\nCorpus {corpus.name}", "bold")
    say(f"  Documents: {await _by_state(Document.filter(corpus_id=corpus.id))}")
    say(f"  Images: {await _by_state(Image.filter(corpus_id=corpus.id, archived=False))}")
    say(f"  Diagrams: {await Diagram.filter(corpus_id=corpus.id, retired_at=None).count():,}")
    saved = await spending.savings(corpus.id)
    money = f", {saved.model_calls:,} model calls, ${saved.cost_usd:,.2f}" if saved.model_calls else ""
    say(f"  Saved by recognising figures: {count(saved.interpretations, 'interpretation')}{money}")
    waiting = Task.filter(corpus_id=corpus.id, state=TaskStatus.OPEN).exclude(priority=TaskPriority.LOW)
    say(f"  Open tasks: {await waiting.count():,}")
    for run in await rollback.under_way(corpus_id=corpus.id):
        when = f"{run.deadline:%Y-%m-%d %H:%M} UTC"
        due = (
            f"overdue since {when}: extend or abort it"
            if run.state is ReprocessingStatus.OVERDUE
            else f"due by {when}"
        )
        say(f"  Reprocessing the {run.subject_kind.lower()} {run.subject_id}, {due}", "yellow")
    work = Work.filter(corpus_id=corpus.id)
    if rows := await _counts(work, "step", "status", "waiting_for"):
        say()
        table(("Step", "Status", "Waits for", "Count"), rows)
        if not await work.filter(due_at__gt=utc_now()).exclude(status=WorkStatus.PENDING).exists():
            say("None of it is running now. `leadline serve`, or the same `leadline ingest`, takes it up.")


async def _by_state(rows: QuerySet[Any]) -> str:
    counts = await _counts(rows, "state")
    parts = ", ".join(f"{number:,} {state}" for state, number in counts)
    return f"{sum(number for _, number in counts):,} ({parts})" if counts else "0"


async def _counts(rows: QuerySet[Any], *columns: str) -> list[tuple[Any, ...]]:
    grouped = rows.annotate(total=Count("id")).group_by(*columns).order_by(*columns)
    return await grouped.values_list(*columns, "total")
