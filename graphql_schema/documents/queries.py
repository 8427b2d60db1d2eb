"""The queries for documents and jobs."""

from __future__ import annotations

import strawberry

from domain.access.roles import DEFAULT_CORPUS
from graphql_schema.core.connections import After, Connection, First, listing, page
from graphql_schema.core.context import Info
from graphql_schema.core.filters import ByTime, TimeOrder
from graphql_schema.core.views import CorpusName, Id, parse_id, resolver
from graphql_schema.documents.filters import (
    DocumentOrder,
    DocumentsOrder,
    WhichDocuments,
    WhichJobs,
    document_listing,
)
from graphql_schema.documents.jobs import IngestionJob
from graphql_schema.documents.types import Document
from storage import models


@strawberry.type
class DocumentQueries:
    @resolver("One document.")
    async def document(self, info: Info, id: Id) -> Document | None:
        return await Document.find(info, parse_id(id))

    @resolver("A corpus's documents.")
    async def documents(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: WhichDocuments = None,
        order_by: DocumentsOrder = DocumentOrder.OLDEST,
    ) -> Connection[Document]:
        listed = document_listing(filter, order_by)
        return await page(info, Document, listed, await info.context.corpus_id(corpus), first, after)


@strawberry.type
class JobQueries:
    @resolver("One job.")
    async def job(self, info: Info, id: Id) -> IngestionJob | None:
        return await IngestionJob.find(info, parse_id(id))

    @resolver("A corpus's jobs, oldest first.")
    async def jobs(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        filter: WhichJobs = None,
        order_by: ByTime = TimeOrder.OLDEST,
    ) -> Connection[IngestionJob]:
        listed = listing(models.Job, "corpus_id", order_by.on("seq"), state__in=filter and filter.statuses)
        return await page(info, IngestionJob, listed, await info.context.corpus_id(corpus), first, after)
