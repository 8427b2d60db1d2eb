"""Serves `/graphql` over HTTP, server-sent events and WebSocket."""

import re
from collections.abc import Callable
from typing import Any

from cross_web import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.types import Receive, Scope, Send
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.http import GraphQLRequestData
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL, GRAPHQL_TRANSPORT_WS_PROTOCOL
from strawberry.types.unset import UNSET, UnsetType

from actors.access.tokens import Session
from domain.access.roles import Principal, Role
from domain.documents.jobs import MAX_BATCH_FILES, MEGABYTE
from domain.errors import ErrorCode, Refusal
from graphql_schema.core.context import Context
from graphql_schema.schema import schema

MAX_OPERATION_BYTES = MEGABYTE
MAX_SUBSCRIPTIONS = 100
# Uploads are spooled to disk before a resolver can refuse them, so a token that may not ingest gets a low
# limit. It is high enough that a typical upload gets a typed GraphQL error rather than HTTP 413.
MAX_NON_MANAGER_UPLOAD_BYTES = 32 * MEGABYTE


class GraphQLEndpoint(GraphQL[Context, None]):
    """Strawberry's ASGI application, with limits on body size, JSON errors and WebSocket sign-in."""

    def __init__(self, new_context: Callable[[Session], Context], origins: str, max_file_bytes: int) -> None:
        super().__init__(
            schema,
            # Strawberry's GraphiQL loads scripts from another host. The console bundles its own.
            graphql_ide=None,
            subscription_protocols=(GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_SSE_PROTOCOL),
            max_subscriptions_per_connection=MAX_SUBSCRIPTIONS,
            # Safe from CSRF: every request needs an Authorization header, and cookies are ignored.
            multipart_uploads_enabled=True,
        )
        self._new_context = new_context
        self._origins = re.compile(origins)
        self._max_batch_bytes = MAX_BATCH_FILES * (max_file_bytes + MEGABYTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # urql accepts JSON first and a stream last. Strawberry would stream, in a form that urql cannot read.
        if re.search("json.*text/event-stream", Headers(scope=scope).get("Accept", "")):
            MutableHeaders(scope=scope)["Accept"] = "application/json"
        has_files = Headers(scope=scope).get("Content-Type", "").startswith("multipart/form-data")
        principal: Principal = scope["auth"].principal
        may_ingest = principal.admin or Role.MANAGER in principal.roles.values()
        upload_limit = self._max_batch_bytes if may_ingest else MAX_NON_MANAGER_UPLOAD_BYTES
        limit = upload_limit if has_files else MAX_OPERATION_BYTES
        await RequestBodyLimitMiddleware(super().__call__, limit)(scope, receive, send)

    async def parse_http_body(self, request: Any) -> GraphQLRequestData | list[GraphQLRequestData]:
        try:
            return await super().parse_http_body(request)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            problem = "The body is neither a JSON object with a `query` nor a GraphQL multipart request."
            raise Refusal(ErrorCode.INVALID, problem) from error

    async def run(self, request: Any, context: Any = UNSET, root_value: Any = UNSET) -> Any:
        """Handle a request, turning Strawberry's plain-text errors into refusals, which are sent as JSON."""
        try:
            return await super().run(request, context, root_value)
        except HTTPException as error:
            usage = "POST a GraphQL operation here. `leadline schema` prints what there is."
            raise Refusal(ErrorCode.INVALID, usage if error.status_code == 404 else error.reason) from error

    async def get_context(self, request: HTTPConnection, response: object) -> Context:
        return self._new_context(request.auth)

    async def on_ws_connect(self, context: Context) -> UnsetType | None:
        """Reject a WebSocket that has no valid token, in its connection parameters or its HTTP header."""
        params = {name.lower(): value for name, value in (context.connection_params or {}).items()}
        authorization = params.get("authorization")
        session = context.session
        if not await (
            session.sign_in(authorization) if isinstance(authorization, str) else session.refresh()
        ):
            raise ConnectionRejectionError
        accepted: UnsetType = UNSET
        return accepted

    def is_websocket_origin_allowed(self, request: HTTPConnection, origin: str) -> bool:
        return bool(self._origins.fullmatch(origin))
