"""The subscription that follows one claim chart."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing

import strawberry

from graphql_schema.charts.types import Chart
from graphql_schema.core.context import Info
from graphql_schema.core.views import Id, subscription
from graphql_schema.core.watch import watch
from storage import models


@strawberry.type
class ChartSubscriptions:
    @subscription("Sends the chart at once, and then after each change, as evidence is proposed and decided.")
    async def chart(self, info: Info, id: Id) -> AsyncGenerator[Chart, None]:
        async with aclosing(watch(info.context, models.Chart, id)) as rows:
            async for row in rows:
                yield Chart.of(row)
