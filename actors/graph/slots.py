"""The six settings, and the limit on sentences in progress, which holds across corpora and processes."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from tortoise.expressions import F, Subquery

from actors import corpora
from actors.services import Services, caused_by
from domain.access import DEFAULT_CORPUS, Principal, Role
from domain.graph.findings import Generator
from domain.graph.rules import Rules
from domain.states import GraphStatus, Trigger
from domain.work import Step
from storage import wall, work
from storage.ledger import Change
from storage.models import Analysis, GraphRun, GraphSettings

LEASE = timedelta(minutes=10)
"""A sentence that nothing is done to for this long no longer holds its slot."""
A_FREE_SLOT = "a sentence that is in progress to end"


async def rules() -> Rules:
    row = await GraphSettings.first()
    return Rules(**row.rules) if row else Rules()


async def configure(services: Services, principal: Principal, **changes: Any) -> Rules:
    """They hold for every corpus. The change is recorded in the chain of the default one."""
    principal.require(Role.ADMIN, DEFAULT_CORPUS)
    corpus = await corpora.named(DEFAULT_CORPUS)
    async with services.ledger.change(corpus.id, caused_by(principal, Trigger.MANUAL)) as change:
        before = asdict(await _locked_rules())
        after = Rules(**before | changes)
        await GraphSettings.all().update(rules=asdict(after))
        change.note(change.corpus, "GRAPH_CONFIGURED", None, before=before, after=asdict(after))
        await _wake(change)
    return after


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
        await work.wake_idle(Step.ADVANCE_GRAPH, change.now, A_FREE_SLOT)


async def _locked_rules() -> Rules:
    """Always after a corpus's lock, so the two cannot deadlock."""
    await GraphSettings.bulk_create([GraphSettings(id=1)], ignore_conflicts=True)
    await GraphSettings.all().update(revision=F("revision") + 1)
    return await rules()
