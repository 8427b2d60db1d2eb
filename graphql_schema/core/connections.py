"""Pagination: Relay-style connections, and `first` and `offset` for plain lists.

A connection's cursor holds a row's sort key, so a page never shifts when rows are added or deleted.
"""

import base64
import json
import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Annotated, Any, Generic, TypeVar
from uuid import UUID

import strawberry
from tortoise.models import Model

from domain.errors import ErrorCode, Refusal
from domain.text.normalisation import storable
from graphql_schema.core.context import Info
from graphql_schema.core.limits import MAX_LIST_LENGTH, MAX_PAGE_SIZE, count_list_items
from graphql_schema.core.views import View, resolver
from storage.queries.paging import Listing, Order

First = Annotated[int, strawberry.argument(f"The maximum number of items to return, up to {MAX_PAGE_SIZE}.")]
After = Annotated[str | None, strawberry.argument("Return only what follows this cursor.")]
OptionalFirst = Annotated[
    int | None, strawberry.argument("The maximum number of items to return. By default, all.")
]
Offset = Annotated[int, strawberry.argument("The number of items to skip.")]
Item = TypeVar("Item", bound=View)

OLDEST_FIRST = Order(("seq",))
NEWEST_FIRST = Order(("seq",), descending=True)


@strawberry.type(description="The position of a page within its list.")
class PageInfo:
    has_next_page: bool = strawberry.field(description="Whether more items follow this page.")
    has_previous_page: bool = strawberry.field(description="Whether this page was requested with `after`.")
    start_cursor: str | None = strawberry.field(
        description="The first item's cursor. Null if the page is empty."
    )
    end_cursor: str | None = strawberry.field(
        description="The last item's cursor. Pass it as `after` for the next page."
    )


@strawberry.type(description="An item with its cursor.")
class Edge(Generic[Item]):
    node: Item = strawberry.field(description="The item.")
    cursor: str = strawberry.field(
        description="The item's cursor. Pass it as `after` for the items that follow."
    )


@strawberry.type(description="One page of a list.")
class Connection(Generic[Item]):
    listing: strawberry.Private[Listing]
    parent: strawberry.Private[UUID]
    rows: strawberry.Private[list[Model]]
    nodes: list[Item] = strawberry.field(description="The items on this page.")
    page_info: PageInfo = strawberry.field(
        description="Whether another page follows, and the cursor to request it with."
    )

    @resolver("The items on this page, each with its cursor.")
    def edges(self) -> list[Edge[Item]]:
        order = self.listing.order
        pairs = zip(self.nodes, self.rows, strict=True)
        return [
            Edge(node=node, cursor=encode_cursor(self.listing.model, order, order.key(row)))
            for node, row in pairs
        ]

    @resolver("The number of matching items on all pages together.")
    async def total_count(self, info: Info) -> int:
        return await info.context.load.count(self.listing, self.parent)


def listing(model: type[Model], parent_column: str, order: Order, **where: Any) -> Listing:
    """Describe a list query: the rows of `model` under one parent that match `where`, in `order`.

    `parent_column` holds the parent's id, such as `document_id`. Conditions whose value is None are ignored.
    Nothing is read until the result is given to `paginate` or a loader.
    """
    conditions = tuple((name, _hashable(value)) for name, value in where.items() if value is not None)
    return Listing(model, parent_column, conditions, order)


async def paginate(
    info: Info, view: type[Item], listed: Listing, parent: UUID | None, first: int, after: str | None
) -> Connection[Item]:
    """Load one page of a parent's rows as a connection.

    A parent of None, such as a corpus that does not exist yet, has no rows.
    """
    check_page_size(first)
    parent = parent or UUID(int=0)
    key = decode_cursor(listed.model, listed.order, after) if after else None
    rows = await info.context.load.rows(replace(listed, after=key, limit=first + 1), parent)
    shown = rows[:first]
    count_list_items(len(shown))
    start, end = (
        encode_cursor(listed.model, listed.order, listed.order.key(shown[at])) if shown else None
        for at in (0, -1)
    )
    page_info = PageInfo(
        has_next_page=len(rows) > first, has_previous_page=bool(after), start_cursor=start, end_cursor=end
    )
    return Connection(
        listing=listed, parent=parent, rows=shown, nodes=[view.of(row) for row in shown], page_info=page_info
    )


async def find_latest(
    info: Info, view: type[Item], parent_column: str, parent: UUID, **where: Any
) -> Item | None:
    """Return the parent's newest row that matches `where`, as its GraphQL type, or None."""
    listed = listing(view.model, parent_column, NEWEST_FIRST, **where)
    return next(map(view.of, await info.context.load.rows(listed, parent)), None)


def check_page_size(first: int) -> None:
    """Refuse a page size that is negative or over the limit."""
    if not 0 <= first <= MAX_PAGE_SIZE:
        raise Refusal(ErrorCode.INVALID, f"`first` must be from 0 to {MAX_PAGE_SIZE}.")


def list_slice(first: int | None, offset: int) -> slice:
    """Return the slice of an unpaginated list that the arguments `first` and `offset` select.

    Refuse values that are out of range. Without `first`, the slice is one item longer than `MAX_LIST_LENGTH`,
    so that `check_list_length` can detect a list that is too long.
    """
    if offset < 0 or not 0 <= (first or 0) <= MAX_LIST_LENGTH:
        raise Refusal(
            ErrorCode.INVALID, f"`first` must be from 0 to {MAX_LIST_LENGTH:,}, and `offset` not negative."
        )
    return slice(offset, offset + (MAX_LIST_LENGTH + 1 if first is None else first))


def check_list_length(given: int, total: int) -> None:
    """Refuse a list that is too long for one response, so that it is never silently truncated.

    `given` is the number of items to be returned, and counts toward the operation's limit on items. `total`
    is the length of the whole list, for the error message.
    """
    if given > MAX_LIST_LENGTH:
        raise Refusal(
            ErrorCode.INVALID,
            f"There are {total:,}, and {MAX_LIST_LENGTH:,} fit in one reply. Page with `first` and `offset`.",
        )
    count_list_items(given)


def encode_cursor(model: type[Model], order: Order, key: tuple[Any, ...]) -> str:
    """Encode a row's sort key as an opaque cursor, valid only for this table and order."""
    text = json.dumps([_cursor_tag(model, order), *key], separators=(",", ":"), default=str)
    return base64.urlsafe_b64encode(text.encode()).decode()


def decode_cursor(model: type[Model], order: Order, cursor: str) -> tuple[Any, ...]:
    """Return the sort key in a cursor. Refuse one that is malformed, or is for another table or order."""
    try:
        tag, *key = json.loads(base64.urlsafe_b64decode(cursor))
        if tag != _cursor_tag(model, order):
            raise ValueError(tag)
        return tuple(_column_value(model, *pair) for pair in zip(order.columns, key, strict=True))
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise Refusal(ErrorCode.INVALID, "`after` is not a cursor of this list in this order.") from error


def _cursor_tag(model: type[Model], order: Order) -> str:
    """Return the tag that ties a cursor to one table and sort order."""
    return f"{model.__name__}{'-' if order.descending else '+'}{order.columns[0]}"


def _column_value(model: type[Model], column: str, value: object) -> Any:
    """Convert a value from a cursor to its column's type. Raise if the column could not hold it."""
    field = model._meta.fields_map[column]
    if not isinstance(value, str | int | float) or (isinstance(value, str) and value != storable(value)):
        raise TypeError(value)
    typed = UUID(str(value)) if column.endswith("id") else field.to_python_value(value)
    low, high = field.constraints.get("ge", -math.inf), field.constraints.get("le", math.inf)
    if isinstance(typed, int | float) and not low <= typed <= high:
        raise ValueError(value)
    return typed


def _hashable(value: Any) -> Hashable:
    """Convert a filter value into one that can be part of a loader's key, and is safe to send in SQL."""
    if isinstance(value, list):
        return tuple(dict.fromkeys(value))
    return storable(value) if type(value) is str else value
