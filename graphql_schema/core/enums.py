"""Exposes the domain's enums in the schema, with a description for each value."""

from enum import Enum
from typing import Any

import strawberry

from domain.errors import ErrorCode


def expose(enum: type[Enum], description: str, name: str | None = None, /, **values: str) -> None:
    """Register an enum as a GraphQL type, optionally under another `name`.

    `values` must give a description for every member.
    """
    exposed: Any = strawberry.enum(enum, name=name, description=description)
    for value in exposed.__strawberry_definition__.values:
        value.description = values[value.name]


expose(
    ErrorCode,
    "The reason that a request was refused.",
    INVALID="An argument is invalid.",
    NOT_FOUND="The entity does not exist, or the token may not see it.",
    FORBIDDEN="The token lacks the required role.",
    CONFLICT="The request conflicts with the current state, as when someone else acted first.",
)
