"""The queries for documents and jobs."""

from __future__ import annotations

import strawberry

from domain.access.roles import DEFAULT_CORPUS
from graphql_schema.core.connections import After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.filters import TimeOrder, TimeOrderArg
from graphql_schema.core.views import CorpusName, Id, parse_id, resolver
from graphql_schema.documents.filters import (
    DocumentFilterArg,
    DocumentOrder,
    DocumentOrderArg,
    JobFilterArg,
    document_listing,
)
from graphql_schema.documents.jobs import IngestionJob
from graphql_schema.documents.types import Document
from storage import models


@strawberry.type
class DocumentQueries:
    @resolver("The document with this id.")
    async def document(self, info: Info, id: Id) -> Document | None:
        return await Document.find(info, parse_id(id))

    @resolver("A corpus's documents.")
    async def documents(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: DocumentFilterArg = None,
        order_by: DocumentOrderArg = DocumentOrder.OLDEST,
    ) -> Connection[Document]:
        listed = document_listing(filter, order_by)
        return await paginate(info, Document, listed, await info.context.corpus_id(corpus), first, after)


@strawberry.type
class JobQueries:
    @resolver("The ingestion job with this id.")
    async def job(self, info: Info, id: Id) -> IngestionJob | None:
        return await IngestionJob.find(info, parse_id(id))

    @resolver("A corpus's ingestion jobs, oldest first.")
    async def jobs(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: JobFilterArg = None,
        order_by: TimeOrderArg = TimeOrder.OLDEST,
    ) -> Connection[IngestionJob]:
        listed = listing(models.Job, "corpus_id", order_by.on("seq"), state__in=filter and filter.statuses)
        return await paginate(info, IngestionJob, listed, await info.context.corpus_id(corpus), first, after)
