"""`View`, the base of every type that shows a database row, with shared field helpers and arguments."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from typing import Annotated, Any, ClassVar, NewType, Self, TypeVar, cast
from uuid import UUID

import strawberry
from graphql import GraphQLError
from tortoise.models import Model

from domain.audit.events import EntityKind
from graphql_schema.core.context import Info

Long = NewType("Long", int)
Day = date
"""An alias of `date`, for classes in which a field called `date` hides that name."""
Method = TypeVar("Method")

CorpusName = Annotated[str, strawberry.argument("The corpus's name.")]
Id = Annotated[strawberry.ID, strawberry.argument("The entity's UUID.")]
IdempotencyKey = Annotated[
    str | None,
    strawberry.argument(
        "A unique name of your choice for this request. Repeating the request with the same key returns the "
        "first result."
    ),
]
IncludeUnverified = Annotated[
    bool, strawberry.argument("Whether to include results whose analysis could not be verified.")
]
ExpectedVersion = Annotated[
    int | None,
    strawberry.argument("The entity's `version` as you last saw it. If that has changed, you get CONFLICT."),
]

VIEWS: dict[EntityKind, Any] = {}
"""The GraphQL type for each kind of entity. Each `Node` subclass registers itself here."""


def column(description: str, source: str | None = None) -> Any:
    """Declare a field that shows the row's attribute of the same name, or the one that `source` names."""
    return strawberry.field(description=description, metadata={"source": source})


def resolver(description: str) -> Callable[[Method], Method]:
    """Declare a method as a query, mutation or object field, and keep its signature for type checkers."""
    return cast(Callable[[Method], Method], strawberry.field(description=description))


def subscription(description: str) -> Callable[[Method], Method]:
    """Declare a method as a subscription field, and keep its signature for type checkers."""
    return cast(Callable[[Method], Method], strawberry.subscription(description=description))


def optional(description: str) -> Any:
    """Declare a field that defaults to null."""
    return strawberry.field(description=description, default=None)


def parse_long(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, int):
        raise GraphQLError("A Long is a whole number.")
    return value


def parse_id(text: str) -> UUID | None:
    """Parse a UUID. Return None if it is malformed, so that it is treated like an unknown id."""
    try:
        return UUID(text)
    except ValueError:
        return None


class View:
    """The base of the GraphQL types that each show one database row.

    A subclass sets `model` to the row's Tortoise model, and declares `row: strawberry.Private[...]`.
    """

    model: ClassVar[type[Model]]

    @classmethod
    def of(cls, row: Any) -> Self:
        """Wrap a row, copying the attributes that the type's `column` fields show."""
        view = cls.__new__(cls)
        view.__dict__.update(
            {name: getattr(row, source) for name, source in _columns(cast(type, cls))}, row=row
        )
        return view

    @classmethod
    async def find(cls, info: Info, id_: UUID | None) -> Self | None:
        """Load and wrap the row with this id. Return None if it is unknown or hidden from the caller."""
        row = await info.context.load.find(cls.model, id_)
        return cls.of(row) if row else None

    @classmethod
    async def get(cls, info: Info, id_: UUID) -> Self:
        """Load and wrap a row that must exist because another row refers to it."""
        return cls.of(await info.context.load.get(cls.model, id_))


@cache
def _columns(view: Any) -> list[tuple[str, str]]:
    """Return each `column` field of a type as its name and the row attribute that it shows."""
    fields = view.__strawberry_definition__.fields
    return [
        (each.python_name, each.metadata["source"] or each.python_name) for each in fields if each.metadata
    ]


@strawberry.type(description="A range within a text. Offsets count Unicode code points.")
class Span:
    start: int = strawberry.field(description="The offset of the first character.")
    end: int = strawberry.field(description="The offset just past the last character.")


@strawberry.type(
    description="A rectangle, in fractions of the page or picture as displayed, from its top left."
)
class Box:
    x0: float = strawberry.field(description="The left edge, as a fraction of the width.")
    y0: float = strawberry.field(description="The top edge, as a fraction of the height.")
    x1: float = strawberry.field(description="The right edge, as a fraction of the width.")
    y1: float = strawberry.field(description="The bottom edge, as a fraction of the height.")

    @classmethod
    def of(cls, corners: Sequence[float]) -> Self:
        x0, y0, x1, y1 = corners
        return cls(x0=x0, y0=y0, x1=x1, y1=y1)
