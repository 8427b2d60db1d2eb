"""Assembles the schema from its subjects.

Each root type inherits its fields from the subjects' classes. The order of those base classes fixes the order
of the fields in `schema.graphql`, which is why one subject may have several.
"""

from typing import Any

import strawberry
import structlog
from graphql import GraphQLError
from strawberry.schema.config import StrawberryConfig
from strawberry.schema.exceptions import InvalidOperationTypeError
from strawberry.types import ExecutionContext, ExecutionResult
from strawberry.types.graphql import OperationType

from domain.errors import ErrorCode, Refusal, Unavailable
from graphql_schema import import_modules
from graphql_schema.access.mutations import CorpusMutations
from graphql_schema.access.queries import AccessQueries, CorpusQueries
from graphql_schema.access.subscriptions import CorpusSubscriptions, ViewerSubscriptions
from graphql_schema.audit.mutations import PurgeMutations
from graphql_schema.audit.queries import LineageQueries, StateMachineQueries, TransitionQueries
from graphql_schema.audit.subscriptions import TransitionSubscriptions
from graphql_schema.charts.mutations import ChartMutations, LimitationMutations
from graphql_schema.charts.queries import ChartQueries
from graphql_schema.charts.subscriptions import ChartSubscriptions
from graphql_schema.core.errors import ExplainErrors, is_resolver_error
from graphql_schema.core.execution import LimitedExecutor
from graphql_schema.core.extend import apply_extensions
from graphql_schema.core.extensions import CheckToken, TraceMutations
from graphql_schema.core.limits import LIMITS
from graphql_schema.core.quotas import EnforceQuotas
from graphql_schema.core.views import VIEWS, Long, parse_long
from graphql_schema.corrections.mutations import WordMutations
from graphql_schema.documents.mutations import (
    DesignationMutations,
    EditMutations,
    IngestMutations,
    UnlockMutations,
)
from graphql_schema.documents.queries import DocumentQueries, JobQueries
from graphql_schema.documents.subscriptions import DocumentSubscriptions, JobSubscriptions
from graphql_schema.figures.mutations import CorrectionMutations, ImageMutations
from graphql_schema.figures.queries import DiagramQueries, ImageQueries, SimilarityQueries
from graphql_schema.graph.mutations import GraphMutations, GraphRunMutations
from graphql_schema.graph.queries import FactQueries, GraphPlanQueries, GraphRunQueries
from graphql_schema.graph.subscriptions import GraphSubscriptions
from graphql_schema.llm.queries import ModelRequestQueries
from graphql_schema.patents.mutations import PatentMutations
from graphql_schema.reprocessing.mutations import DeadlineMutations, ReprocessingMutations
from graphql_schema.reprocessing.queries import ReprocessingQueries
from graphql_schema.review.mutations import QueueMutations, RecoveryMutations, TaskMutations
from graphql_schema.review.queries import QueueQueries, TaskQueries
from graphql_schema.review.subscriptions import TaskSubscriptions
from graphql_schema.search.queries import SearchQueries

log = structlog.get_logger()


@strawberry.type(
    description="Read operations. An entity that the token may not see reads as if it did not exist."
)
class Query(
    AccessQueries,
    CorpusQueries,
    DocumentQueries,
    ImageQueries,
    DiagramQueries,
    SimilarityQueries,
    ModelRequestQueries,
    TaskQueries,
    QueueQueries,
    ReprocessingQueries,
    StateMachineQueries,
    JobQueries,
    SearchQueries,
    LineageQueries,
    TransitionQueries,
    FactQueries,
    GraphRunQueries,
    GraphPlanQueries,
    ChartQueries,
):
    pass


@strawberry.type(
    description="Write operations. Each records a change and queues any slow work for a worker. Expected "
    "failures are returned in the payload's `errors`."
)
class Mutation(
    IngestMutations,
    UnlockMutations,
    TaskMutations,
    QueueMutations,
    ImageMutations,
    RecoveryMutations,
    GraphRunMutations,
    ReprocessingMutations,
    PurgeMutations,
    CorrectionMutations,
    DeadlineMutations,
    CorpusMutations,
    GraphMutations,
    EditMutations,
    DesignationMutations,
    PatentMutations,
    WordMutations,
    LimitationMutations,
    ChartMutations,
):
    pass


@strawberry.type(description="Live updates, over graphql-transport-ws or server-sent events.")
class Subscription(
    TransitionSubscriptions,
    DocumentSubscriptions,
    JobSubscriptions,
    TaskSubscriptions,
    GraphSubscriptions,
    ChartSubscriptions,
    CorpusSubscriptions,
    ViewerSubscriptions,
):
    pass


class Schema(strawberry.Schema):
    """Strawberry's schema, changed to log only unexpected errors and to refuse a subscription clearly.

    The refusal is for a subscription that is sent as a plain HTTP request.
    """

    async def execute(self, *args: Any, **options: Any) -> ExecutionResult:
        """Run a query or a mutation, and refuse a subscription that was sent as a plain request.

        Strawberry would try to run that subscription, and fail in its resolver.
        """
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
        """Log unexpected failures only: not refusals, `Unavailable` errors or mistakes in the operation."""
        for error in filter(is_resolver_error, errors):
            if not isinstance(error.original_error, Refusal | Unavailable):
                log.error("resolver failed", path=error.path, exc_info=error.original_error)


_LONG = strawberry.scalar(
    name="Long",
    description="A whole number that may not fit in 32 bits.",
    serialize=int,
    parse_value=parse_long,
)

# Import every module, including those that only add fields to other types with `extend`.
import_modules("[!_]*.py")
apply_extensions()

schema = Schema(
    Query,
    Mutation,
    Subscription,
    types=VIEWS.values(),
    extensions=[ExplainErrors, EnforceQuotas, CheckToken, TraceMutations, *LIMITS],
    execution_context_class=LimitedExecutor,
    config=StrawberryConfig(scalar_map={Long: _LONG}),
)
