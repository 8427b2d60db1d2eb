"""Limits on one operation, set well above what a front end asks."""

from collections.abc import Iterator
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionNode,
    SelectionSetNode,
    Undefined,
    get_named_type,
    get_nullable_type,
    get_operation_ast,
    is_list_type,
    value_from_ast_untyped,
)
from strawberry.extensions import MaxAliasesLimiter, MaxTokensLimiter, QueryDepthLimiter, SchemaExtension

from domain.errors import ErrorCode, Refusal
from graphql_schema.connections import LARGEST_PAGE

DEEPEST = 20
MOST_ALIASES = 200
MOST_TOKENS = 10_000
MOST_OBJECTS = 1_000_000

_USUAL_PAGE = 50
_USUAL_LIST = 10


class CostLimiter(SchemaExtension):
    """Runs after validation, because page sizes usually come in variables."""

    def on_execute(self) -> Iterator[None]:
        request = self.execution_context
        document = request.graphql_document
        if document and (operation := get_operation_ast(document, request.operation_name)):
            objects = _Estimate(request.schema._schema, document, operation, request.variables or {}).total
            if objects > MOST_OBJECTS:
                raise Refusal(
                    ErrorCode.INVALID,
                    f"The operation is too costly: it could return {objects:,} objects, and the limit is "
                    f"{MOST_OBJECTS:,}. Lower `first` on its nested lists.",
                )
        yield


class _Estimate:
    """How many objects an operation returns if all its pages are full."""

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
        self._variables = {
            each.variable.name.value: value_from_ast_untyped(each.default_value)
            if each.default_value
            else Undefined
            for each in operation.variable_definitions or ()
        } | variables
        self.total = self._of_set(operation.selection_set, schema.get_root_type(operation.operation))

    def _of_set(self, selections: SelectionSetNode, parent: Any) -> int:
        return sum(self._of(selection, parent) for selection in selections.selections)

    def _of(self, node: SelectionNode, parent: Any) -> int:
        if isinstance(node, FragmentSpreadNode):
            name = node.name.value
            if name not in self._fragment_costs:
                self._fragment_costs[name] = self._of_fragment(self._fragments[name], parent)
            return self._fragment_costs[name]
        if isinstance(node, InlineFragmentNode):
            return self._of_fragment(node, parent)
        assert isinstance(node, FieldNode)
        field = getattr(parent, "fields", {}).get(node.name.value)
        if field is None or node.selection_set is None:  # Introspection, or a plain value.
            return 0
        inside = self._of_set(node.selection_set, get_named_type(field.type))
        if "first" in field.args:
            return self._page_size(node) * (inside + is_list_type(get_nullable_type(field.type)))
        if parent.name.endswith("Connection"):
            return inside + (node.name.value != "pageInfo")
        return (1 + inside) * (_USUAL_LIST if is_list_type(get_nullable_type(field.type)) else 1)

    def _of_fragment(self, fragment: FragmentDefinitionNode | InlineFragmentNode, parent: Any) -> int:
        condition = fragment.type_condition
        return self._of_set(
            fragment.selection_set, self._schema.get_type(condition.name.value) if condition else parent
        )

    def _page_size(self, node: FieldNode) -> int:
        given = {
            each.name.value: value_from_ast_untyped(each.value, self._variables)
            for each in node.arguments or ()
        }
        size = given.get("first")
        return int(min(max(size, 0), LARGEST_PAGE)) if isinstance(size, int | float) else _USUAL_PAGE


LIMITS = (
    lambda: MaxTokensLimiter(MOST_TOKENS),
    lambda: QueryDepthLimiter(DEEPEST),
    lambda: MaxAliasesLimiter(MOST_ALIASES),
    CostLimiter,
)
