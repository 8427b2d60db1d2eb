"""The domain's enums, as clients read about them."""

from enum import Enum
from typing import Any

import strawberry

from domain import errors


def expose(enum: type[Enum], description: str, name: str | None = None, /, **values: str) -> None:
    exposed: Any = strawberry.enum(enum, name=name, description=description)
    for value in exposed.__strawberry_definition__.values:
        value.description = values[value.name]


expose(
    errors.ErrorCode,
    "Why a request was turned down.",
    INVALID="An argument is wrong.",
    NOT_FOUND="There is no such thing, or the token may not see it.",
    FORBIDDEN="The token lacks the role.",
    CONFLICT="Something else happened first.",
)
