"""Runs the application under uvicorn, on the event loop that the store and the workers share."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import Context

import uvicorn
from starlette.types import ASGIApp

from api.http.endpoint import MAX_OPERATION_BYTES
from domain.errors import Unavailable


def listen(host: str, port: int) -> socket.socket:
    """Open a listening socket, or raise `Unavailable` if the address cannot be used."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on {host} port {port}: {error}. Choose another with --port."
        ) from error
    # Without TCP_NODELAY each response waits 40 ms for an acknowledgement. asyncio sets it only on sockets
    # that it creates, so set it here for connections to inherit.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """Return the URL at which this machine reaches a listening socket.

    A wildcard address becomes loopback.
    """
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Install no signal handlers. The command handles signals itself, since it must stop workers too."""
        yield


@asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    """Serve the application on the socket for the duration of the block."""
    config = uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        access_log=False,  # The access log would contain signed file URLs.
        ws_max_size=MAX_OPERATION_BYTES,
        timeout_graceful_shutdown=2,
    )
    server = _Server(config)
    # Use an empty context: the command has lifted the wall, and no request may inherit that.
    server_task = asyncio.create_task(server.serve([listener]), context=Context())
    try:
        yield
    finally:
        server.should_exit = True
        await server_task
