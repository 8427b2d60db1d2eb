"""The whole schema, put together from its subjects."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

import strawberry
import structlog
from graphql import FieldNode, GraphQLError, get_operation_ast
from strawberry.extensions import SchemaExtension
from strawberry.schema.config import StrawberryConfig
from strawberry.schema.exceptions import InvalidOperationTypeError
from strawberry.types import ExecutionContext, ExecutionResult
from strawberry.types.graphql import OperationType

from actors.tracing import current_span
from domain.errors import ErrorCode, Refusal, Unavailable
from graphql_schema import (
    access,
    acts,
    charting,
    charts,
    comparisons,
    corpora,
    diagrams,
    documents,
    editing,
    images,
    jobs,
    lineage,
    machines,
    queue,
    revisions,
    search,
    spending,
    tasks,
    transitions,
)
from graphql_schema.base import VIEWS, Long, parse_long
from graphql_schema.context import Context
from graphql_schema.errors import ExplainErrors, raised_by_us
from graphql_schema.execution import LimitedExecutor
from graphql_schema.graph import analyses, control, facts
from graphql_schema.limits import LIMITS
from graphql_schema.quotas import Admission

log = structlog.get_logger()


@strawberry.type(description="Reads. Whatever the token may not see does not exist.")
class Query(
    access.Query,
    corpora.Query,
    documents.Query,
    images.Query,
    diagrams.Query,
    comparisons.Query,
    spending.Query,
    tasks.Query,
    queue.Query,
    revisions.Query,
    machines.Query,
    jobs.Query,
    search.Query,
    lineage.Query,
    transitions.Query,
    facts.Query,
    analyses.Query,
    control.Query,
    charts.Query,
):
    pass


@strawberry.type(
    description="Changes. Each only records and enqueues; expected failures come back as `errors`."
)
class Mutation(
    jobs.Mutation,
    documents.Mutation,
    tasks.Mutation,
    queue.Mutation,
    acts.Mutation,
    corpora.Mutation,
    control.Mutation,
    editing.Mutation,
    charting.Mutation,
):
    pass


@strawberry.type(description="Live updates, over graphql-transport-ws or server-sent events.")
class Subscription(
    transitions.Subscription,
    documents.Subscription,
    jobs.Subscription,
    tasks.Subscription,
    analyses.Subscription,
    charts.Subscription,
    corpora.Subscription,
    access.Subscription,
):
    pass


class CheckToken(SchemaExtension):
    """Checks the token again for a WebSocket's operation, and for a request whose body came slowly."""

    async def on_execute(self) -> AsyncIterator[None]:
        context: Context = self.execution_context.context
        if context.connection_params is not None or context.session.is_stale:
            await context.require_token()
        yield


class TraceMutations(SchemaExtension):
    def on_execute(self) -> Iterator[None]:
        execution = self.execution_context
        document = execution.graphql_document
        operation = document and get_operation_ast(document, execution.operation_name)
        if not operation or execution.operation_type is not OperationType.MUTATION:
            yield
            return
        selections = operation.selection_set.selections
        names = (each.name.value for each in selections if isinstance(each, FieldNode))
        with execution.context.services.tracer.span(" ".join(["mutation", *names]), current_span.get()):
            yield


class Schema(strawberry.Schema):
    async def execute(self, *args: Any, **options: Any) -> ExecutionResult:
        """Strawberry would run a subscription that was sent as a plain request, and fail in its resolver."""
        allowed = set(options.get("allowed_operation_types") or OperationType)
        options["allowed_operation_types"] = allowed - {OperationType.SUBSCRIPTION}
        try:
            return await super().execute(*args, **options)
        except InvalidOperationTypeError as error:
            if error.operation_type is not OperationType.SUBSCRIPTION:
                raise
            problem = "A subscription needs a WebSocket, or the header `Accept: text/event-stream`."
            raise Refusal(ErrorCode.INVALID, problem) from error

    def process_errors(
        self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None
    ) -> None:
        for error in filter(raised_by_us, errors):
            if not isinstance(error.original_error, Refusal | Unavailable):
                log.error("resolver failed", path=error.path, exc_info=error.original_error)


_LONG = strawberry.scalar(
    name="Long",
    description="A whole number that may not fit in 32 bits.",
    serialize=int,
    parse_value=parse_long,
)

schema = Schema(
    Query,
    Mutation,
    Subscription,
    types=VIEWS.values(),
    extensions=[ExplainErrors, Admission, CheckToken, TraceMutations, *LIMITS],
    execution_context_class=LimitedExecutor,
    config=StrawberryConfig(scalar_map={Long: _LONG}),
)
