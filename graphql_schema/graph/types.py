"""The graph's fields on `Document` and `Sentence`, and the settings and arguments that operations share."""

from __future__ import annotations

from typing import Annotated

import strawberry

from domain.graph.findings import Generator
from domain.graph.states import AnalysisStatus, GraphStatus
from graphql_schema.core.connections import find_latest
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import IncludeUnverified, resolver
from graphql_schema.documents.passages import Sentence
from graphql_schema.documents.types import Document
from graphql_schema.graph.analyses import Analysis, GraphRun
from graphql_schema.graph.facts import Event, Mention, fact_listing
from storage import models
from storage.queries import graph

DocumentId = Annotated[strawberry.ID, strawberry.argument("The document's id.")]
ChosenGenerator = Annotated[
    Generator | None,
    strawberry.argument(
        "What analyses the sentences. By default the language model if one may be used, else the parser."
    ),
]
FirstPage = Annotated[int | None, strawberry.argument("Only sentences that start on this page or later.")]
LastPage = Annotated[int | None, strawberry.argument("Only sentences that start on this page or earlier.")]
ClaimsOnly = Annotated[bool, strawberry.argument("Whether to analyse only a patent's claims.")]


@strawberry.type(
    description="The settings of sentence analysis by GSSR (generate, score, select, retry). They apply to "
    "every corpus, and a sentence keeps those that it started with."
)
class GraphSettings:
    max_concurrent_sentences: int = strawberry.field(
        description="The limit on sentences in progress at once, in all corpora together."
    )
    variations_per_phase: int = strawberry.field(
        description="The number of variations in each round of a phase."
    )
    max_refinement_attempts: int = strawberry.field(description="The limit on refinements of each variation.")
    scorer_score_threshold: float = strawberry.field(
        description="The mean score, out of 100, that the best variation must reach."
    )
    fidelity_score_threshold: float = strawberry.field(
        description="The fidelity, from 0 to 1, below which a variation is refined."
    )
    max_regeneration_attempts: int = strawberry.field(
        description="The limit on extra rounds of variations when the scores are too low."
    )


@extend(Document, after="sentences")
class DocumentGraph(Document):
    @resolver("The latest run that builds the document's knowledge graph, if any.")
    async def graph(self, info: Info) -> GraphRun | None:
        return await _latest_run(info, self.row)

    @resolver("The status of the document's latest graph run, or NOT_STARTED if it has none.")
    async def graph_status(self, info: Info) -> GraphStatus:
        run = await _latest_run(info, self.row)
        return run.status if run else GraphStatus.NOT_STARTED


@extend(Sentence, after="block")
class SentenceGraph(Sentence):
    @resolver("The events that the sentence states, in order. Empty until it has been analysed.")
    async def events(self, info: Info, include_unverified: IncludeUnverified = False) -> list[Event]:
        listed = fact_listing(models.Event, "sentence_id", graph.FactConditions(include_unverified))
        return [Event.of(row) for row in await info.context.load.rows(listed, self.row.id)]

    @resolver("The sentence's mentions of entities, in order.")
    async def mentions(self, info: Info, include_unverified: IncludeUnverified = False) -> list[Mention]:
        listed = fact_listing(models.Mention, "sentence_id", graph.FactConditions(include_unverified))
        return [Mention.of(row) for row in await info.context.load.rows(listed, self.row.id)]

    @resolver("The sentence's latest analysis, with every variation and score. Null until a run reaches it.")
    async def analysis(self, info: Info) -> Analysis | None:
        return await _latest_analysis(info, self.row)

    @resolver("The status of the sentence's latest analysis, or PENDING if it has none.")
    async def graph_status(self, info: Info) -> AnalysisStatus:
        analysis = await _latest_analysis(info, self.row)
        return analysis.status if analysis else AnalysisStatus.PENDING


async def _latest_run(info: Info, document: models.Document) -> GraphRun | None:
    return await find_latest(info, GraphRun, "document_id", document.id, generation=document.generation)


async def _latest_analysis(info: Info, sentence: models.Sentence) -> Analysis | None:
    return await find_latest(info, Analysis, "sentence_id", sentence.id)
