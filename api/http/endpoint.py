"""`/graphql`, over HTTP, server-sent events and WebSocket."""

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
from domain.documents.jobs import LARGEST_BATCH, MEGABYTE
from domain.errors import ErrorCode, Refusal
from graphql_schema.core.context import Context
from graphql_schema.schema import schema

LARGEST_OPERATION = MEGABYTE
MOST_SUBSCRIPTIONS = 100
# Files are spooled to disk before a resolver sees them. This much lets a usual upload get its typed refusal.
TO_BE_REFUSED = 32 * MEGABYTE


class Endpoint(GraphQL[Context, None]):
    def __init__(self, new_context: Callable[[Session], Context], origins: str, largest_file: int) -> None:
        super().__init__(
            schema,
            graphql_ide=None,  # This one would load from another host. The console has its own.
            subscription_protocols=(GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_SSE_PROTOCOL),
            max_subscriptions_per_connection=MOST_SUBSCRIPTIONS,
            # Safe from forged forms: every request needs an Authorization header, and no cookie counts.
            multipart_uploads_enabled=True,
        )
        self._new_context = new_context
        self._origins = re.compile(origins)
        self._largest_batch = LARGEST_BATCH * (largest_file + MEGABYTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # urql accepts JSON first and a stream last. Strawberry would stream, in a form that urql cannot read.
        if re.search("json.*text/event-stream", Headers(scope=scope).get("Accept", "")):
            MutableHeaders(scope=scope)["Accept"] = "application/json"
        has_files = Headers(scope=scope).get("Content-Type", "").startswith("multipart/form-data")
        principal: Principal = scope["auth"].principal
        may_ingest = principal.admin or Role.MANAGER in principal.roles.values()
        limit = (self._largest_batch if may_ingest else TO_BE_REFUSED) if has_files else LARGEST_OPERATION
        await RequestBodyLimitMiddleware(super().__call__, limit)(scope, receive, send)

    async def parse_http_body(self, request: Any) -> GraphQLRequestData | list[GraphQLRequestData]:
        try:
            return await super().parse_http_body(request)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            problem = "The body is neither a JSON object with a `query` nor a GraphQL multipart request."
            raise Refusal(ErrorCode.INVALID, problem) from error

    async def run(self, request: Any, context: Any = UNSET, root_value: Any = UNSET) -> Any:
        """Strawberry would answer in plain text."""
        try:
            return await super().run(request, context, root_value)
        except HTTPException as error:
            usage = "POST a GraphQL operation here. `leadline schema` prints what there is."
            raise Refusal(ErrorCode.INVALID, usage if error.status_code == 404 else error.reason) from error

    async def get_context(self, request: HTTPConnection, response: object) -> Context:
        return self._new_context(request.auth)

    async def on_ws_connect(self, context: Context) -> UnsetType | None:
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
