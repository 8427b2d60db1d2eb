"""Executes an operation within its limits of time and bytes, and in slices that let other requests run.

A query or a subscription's event that passes a limit is dropped, and answered with one error. A mutation's
resolver is never interrupted: only the reading of its result is, and the error says what was carried out.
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
    """Sums sizes, all but the largest, so that any one text or export can be read whatever the limit."""

    def __init__(self) -> None:
        self._total = self._largest = 0

    def add(self, size: int) -> int:
        self._total += size
        self._largest = max(self._largest, size)
        return self._total - self._largest


class _Meter:
    """Counts what one response has used. `passed` is the code and the words for the limit that it passed."""

    def __init__(self, quotas: Quotas) -> None:
        self._quotas = quotas
        self._loop = asyncio.get_running_loop()
        self._written, self._expected = _Tally(), _Tally()
        self.deadline = self._loop.time() + quotas.operation_seconds
        self.passed: tuple[str, str] | None = None

    def count(self, size: int) -> None:
        self._check(self._written.add(size))

    def expect(self, size: int) -> None:
        self._check(self._expected.add(size))

    def time_out(self) -> None:
        limit = f"{self._quotas.operation_seconds:g} seconds"
        self.passed = self.passed or ("TIMEOUT", f"The operation passes the limit of {limit}.")

    def _check(self, size: int) -> None:
        if size > self._quotas.response_bytes:
            limit = f"{self._quotas.response_bytes / MEGABYTE:g} MB, besides its longest value"
            self.passed = self.passed or ("RESPONSE_TOO_LARGE", f"The response passes the limit of {limit}.")
        elif self._loop.time() > self.deadline:
            self.time_out()


_meter: ContextVar[_Meter] = ContextVar("meter")


def has_room_for(size: int) -> bool:
    """Says whether a value of at least this many bytes is worth loading. If not, the response is refused."""
    meter = _meter.get()
    meter.expect(size)
    return not meter.passed


class LimitedExecutor(StrawberryGraphQLCoreExecutionContext):
    """graphql-core makes one for each operation, and a copy for each event of a subscription."""

    async def execute_operation(self, serially: bool | None = None) -> Any:
        quotas: Quotas = self.context_value.quotas
        self._meter = meter = _Meter(quotas)
        self._items_in_slice = 0
        self._slice_opens: asyncio.Task[None] | None = None
        self._carried_out: list[str] = []
        self._is_mutation = self.operation.operation is OperationType.MUTATION
        _meter.set(meter)
        execute = partial(super().execute_operation, serially)
        if self._is_mutation:
            result = await _value_of(execute)
        else:
            is_query = self.operation.operation is OperationType.QUERY
            turn = quotas.turn(self.context_value.principal.name) if is_query else nullcontext()
            result = await self._in_time(partial(_holding, turn, execute))
        return ExecutionResult(None, [self._refusal(*meter.passed)]) if meter.passed else result

    def execute_field(self, parent: Any, source: Any, details: Any, path: Path, *rest: Any) -> Any:
        self._meter.count(len(str(path.key)) + _BYTES_AROUND_KEY)
        return (
            Undefined if self._meter.passed else super().execute_field(parent, source, details, path, *rest)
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
        """Holds a list back for a later slice, if this one is full."""
        if self._meter.passed:
            return []
        complete = partial(super().complete_list_value, type_, details, info, path, result, *rest)
        if self._items_in_slice >= _ITEMS_IN_SLICE:
            self._items_in_slice = 0
            self._slice_opens = asyncio.create_task(_pause_after(self._slice_opens))
        # A list of plain values, such as a vector, costs far less for each item.
        self._items_in_slice += len(result) if details[0].node.selection_set else len(result) // 20
        if self._slice_opens is None or self._slice_opens.done():
            return complete()
        return _after(self._slice_opens, complete)

    def complete_leaf_value(self, return_type: GraphQLLeafType, result: Any) -> Any:  # type: ignore[override]
        value = super().complete_leaf_value(return_type, result)
        if not self._meter.passed:
            text = str(value)
            self._meter.count(len(text) + 2 if text.isascii() else len(json.dumps(text)))
        return value

    def handle_field_error(self, raw_error: Exception, *rest: Any) -> None:
        self._meter.count(_BYTES_OF_ERROR + len(str(raw_error)))
        super().handle_field_error(raw_error, *rest)

    async def _mutate(
        self, key: str, resolving: Awaitable[Any], complete: Callable[[Awaitable[Any]], Any]
    ) -> Any:
        """Runs one mutation to its end, and then reads its result within a time limit of its own."""
        resolved = asyncio.ensure_future(resolving)
        (payload,) = await asyncio.gather(resolved, return_exceptions=True)
        if not isinstance(payload, BaseException) and not payload.errors:
            self._carried_out.append(key)
        deadline = self._meter.deadline
        self._meter.deadline = asyncio.get_running_loop().time() + self.context_value.quotas.operation_seconds
        try:
            return await self._in_time(partial(complete, resolved))
        finally:
            self._meter.deadline = deadline  # No further mutation starts after it.

    async def _in_time(self, work: Callable[[], Any]) -> Any:
        try:
            async with asyncio.timeout_at(self._meter.deadline) as timeout:
                return await _value_of(work)
        except TimeoutError:
            if not timeout.expired():
                raise
            self._meter.time_out()
            return None

    def _refusal(self, code: str, problem: str) -> GraphQLError:
        if not self._is_mutation:
            return GraphQLError(f"{problem} Ask for less at a time.", extensions={"code": code})
        done = ", ".join(self._carried_out) or "none"
        return GraphQLError(
            f"{problem} These mutations were carried out, and no others: {done}.",
            extensions={"code": code, "carriedOut": self._carried_out},
        )


async def _value_of(work: Callable[[], Any]) -> Any:
    value = work()
    return await value if isawaitable(value) else value


async def _holding(turn: asyncio.Semaphore | nullcontext[None], work: Callable[[], Any]) -> Any:
    async with turn:
        return await _value_of(work)


async def _after(opening: asyncio.Task[None], work: Callable[[], Any]) -> Any:
    await asyncio.shield(opening)
    return await _value_of(work)


async def _pause_after(earlier: asyncio.Task[None] | None) -> None:
    if earlier:
        await earlier
    for _ in range(_LOOP_TURNS_BETWEEN_SLICES):
        await asyncio.sleep(0.001)
