"""Middleware that gives each request a trace id, checks its token, and limits it to that token's corpora."""

import re
from collections.abc import Sequence

import structlog
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from actors.access.tokens import Session
from actors.runtime.services import new_trace_id
from actors.runtime.tracing import current_span
from storage.database import is_outage, wall

TRACE_HEADER = "X-Trace-Id"

_USABLE_TRACE_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_TRACEPARENT = re.compile(r"00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}")


def error_response(status: int, code: str, message: str) -> JSONResponse:
    """Return an HTTP error shaped like a GraphQL response, so that clients parse all errors alike."""
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"errors": [{"message": message, "extensions": {"code": code}}]}, status, headers)


def origin_pattern(origins: Sequence[str]) -> str:
    """Return a regular expression that matches the allowed CORS origins.

    `*` alone matches every origin, and `:*` at the end of an origin matches any port.
    """
    patterns = [
        ".*" if origin == "*" else re.escape(origin.removesuffix(":*")) + r"(:\d+)?" * origin.endswith(":*")
        for origin in origins
    ]
    return "|".join(patterns) or "(?!)"


class TraceMiddleware:
    """Middleware that gives each request a trace id, and adds it to the logs and the response's headers.

    The client's `X-Trace-Id` is used if it is well formed. Otherwise a new id is made.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        offered, parent = headers.get(TRACE_HEADER, ""), headers.get("traceparent", "")
        current_span.set(parent if _TRACEPARENT.fullmatch(parent) else None)
        trace_id = offered if _USABLE_TRACE_ID.fullmatch(offered) else new_trace_id()

        async def send_traced(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)[TRACE_HEADER] = trace_id
            await send(message)

        with structlog.contextvars.bound_contextvars(trace_id=trace_id):
            await self._app(scope, receive, send_traced)


class AuthMiddleware:
    """Middleware that checks the bearer token, and limits the request's queries to that token's corpora.

    An HTTP request without a valid token is rejected before its body is read. A WebSocket is let through,
    because it may send its token after connecting.
    """

    def __init__(self, app: ASGIApp, admin_token: str | None) -> None:
        self._app = app
        self._admin_token = admin_token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        session = scope["auth"] = Session(self._admin_token)
        authorization = Headers(scope=scope).get("Authorization")
        try:
            is_signed_in = authorization and await session.sign_in(authorization)
        except Exception as error:
            if not is_outage(error):
                raise
            problem = "The database is down, so the token cannot be checked."
            await error_response(503, "UNAVAILABLE", problem)(scope, receive, send)
            return

        async def send_uncached(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).setdefault("Cache-Control", "no-store")
            await send(message)

        if is_signed_in or scope["type"] == "websocket":
            with wall.seen_by(session):
                await self._app(scope, receive, send_uncached)
        else:
            problem = (
                "The token is unknown or revoked."
                if authorization
                else "Send `Authorization: Bearer <token>`."
            )
            await error_response(401, "UNAUTHENTICATED", problem)(scope, receive, send)
