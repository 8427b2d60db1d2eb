"""The queries for the knowledge graph."""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

import strawberry

from actors.graph import export, planning, slots
from domain.access.roles import DEFAULT_CORPUS
from domain.graph.export import GraphFormat
from graphql_schema.core.connections import After, Connection, First, page
from graphql_schema.core.context import Info
from graphql_schema.core.filters import as_uuid
from graphql_schema.core.views import CorpusName, Id, Unverified, parse_id, resolver
from graphql_schema.documents.passages import Sentence
from graphql_schema.graph.analyses import GraphEstimate, Variation
from graphql_schema.graph.facts import Entity, Event, EventFilter, Events, checked_words, fact_listing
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


@strawberry.type
class GraphRunQueries:
    @resolver("One variation.")
    async def variation(self, info: Info, id: Id) -> Variation | None:
        return await Variation.find(info, parse_id(id))

    @resolver("One sentence, with its analysis and its events.")
    async def sentence(self, info: Info, id: Id) -> Sentence | None:
        return await Sentence.find(info, parse_id(id))


@strawberry.type
class GraphPlanQueries:
    @resolver("The settings of GSSR.")
    async def graph_settings(self) -> GraphSettings:
        return GraphSettings(**asdict(await slots.rules()))

    @resolver("What `buildGraph` would take, without starting it.")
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
        wish = planning.GraphRequest(generator, first_page, last_page, claims_only)
        plan = await planning.plan(info.context.services, document, wish)
        return GraphEstimate(**asdict(plan.estimate))


OnlyDocument = Annotated[strawberry.ID | None, strawberry.argument("Only this document's.")]


@strawberry.type
class FactQueries:
    @resolver("A corpus's events, by document and in order. What acts on the valve has it as its KARMA.")
    async def events(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: Events = None,
    ) -> Connection[Event]:
        listed = (filter or EventFilter()).listing("corpus_id")
        return await page(info, Event, listed, await info.context.corpus_id(corpus), first, after)

    @resolver("A corpus's entities, by document and as they are first named.")
    async def entities(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        called: Annotated[str | None, strawberry.argument("Such as `valve`, `valve 104` or `104`.")] = None,
        document_id: OnlyDocument = None,
        include_unverified: Unverified = False,
    ) -> Connection[Entity]:
        which = graph.Entities(include_unverified, checked_words(called))
        listed = fact_listing(models.GraphEntity, "corpus_id", which, document_id=as_uuid(document_id))
        return await page(info, Entity, listed, await info.context.corpus_id(corpus), first, after)

    @resolver("A corpus's graph or a document's, as the text of a file.")
    async def graph_export(
        self,
        info: Info,
        format: Annotated[GraphFormat, strawberry.argument("The file's format.")] = GraphFormat.GRAPHML,
        corpus: CorpusName = DEFAULT_CORPUS,
        document_id: OnlyDocument = None,
        include_unverified: Unverified = False,
    ) -> str | None:
        document = None if document_id is None else await models.Document.with_corpus(parse_id(document_id))
        found = document.corpus if document else await info.context.corpus(corpus)
        if found is None:
            return None
        return await export.export(
            info.context.services, found, document, format, unverified=include_unverified
        )
