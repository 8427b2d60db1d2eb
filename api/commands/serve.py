"""`leadline serve`."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlencode

from actors import tokens
from api.app import create_app
from api.commands import DONE, Store
from api.commands.output import say
from api.server import listen, serving, url_of
from api.wiring import working


async def serve(store: Store) -> int:
    async with running(store, listen(store.settings.host, store.settings.port)) as url:
        if not store.settings.admin_token and (secret := await tokens.create_first()):
            say(f"Admin token, shown this once: {secret}")
            say(f"Sign in: {sign_in_link(url, token=secret)}")
        await until_stopped()
    return DONE


@asynccontextmanager
async def running(store: Store, listener: socket.socket) -> AsyncIterator[str]:
    """The API and the workers. Gives the server's address."""
    app = await create_app(store.services, store.settings)
    async with working(store.services, store.settings), serving(app, listener):
        say(f"Leadline is serving {store.settings.data_dir} at {url_of(listener)}/graphql", "bold")
        yield url_of(listener)


def sign_in_link(url: str, **fragment: str) -> str:
    return f"{url}/#{urlencode(fragment)}"


async def until_stopped() -> None:
    """Ctrl-C or SIGTERM is how a server is meant to end, so it is no failure."""
    with suppress(asyncio.CancelledError):
        await asyncio.Future()
    if task := asyncio.current_task():
        task.uncancel()
