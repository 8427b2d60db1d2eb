"""Runs the application under uvicorn, on the event loop that the store and the workers share."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import Context

import uvicorn
from starlette.types import ASGIApp

from api.http.endpoint import LARGEST_OPERATION
from domain.errors import Unavailable


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on {host} port {port}: {error}. Choose another with --port."
        ) from error
    # Connections inherit it. asyncio sets it only on sockets of its own making, and without it each
    # response waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command handles signals, since it has workers to stop too."""
        yield


@asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        access_log=False,  # It would hold signed file URLs.
        ws_max_size=LARGEST_OPERATION,
        timeout_graceful_shutdown=2,
    )
    server = _Server(config)
    # In an empty context: a request must never inherit the command's view over the wall.
    running = asyncio.create_task(server.serve([listener]), context=Context())
    try:
        yield
    finally:
        server.should_exit = True
        await running
