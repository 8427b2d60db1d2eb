"""Checks whether the database, the broker, the search index and the file store can be used."""

import asyncio
from collections.abc import Awaitable, Callable

from actors.runtime.services import Services
from domain.errors import Unavailable
from storage.models import Secret

_TIMEOUT_SECONDS = 12


async def check_dependencies(services: Services) -> dict[str, str | None]:
    """Check the database, the broker, the search index and the file store.

    Return a mapping from each one's name to its error message, or to None if it is up.
    """

    async def broker() -> None:
        connection = services.open_broker()
        try:
            await connection.check()
        finally:
            await connection.close()

    checks: dict[str, Callable[[], Awaitable[object]]] = {
        "database": Secret.exists,
        "broker": broker,
        "index": services.index.check,
        "files": services.blobs.check,
    }
    return dict(zip(checks, await asyncio.gather(*map(_run_check, checks.values())), strict=True))


async def _run_check(check: Callable[[], Awaitable[object]]) -> str | None:
    """Run one check with a timeout, and return its error message, or None if it passed."""
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            await check()
    except Unavailable as error:
        return str(error)
    except Exception as error:
        return str(error) or f"No answer in {_TIMEOUT_SECONDS} seconds."
    return None
