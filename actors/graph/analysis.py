"""Takes one sentence through the phases of its analysis.

It advances by moves: single actions such as starting a phase or generating a candidate answer (a variation).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from actors.graph import facts, slots
from domain.audit.events import Relation
from domain.errors import ErrorCode, Refusal
from domain.graph.findings import Generator
from domain.graph.gssr import SCORER_TEMPERATURES, Contest, GraphAction, Move
from domain.graph.phases import CheckedReply, EarlierFindings, Phase
from domain.graph.states import GRAPH_UNDER_WAY, AnalysisStatus, PhaseStatus, VariationStatus
from domain.work import Step
from storage.ledger.change import Change
from storage.models import Analysis, GraphRun, PhaseResult, Sentence, Variation
from storage.models.graph import decode_findings, encode_findings


@dataclass
class SentenceProgress:
    """The state of one sentence's analysis: its current phase and that phase's candidate answers."""

    phases: Sequence[Phase[Any]]
    run: GraphRun
    analysis: Analysis
    sentence: Sentence
    phase: PhaseResult | None
    variations: list[Variation]

    @classmethod
    async def of(cls, phases: Sequence[Phase[Any]], analysis: Analysis, run: GraphRun | None = None) -> Self:
        """Load the progress of an analysis.

        Pass `run` if it is already loaded, so that later updates to it are made on the caller's object.
        """
        phase = await PhaseResult.get_or_none(analysis_id=analysis.id, name=analysis.phase or "")
        return cls(
            phases,
            run or await GraphRun.get(id=analysis.run_id),
            analysis,
            await Sentence.get(id=analysis.sentence_id),
            phase,
            await Variation.filter(phase_id=phase.id).order_by("seq") if phase else [],
        )

    @property
    def definition(self) -> Phase[Any]:
        """The definition of the current phase, which holds its prompt and validates the replies."""
        return next(each for each in self.phases if each.name == self.analysis.phase)

    @property
    def earlier(self) -> EarlierFindings:
        """The findings of the completed phases, by phase name."""
        results = self.analysis.results
        return {
            each.name: decode_findings(results[each.name]) for each in self.phases if each.name in results
        }

    @property
    def contest(self) -> Contest[Variation]:
        """The `Contest` that compares this phase's variations, to choose the next move and the winner."""
        return contest_of(self.run, self.analysis, self.phase, self.variations)

    def moves(self) -> list[Move]:
        """Return the moves that are allowed now, such as START_PHASE. An automatic run picks the first."""
        if self.analysis.state is not AnalysisStatus.IN_PROGRESS or self.run.state not in GRAPH_UNDER_WAY:
            return []
        if self.phase is None:
            return [Move(GraphAction.START_PHASE)]
        if self.phase.state is PhaseStatus.IN_PROGRESS:
            return self.contest.moves()
        return [Move(GraphAction.NEXT_PHASE if self._next_phase_name() else GraphAction.COMPLETE_SENTENCE)]

    async def make_move(self, change: Change, move: Move, *, answered_by_caller: bool = False) -> None:
        """Advance the analysis by one move, such as START_PHASE. Refuse a move that is not allowed now.

        With `answered_by_caller`, no step is queued for a new variation: the caller supplies its result.
        """
        if move not in (allowed := self.moves()):
            raise Refusal(ErrorCode.CONFLICT, self._refusal_message(move, allowed))
        match move.action:
            case GraphAction.START_PHASE:
                await self._start_phase(change)
            case GraphAction.GENERATE_VARIATION | GraphAction.REFINE_VARIATION:
                await self._add_variation(change, move, answered_by_caller)
            case GraphAction.CHECK_CONSENSUS:
                await self._check_consensus(change)
            case GraphAction.RUN_SCORER:
                await self._queue_scoring(change)
            case GraphAction.COMPLETE_PHASE:
                await self._complete_phase(change)
            case GraphAction.NEXT_PHASE:
                await change.update(self.analysis, phase=self._next_phase_name())
                self.phase, self.variations = None, []
            case _:
                await self._complete_sentence(change)

    def _next_phase_name(self) -> str | None:
        return next((each.name for each in self.phases if each.name not in self.analysis.results), None)

    def _refusal_message(self, move: Move, allowed: list[Move]) -> str:
        def label(one: Move) -> str:
            return f"{one.action} {one.number}" if one.number else one.action

        if self.analysis.state is not AnalysisStatus.IN_PROGRESS:
            return f"The sentence is {self.analysis.state}, and {move.action} needs it to be IN_PROGRESS."
        options = ", ".join(map(label, allowed)) or "nothing, until the generator or the scorer has answered"
        return f"{label(move)} is not allowed in the phase {self.analysis.phase} now. Allowed: {options}."

    async def _start_phase(self, change: Change) -> None:
        owner: dict[str, Any] = {"document_id": self.run.document_id, "generation": self.run.generation}
        self.phase = await change.create(
            PhaseResult, **owner, analysis_id=self.analysis.id, name=self.analysis.phase
        )
        change.link(self.analysis, Relation.TRIED, self.phase)

    async def _add_variation(self, change: Change, move: Move, answered_by_caller: bool) -> None:
        """Create a variation, or a refinement of one, and queue the step that generates its answer.

        No step is queued with `answered_by_caller`. If the existing variations have already been checked for
        consensus, the new one starts the next round.
        """
        assert self.phase
        contest, is_regeneration = self.contest, self.phase.consensus is not None
        parent = contest.latest()[move.number or 0] if move.action is GraphAction.REFINE_VARIATION else None
        if is_regeneration:
            await change.update(self.phase, consensus=None)
        variation = await change.create(
            Variation,
            document_id=self.run.document_id,
            generation=self.run.generation,
            phase_id=self.phase.id,
            round=contest.round + is_regeneration,
            number=move.number,
            attempt=parent.attempt + 1 if parent else 0,
            parent_id=parent.id if parent else None,
        )
        self.variations.append(variation)
        change.link(self.phase, Relation.TRIED, variation)
        if parent:
            change.link(parent, Relation.DERIVED_FROM, variation)
        if not answered_by_caller:
            step = Step.GENERATE if self.run.generator is Generator.LLM else Step.PARSE_VARIATION
            await change.enqueue(step, variation)

    async def _check_consensus(self, change: Change) -> None:
        assert self.phase
        await change.update(self.phase, consensus=self.contest.agree())
        change.note(self.phase, "CONSENSUS_CHECKED", None, consensus=self.phase.consensus)

    async def _queue_scoring(self, change: Change) -> None:
        """Queue a SCORE step for each distinct candidate variation, at each of the scorer's temperatures."""
        assert self.phase
        candidates = self.contest.to_score()
        change.note(self.phase, "SCORER_ASKED", None, variations=[each.number for each in candidates])
        for variation in candidates:
            await change.update(variation, marks=[None] * len(SCORER_TEMPERATURES))
            for at in range(len(SCORER_TEMPERATURES)):
                await change.enqueue(Step.SCORE, variation, at)

    async def _complete_phase(self, change: Change) -> None:
        """Keep the winning variation's findings, or fail the sentence if no reply could be parsed."""
        assert self.phase
        if (best := self.contest.winner()) is None:
            cause = (
                f"No reply in the phase {self.phase.name} could be read: {self.variations[-1].feedback[0]}"
            )
            await change.move(self.phase, PhaseStatus.FAILED, cause, ended_at=change.now)
            await fail_analysis(change, self.run, self.analysis, cause)
            return
        verified = self.contest.is_verified(best)
        detail = {
            "round": best.round,
            "variation": best.number,
            "refinement": best.attempt,
            "verified": verified,
        }
        await change.move(
            self.phase,
            PhaseStatus.COMPLETE,
            None,
            detail,
            best_id=best.id,
            verified=verified,
            ended_at=change.now,
        )
        await change.update(
            self.analysis,
            results=self.analysis.results | {self.phase.name: best.found},
            verified=verified and (self.analysis.verified or not self.analysis.results),
        )

    async def _complete_sentence(self, change: Change) -> None:
        """Mark the analysis COMPLETE, add its findings to the graph, and release its slot."""
        await change.move(self.analysis, AnalysisStatus.COMPLETE, phase=None, ended_at=change.now)
        await facts.store_findings(change, self.analysis, self.sentence)
        await change.update(self.run, completed=self.run.completed + 1)
        await slots.release(change, id=self.analysis.id)


def contest_of(
    run: GraphRun, analysis: Analysis, phase: PhaseResult | None, variations: Sequence[Variation]
) -> Contest[Variation]:
    """Return the `Contest` that compares a phase's variations and picks the best.

    It uses the settings that were in force when the analysis started. A parser run gets only one variation.
    """
    rules = analysis.rules
    if run.generator is Generator.PARSER:  # The parser is deterministic, so one variation is enough.
        rules = replace(rules, variations_per_phase=1, max_refinement_attempts=0, max_regeneration_attempts=0)
    return Contest(rules, variations, phase.consensus if phase else None)


async def finish_variation(
    change: Change, variation: Variation, checked: CheckedReply | str, **values: Any
) -> None:
    """Store a variation's validated findings and mark it COMPLETED. If `checked` is a message, fail it."""
    if isinstance(checked, str):
        await change.move(
            variation, VariationStatus.FAILED, checked, automatic=True, feedback=[checked], **values
        )
        return
    results = {
        "found": encode_findings(checked.findings),
        "fidelity": checked.fidelity,
        "feedback": list(checked.feedback),
    }
    detail = {"fidelity": checked.fidelity, "findings": len(checked.findings)}
    await change.move(variation, VariationStatus.COMPLETED, None, detail, automatic=True, **results, **values)


async def fail_analysis(change: Change, run: GraphRun, analysis: Analysis, cause: str) -> None:
    """Mark a sentence's analysis FAILED, count the failure in its run, and release its slot."""
    await change.move(analysis, AnalysisStatus.FAILED, cause, failure=cause, ended_at=change.now)
    await change.update(run, failed=run.failed + 1)
    await slots.release(change, id=analysis.id)
