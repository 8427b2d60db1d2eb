"""The Starlette application: its routes, and the order of what wraps them."""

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
from api.http.auth import TRACE_HEADER, SignedIn, Traced, failure, origin_pattern
from api.http.endpoint import Endpoint
from api.http.links import SignedLinks
from api.http.rate import WithinRate, quotas_of
from api.settings import Settings
from domain.errors import BadInput, ErrorCode, Refusal, Unavailable
from graphql_schema.core.context import Context
from graphql_schema.core.errors import explain
from storage.database import OUTAGES

_STATUS = {
    ErrorCode.INVALID: 400,
    ErrorCode.FORBIDDEN: 403,
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.CONFLICT: 409,
}

log = structlog.get_logger()


async def create_app(services: Services, settings: Settings) -> Starlette:
    await tokens.record_admin_token(services, settings.admin_secret)
    await url_names.remove_keys_from_names(services)
    links = await SignedLinks.open(services, settings)
    origins = origin_pattern(settings.cors_origins)
    quotas = quotas_of(settings)
    endpoint = Endpoint(
        lambda session: Context(services, session, links.given_to(session), quotas),
        origins,
        services.largest_file,
    )
    signed_in = [
        Middleware(SignedIn, settings.admin_secret),
        Middleware(WithinRate, quotas),
    ]
    return Starlette(
        routes=[
            *console.routes(),
            Route("/healthz", monitoring.alive),
            Route("/readyz", partial(monitoring.ready, services), middleware=signed_in),
            Route("/metrics", partial(monitoring.metrics, services), middleware=signed_in),
            Route("/files/{ticket}", files.Download(services, links), methods=["GET"]),
            Route("/upload", partial(files.upload, services), methods=["POST"], middleware=signed_in),
            Route("/graphql", endpoint, methods=["GET", "POST"], middleware=signed_in),
            WebSocketRoute("/graphql", endpoint, middleware=signed_in),
        ],
        middleware=[
            Middleware(Traced),
            Middleware(
                CORSMiddleware,
                allow_origin_regex=origins,
                allow_methods=["GET", "POST"],
                allow_headers=["*"],
                expose_headers=[TRACE_HEADER, "Retry-After"],
            ),
        ],
        exception_handlers=dict.fromkeys(
            (HTTPException, BadInput, Refusal, Unavailable, Crashed, ClientDisconnect, *OUTAGES), _failed
        ),
    )


async def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=400)
    if isinstance(error, HTTPException):
        code = ErrorCode.NOT_FOUND if error.status_code == 404 else ErrorCode.INVALID
        return failure(error.status_code, code, error.detail)
    if isinstance(error, BadInput):
        return failure(404, ErrorCode.NOT_FOUND, str(error))
    if isinstance(error, Refusal):
        return failure(_STATUS[error.code], error.code, error.message)
    log.warning("request failed", cause=str(error))
    return failure(503, *explain(error))
