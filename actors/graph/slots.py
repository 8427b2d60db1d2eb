"""The graph's settings, and the slots that limit how many sentences are in progress at once.

Both are global: they apply across all corpora and processes.
"""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from tortoise.expressions import F, Subquery

from actors.runtime.commands import authorise_in_corpus
from actors.runtime.services import Services
from domain.access.roles import DEFAULT_CORPUS, Principal, Role
from domain.graph.findings import Generator
from domain.graph.rules import Rules
from domain.graph.states import GraphStatus
from domain.work import Step
from storage.database import wall
from storage.ledger.change import Change
from storage.models import Analysis, Corpus, GraphRun, GraphSettings
from storage.queue import work

LEASE = timedelta(minutes=10)
"""How long a sentence keeps its slot while its analysis makes no progress."""


async def rules() -> Rules:
    """Return the stored graph settings, or the defaults if none are stored."""
    row = await GraphSettings.first()
    return Rules(**row.rules) if row else Rules()


async def configure(services: Services, principal: Principal, **changes: Any) -> Rules:
    """Change the graph settings of all corpora, and record that in the default corpus's audit trail."""
    command = await authorise_in_corpus(services, principal, Role.ADMIN, DEFAULT_CORPUS)

    async def apply(change: Change, corpus: Corpus) -> Rules:
        before = asdict(await _locked_rules())
        after = Rules(**before | changes)
        await GraphSettings.all().update(rules=asdict(after))
        change.note(corpus, "GRAPH_CONFIGURED", None, before=before, after=asdict(after))
        await _wake_waiting_runs(change)
        return after

    return await command.run(apply)


async def has_free_slot(change: Change) -> bool:
    """Return whether fewer sentences are in progress than the settings allow.

    This takes a global lock, so no other sentence can start until the transaction ends.
    """
    limit = (await _locked_rules()).max_concurrent_sentences
    with wall.lifted():  # Only a count crosses the wall between corpora.
        return await Analysis.filter(held_until__gt=change.now).count() < limit


async def another_run_is_waiting(change: Change, run: GraphRun) -> bool:
    """Return whether another automatic LLM run holds no slot, and so should get the next one."""
    with wall.lifted():
        holding = Subquery(Analysis.filter(held_until__gt=change.now).values("run_id"))
        active = GraphRun.filter(state=GraphStatus.IN_PROGRESS, self_driven=True, generator=Generator.LLM)
        return await active.exclude(id=run.id).exclude(id__in=holding).exists()


async def release(change: Change, **filters: Any) -> None:
    """Release the slots of the analyses that match the filters, and wake the runs that wait for a slot."""
    if await Analysis.filter(held_until__isnull=False, **filters).update(held_until=None):
        await _wake_waiting_runs(change)


async def _wake_waiting_runs(change: Change) -> None:
    with wall.lifted():
        await work.wake_idle(Step.ADVANCE_GRAPH, change.now)


async def _locked_rules() -> Rules:
    """Lock the graph settings' row and return the settings. To avoid a deadlock, lock the corpus first."""
    await GraphSettings.bulk_create([GraphSettings(id=1)], ignore_conflicts=True)
    await GraphSettings.all().update(revision=F("revision") + 1)
    return await rules()
