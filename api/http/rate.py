"""Limits the rate of each token's HTTP requests."""

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from api.settings import Settings
from domain.documents.jobs import MEGABYTE
from graphql_schema.core.quotas import Quotas, RateLimited


def build_quotas(settings: Settings) -> Quotas:
    """Build the limits on request rate, operation time and response size from the settings."""
    return Quotas(
        settings.requests_per_second, settings.operation_seconds, int(settings.largest_response_mb * MEGABYTE)
    )


class RateLimitMiddleware:
    """Middleware that answers 429 to a token that is over its rate limit, before the body is read.

    It must come after `AuthMiddleware`. A WebSocket's operations are counted one by one, by the schema
    extension `EnforceQuotas`.
    """

    def __init__(self, app: ASGIApp, quotas: Quotas) -> None:
        self._app = app
        self._quotas = quotas

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        respond = self._app
        try:
            if scope["type"] == "http":
                await self._quotas.admit(scope["auth"].principal.name)
        except RateLimited as refusal:
            respond = JSONResponse(
                {"errors": [refusal.formatted]}, 429, {"Retry-After": str(refusal.retry_after)}
            )
        await respond(scope, receive, send)
