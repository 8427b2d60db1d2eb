"""The six settings, and the limit on sentences in progress, which holds across corpora and processes."""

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
"""A sentence that nothing is done to for this long no longer holds its slot."""


async def rules() -> Rules:
    row = await GraphSettings.first()
    return Rules(**row.rules) if row else Rules()


async def configure(services: Services, principal: Principal, **changes: Any) -> Rules:
    """They hold for every corpus. The change is recorded in the chain of the default one."""
    command = await authorise_in_corpus(services, principal, Role.ADMIN, DEFAULT_CORPUS)

    async def apply(change: Change, corpus: Corpus) -> Rules:
        before = asdict(await _locked_rules())
        after = Rules(**before | changes)
        await GraphSettings.all().update(rules=asdict(after))
        change.note(corpus, "GRAPH_CONFIGURED", None, before=before, after=asdict(after))
        await _wake(change)
        return after

    return await command.run(apply)


async def is_free(change: Change) -> bool:
    """If so, it stays free until the change ends."""
    most = (await _locked_rules()).max_concurrent_sentences
    with wall.lifted():  # Only a number crosses it.
        return await Analysis.filter(held_until__gt=change.now).count() < most


async def others_wait(change: Change, run: GraphRun) -> bool:
    """Whether another whole-document run has no sentence in hand, and so is next in turn."""
    with wall.lifted():
        holding = Subquery(Analysis.filter(held_until__gt=change.now).values("run_id"))
        going = GraphRun.filter(state=GraphStatus.IN_PROGRESS, self_driven=True, generator=Generator.LLM)
        return await going.exclude(id=run.id).exclude(id__in=holding).exists()


async def release(change: Change, **which: Any) -> None:
    if await Analysis.filter(held_until__isnull=False, **which).update(held_until=None):
        await _wake(change)


async def _wake(change: Change) -> None:
    with wall.lifted():
        await work.wake_idle(Step.ADVANCE_GRAPH, change.now)


async def _locked_rules() -> Rules:
    """Always after a corpus's lock, so the two cannot deadlock."""
    await GraphSettings.bulk_create([GraphSettings(id=1)], ignore_conflicts=True)
    await GraphSettings.all().update(revision=F("revision") + 1)
    return await rules()
