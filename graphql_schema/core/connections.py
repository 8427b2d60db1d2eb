"""Keyset connections: a cursor holds a row's sort key, so a page never shifts when rows come or go."""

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
from graphql_schema.core.limits import LARGEST_PAGE, LONGEST_LIST, spend
from graphql_schema.core.views import View, resolver
from storage.queries.paging import Listing, Order

First = Annotated[int, strawberry.argument(f"How many to return, up to {LARGEST_PAGE}.")]
After = Annotated[str | None, strawberry.argument("The cursor to go on from.")]
Most = Annotated[int | None, strawberry.argument("How many to return. By default, all.")]
Offset = Annotated[int, strawberry.argument("How many to skip.")]
Item = TypeVar("Item", bound=View)

OLDEST_FIRST = Order(("seq",))
NEWEST_FIRST = Order(("seq",), descending=True)


@strawberry.type(description="Where a page of a list ends.")
class PageInfo:
    has_next_page: bool = strawberry.field(description="Whether more follow.")
    has_previous_page: bool = strawberry.field(description="Whether this page was asked for after a cursor.")
    start_cursor: str | None = strawberry.field(description="The first item's cursor.")
    end_cursor: str | None = strawberry.field(description="Pass it as `after` for the next page.")


@strawberry.type(description="An item with its cursor.")
class Edge(Generic[Item]):
    node: Item = strawberry.field(description="The item.")
    cursor: str = strawberry.field(description="Pass it as `after` for what follows the item.")


@strawberry.type(description="One page of a list.")
class Connection(Generic[Item]):
    listing: strawberry.Private[Listing]
    parent: strawberry.Private[UUID]
    rows: strawberry.Private[list[Model]]
    nodes: list[Item] = strawberry.field(description="The items.")
    page_info: PageInfo = strawberry.field(description="How to get the next page.")

    @resolver("The items, each with its cursor.")
    def edges(self) -> list[Edge[Item]]:
        order = self.listing.order
        pairs = zip(self.nodes, self.rows, strict=True)
        return [
            Edge(node=node, cursor=encode_cursor(self.listing.model, order, order.key(row)))
            for node, row in pairs
        ]

    @resolver("How many match, on all pages.")
    async def total_count(self, info: Info) -> int:
        return await info.context.load.count(self.listing, self.parent)


def listing(model: type[Model], parent_column: str, order: Order, **where: Any) -> Listing:
    """Conditions that are None are left out."""
    conditions = tuple((name, _hashable(value)) for name, value in where.items() if value is not None)
    return Listing(model, parent_column, conditions, order)


async def page(
    info: Info, view: type[Item], listed: Listing, parent: UUID | None, first: int, after: str | None
) -> Connection[Item]:
    """A parent of None, such as a corpus that does not exist yet, has no rows."""
    check_first(first)
    parent = parent or UUID(int=0)
    key = decode_cursor(listed.model, listed.order, after) if after else None
    rows = await info.context.load.rows(replace(listed, after=key, limit=first + 1), parent)
    shown = rows[:first]
    spend(len(shown))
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


async def latest(info: Info, view: type[Item], parent_column: str, parent: UUID, **where: Any) -> Item | None:
    listed = listing(view.model, parent_column, NEWEST_FIRST, **where)
    return next(map(view.of, await info.context.load.rows(listed, parent)), None)


def check_first(first: int) -> None:
    if not 0 <= first <= LARGEST_PAGE:
        raise Refusal(ErrorCode.INVALID, f"`first` must be from 0 to {LARGEST_PAGE}.")


def window(first: int | None, offset: int) -> slice:
    """Returns the part of a plain list to give. Without `first` it takes one more than may be given."""
    if offset < 0 or not 0 <= (first or 0) <= LONGEST_LIST:
        raise Refusal(
            ErrorCode.INVALID, f"`first` must be from 0 to {LONGEST_LIST:,}, and `offset` not negative."
        )
    return slice(offset, offset + (LONGEST_LIST + 1 if first is None else first))


def check_whole(given: int, total: int) -> None:
    """Refuses a plain list that is too long to give whole, so that it is never cut in silence."""
    if given > LONGEST_LIST:
        raise Refusal(
            ErrorCode.INVALID,
            f"There are {total:,}, and {LONGEST_LIST:,} fit in one reply. Page with `first` and `offset`.",
        )
    spend(given)


def encode_cursor(model: type[Model], order: Order, key: tuple[Any, ...]) -> str:
    text = json.dumps([_mark(model, order), *key], separators=(",", ":"), default=str)
    return base64.urlsafe_b64encode(text.encode()).decode()


def decode_cursor(model: type[Model], order: Order, cursor: str) -> tuple[Any, ...]:
    try:
        mark, *key = json.loads(base64.urlsafe_b64decode(cursor))
        if mark != _mark(model, order):
            raise ValueError(mark)
        return tuple(_column_value(model, *pair) for pair in zip(order.columns, key, strict=True))
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise Refusal(ErrorCode.INVALID, "`after` is not a cursor of this list in this order.") from error


def _mark(model: type[Model], order: Order) -> str:
    return f"{model.__name__}{'-' if order.descending else '+'}{order.columns[0]}"


def _column_value(model: type[Model], column: str, value: object) -> Any:
    field = model._meta.fields_map[column]
    if not isinstance(value, str | int | float) or (isinstance(value, str) and value != storable(value)):
        raise TypeError(value)
    typed = UUID(str(value)) if column.endswith("id") else field.to_python_value(value)
    low, high = field.constraints.get("ge", -math.inf), field.constraints.get("le", math.inf)
    if isinstance(typed, int | float) and not low <= typed <= high:
        raise ValueError(value)
    return typed


def _hashable(value: Any) -> Hashable:
    if isinstance(value, list):
        return tuple(dict.fromkeys(value))
    return storable(value) if type(value) is str else value
