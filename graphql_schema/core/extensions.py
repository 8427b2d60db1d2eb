"""The Strawberry extensions that check an operation's token and trace its mutations."""

from collections.abc import AsyncIterator, Iterator

from graphql import FieldNode, get_operation_ast
from strawberry.extensions import SchemaExtension
from strawberry.types.graphql import OperationType

from actors.runtime.tracing import current_span
from graphql_schema.core.context import Context


class CheckToken(SchemaExtension):
    """The extension that checks, just before an operation runs, that its token has not been revoked.

    It does so for every operation on a WebSocket, and for an HTTP request whose body was slow to arrive.
    """

    async def on_execute(self) -> AsyncIterator[None]:
        context: Context = self.execution_context.context
        if context.connection_params is not None or context.session.is_stale:
            await context.require_token()
        yield


class TraceMutations(SchemaExtension):
    """The extension that wraps each mutation operation in a tracing span, named after its root fields."""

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
