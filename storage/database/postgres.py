"""Tortoise's asyncpg engine, changed so that asyncpg reads the URL and transactions survive cancellation."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

import asyncpg
from pypika_tortoise.terms import Criterion, Function, Term, ValueWrapper
from tortoise.backends.asyncpg.client import AsyncpgDBClient, TransactionWrapper
from tortoise.backends.asyncpg.executor import AsyncpgExecutor
from tortoise.exceptions import ConfigurationError

from storage.database.long_lists import list_filters

_CONNECTIONS = 10
# They tune libpq's own sockets. asyncpg would send them on to the server, which would refuse them.
_ONLY_FOR_LIBPQ = (
    "fallback_application_name",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "load_balance_hosts",
    "sslcompression",
    "sslsni",
)


@dataclass(frozen=True)
class Server:
    """How to connect to a database. Tortoise logs this, so it does not show what holds the password."""

    arguments: dict[str, Any] = field(repr=False)
    """Those of `asyncpg.connect`."""
    connections: int
    idle_seconds: float

    @classmethod
    def at(cls, url: str, idle_seconds: float) -> Self:
        """Leave the URL to asyncpg, except for the parameters that libpq knows and asyncpg does not."""
        address, _, query = url.partition("?")
        # asyncpg ends the password at the first @, and the standard at the last.
        address = address.replace("@", "%40", max(address.count("@") - 1, 0))
        parameters = {name: value for name, value in parse_qsl(query) if name not in _ONLY_FOR_LIBPQ}
        _check_files(parameters)
        connections = _whole_number(parameters, "maxsize") or _CONNECTIONS
        arguments: dict[str, Any] = {}
        if seconds := _whole_number(parameters, "connect_timeout"):
            arguments["timeout"] = seconds
        if parameters.pop("gssencmode", None) == "require":
            raise ConfigurationError("gssencmode=require is not supported. Use sslmode=verify-full.")
        # asyncpg has no channel binding. Checking the server's certificate keeps out the same impostor.
        if parameters.pop("channel_binding", None) == "require":
            parameters["sslmode"] = "verify-full"
            parameters.setdefault("sslrootcert", "system")
        if parameters.get("sslrootcert") == "system":
            del parameters["sslrootcert"]
            arguments["ssl"] = _trusting_the_system(parameters)
        return cls({"dsn": f"{address}?{urlencode(parameters)}", **arguments}, connections, idle_seconds)


def _whole_number(parameters: dict[str, str], name: str) -> int:
    """Take a parameter out and return it, or 0 if it is not given."""
    value = parameters.pop(name, "0")
    if not value.isdecimal():
        raise ConfigurationError(f"{name} must be a whole number, not {value!r}.")
    return int(value)


def _check_files(parameters: dict[str, str]) -> None:
    """Refuse a certificate or key that is missing. OpenSSL's own error would not say which."""
    for name in ("sslrootcert", "sslcert", "sslkey", "sslcrl"):
        if (path := parameters.get(name, "system")) != "system" and not Path(path).is_file():
            raise ConfigurationError(f"{name} names a file that is not there: {path}")


def _trusting_the_system(parameters: dict[str, str]) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if certificate := parameters.get("sslcert"):
        context.load_cert_chain(certificate, parameters.get("sslkey"), parameters.get("sslpassword", ""))
    return context


def _in_array(column: Term, values: list[Any]) -> Criterion:
    return column == Function("ANY", ValueWrapper(values))


class _Executor(AsyncpgExecutor):
    FILTER_FUNC_OVERRIDE = AsyncpgExecutor.FILTER_FUNC_OVERRIDE | list_filters(_in_array)


class Client(AsyncpgDBClient):
    executor_class = _Executor

    def __init__(self, server: Server, **options: Any) -> None:
        super().__init__(**options)
        self._server = server

    async def create_pool(self, **_: Any) -> asyncpg.Pool:
        return await asyncpg.create_pool(
            **self._server.arguments, min_size=1, max_size=self._server.connections
        )

    @asynccontextmanager
    async def transaction(self, **mode: Any) -> AsyncIterator[TransactionWrapper]:
        async with self.acquire_connection() as session, session.transaction(**mode):
            # A process that freezes in a transaction would otherwise keep its corpus locked for good.
            # It is set here since PgBouncer refuses it as a parameter of the connection.
            milliseconds = round(1000 * self._server.idle_seconds)
            await session.execute(f"SET LOCAL idle_in_transaction_session_timeout = {milliseconds}")
            transaction = TransactionWrapper(self)
            transaction._connection = session
            yield transaction

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[TransactionWrapper]:
        async with self.transaction(isolation="repeatable_read", readonly=True) as reading:
            yield reading


client_class = Client
"""The name by which Tortoise finds an engine's client."""
