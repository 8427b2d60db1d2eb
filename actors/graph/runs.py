"""A document's graph run: how it hands out sentences, and how it pauses and ends."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from actors.graph import analysis as graph_analysis
from actors.graph import facts, slots
from actors.graph.analysis import SentenceProgress
from actors.graph.planning import key_of
from actors.runtime.services import Services
from domain.audit.events import Relation
from domain.graph.findings import Generator
from domain.graph.phases import Phase
from domain.graph.states import GRAPH_UNDER_WAY, AnalysisStatus, GraphStatus, PhaseStatus, VariationStatus
from domain.work import GRAPH_STEPS, Step
from storage.ledger.change import Change
from storage.models import Analysis, GraphRun, PhaseResult, Sentence, Variation, Work
from storage.queue import work

_OPEN = (AnalysisStatus.PENDING, AnalysisStatus.IN_PROGRESS)
# One transaction reuses at most this many, so that others get their turn at the corpus.
MOST_REUSED_AT_ONCE = 50


async def under_way(**which: Any) -> list[GraphRun]:
    return await GraphRun.filter(state__in=GRAPH_UNDER_WAY, **which).order_by("seq")


async def take(
    change: Change, services: Services, run: GraphRun, *, needs_slot: bool = True
) -> SentenceProgress | None:
    """The next sentence that must be worked on. Those that are known already are completed on the way."""
    unheld = Analysis.filter(
        Q(held_until=None) | Q(held_until__lte=change.now), run_id=run.id, state__in=_OPEN
    )
    waiting = iter(await unheld.order_by("seq"))
    for _ in range(MOST_REUSED_AT_ONCE):
        if (analysis := next(waiting, None) or await _add_next(change, services.phases, run)) is None:
            break
        if analysis.state is AnalysisStatus.PENDING and await _is_known(change, run, analysis):
            continue
        if needs_slot and not await slots.is_free(change):
            break
        await _begin(change, services, analysis, needs_slot)
        return await SentenceProgress.of(services.phases, analysis, run)
    await end_if_done(change, run)
    return None


async def _add_next(change: Change, phases: Sequence[Phase[Any]], run: GraphRun) -> Analysis | None:
    if run.next_position >= run.end_position:
        return None
    owner: dict[str, Any] = {"document_id": run.document_id, "generation": run.generation}
    sentence = await Sentence.get(**owner, position=run.next_position)
    key = key_of(phases, run.generator, run.model, sentence.text)
    analysis = await change.create(
        Analysis, automatic=True, **owner, run_id=run.id, sentence_id=sentence.id, key=key
    )
    change.link(run, Relation.TRIED, analysis)
    change.link(sentence, Relation.ANALYSED, analysis)
    await change.update(run, next_position=run.next_position + 1)
    return analysis


async def _is_known(change: Change, run: GraphRun, analysis: Analysis) -> bool:
    """Completes it from an earlier result. It waits while the same words are in progress elsewhere."""
    alike = Analysis.filter(corpus_id=run.corpus_id, key=analysis.key)
    if (source := await alike.filter(state=AnalysisStatus.COMPLETE).order_by("seq").first()) is None:
        return await alike.filter(held_until__gt=change.now).exists()
    taken: dict[str, Any] = {
        "results": source.results,
        "verified": source.verified,
        "reused_from_id": source.id,
    }
    reason = "The same words have been analysed before."
    await change.move(analysis, AnalysisStatus.COMPLETE, reason, automatic=True, **taken, ended_at=change.now)
    change.link(source, Relation.REUSED, analysis)
    await facts.record(change, analysis, await Sentence.get(id=analysis.sentence_id))
    await change.update(run, completed=run.completed + 1, reused=run.reused + 1)
    return True


async def _begin(change: Change, services: Services, analysis: Analysis, holds: bool) -> None:
    held_until = change.now + slots.LEASE if holds else None
    if analysis.state is AnalysisStatus.IN_PROGRESS:  # It was left, and goes on from where it was.
        await change.update(analysis, held_until=held_until)
        return
    first: dict[str, Any] = {
        "phase": services.phases[0].name,
        "settings": asdict(await slots.rules()),
        "started_at": change.now,
    }
    await change.move(analysis, AnalysisStatus.IN_PROGRESS, held_until=held_until, **first)


async def fail_next(change: Change, run: GraphRun, cause: str) -> None:
    begun = await Analysis.filter(run_id=run.id, state__in=_OPEN).order_by("seq").first()
    if analysis := begun or await _add_next(change, (), run):  # A failure's key is never looked up.
        await graph_analysis.fail(change, run, analysis, cause)
    await end_if_done(change, run)


async def end_if_done(change: Change, run: GraphRun) -> None:
    if run.state in GRAPH_UNDER_WAY and run.completed + run.failed == run.total:
        status, detail = GraphStatus.COMPLETE if run.completed else GraphStatus.FAILED, {"failed": run.failed}
        await change.move(run, status, None, detail, automatic=True, ended_at=change.now, waiting_for=None)


async def drive(change: Change, run: GraphRun) -> None:
    """Has a whole-document run make whatever moves it now can."""
    if run.self_driven and run.state is GraphStatus.IN_PROGRESS:
        step = Step.ADVANCE_GRAPH if run.generator is Generator.LLM else Step.PARSE_SENTENCES
        await change.enqueue(step, run)


async def pause(change: Change, run: GraphRun, reason: str, waiting_for: str | None = None) -> None:
    """Calls that are under way finish, and their answers are kept."""
    if run.state is GraphStatus.PAUSED:  # It paused by itself, and must now not go on by itself.
        await change.update(run, waiting_for=None)
        change.note(run, "HELD", reason)
        return
    await change.move(run, GraphStatus.PAUSED, reason, waiting_for=waiting_for)
    await slots.release(change, run_id=run.id)


async def resume(change: Change, run: GraphRun, reason: str) -> None:
    await change.move(run, GraphStatus.IN_PROGRESS, reason, waiting_for=None)
    await work.wake_rows(_work_of(run), change.now)
    await drive(change, run)


async def resume_waiting(change: Change) -> None:
    """Those of a corpus that paused by themselves, now that its rules for models have changed."""
    for run in await under_way(corpus_id=change.corpus.id, waiting_for__isnull=False):
        await resume(change, run, "The corpus's rules for models have changed.")


async def cancel(change: Change, run: GraphRun, reason: str) -> None:
    """What is complete stays in the graph."""
    await change.cancel_work(_work_of(run))
    unfinished, cause = Analysis.filter(run_id=run.id, state__in=_OPEN), "Its run was cancelled."
    phases = PhaseResult.filter(
        analysis_id__in=Subquery(unfinished.values("id")), state=PhaseStatus.IN_PROGRESS
    )
    busy = (VariationStatus.PENDING, VariationStatus.GENERATING)
    for variation in await Variation.filter(phase_id__in=Subquery(phases.values("id")), state__in=busy):
        await graph_analysis.conclude(change, variation, cause)
    for phase in await phases:
        await change.move(phase, PhaseStatus.FAILED, cause, automatic=True, ended_at=change.now)
    for analysis in await unfinished:
        await change.move(
            analysis, AnalysisStatus.FAILED, cause, automatic=True, failure=cause, ended_at=change.now
        )
    await slots.release(change, run_id=run.id)
    await change.move(run, GraphStatus.CANCELLED, reason, ended_at=change.now, waiting_for=None)


def _work_of(run: GraphRun) -> QuerySet[Work]:
    """A document has one run under way at a time."""
    return Work.filter(document_id=run.document_id, step__in=GRAPH_STEPS)
