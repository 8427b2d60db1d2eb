"""The life cycle of a graph run: how it hands out sentences, and how it pauses, resumes and ends."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import count
from typing import Any
from uuid import UUID

from tortoise.expressions import Q, Subquery
from tortoise.queryset import QuerySet

from actors.graph import facts, slots
from actors.graph.analysis import SentenceProgress, fail_analysis, finish_variation
from actors.graph.planning import Estimate, reuse_key
from actors.runtime.services import Services
from domain.audit.events import Relation
from domain.graph.findings import Generator
from domain.graph.phases import Phase
from domain.graph.states import GRAPH_UNDER_WAY, AnalysisStatus, GraphStatus, PhaseStatus, VariationStatus
from domain.work import GRAPH_STEPS, Step
from storage.ledger.change import SYSTEM_ACTOR, Change
from storage.models import Analysis, Document, GraphRun, PhaseResult, Sentence, Variation, Work
from storage.queue import work

_UNFINISHED = (AnalysisStatus.PENDING, AnalysisStatus.IN_PROGRESS)
# Reusing more sentences at once would hold the corpus's lock for too long.
_MAX_REUSED_PER_TRANSACTION = 50


async def under_way(**filters: Any) -> list[GraphRun]:
    """Return the graph runs that have not ended and that match the filters, oldest first."""
    return await GraphRun.filter(state__in=GRAPH_UNDER_WAY, **filters).order_by("seq")


async def take_next_sentence(
    change: Change, services: Services, run: GraphRun, *, needs_slot: bool = True
) -> SentenceProgress | None:
    """Start the run's next sentence that needs analysis, and return its progress, or None if none can start.

    A sentence that lost its slot is continued before a new one starts. Sentences whose text has been analysed
    before are completed from that result along the way, up to a limit for each call. If every sentence has
    then ended, the run is ended too.
    """
    unheld = Analysis.filter(
        Q(held_until=None) | Q(held_until__lte=change.now), run_id=run.id, state__in=_UNFINISHED
    )
    waiting = iter(await unheld.order_by("seq"))
    for _ in range(_MAX_REUSED_PER_TRANSACTION):
        if (
            analysis := next(waiting, None) or await _create_next_analysis(change, services.phases, run)
        ) is None:
            break
        if analysis.state is AnalysisStatus.PENDING and await _reuse_or_defer(change, run, analysis):
            continue
        if needs_slot and not await slots.has_free_slot(change):
            break
        await _start_analysis(change, services, analysis, needs_slot)
        return await SentenceProgress.of(services.phases, analysis, run)
    await end_if_done(change, run)
    return None


async def fail_next_sentence(change: Change, run: GraphRun, cause: str) -> None:
    """Fail the run's first unfinished sentence, and end the run if that was its last."""
    begun = await Analysis.filter(run_id=run.id, state__in=_UNFINISHED).order_by("seq").first()
    if analysis := begun or await _create_next_analysis(
        change, (), run
    ):  # A failure's key is never looked up.
        await fail_analysis(change, run, analysis, cause)
    await end_if_done(change, run)


async def end_if_done(change: Change, run: GraphRun) -> None:
    """End a run once all its sentences have ended: as COMPLETE, or as FAILED if every one failed."""
    if run.state in GRAPH_UNDER_WAY and run.completed + run.failed == run.total:
        status, detail = GraphStatus.COMPLETE if run.completed else GraphStatus.FAILED, {"failed": run.failed}
        await change.move(run, status, None, detail, automatic=True, ended_at=change.now, waiting_for=None)
        await start_on_corrected(change, run.document_id, run.generation)


async def start_on_corrected(change: Change, document_id: UUID, generation: int) -> None:
    """Start an automatic run on the first sentences that were corrected after their analysis, if any.

    It uses the generator that analysed them. A document has one run at a time, so each starts the next.
    """
    outdated = Analysis.filter(document_id=document_id, generation=generation, outdated=True)
    rows = await outdated.order_by("seq").values_list("sentence__position", "run_id")
    if not rows or await under_way(document_id=document_id):
        return
    run_ids = dict(rows)
    first = min(run_ids)
    end = next(at for at in count(first) if at not in run_ids)
    earlier = await GraphRun.get(id=run_ids[first])
    sentences = Sentence.filter(document_id=document_id, generation=generation, position__lt=end)
    await outdated.filter(sentence_id__in=Subquery(sentences.values("id"))).update(outdated=False)
    run = await change.create(
        GraphRun,
        "Words of its sentences were corrected.",
        automatic=True,
        document_id=document_id,
        generation=generation,
        generator=earlier.generator,
        model=earlier.model,
        self_driven=True,
        requested_by=SYSTEM_ACTOR,
        next_position=first,
        end_position=end,
        total=end - first,
        estimate=asdict(Estimate(end - first, 0)),
    )
    change.link(Document(id=document_id), Relation.ANALYSED, run)
    await queue_next_step(change, run)


async def queue_next_step(change: Change, run: GraphRun) -> None:
    """Queue the step that advances an automatic run. Do nothing if the run is manual or not in progress."""
    if run.self_driven and run.state is GraphStatus.IN_PROGRESS:
        step = Step.ADVANCE_GRAPH if run.generator is Generator.LLM else Step.PARSE_SENTENCES
        await change.enqueue(step, run)


async def pause(change: Change, run: GraphRun, reason: str, waiting_for: str | None = None) -> None:
    """Pause a run and release its slots. LLM calls in flight finish, and their answers are kept.

    `waiting_for` is given when the run pauses itself. Such a run resumes automatically; one that a person
    paused does not.
    """
    # A person is pausing a run that had paused itself, so it must not resume automatically.
    if run.state is GraphStatus.PAUSED:
        await change.update(run, waiting_for=None)
        change.note(run, "HELD", reason)
        return
    await change.move(run, GraphStatus.PAUSED, reason, waiting_for=waiting_for)
    await slots.release(change, run_id=run.id)


async def resume(change: Change, run: GraphRun, reason: str) -> None:
    """Put a paused run back in progress, and wake its parked work."""
    await change.move(run, GraphStatus.IN_PROGRESS, reason, waiting_for=None)
    await work.wake_rows(_work_of(run), change.now)
    await queue_next_step(change, run)


async def resume_waiting(change: Change) -> None:
    """Resume the corpus's graph runs that paused themselves.

    Call this when the corpus's budget or its rules for outside models change.
    """
    for run in await under_way(corpus_id=change.corpus.id, waiting_for__isnull=False):
        await resume(change, run, "The corpus's rules for models have changed.")


async def cancel(change: Change, run: GraphRun, reason: str) -> None:
    """Cancel a run and fail its unfinished sentences. Its completed sentences stay in the graph."""
    await change.cancel_work(_work_of(run))
    unfinished, cause = Analysis.filter(run_id=run.id, state__in=_UNFINISHED), "Its run was cancelled."
    await _fail_phases(change, unfinished, cause)
    for analysis in await unfinished:
        await change.move(
            analysis, AnalysisStatus.FAILED, cause, automatic=True, failure=cause, ended_at=change.now
        )
    await slots.release(change, run_id=run.id)
    await change.move(run, GraphStatus.CANCELLED, reason, ended_at=change.now, waiting_for=None)


async def fail_sentences(change: Change, run: GraphRun, analyses: QuerySet[Analysis], cause: str) -> None:
    """Fail those of the analyses that a run has not finished, and let it go on with its other sentences."""
    unfinished = analyses.filter(run_id=run.id, state__in=_UNFINISHED)
    phases = PhaseResult.filter(analysis_id__in=Subquery(unfinished.values("id")))
    variations = Variation.filter(phase_id__in=Subquery(phases.values("id")))
    await change.cancel_work(_work_of(run).filter(entity_id__in=Subquery(variations.values("id"))))
    await _fail_phases(change, unfinished, cause)
    for analysis in await unfinished:
        await fail_analysis(change, run, analysis, cause)
    await end_if_done(change, run)
    await queue_next_step(change, run)


async def _fail_phases(change: Change, unfinished: QuerySet[Analysis], cause: str) -> None:
    """Fail the phases and the variations that these analyses have in progress."""
    phases = PhaseResult.filter(
        analysis_id__in=Subquery(unfinished.values("id")), state=PhaseStatus.IN_PROGRESS
    )
    busy = (VariationStatus.PENDING, VariationStatus.GENERATING)
    for variation in await Variation.filter(phase_id__in=Subquery(phases.values("id")), state__in=busy):
        await finish_variation(change, variation, cause)
    for phase in await phases:
        await change.move(phase, PhaseStatus.FAILED, cause, automatic=True, ended_at=change.now)


async def _create_next_analysis(
    change: Change, phases: Sequence[Phase[Any]], run: GraphRun
) -> Analysis | None:
    """Create a PENDING analysis for the run's next sentence. Return None if no sentence is left."""
    if run.next_position >= run.end_position:
        return None
    owner: dict[str, Any] = {"document_id": run.document_id, "generation": run.generation}
    sentence = await Sentence.get(**owner, position=run.next_position)
    key = reuse_key(phases, run.generator, run.model, sentence.text)
    analysis = await change.create(
        Analysis, automatic=True, **owner, run_id=run.id, sentence_id=sentence.id, key=key
    )
    change.link(run, Relation.TRIED, analysis)
    change.link(sentence, Relation.ANALYSED, analysis)
    await change.update(run, next_position=run.next_position + 1)
    return analysis


async def _reuse_or_defer(change: Change, run: GraphRun, analysis: Analysis) -> bool:
    """Avoid analysing the same text twice. Return True if the caller should skip this analysis.

    If the corpus has a completed analysis of the same text, its results are copied, which completes this one.
    If such an analysis is still in progress, this one stays PENDING, to reuse the results later.
    """
    alike = Analysis.filter(corpus_id=run.corpus_id, key=analysis.key)
    if (source := await alike.filter(state=AnalysisStatus.COMPLETE).order_by("seq").first()) is None:
        return await alike.filter(held_until__gt=change.now).exists()
    copied: dict[str, Any] = {
        "results": source.results,
        "verified": source.verified,
        "reused_from_id": source.id,
    }
    reason = "The same words have been analysed before."
    await change.move(
        analysis, AnalysisStatus.COMPLETE, reason, automatic=True, **copied, ended_at=change.now
    )
    change.link(source, Relation.REUSED, analysis)
    await facts.store_findings(change, analysis, await Sentence.get(id=analysis.sentence_id))
    await change.update(run, completed=run.completed + 1, reused=run.reused + 1)
    return True


async def _start_analysis(change: Change, services: Services, analysis: Analysis, holds_slot: bool) -> None:
    """Start a PENDING analysis, or continue an interrupted one. With `holds_slot`, lease a slot to it."""
    held_until = change.now + slots.LEASE if holds_slot else None
    if analysis.state is AnalysisStatus.IN_PROGRESS:  # It lost its slot, and continues where it stopped.
        await change.update(analysis, held_until=held_until)
        return
    columns: dict[str, Any] = {
        "phase": services.phases[0].name,
        "settings": asdict(await slots.rules()),
        "started_at": change.now,
    }
    await change.move(analysis, AnalysisStatus.IN_PROGRESS, held_until=held_until, **columns)


def _work_of(run: GraphRun) -> QuerySet[Work]:
    """Select a run's work rows. They are found by document, since a document has one active run at a time."""
    return Work.filter(document_id=run.document_id, step__in=GRAPH_STEPS)
