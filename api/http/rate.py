"""Turns away the HTTP requests of a token that has passed its rate, before their bodies are read."""

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from api.settings import Settings
from domain.documents.jobs import MEGABYTE
from graphql_schema.core.quotas import Quotas, RateLimited


def quotas_of(settings: Settings) -> Quotas:
    return Quotas(
        settings.requests_per_second, settings.operation_seconds, int(settings.largest_response_mb * MEGABYTE)
    )


class WithinRate:
    """Stands behind `SignedIn`. A WebSocket's operations are counted one by one, by `Admission`."""

    def __init__(self, app: ASGIApp, quotas: Quotas) -> None:
        self._app = app
        self._quotas = quotas

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        try:
            if scope["type"] == "http":
                await self._quotas.admit(scope["auth"].principal.name)
        except RateLimited as refusal:
            answer = JSONResponse(
                {"errors": [refusal.formatted]}, 429, {"Retry-After": str(refusal.retry_after)}
            )
        await answer(scope, receive, send)
