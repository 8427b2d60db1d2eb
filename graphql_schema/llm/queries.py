"""The query that lists a corpus's requests to language models."""

from __future__ import annotations

import strawberry

from domain.access.roles import DEFAULT_CORPUS
from graphql_schema.core.connections import After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.filters import TimeOrder, TimeOrderArg
from graphql_schema.core.views import CorpusName, resolver
from graphql_schema.llm.types import ModelRequest
from storage import models


@strawberry.type
class ModelRequestQueries:
    @resolver("A corpus's requests to language models, oldest first.")
    async def model_requests(
        self,
        info: Info,
        corpus: CorpusName = DEFAULT_CORPUS,
        first: First = 50,
        after: After = None,
        order_by: TimeOrderArg = TimeOrder.OLDEST,
    ) -> Connection[ModelRequest]:
        listed = listing(models.ModelRequest, "corpus_id", order_by.on("serial"))
        return await paginate(info, ModelRequest, listed, await info.context.corpus_id(corpus), first, after)
