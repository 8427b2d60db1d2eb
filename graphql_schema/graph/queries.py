"""The queries for the knowledge graph: its entities and events, its export, settings and estimates."""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

import strawberry

from actors.graph import export, planning, slots
from domain.access.roles import DEFAULT_CORPUS
from domain.graph.export import GraphFormat
from graphql_schema.core.connections import After, Connection, First, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.filters import filter_id
from graphql_schema.core.views import CorpusName, Id, IncludeUnverified, parse_id, resolver
from graphql_schema.documents.passages import Sentence
from graphql_schema.graph.analyses import GraphEstimate, Variation
from graphql_schema.graph.facts import (
    Entity,
    Event,
    EventFilter,
    EventFilterArg,
    fact_listing,
    normalise_term,
)
from graphql_schema.graph.types import (
    ChosenGenerator,
    ClaimsOnly,
    DocumentId,
    FirstPage,
    GraphSettings,
    LastPage,
)
from storage import models
from storage.queries import graph

OnlyDocument = Annotated[strawberry.ID | None, strawberry.argument("Only results from this document.")]


@strawberry.type
class FactQueries:
    @resolver(
        "The events in a corpus's knowledge graph, by document and in text order. To find what acts on a "
        "valve, filter on the entity `valve` in the role KARMA."
    )
    async def events(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: EventFilterArg = None,
    ) -> Connection[Event]:
        listed = (filter or EventFilter()).listing("corpus_id")
        return await paginate(info, Event, listed, await info.context.corpus_id(corpus), first, after)

    @resolver("The entities in a corpus's knowledge graph, by document and in order of first mention.")
    async def entities(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        called: Annotated[
            str | None,
            strawberry.argument("Only entities with this name or numeral: `valve`, `valve 104` or `104`."),
        ] = None,
        document_id: OnlyDocument = None,
        include_unverified: IncludeUnverified = False,
    ) -> Connection[Entity]:
        conditions = graph.EntityConditions(include_unverified, normalise_term(called))
        listed = fact_listing(models.GraphEntity, "corpus_id", conditions, document_id=filter_id(document_id))
        return await paginate(info, Entity, listed, await info.context.corpus_id(corpus), first, after)

    @resolver("The knowledge graph of a corpus or of one document, as the text of a file.")
    async def graph_export(
        self,
        info: Info,
        format: Annotated[GraphFormat, strawberry.argument("The export's format.")] = GraphFormat.GRAPHML,
        corpus: CorpusName = DEFAULT_CORPUS,
        document_id: OnlyDocument = None,
        include_unverified: IncludeUnverified = False,
    ) -> str | None:
        document = None if document_id is None else await models.Document.with_corpus(parse_id(document_id))
        found = document.corpus if document else await info.context.corpus(corpus)
        if found is None:
            return None
        return await export.export(
            info.context.services, found, document, format, unverified=include_unverified
        )


@strawberry.type
class GraphRunQueries:
    @resolver("The variation with this id.")
    async def variation(self, info: Info, id: Id) -> Variation | None:
        return await Variation.find(info, parse_id(id))

    @resolver("The sentence with this id, with its analysis and its events.")
    async def sentence(self, info: Info, id: Id) -> Sentence | None:
        return await Sentence.find(info, parse_id(id))


@strawberry.type
class GraphPlanQueries:
    @resolver("The settings of sentence analysis, which apply to all corpora.")
    async def graph_settings(self) -> GraphSettings:
        return GraphSettings(**asdict(await slots.rules()))

    @resolver("An estimate of the calls, tokens and cost of `buildGraph`, without starting it.")
    async def graph_estimate(
        self,
        info: Info,
        id: DocumentId,
        generator: ChosenGenerator = None,
        first_page: FirstPage = None,
        last_page: LastPage = None,
        claims_only: ClaimsOnly = False,
    ) -> GraphEstimate:
        document = await models.Document.with_corpus(parse_id(id))
        request = planning.GraphRequest(generator, first_page, last_page, claims_only)
        plan = await planning.plan(info.context.services, document, request)
        return GraphEstimate(**asdict(plan.estimate))
