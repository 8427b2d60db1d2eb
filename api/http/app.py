"""Builds the Starlette application: its routes, middleware and error responses."""

from functools import partial

import structlog
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute

from actors.access import tokens
from actors.audit import url_names
from actors.runtime.pool.processes import Crashed
from actors.runtime.services import Services
from api.http import console, files, monitoring
from api.http.auth import TRACE_HEADER, AuthMiddleware, TraceMiddleware, error_response, origin_pattern
from api.http.endpoint import GraphQLEndpoint
from api.http.links import SignedLinks
from api.http.rate import RateLimitMiddleware, build_quotas
from api.settings import Settings
from domain.errors import BadInput, ErrorCode, Refusal, Unavailable
from graphql_schema.core.context import Context
from graphql_schema.core.errors import describe_error
from storage.database import OUTAGE_ERRORS

_HTTP_STATUSES = {
    ErrorCode.INVALID: 400,
    ErrorCode.FORBIDDEN: 403,
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.CONFLICT: 409,
}

log = structlog.get_logger()


async def create_app(services: Services, settings: Settings) -> Starlette:
    """Build the ASGI application.

    This first writes to the database: it logs any change of `LEADLINE_ADMIN_TOKEN`, and removes access keys
    from the names of documents that came from URLs.
    """
    await tokens.record_admin_token(services, settings.admin_secret)
    await url_names.remove_keys_from_names(services)
    links = await SignedLinks.open(services, settings)
    origins = origin_pattern(settings.cors_origins)
    quotas = build_quotas(settings)
    endpoint = GraphQLEndpoint(
        lambda session: Context(services, session, links.given_to(session), quotas),
        origins,
        services.largest_file,
    )
    authenticated = [
        Middleware(AuthMiddleware, settings.admin_secret),
        Middleware(RateLimitMiddleware, quotas),
    ]
    return Starlette(
        routes=[
            *console.routes(),
            Route("/healthz", monitoring.liveness),
            Route("/readyz", partial(monitoring.readiness, services), middleware=authenticated),
            Route("/metrics", partial(monitoring.metrics, services), middleware=authenticated),
            Route("/files/{ticket}", files.DownloadEndpoint(services, links), methods=["GET"]),
            Route("/upload", partial(files.upload, services), methods=["POST"], middleware=authenticated),
            Route("/graphql", endpoint, methods=["GET", "POST"], middleware=authenticated),
            WebSocketRoute("/graphql", endpoint, middleware=authenticated),
        ],
        middleware=[
            Middleware(TraceMiddleware),
            Middleware(
                CORSMiddleware,
                allow_origin_regex=origins,
                allow_methods=["GET", "POST"],
                allow_headers=["*"],
                expose_headers=[TRACE_HEADER, "Retry-After"],
            ),
        ],
        exception_handlers=dict.fromkeys(
            (HTTPException, BadInput, Refusal, Unavailable, Crashed, ClientDisconnect, *OUTAGE_ERRORS),
            _handle_error,
        ),
    )


async def _handle_error(request: Request, error: Exception) -> Response:
    """Turn an expected exception into a JSON error response with the matching HTTP status."""
    if isinstance(error, ClientDisconnect):
        return Response(status_code=400)
    if isinstance(error, HTTPException):
        code = ErrorCode.NOT_FOUND if error.status_code == 404 else ErrorCode.INVALID
        return error_response(error.status_code, code, error.detail)
    if isinstance(error, BadInput):
        return error_response(404, ErrorCode.NOT_FOUND, str(error))
    if isinstance(error, Refusal):
        return error_response(_HTTP_STATUSES[error.code], error.code, error.message)
    log.warning("request failed", cause=str(error))
    return error_response(503, *describe_error(error))
