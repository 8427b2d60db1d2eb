"""Reports failures to clients: as data in a mutation's payload, and as a coded error anywhere else."""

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


@strawberry.type(description="The reason that a mutation was refused. A refused mutation changes nothing.")
class UserError:
    code: ErrorCode = strawberry.field(description="A stable code for programs to test.")
    message: str = strawberry.field(description="An explanation to show to people.")

    @classmethod
    def of(cls, refusal: Refusal) -> Self:
        return cls(code=refusal.code, message=refusal.message)


def is_resolver_error(error: GraphQLError) -> bool:
    """Return whether an error is an exception from a resolver.

    Errors in the operation itself, such as in its syntax, types or size, are not.
    """
    return error.original_error is not None and not isinstance(error.original_error, GraphQLError)


def describe_error(cause: BaseException | None) -> tuple[str, str]:
    """Return the error code and message for an exception. Reveal nothing about an unexpected one."""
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
    """The schema extension that gives every error a code, and hides the details of unexpected ones."""

    def __init__(self) -> None:
        super().__init__(should_mask_error=lambda error: "code" not in (error.extensions or {}))

    def anonymise_error(self, error: GraphQLError) -> GraphQLError:
        code, message = (
            describe_error(error.original_error)
            if is_resolver_error(error)
            else (ErrorCode.INVALID, error.message)
        )
        return GraphQLError(
            message, error.nodes, error.source, error.positions, error.path, extensions={"code": code}
        )


async def outcome_of(command: Awaitable[Result]) -> tuple[Result | None, list[UserError]]:
    """Await a command. Return its result and no errors, or None and the reason that it was refused."""
    try:
        return await command, []
    except Refusal as refusal:
        return None, [UserError.of(refusal)]
