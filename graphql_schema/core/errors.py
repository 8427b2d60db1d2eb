"""Failures as clients see them: data in a mutation's payload, and a coded error anywhere else."""

from collections.abc import Awaitable
from typing import Self, TypeVar

import strawberry
import structlog
from graphql import GraphQLError
from strawberry.extensions import MaskErrors

from domain.errors import ErrorCode, Refusal, Unavailable
from storage.database import is_outage
from storage.files.disk import disk_fault

Result = TypeVar("Result")


@strawberry.type(description="Why a mutation was turned down. It changed nothing.")
class UserError:
    code: ErrorCode = strawberry.field(description="Stable, for programs.")
    message: str = strawberry.field(description="For people.")

    @classmethod
    def of(cls, refusal: Refusal) -> Self:
        return cls(code=refusal.code, message=refusal.message)


def raised_by_us(error: GraphQLError) -> bool:
    """False for a fault in the operation itself: its syntax, its types, its size."""
    return error.original_error is not None and not isinstance(error.original_error, GraphQLError)


def explain(cause: BaseException | None) -> tuple[str, str]:
    """A code and a message that give nothing away about an unexpected failure."""
    if isinstance(cause, Refusal):
        return cause.code, cause.message
    if fault := disk_fault(cause):
        return "UNAVAILABLE", fault
    if isinstance(cause, Unavailable):
        return "UNAVAILABLE", str(cause)
    trace_id = structlog.contextvars.get_contextvars().get("trace_id")
    more = f"The log has more under the trace id {trace_id}."
    if cause and is_outage(cause):
        return "UNAVAILABLE", f"The store cannot be used just now. {more}"
    return "INTERNAL", f"Something went wrong. {more}"


class ExplainErrors(MaskErrors):
    """Gives every error a code."""

    def __init__(self) -> None:
        super().__init__(should_mask_error=lambda error: "code" not in (error.extensions or {}))

    def anonymise_error(self, error: GraphQLError) -> GraphQLError:
        code, message = (
            explain(error.original_error) if raised_by_us(error) else (ErrorCode.INVALID, error.message)
        )
        return GraphQLError(
            message, error.nodes, error.source, error.positions, error.path, extensions={"code": code}
        )


async def outcome_of(command: Awaitable[Result]) -> tuple[Result | None, list[UserError]]:
    """Await a command. Return its result and no errors, or None and why it was refused."""
    try:
        return await command, []
    except Refusal as refusal:
        return None, [UserError.of(refusal)]
