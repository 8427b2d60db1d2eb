"""The queries for claim charts."""

from __future__ import annotations

import strawberry

from domain.access.roles import DEFAULT_CORPUS
from graphql_schema.charts.types import Chart
from graphql_schema.core.connections import NEWEST_FIRST, After, Connection, First, listing, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.views import CorpusName, Id, parse_id, resolver
from storage import models


@strawberry.type
class ChartQueries:
    @resolver("The claim chart with this id.")
    async def chart(self, info: Info, id: Id) -> Chart | None:
        return await Chart.find(info, parse_id(id))

    @resolver("A corpus's claim charts, newest first.")
    async def charts(
        self, info: Info, corpus: CorpusName = DEFAULT_CORPUS, first: First = 50, after: After = None
    ) -> Connection[Chart]:
        listed = listing(models.Chart, "corpus_id", NEWEST_FIRST)
        return await paginate(info, Chart, listed, await info.context.corpus_id(corpus), first, after)
