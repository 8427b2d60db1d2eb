"""How the graph came to be, at four levels: a document's run, a sentence, a phase and a variation."""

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
from graphql_schema.core.connections import OLDEST_FIRST, After, Connection, First, listing, page
from graphql_schema.core.context import Info
from graphql_schema.core.views import Long, column, optional, resolver
from graphql_schema.documents.passages import Sentence
from graphql_schema.documents.types import Document
from graphql_schema.llm.types import ModelRequest
from storage import models
from storage.models.graph import Stored, findings_in
from storage.queries.paging import Order


@strawberry.type(description="Words that were found in a sentence.")
class Finding:
    text: str = strawberry.field(description="As they stand there.")
    start: int = strawberry.field(description="Their offset in the sentence, in Unicode code points.")
    end: int = strawberry.field(description="The offset just past their end.")
    label: str | None = strawberry.field(description="For a role, its kāraka.")
    lemma: str | None = strawberry.field(description="For a verb, its dictionary form.")
    negated: bool = strawberry.field(description="For a verb, whether it is negated.")
    verb: int | None = strawberry.field(description="For a role, the offset of its verb.")


def _findings(rows: Stored | None) -> list[Finding] | None:
    return None if rows is None else [Finding(**asdict(each)) for each in findings_in(rows)]


@strawberry.type(description="A step that may be taken now.")
class GraphMove:
    action: GraphAction = strawberry.field(description="Which. The mutation has the same name.")
    phase: str | None = optional("In which phase.")
    number: int | None = optional("The variation to generate or refine.")
    variation_id: strawberry.ID | None = optional("The variation to refine.")


def moves_of(run: models.GraphRun, standing: SentenceProgress | None) -> list[GraphMove]:
    """With no sentence in progress, the next one may be taken."""
    if run.self_driven or run.state is not GraphStatus.IN_PROGRESS:
        return []
    if standing is None or standing.analysis.state is not AnalysisStatus.IN_PROGRESS:
        return [GraphMove(action=GraphAction.NEXT_SENTENCE)]
    tries, moves = standing.contest.latest(), []
    for action, number in standing.moves():
        move = GraphMove(action=action, phase=standing.analysis.phase, number=number)
        if action is GraphAction.REFINE_VARIATION:
            move.variation_id = strawberry.ID(str(tries[number or 0].id))
        moves.append(move)
    return moves


@strawberry.type(description="What a run will take. Tokens and cost are rough, and for the fewest calls.")
class GraphEstimate:
    sentences: int = strawberry.field(description="How many there are.")
    reusable: int = strawberry.field(
        description="Those that cost nothing: they are known already, or repeated."
    )
    fewest_calls: Long = strawberry.field(description="If the variations always agree.")
    most_calls: Long = strawberry.field(description="With every refinement, score and regeneration.")
    tokens: Long = strawberry.field(description="Sent and received.")
    cost_usd: float | None = strawberry.field(description="Null for a model whose price is not known.")


@strawberry.type(description="One reply in a phase: a variation, or a refinement of one.")
class Variation(Node):
    model = models.Variation
    row: strawberry.Private[models.Variation]

    status: VariationStatus = column("FAILED if its reply could not be read.", "state")
    round: int = column("0, and one more for each regeneration.")
    number: int = column("From 1, within its round.")
    refinement: int = column("0, and one more for each refinement.", "attempt")
    fidelity: float = column("The share of its items that the sentence bears out.")
    feedback: list[str] = column("What was wrong with it. A refinement is told this.")
    scores: list[int] = column("From the scorer at temperatures 0 and 0.6, or empty. 0 is no answer.")

    @resolver("What the sentence bears out of it. Null if it has no readable reply.")
    def findings(self) -> list[Finding] | None:
        return _findings(self.row.found)

    @resolver("From 0 to 1: 40% its fidelity and 60% its scores, or with none, its fidelity.")
    def combined_score(self) -> float:
        return gssr.combined_score(self.row)

    @resolver("The one that it refines.")
    async def parent(self, info: Info) -> Variation | None:
        return await Variation.find(info, self.row.parent_id)

    @resolver("The call that gave it, with the reply as it came.")
    async def request(self, info: Info) -> ModelRequest | None:
        return await ModelRequest.find(info, self.row.request_id)

    @resolver("Its phase.")
    async def phase(self, info: Info) -> Phase:
        return await Phase.get(info, self.row.phase_id)


@strawberry.type(description="One phase of a sentence's analysis.")
class Phase(Node):
    model = models.PhaseResult
    row: strawberry.Private[models.PhaseResult]

    name: str = column("`entities`, `kriya` or `karaka`.")
    status: PhaseStatus = column("How far it has come.", "state")
    consensus: bool | None = column("Whether its variations agree. Null until that is checked in this round.")
    verified: bool = column("Its best variation is faithful, and was agreed on or scored well.")
    ended_at: datetime | None = column("When it ended.")

    @resolver("All, with refinements and earlier rounds, oldest first.")
    async def variations(self, info: Info) -> list[Variation]:
        return [Variation.of(row) for row in await self._tries(info)]

    @resolver("The one that was selected.")
    async def best(self, info: Info) -> Variation | None:
        return await Variation.find(info, self.row.best_id)

    @resolver("How many calls to a model it has taken, failed ones too.")
    async def calls(self, info: Info) -> int:
        listed = listing(models.ModelRequest, "subject_id", Order(("serial",)))
        return await info.context.load.count(listed, self.row.id)

    @resolver("Of the variations that could be read.")
    async def average_fidelity(self, info: Info) -> float | None:
        return _mean([each.fidelity for each in await self._tries(info) if each.found is not None])

    @resolver("Of all that the scorer gave.")
    async def average_score(self, info: Info) -> float | None:
        return _mean([score for each in await self._tries(info) for score in each.scores])

    @resolver("The sentence's analysis.")
    async def analysis(self, info: Info) -> Analysis:
        return await Analysis.get(info, self.row.analysis_id)

    async def _tries(self, info: Info) -> list[models.Variation]:
        return await info.context.load.rows(listing(models.Variation, "phase_id", OLDEST_FIRST), self.row.id)


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


@strawberry.type(description="Where one phase of a sentence stands, and what it found.")
class PhaseOutcome:
    name: str = strawberry.field(description="The phase's.")
    status: PhaseStatus = strawberry.field(description="How far it has come.")
    findings: list[Finding] | None = strawberry.field(description="Null until it is COMPLETE.")


@strawberry.type(description="The analysis of one sentence in one run.")
class Analysis(Node):
    model = models.Analysis
    row: strawberry.Private[models.Analysis]

    status: AnalysisStatus = column("How far it has come.", "state")
    current_phase: str | None = column("The phase that it is in.", "phase")
    verified: bool = column("Every phase so far is.")
    failure_reason: str | None = column("Why it FAILED.", "failure")
    held_until: datetime | None = column("If nothing is done to it by then, it gives up its slot.")
    started_at: datetime | None = column("Null if it was reused.")
    ended_at: datetime | None = column("When it ended.")

    @resolver("The sentence.")
    async def sentence(self, info: Info) -> Sentence:
        return await Sentence.get(info, self.row.sentence_id)

    @resolver("Its run.")
    async def run(self, info: Info) -> GraphRun:
        return await GraphRun.get(info, self.row.run_id)

    @resolver("The analysis of the same words that it took its results from. That one has the phases.")
    async def reused_from(self, info: Info) -> Analysis | None:
        return await Analysis.find(info, self.row.reused_from_id)

    @resolver("Those that have been started, in order.")
    async def phases(self, info: Info) -> list[Phase]:
        return [Phase.of(row) for row in await self._phases(info)]

    @resolver("For every phase, started or not.")
    async def results(self, info: Info) -> list[PhaseOutcome]:
        results = self.row.results
        started = {row.name: row.state for row in await self._phases(info)}
        statuses = started | dict.fromkeys(results, PhaseStatus.COMPLETE)
        return [
            PhaseOutcome(
                name=name,
                status=statuses.get(name, PhaseStatus.NOT_STARTED),
                findings=_findings(results.get(name)),
            )
            for name in (each.name for each in info.context.services.phases)
        ]

    @resolver("What a client may do to it now. Empty while a model is at work on it.")
    async def next(self, info: Info) -> list[GraphMove]:
        if self.status is not AnalysisStatus.IN_PROGRESS:
            return []
        standing = await SentenceProgress.of(info.context.services.phases, self.row)
        return moves_of(standing.run, standing)

    async def _phases(self, info: Info) -> list[models.PhaseResult]:
        listed = listing(models.PhaseResult, "analysis_id", OLDEST_FIRST)
        return await info.context.load.rows(listed, self.row.id)


@strawberry.type(description="The building of one document's graph, or of some of its pages'.")
class GraphRun(Node):
    model = models.GraphRun
    row: strawberry.Private[models.GraphRun]

    status: GraphStatus = column("COMPLETE even if some sentences failed; FAILED only if all did.", "state")
    version: int = column("Rises with every change.")
    generator: Generator = column("What analyses its sentences.")
    model_name: str = column("The language model, or the parser's.", "model")
    automatic: bool = column("It goes on by itself, and not step by step.", "self_driven")
    requested_by: str = column("Who started it.")
    sentences_total: int = column("How many it covers.", "total")
    sentences_completed: int = column("With those that were reused.", "completed")
    sentences_failed: int = column("Those for which no reply could be read.", "failed")
    sentences_reused: int = column("Those that cost nothing.", "reused")
    waiting_for: str | None = column("Why it has paused by itself, such as for a budget.")
    started_at: datetime = column("When it was started.", "created_at")
    ended_at: datetime | None = column("When it ended.")

    @resolver("Those that are being worked on.")
    async def sentences_in_progress(self, info: Info) -> int:
        listed = listing(models.Analysis, "run_id", OLDEST_FIRST, state=AnalysisStatus.IN_PROGRESS)
        return await info.context.load.count(listed, self.row.id)

    @resolver("Those that have not been begun.")
    async def sentences_pending(self, info: Info) -> int:
        return self.row.total - self.row.completed - self.row.failed - await self.sentences_in_progress(info)

    @resolver("As it was made at the start.")
    def estimate(self) -> GraphEstimate:
        return GraphEstimate(**self.row.estimate)

    @resolver("Its document.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)

    @resolver("Those of the sentences that it has come to, in order.")
    async def analyses(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        statuses: Annotated[list[AnalysisStatus] | None, strawberry.argument("Only with these.")] = None,
    ) -> Connection[Analysis]:
        listed = listing(models.Analysis, "run_id", OLDEST_FIRST, state__in=statuses)
        return await page(info, Analysis, listed, self.row.id, first, after)
