"""Whether each thing that Leadline depends on can be used now."""

import asyncio
from collections.abc import Awaitable, Callable

from actors.runtime.services import Services
from domain.errors import Unavailable
from storage.models import Secret

_SECONDS = 12


async def troubles(services: Services) -> dict[str, str | None]:
    """By dependency. None for one that is up."""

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
    return dict(zip(checks, await asyncio.gather(*map(_trouble, checks.values())), strict=True))


async def _trouble(check: Callable[[], Awaitable[object]]) -> str | None:
    try:
        async with asyncio.timeout(_SECONDS):
            await check()
    except Unavailable as error:
        return str(error)
    except Exception as error:
        return str(error) or f"No answer in {_SECONDS} seconds."
    return None
