"""The graph's fields on documents and sentences, and what its queries and mutations share."""

from __future__ import annotations

from typing import Annotated

import strawberry

from domain.graph.findings import Generator
from domain.graph.states import AnalysisStatus, GraphStatus
from graphql_schema.core.connections import latest
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import Unverified, resolver
from graphql_schema.documents.passages import Sentence
from graphql_schema.documents.types import Document
from graphql_schema.graph import facts
from graphql_schema.graph.analyses import Analysis, GraphRun
from graphql_schema.graph.facts import Event, Mention
from storage import models
from storage.queries import graph

DocumentId = Annotated[strawberry.ID, strawberry.argument("The document's.")]
ChosenGenerator = Annotated[
    Generator | None,
    strawberry.argument("By default the language model if one may be used, else the parser."),
]
FirstPage = Annotated[int | None, strawberry.argument("Only sentences that start on this page or later.")]
LastPage = Annotated[int | None, strawberry.argument("Only sentences that start on this page or earlier.")]
ClaimsOnly = Annotated[bool, strawberry.argument("Only a patent's claims.")]


@strawberry.type(
    description="The settings of GSSR. They hold for every corpus, from a sentence's start to its end."
)
class GraphSettings:
    max_concurrent_sentences: int = strawberry.field(
        description="In progress at once, in all corpora together."
    )
    variations_per_phase: int = strawberry.field(description="In each round.")
    max_refinement_attempts: int = strawberry.field(description="For each variation.")
    scorer_score_threshold: float = strawberry.field(description="The best mean score must reach this.")
    fidelity_score_threshold: float = strawberry.field(description="Below this, a variation is refined.")
    max_regeneration_attempts: int = strawberry.field(
        description="Further rounds, when the scores are too low."
    )


@extend(Document, after="sentences")
class DocumentGraph(Document):
    @resolver("The latest run to build its knowledge graph.")
    async def graph(self, info: Info) -> GraphRun | None:
        return await _latest_run(info, self.row)

    @resolver("That of its latest run, or NOT_STARTED.")
    async def graph_status(self, info: Info) -> GraphStatus:
        run = await _latest_run(info, self.row)
        return run.status if run else GraphStatus.NOT_STARTED


@extend(Sentence, after="block")
class SentenceGraph(Sentence):
    @resolver("The actions that it states, in order. Empty until its graph is built.")
    async def events(self, info: Info, include_unverified: Unverified = False) -> list[Event]:
        listed = facts.fact_listing(models.Event, "sentence_id", graph.Facts(include_unverified))
        return [facts.Event.of(row) for row in await info.context.load.rows(listed, self.row.id)]

    @resolver("The entities that it names, in order.")
    async def mentions(self, info: Info, include_unverified: Unverified = False) -> list[Mention]:
        listed = facts.fact_listing(models.Mention, "sentence_id", graph.Facts(include_unverified))
        return [facts.Mention.of(row) for row in await info.context.load.rows(listed, self.row.id)]

    @resolver("Its latest, with every variation and score. Null until a run comes to it.")
    async def analysis(self, info: Info) -> Analysis | None:
        return await _latest_analysis(info, self.row)

    @resolver("That of its latest analysis, or PENDING.")
    async def graph_status(self, info: Info) -> AnalysisStatus:
        analysis = await _latest_analysis(info, self.row)
        return analysis.status if analysis else AnalysisStatus.PENDING


async def _latest_run(info: Info, document: models.Document) -> GraphRun | None:
    return await latest(info, GraphRun, "document_id", document.id, generation=document.generation)


async def _latest_analysis(info: Info, sentence: models.Sentence) -> Analysis | None:
    return await latest(info, Analysis, "sentence_id", sentence.id)
