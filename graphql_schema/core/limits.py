"""Limits on the shape and cost of one operation, set well above what a front end needs."""

from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionNode,
    SelectionSetNode,
    Undefined,
    VariableDefinitionNode,
    get_named_type,
    get_nullable_type,
    get_operation_ast,
    is_list_type,
    value_from_ast_untyped,
)
from strawberry.extensions import MaxAliasesLimiter, MaxTokensLimiter, QueryDepthLimiter, SchemaExtension

from domain.errors import ErrorCode, Refusal

MAX_QUERY_DEPTH = 20
MAX_ALIASES = 200
MAX_OPERATION_TOKENS = 10_000
MAX_PAGE_SIZE = 500
MAX_LIST_LENGTH = 10_000
MAX_ESTIMATED_OBJECTS = 20_000_000
MAX_LIST_ITEMS = 200_000

# What the estimate assumes for a page with no `first`, and for a plain list.
_ASSUMED_PAGE_SIZE = 50
_ASSUMED_LIST_LENGTH = 10

_limiter: ContextVar["CostLimiter | None"] = ContextVar("limiter", default=None)


def count_list_items(items: int) -> None:
    """Add to the number of list items that the operation has returned, and refuse above `MAX_LIST_ITEMS`.

    `CostLimiter` estimates this before execution, but its limit must be generous, since most pages are far
    from full. This function counts what is really returned.
    """
    if limiter := _limiter.get():
        limiter.items += items
        if limiter.items > MAX_LIST_ITEMS:
            raise Refusal(
                ErrorCode.INVALID,
                f"The operation is too costly: its lists hold over {MAX_LIST_ITEMS:,} items.",
            )


class CostLimiter(SchemaExtension):
    """The extension that refuses an operation which could return too many objects.

    It runs after validation, because page sizes usually come in variables.
    """

    items = 0

    def on_stream_result(self, result: object) -> Iterator[None]:
        self.items = 0  # Each event of a subscription is counted separately.
        yield

    def on_execute(self) -> Iterator[None]:
        _limiter.set(self)
        request = self.execution_context
        document = request.graphql_document
        if document and (operation := get_operation_ast(document, request.operation_name)):
            objects = _CostEstimate(
                request.schema._schema, document, operation, request.variables or {}
            ).total
            if objects > MAX_ESTIMATED_OBJECTS:
                raise GraphQLError(
                    f"The operation is too costly: it could return {objects:,} objects, and the limit is "
                    f"{MAX_ESTIMATED_OBJECTS:,}. Lower `first` on its nested lists.",
                    extensions={"code": ErrorCode.INVALID},
                )
        yield


class _CostEstimate:
    """The number of objects that an operation would return if all its pages were full."""

    def __init__(
        self,
        schema: GraphQLSchema,
        document: DocumentNode,
        operation: OperationDefinitionNode,
        variables: dict[str, Any],
    ) -> None:
        self._schema = schema
        self._fragments = {
            each.name.value: each for each in document.definitions if isinstance(each, FragmentDefinitionNode)
        }
        self._fragment_costs: dict[str, int] = {}
        defaults = {each.variable.name.value: _default(each) for each in operation.variable_definitions or ()}
        self._variables = defaults | variables
        self.total = self._cost_of_set(operation.selection_set, schema.get_root_type(operation.operation))

    def _cost_of_set(self, selections: SelectionSetNode, parent: Any) -> int:
        return sum(self._cost_of(selection, parent) for selection in selections.selections)

    def _cost_of(self, node: SelectionNode, parent: Any) -> int:
        if isinstance(node, FragmentSpreadNode):
            name = node.name.value
            if name not in self._fragment_costs:
                self._fragment_costs[name] = self._cost_of_fragment(self._fragments[name], parent)
            return self._fragment_costs[name]
        if isinstance(node, InlineFragmentNode):
            return self._cost_of_fragment(node, parent)
        assert isinstance(node, FieldNode)
        field = getattr(parent, "fields", {}).get(node.name.value)
        if field is None or node.selection_set is None:  # Introspection, or a plain value.
            return 0
        inside = self._cost_of_set(node.selection_set, get_named_type(field.type))
        if "first" in field.args:
            return self._page_size(node) * (inside + is_list_type(get_nullable_type(field.type)))
        if parent.name.endswith("Connection"):
            return inside + (node.name.value != "pageInfo")
        return (1 + inside) * (_ASSUMED_LIST_LENGTH if is_list_type(get_nullable_type(field.type)) else 1)

    def _cost_of_fragment(self, fragment: FragmentDefinitionNode | InlineFragmentNode, parent: Any) -> int:
        condition = fragment.type_condition
        type_ = self._schema.get_type(condition.name.value) if condition else parent
        return self._cost_of_set(fragment.selection_set, type_)

    def _page_size(self, node: FieldNode) -> int:
        given = {
            each.name.value: value_from_ast_untyped(each.value, self._variables)
            for each in node.arguments or ()
        }
        size = given.get("first")
        return int(min(max(size, 0), MAX_PAGE_SIZE)) if isinstance(size, int | float) else _ASSUMED_PAGE_SIZE


def _default(variable: VariableDefinitionNode) -> Any:
    return value_from_ast_untyped(variable.default_value) if variable.default_value else Undefined


LIMITS = (
    lambda: MaxTokensLimiter(MAX_OPERATION_TOKENS),
    lambda: QueryDepthLimiter(MAX_QUERY_DEPTH),
    lambda: MaxAliasesLimiter(MAX_ALIASES),
    CostLimiter,
)
