"""Runs the HTTP server and the worker until they are stopped, for `leadline serve` and `leadline worker`."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from urllib.parse import urlencode

from actors.access import tokens
from api.cli.core.output import count, say
from api.cli.core.runner import DONE, Store
from api.http.app import create_app
from api.http.server import listen, serving, url_of
from api.wiring import running_worker
from domain.work import Queue


async def serve(store: Store, with_worker: bool) -> int:
    """Run the HTTP server until Ctrl-C or SIGTERM.

    On a store's first start, create an admin token and print it, unless `LEADLINE_ADMIN_TOKEN` is set.
    """
    async with running_server(store, listen(store.settings.host, store.settings.port), with_worker) as url:
        if not store.settings.admin_token and (secret := await tokens.create_first_admin()):
            say(f"Admin token, shown this once: {secret}")
            say(f"Sign in: {sign_in_link(url, token=secret)}")
        await wait_for_stop()
    return DONE


async def work(store: Store, queues: Sequence[Queue]) -> int:
    """Run a worker on the queues until stopped, and then give its running steps time to finish."""
    settings = store.settings
    async with running_worker(store.services, settings, queues) as worker:
        say(f"Working with {count(settings.slots, 'slot')} on: {', '.join(queues)}", "bold")
        await wait_for_stop()
        say(f"Finishing the steps in flight, for up to {settings.drain_seconds:g} s or until another signal.")
        await wait_for_stop(worker.drain(settings.drain_seconds))
    return DONE


@asynccontextmanager
async def running_server(
    store: Store, listener: socket.socket, with_worker: bool = True
) -> AsyncIterator[str]:
    """Run the HTTP server, and optionally a worker, for the duration of the block. Yield the server's URL."""
    await store.services.embedders.check_setting()
    app = await create_app(store.services, store.settings)
    async with (
        running_worker(store.services, store.settings) if with_worker else nullcontext(),
        serving(app, listener),
    ):
        say(f"Leadline is serving {store.settings.store_name} at {url_of(listener)}/graphql", "bold")
        yield url_of(listener)


def sign_in_link(url: str, **fragment: str) -> str:
    """Return a link that signs in to the console.

    The token goes in the URL's fragment (after `#`), which a browser does not send to the server.
    """
    return f"{url}/#{urlencode(fragment)}"


async def wait_for_stop(or_until: Awaitable[None] | None = None) -> None:
    """Wait for Ctrl-C or SIGTERM, or for `or_until` to finish.

    A signal is the normal way to stop a server, so the cancellation is not raised.
    """
    with suppress(asyncio.CancelledError):
        await (or_until or asyncio.Future())
    if task := asyncio.current_task():
        task.uncancel()
