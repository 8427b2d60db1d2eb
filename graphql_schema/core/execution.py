"""Executes a GraphQL operation within its limits on time and response size.

Long lists are resolved in slices of about a thousand items, with a short pause between slices so that other
requests can run.

A query or a subscription's event that exceeds a limit is answered with one error and no data. A mutation's
resolver is never interrupted. Only the reading of its result is, and the error lists the mutations that were
carried out.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from contextvars import ContextVar
from functools import partial
from inspect import isawaitable
from typing import Any

from graphql import ExecutionResult, GraphQLError, GraphQLLeafType, OperationType, Undefined
from graphql.pyutils import Path
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

from domain.documents.jobs import MEGABYTE
from graphql_schema.core.quotas import Quotas

_ITEMS_IN_SLICE = 1000
_LOOP_TURNS_BETWEEN_SLICES = 5
_BYTES_AROUND_KEY = len('"":,')
_BYTES_OF_ERROR = 200


class _Tally:
    """A running total of sizes in bytes, not counting the single largest.

    Leaving that one out lets a response hold one value of any size, such as a document's text or an export,
    without exceeding the size limit.
    """

    def __init__(self) -> None:
        self._total = self._largest = 0

    def add(self, size: int) -> int:
        self._total += size
        self._largest = max(self._largest, size)
        return self._total - self._largest


class _Meter:
    """The time and bytes that one response has used.

    Once a limit is exceeded, `exceeded` holds the error's code and message.
    """

    def __init__(self, quotas: Quotas) -> None:
        self._quotas = quotas
        self._loop = asyncio.get_running_loop()
        self._written, self._expected = _Tally(), _Tally()
        self.deadline = self._loop.time() + quotas.operation_seconds
        self.exceeded: tuple[str, str] | None = None

    def count(self, size: int) -> None:
        """Count bytes that have been written to the response."""
        self._check(self._written.add(size))

    def expect(self, size: int) -> None:
        """Count bytes that a resolver is about to load for the response."""
        self._check(self._expected.add(size))

    def time_out(self) -> None:
        limit = f"{self._quotas.operation_seconds:g} seconds"
        self.exceeded = self.exceeded or ("TIMEOUT", f"The operation exceeded the time limit of {limit}.")

    def _check(self, size: int) -> None:
        if size > self._quotas.response_bytes:
            limit = f"{self._quotas.response_bytes / MEGABYTE:g} MB, not counting its longest value"
            self.exceeded = self.exceeded or (
                "RESPONSE_TOO_LARGE",
                f"The response exceeds the size limit of {limit}.",
            )
        elif self._loop.time() > self.deadline:
            self.time_out()


_meter: ContextVar[_Meter] = ContextVar("meter")


def reserve_response_bytes(size: int) -> bool:
    """Reserve `size` bytes of the response, and return whether it is still within its limits.

    Call this before loading a large value. After False, the whole response will be refused.
    """
    meter = _meter.get()
    meter.expect(size)
    return not meter.exceeded


class LimitedExecutor(StrawberryGraphQLCoreExecutionContext):
    """The executor that enforces the time and size limits, and yields to the event loop on long lists.

    graphql-core makes one for each operation, and a copy for each event of a subscription.
    """

    async def execute_operation(self, serially: bool | None = None) -> Any:
        quotas: Quotas = self.context_value.quotas
        self._meter = meter = _Meter(quotas)
        self._items_in_slice = 0
        self._pause: asyncio.Task[None] | None = None
        self._carried_out: list[str] = []
        self._is_mutation = self.operation.operation is OperationType.MUTATION
        _meter.set(meter)
        execute = partial(super().execute_operation, serially)
        if self._is_mutation:
            result = await _value_of(execute)
        else:
            is_query = self.operation.operation is OperationType.QUERY
            slots = quotas.query_slots(self.context_value.principal.name) if is_query else nullcontext()
            result = await self._run_until_deadline(partial(_run_holding, slots, execute))
        return ExecutionResult(None, [self._limit_error(*meter.exceeded)]) if meter.exceeded else result

    def execute_field(self, parent: Any, source: Any, details: Any, path: Path, *rest: Any) -> Any:
        self._meter.count(len(str(path.key)) + _BYTES_AROUND_KEY)
        return (
            Undefined if self._meter.exceeded else super().execute_field(parent, source, details, path, *rest)
        )

    def complete_awaitable_value(
        self, type_: Any, details: Any, info: Any, path: Path, result: Any, *rest: Any
    ) -> Any:
        complete = partial(super().complete_awaitable_value, type_, details, info, path)
        if self._is_mutation and path.prev is None:
            return self._mutate(str(path.key), result, lambda outcome: complete(outcome, *rest))
        return complete(result, *rest)

    def complete_list_value(
        self, type_: Any, details: Any, info: Any, path: Path, result: Any, *rest: Any
    ) -> Any:
        """Resolve a list's items, first letting other requests run if many items have just been resolved.

        If the response has already exceeded a limit, return an empty list.
        """
        if self._meter.exceeded:
            return []
        complete = partial(super().complete_list_value, type_, details, info, path, result, *rest)
        if self._items_in_slice >= _ITEMS_IN_SLICE:
            self._items_in_slice = 0
            self._pause = asyncio.create_task(_pause_after(self._pause))
        # A list of plain values, such as a vector, costs far less for each item.
        self._items_in_slice += len(result) if details[0].node.selection_set else len(result) // 20
        if self._pause is None or self._pause.done():
            return complete()
        return _run_after(self._pause, complete)

    def complete_leaf_value(self, return_type: GraphQLLeafType, result: Any) -> Any:  # type: ignore[override]
        value = super().complete_leaf_value(return_type, result)
        if not self._meter.exceeded:
            text = str(value)
            self._meter.count(len(text) + 2 if text.isascii() else len(json.dumps(text)))
        return value

    def handle_field_error(self, raw_error: Exception, *rest: Any) -> None:
        self._meter.count(_BYTES_OF_ERROR + len(str(raw_error)))
        super().handle_field_error(raw_error, *rest)

    async def _mutate(
        self, key: str, resolving: Awaitable[Any], complete: Callable[[Awaitable[Any]], Any]
    ) -> Any:
        """Run one mutation's resolver with no time limit, and then resolve its payload's fields under one."""
        resolved = asyncio.ensure_future(resolving)
        (payload,) = await asyncio.gather(resolved, return_exceptions=True)
        if not isinstance(payload, BaseException) and not payload.errors:
            self._carried_out.append(key)
        deadline = self._meter.deadline
        self._meter.deadline = asyncio.get_running_loop().time() + self.context_value.quotas.operation_seconds
        try:
            return await self._run_until_deadline(partial(complete, resolved))
        finally:
            # Restore the operation's own deadline, after which no further mutation starts.
            self._meter.deadline = deadline

    async def _run_until_deadline(self, work: Callable[[], Any]) -> Any:
        """Return the result of `work`. If the deadline passes first, record a timeout and return None."""
        try:
            async with asyncio.timeout_at(self._meter.deadline) as timeout:
                return await _value_of(work)
        except TimeoutError:
            if not timeout.expired():
                raise
            self._meter.time_out()
            return None

    def _limit_error(self, code: str, problem: str) -> GraphQLError:
        """Build the error for an exceeded limit. For a mutation, it lists what was carried out."""
        if not self._is_mutation:
            return GraphQLError(f"{problem} Ask for less at a time.", extensions={"code": code})
        done = ", ".join(self._carried_out) or "none"
        return GraphQLError(
            f"{problem} These mutations were carried out, and no others: {done}.",
            extensions={"code": code, "carriedOut": self._carried_out},
        )


async def _value_of(work: Callable[[], Any]) -> Any:
    """Call `work`, and await its result if that is awaitable."""
    value = work()
    return await value if isawaitable(value) else value


async def _run_holding(slots: asyncio.Semaphore | nullcontext[None], work: Callable[[], Any]) -> Any:
    async with slots:
        return await _value_of(work)


async def _run_after(pause: asyncio.Task[None], work: Callable[[], Any]) -> Any:
    """Wait for the task `pause` to finish, and then call `work` and return its result.

    Many lists wait on the same task, so cancelling this call does not cancel it.
    """
    await asyncio.shield(pause)
    return await _value_of(work)


async def _pause_after(earlier: asyncio.Task[None] | None) -> None:
    """Wait for the task `earlier`, if any, and then sleep for a few milliseconds so other requests run.

    Each slice of list items waits on one such pause. Chaining the pauses makes the slices run one by one.
    """
    if earlier:
        await earlier
    for _ in range(_LOOP_TURNS_BETWEEN_SLICES):
        await asyncio.sleep(0.001)
