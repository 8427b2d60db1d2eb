"""Per-token quotas: requests a second, concurrent queries, and each operation's time and response size."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable

from graphql import GraphQLError
from strawberry.extensions import SchemaExtension
from strawberry.schema.schema import validate_document

BURST_SECONDS = 10
MAX_CONCURRENT_QUERIES = 16

# A client that waits for each reply is slowed to the rate and never refused. Only a flood queues for longer.
_MAX_DELAY_SECONDS = 0.2
# Validation takes up to two seconds on the longest operations, and a few milliseconds up to this length.
_MAX_INLINE_VALIDATION_LENGTH = 2000


class RateLimited(GraphQLError):
    """The error for a token that has sent too many requests. The refused request had no effect."""

    def __init__(self, per_second: float, retry_after: int) -> None:
        super().__init__(
            f"This token has exceeded its limit of {per_second:g} requests a second, so nothing was done. "
            f"Try again in {retry_after} s.",
            extensions={"code": "RATE_LIMITED", "retryAfter": retry_after},
        )
        self.retry_after = retry_after


class Quotas:
    """The limits of one server process, and each token's use of them. Tokens are identified by name."""

    def __init__(
        self,
        requests_per_second: float,
        operation_seconds: float,
        response_bytes: int,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.operation_seconds = operation_seconds
        self.response_bytes = response_bytes
        self._per_second = requests_per_second
        self._clock = clock
        self._paid_until: dict[str, float] = {}
        self._running: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(MAX_CONCURRENT_QUERIES)
        )

    async def admit(self, token: str) -> None:
        """Count one request against a token's rate limit.

        A token may send `BURST_SECONDS` worth of requests at once. Beyond that, a request is delayed briefly,
        or refused with `RateLimited` if the delay would be long.
        """
        now = self._clock()
        paid_until = max(self._paid_until.get(token, -math.inf), now) + 1 / self._per_second
        delay = paid_until - now - max(BURST_SECONDS, 1 / self._per_second)
        if delay > _MAX_DELAY_SECONDS:
            raise RateLimited(self._per_second, math.ceil(delay))
        self._paid_until[token] = paid_until
        if delay > 0:
            await asyncio.sleep(delay)

    def query_slots(self, token: str) -> asyncio.Semaphore:
        """Return the semaphore that limits how many of a token's queries run at once."""
        return self._running[token]


class EnforceQuotas(SchemaExtension):
    """The extension that rate-limits WebSocket operations, and validates long operations in a thread.

    An HTTP request has already been counted, before its body was read.
    """

    async def on_validate(self) -> AsyncIterator[None]:
        request = self.execution_context
        quotas, token = request.context.quotas, request.context.principal.name
        try:
            if request.context.connection_params is not None:
                await quotas.admit(token)
        except RateLimited as refusal:
            request.pre_execution_errors = [refusal]
        else:
            if request.graphql_document and len(request.query or "") > _MAX_INLINE_VALIDATION_LENGTH:
                async with quotas.query_slots(token):
                    request.pre_execution_errors = await asyncio.to_thread(
                        validate_document,
                        request.schema._schema,
                        request.graphql_document,
                        request.validation_rules,
                    )
        yield
