"""The whole schema, put together from its subjects."""

from collections.abc import AsyncIterator

import strawberry
import structlog
from graphql import GraphQLError
from strawberry.extensions import SchemaExtension
from strawberry.schema.config import StrawberryConfig
from strawberry.types import ExecutionContext

from domain.errors import Refusal, Unavailable
from graphql_schema import corpora, documents, images, jobs, lineage, search, tasks, transitions
from graphql_schema.base import Long
from graphql_schema.context import Context
from graphql_schema.errors import ExplainErrors, raised_by_us
from graphql_schema.limits import LIMITS

log = structlog.get_logger()


@strawberry.type(description="Reads. Whatever the token may not see does not exist.")
class Query(
    corpora.Query,
    documents.Query,
    images.Query,
    tasks.Query,
    jobs.Query,
    search.Query,
    lineage.Query,
    transitions.Query,
):
    pass


@strawberry.type(
    description="Changes. Each only records and enqueues; expected failures come back as `errors`."
)
class Mutation(jobs.Mutation, tasks.Mutation):
    pass


@strawberry.type(description="Live updates, over graphql-transport-ws or server-sent events.")
class Subscription(transitions.Subscription, documents.Subscription, jobs.Subscription, tasks.Subscription):
    pass


class CheckToken(SchemaExtension):
    """An HTTP request's token was checked a moment ago. A WebSocket's may have been revoked since."""

    async def on_execute(self) -> AsyncIterator[None]:
        context: Context = self.execution_context.context
        if context.connection_params is not None:
            await context.require_token()
        yield


class Schema(strawberry.Schema):
    def process_errors(
        self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None
    ) -> None:
        for error in filter(raised_by_us, errors):
            if not isinstance(error.original_error, Refusal | Unavailable):
                log.error("resolver failed", path=error.path, exc_info=error.original_error)


_LONG = strawberry.scalar(
    name="Long", description="A whole number that may not fit in 32 bits.", serialize=int
)

schema = Schema(
    Query,
    Mutation,
    Subscription,
    types=lineage.VIEWS.values(),
    extensions=[ExplainErrors, CheckToken, *LIMITS],
    config=StrawberryConfig(scalar_map={Long: _LONG}),
)
