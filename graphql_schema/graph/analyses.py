"""The types that show how a knowledge graph was built.

A `GraphRun` covers a document, and has an `Analysis` for each sentence. An analysis has `Phase`s, and each
phase has `Variation`s, which are its candidate answers.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from statistics import fmean
from typing import Annotated

import strawberry

from actors.graph.analysis import SentenceProgress
from domain.graph import gssr
from domain.graph.findings import Generator
from domain.graph.gssr import GraphAction
from domain.graph.states import AnalysisStatus, GraphStatus, PhaseStatus, VariationStatus
from graphql_schema.audit.nodes import Node
from graphql_schema.core.connections import OLDEST_FIRST, After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.views import Long, column, optional, resolver
from graphql_schema.documents.passages import Sentence
from graphql_schema.documents.types import Document
from graphql_schema.llm.types import ModelRequest
from storage import models
from storage.models.graph import StoredFindings, decode_findings
from storage.queries.paging import Order


@strawberry.type(description="One build of the knowledge graph for a document, or for part of one.")
class GraphRun(Node):
    model = models.GraphRun
    row: strawberry.Private[models.GraphRun]

    status: GraphStatus = column(
        "The run's status. COMPLETE even if some sentences failed; FAILED only if all did.", "state"
    )
    version: int = column("A counter that increases with every change.")
    generator: Generator = column("Whether a language model or the parser analyses the sentences.")
    model_name: str = column("The name of the language model, or of the parser's model.", "model")
    automatic: bool = column(
        "Whether the run proceeds by itself, rather than step by step at a client's request.", "self_driven"
    )
    requested_by: str = column("Who started the run.")
    sentences_total: int = column("The number of sentences that the run covers.", "total")
    sentences_completed: int = column(
        "The number of completed sentences, including reused ones.", "completed"
    )
    sentences_failed: int = column("The number of sentences for which no reply could be parsed.", "failed")
    sentences_reused: int = column(
        "The number of sentences that reused an earlier analysis, at no cost.", "reused"
    )
    waiting_for: str | None = column("What the run waits for after pausing itself, such as a larger budget.")
    started_at: datetime = column("When the run was started.", "created_at")
    ended_at: datetime | None = column("When the run ended.")

    @resolver("The number of sentences that are being analysed.")
    async def sentences_in_progress(self, info: Info) -> int:
        listed = listing(models.Analysis, "run_id", OLDEST_FIRST, state=AnalysisStatus.IN_PROGRESS)
        return await info.context.load.count(listed, self.row.id)

    @resolver("The number of sentences that have not been started.")
    async def sentences_pending(self, info: Info) -> int:
        return self.row.total - self.row.completed - self.row.failed - await self.sentences_in_progress(info)

    @resolver("The estimate that was made when the run started.")
    def estimate(self) -> GraphEstimate:
        return GraphEstimate(**self.row.estimate)

    @resolver("The document whose graph the run builds.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)

    @resolver("The analyses of the sentences that the run has reached, in order.")
    async def analyses(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        statuses: Annotated[
            list[AnalysisStatus] | None, strawberry.argument("Only analyses with one of these statuses.")
        ] = None,
    ) -> Connection[Analysis]:
        listed = listing(models.Analysis, "run_id", OLDEST_FIRST, state__in=statuses)
        return await paginate(info, Analysis, listed, self.row.id, first, after)


@strawberry.type(description="The analysis of one sentence in one run.")
class Analysis(Node):
    model = models.Analysis
    row: strawberry.Private[models.Analysis]

    status: AnalysisStatus = column("The progress of the analysis.", "state")
    current_phase: str | None = column("The name of the phase that the analysis is in.", "phase")
    verified: bool = column("Whether every phase so far is verified.")
    failure_reason: str | None = column("Why the analysis FAILED.", "failure")
    held_until: datetime | None = column(
        "When the analysis loses its slot among `maxConcurrentSentences`, unless a step is taken first."
    )
    started_at: datetime | None = column("When the analysis started. Null if it reused another's results.")
    ended_at: datetime | None = column("When the analysis ended.")

    @resolver("The sentence that is analysed.")
    async def sentence(self, info: Info) -> Sentence:
        return await Sentence.get(info, self.row.sentence_id)

    @resolver("The graph run that the analysis belongs to.")
    async def run(self, info: Info) -> GraphRun:
        return await GraphRun.get(info, self.row.run_id)

    @resolver("The analysis of the same words whose results this one reused. Only that one has `phases`.")
    async def reused_from(self, info: Info) -> Analysis | None:
        return await Analysis.find(info, self.row.reused_from_id)

    @resolver("The phases that have been started, in order.")
    async def phases(self, info: Info) -> list[Phase]:
        return [Phase.of(row) for row in await self._phase_rows(info)]

    @resolver("The status and the findings of every phase, started or not.")
    async def results(self, info: Info) -> list[PhaseOutcome]:
        results = self.row.results
        started = {row.name: row.state for row in await self._phase_rows(info)}
        statuses = started | dict.fromkeys(results, PhaseStatus.COMPLETE)
        return [
            PhaseOutcome(
                name=name,
                status=statuses.get(name, PhaseStatus.NOT_STARTED),
                findings=_findings(results.get(name)),
            )
            for name in (each.name for each in info.context.services.phases)
        ]

    @resolver(
        "The steps that a client may take next on this analysis. Empty while a model call is in progress."
    )
    async def next(self, info: Info) -> list[GraphMove]:
        if self.status is not AnalysisStatus.IN_PROGRESS:
            return []
        progress = await SentenceProgress.of(info.context.services.phases, self.row)
        return allowed_moves(progress.run, progress)

    async def _phase_rows(self, info: Info) -> list[models.PhaseResult]:
        listed = listing(models.PhaseResult, "analysis_id", OLDEST_FIRST)
        return await info.context.load.rows(listed, self.row.id)


@strawberry.type(description="The status and the findings of one phase of a sentence's analysis.")
class PhaseOutcome:
    name: str = strawberry.field(description="The phase's name.")
    status: PhaseStatus = strawberry.field(description="The phase's progress.")
    findings: list[Finding] | None = strawberry.field(
        description="What the phase found. Null until it is COMPLETE."
    )


@strawberry.type(description="One phase of a sentence's analysis.")
class Phase(Node):
    model = models.PhaseResult
    row: strawberry.Private[models.PhaseResult]

    name: str = column("The phase's name: `entities`, `kriya` (verbs) or `karaka` (roles).")
    status: PhaseStatus = column("The phase's progress.", "state")
    consensus: bool | None = column("Whether the variations agree. Null until that is checked in this round.")
    verified: bool = column(
        "Whether the best variation is faithful to the sentence, and was agreed on or scored well."
    )
    ended_at: datetime | None = column("When the phase ended.")

    @resolver("All the phase's variations, including refinements and earlier rounds, oldest first.")
    async def variations(self, info: Info) -> list[Variation]:
        return [Variation.of(row) for row in await self._variation_rows(info)]

    @resolver("The variation that was selected, if any.")
    async def best(self, info: Info) -> Variation | None:
        return await Variation.find(info, self.row.best_id)

    @resolver("The number of model calls that the phase has made, including failed ones.")
    async def calls(self, info: Info) -> int:
        listed = listing(models.ModelRequest, "subject_id", Order(("serial",)))
        return await info.context.load.count(listed, self.row.id)

    @resolver("The mean fidelity of the variations whose reply could be parsed. Null if there are none.")
    async def average_fidelity(self, info: Info) -> float | None:
        return _mean([each.fidelity for each in await self._variation_rows(info) if each.found is not None])

    @resolver("The mean of all the scores given to the variations. Null if there are none.")
    async def average_score(self, info: Info) -> float | None:
        return _mean([score for each in await self._variation_rows(info) for score in each.scores])

    @resolver("The analysis that the phase belongs to.")
    async def analysis(self, info: Info) -> Analysis:
        return await Analysis.get(info, self.row.analysis_id)

    async def _variation_rows(self, info: Info) -> list[models.Variation]:
        return await info.context.load.rows(listing(models.Variation, "phase_id", OLDEST_FIRST), self.row.id)


@strawberry.type(
    description="One candidate answer in a phase of an analysis: a first attempt, or a refinement of one."
)
class Variation(Node):
    model = models.Variation
    row: strawberry.Private[models.Variation]

    status: VariationStatus = column(
        "The variation's status. FAILED if its reply could not be parsed.", "state"
    )
    round: int = column("The round of generation: 0 at first, and one more for each regeneration.")
    number: int = column("The variation's number within its round, from 1.")
    refinement: int = column(
        "The number of refinements that led to this variation: 0 for a first attempt.", "attempt"
    )
    fidelity: float = column("The share of the reply's items that the sentence supports, from 0 to 1.")
    feedback: list[str] = column("What was wrong with the reply. A request for a refinement includes this.")
    scores: list[int] = column(
        "The scorer's marks out of 100, at temperatures 0 and 0.6. Empty if unscored; 0 means no answer."
    )

    @resolver("The reply's items that the sentence supports. Null if there is no readable reply.")
    def findings(self) -> list[Finding] | None:
        return _findings(self.row.found)

    @resolver(
        "A score from 0 to 1: 40% fidelity and 60% the mean of `scores`, or fidelity alone if unscored."
    )
    def combined_score(self) -> float:
        return gssr.combined_score(self.row)

    @resolver("The variation that this one refines, if any.")
    async def parent(self, info: Info) -> Variation | None:
        return await Variation.find(info, self.row.parent_id)

    @resolver("The model request that produced the variation, with the raw reply.")
    async def request(self, info: Info) -> ModelRequest | None:
        return await ModelRequest.find(info, self.row.request_id)

    @resolver("The phase that the variation belongs to.")
    async def phase(self, info: Info) -> Phase:
        return await Phase.get(info, self.row.phase_id)


@strawberry.type(description="A phrase that an analysis found in a sentence: an entity, a verb or a role.")
class Finding:
    text: str = strawberry.field(description="The phrase, exactly as the sentence has it.")
    start: int = strawberry.field(description="The phrase's offset in the sentence, in Unicode code points.")
    end: int = strawberry.field(description="The offset just past the end of the phrase.")
    label: str | None = strawberry.field(
        description="For a role, its kāraka: the part that it plays, such as the doer."
    )
    lemma: str | None = strawberry.field(description="For a verb, its dictionary form.")
    negated: bool = strawberry.field(description="For a verb, whether it is negated.")
    verb: int | None = strawberry.field(description="For a role, the offset of its verb.")


@strawberry.type(
    description="What a graph run will need. Tokens and cost are rough, and assume the fewest calls."
)
class GraphEstimate:
    sentences: int = strawberry.field(description="The number of sentences that the run covers.")
    reusable: int = strawberry.field(
        description="The number of sentences that cost nothing, being repeats or already analysed."
    )
    fewest_calls: Long = strawberry.field(
        description="The number of model calls if the variations always agree."
    )
    most_calls: Long = strawberry.field(
        description="The number of model calls with every possible refinement, score and regeneration."
    )
    tokens: Long = strawberry.field(description="The number of tokens, sent and received together.")
    cost_usd: float | None = strawberry.field(
        description="The cost in US dollars. Null for a model whose price is not known."
    )


@strawberry.type(description="A step that a client may take next in a graph run.")
class GraphMove:
    action: GraphAction = strawberry.field(description="The step to take. Its mutation has the same name.")
    phase: str | None = optional("The phase that the step applies to.")
    number: int | None = optional("The number of the variation to generate or refine.")
    variation_id: strawberry.ID | None = optional("The id of the variation to refine.")


def allowed_moves(run: models.GraphRun, progress: SentenceProgress | None) -> list[GraphMove]:
    """Return the steps that a client may take next in a graph run that it drives step by step.

    The list is empty for an automatic run, or one that is not in progress. With no sentence in progress, the
    only step is to take the next sentence.
    """
    if run.self_driven or run.state is not GraphStatus.IN_PROGRESS:
        return []
    if progress is None or progress.analysis.state is not AnalysisStatus.IN_PROGRESS:
        return [GraphMove(action=GraphAction.NEXT_SENTENCE)]
    variations, moves = progress.contest.latest(), []
    for action, number in progress.moves():
        move = GraphMove(action=action, phase=progress.analysis.phase, number=number)
        if action is GraphAction.REFINE_VARIATION:
            move.variation_id = strawberry.ID(str(variations[number or 0].id))
        moves.append(move)
    return moves


def _findings(rows: StoredFindings | None) -> list[Finding] | None:
    return None if rows is None else [Finding(**asdict(each)) for each in decode_findings(rows)]


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
