"""What all types and arguments have in common."""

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
"""For a type that has a field called `date`."""
Method = TypeVar("Method")

CorpusName = Annotated[str, strawberry.argument("The corpus's name.")]
Id = Annotated[strawberry.ID, strawberry.argument("Its UUID.")]
IdempotencyKey = Annotated[
    str | None,
    strawberry.argument(
        "Any name of your own. Sending the same request with it again returns the first result."
    ),
]
Unverified = Annotated[bool, strawberry.argument("Also what GSSR accepted without being able to verify it.")]
Version = Annotated[
    int | None,
    strawberry.argument("The entity's `version` as you saw it. If that has changed, you get CONFLICT."),
]

VIEWS: dict[EntityKind, Any] = {}
"""The type of each kind of entity. Each adds itself as it is defined."""


def column(description: str, source: str | None = None) -> Any:
    """A field that shows an attribute of the row: the one of its own name, unless `source` names another."""
    return strawberry.field(description=description, metadata={"source": source})


def resolver(description: str) -> Callable[[Method], Method]:
    """`strawberry.field` for a method, which keeps its type. It serves for mutations too."""
    return cast(Callable[[Method], Method], strawberry.field(description=description))


def stream(description: str) -> Callable[[Method], Method]:
    return cast(Callable[[Method], Method], strawberry.subscription(description=description))


def optional(description: str) -> Any:
    """A field that is null unless it is given."""
    return strawberry.field(description=description, default=None)


def parse_long(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, int):
        raise GraphQLError("A Long is a whole number.")
    return value


def parse_id(text: str) -> UUID | None:
    """An id that is malformed names nothing, like one that is unknown."""
    try:
        return UUID(text)
    except ValueError:
        return None


class View:
    """A GraphQL object over one row. A subclass sets `model`, and types `row` as private."""

    model: ClassVar[type[Model]]

    @classmethod
    def of(cls, row: Any) -> Self:
        view = cls.__new__(cls)
        view.__dict__.update(
            {name: getattr(row, source) for name, source in _columns(cast(type, cls))}, row=row
        )
        return view

    @classmethod
    async def find(cls, info: Info, id_: UUID | None) -> Self | None:
        row = await info.context.load.find(cls.model, id_)
        return cls.of(row) if row else None

    @classmethod
    async def get(cls, info: Info, id_: UUID) -> Self:
        return cls.of(await info.context.load.get(cls.model, id_))


@cache
def _columns(view: Any) -> list[tuple[str, str]]:
    fields = view.__strawberry_definition__.fields
    return [
        (each.python_name, each.metadata["source"] or each.python_name) for each in fields if each.metadata
    ]


@strawberry.type(description="A stretch of a text, in Unicode code points.")
class Span:
    start: int = strawberry.field(description="Its offset.")
    end: int = strawberry.field(description="The offset just past its end.")


@strawberry.type(
    description="A rectangle, in fractions of the page or picture as displayed, from its top left."
)
class Box:
    x0: float = strawberry.field(description="Left edge.")
    y0: float = strawberry.field(description="Top edge.")
    x1: float = strawberry.field(description="Right edge.")
    y1: float = strawberry.field(description="Bottom edge.")

    @classmethod
    def of(cls, corners: Sequence[float]) -> Self:
        x0, y0, x1, y1 = corners
        return cls(x0=x0, y0=y0, x1=x1, y1=y1)
