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

_DEFAULT_POOL_SIZE = 10
# These URL parameters tune libpq itself. asyncpg would pass them to the server, which would refuse them.
_LIBPQ_ONLY_PARAMETERS = (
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
    """The settings for connecting to PostgreSQL. Tortoise logs them, so the repr leaves out the password."""

    arguments: dict[str, Any] = field(repr=False)
    """The keyword arguments for `asyncpg.connect`."""
    connections: int
    """The maximum size of the connection pool."""
    idle_seconds: float
    """How long a transaction may stay idle before the server ends its session."""

    @classmethod
    def at(cls, url: str, idle_seconds: float) -> Self:
        """Build the settings from a URL, translating the parameters that libpq knows and asyncpg does not."""
        address, _, query = url.partition("?")
        # asyncpg ends the password at the first @, and the standard at the last.
        address = address.replace("@", "%40", max(address.count("@") - 1, 0))
        parameters = {name: value for name, value in parse_qsl(query) if name not in _LIBPQ_ONLY_PARAMETERS}
        _check_ssl_files(parameters)
        connections = _pop_integer(parameters, "maxsize") or _DEFAULT_POOL_SIZE
        arguments: dict[str, Any] = {}
        if seconds := _pop_integer(parameters, "connect_timeout"):
            arguments["timeout"] = seconds
        if parameters.pop("gssencmode", None) == "require":
            raise ConfigurationError("gssencmode=require is not supported. Use sslmode=verify-full.")
        # asyncpg has no channel binding. Checking the server's certificate prevents the same attack.
        if parameters.pop("channel_binding", None) == "require":
            parameters["sslmode"] = "verify-full"
            parameters.setdefault("sslrootcert", "system")
        if parameters.get("sslrootcert") == "system":
            del parameters["sslrootcert"]
            arguments["ssl"] = _system_ssl_context(parameters)
        return cls({"dsn": f"{address}?{urlencode(parameters)}", **arguments}, connections, idle_seconds)


def _pop_integer(parameters: dict[str, str], name: str) -> int:
    """Remove a parameter and return its value as an integer, or 0 if it is absent."""
    value = parameters.pop(name, "0")
    if not value.isdecimal():
        raise ConfigurationError(f"{name} must be a whole number, not {value!r}.")
    return int(value)


def _check_ssl_files(parameters: dict[str, str]) -> None:
    """Raise `ConfigurationError` if the URL names a certificate or key file that does not exist.

    OpenSSL's own error would not say which file it is.
    """
    for name in ("sslrootcert", "sslcert", "sslkey", "sslcrl"):
        if (path := parameters.get(name, "system")) != "system" and not Path(path).is_file():
            raise ConfigurationError(f"{name} names a file that is not there: {path}")


def _system_ssl_context(parameters: dict[str, str]) -> ssl.SSLContext:
    """Return a TLS context that trusts the system's authorities, with the client certificate if any."""
    context = ssl.create_default_context()
    if certificate := parameters.get("sslcert"):
        context.load_cert_chain(certificate, parameters.get("sslkey"), parameters.get("sslpassword", ""))
    return context


def _in_array(column: Term, values: list[Any]) -> Criterion:
    return column == Function("ANY", ValueWrapper(values))


class _Executor(AsyncpgExecutor):
    FILTER_FUNC_OVERRIDE = AsyncpgExecutor.FILTER_FUNC_OVERRIDE | list_filters(_in_array)


class Client(AsyncpgDBClient):
    """The PostgreSQL client for Tortoise, with a connection pool, transactions and snapshots."""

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
            # A process that freezes in a transaction would otherwise keep its corpus locked forever.
            # The timeout is set here because PgBouncer refuses it as a connection parameter.
            milliseconds = round(1000 * self._server.idle_seconds)
            await session.execute(f"SET LOCAL idle_in_transaction_session_timeout = {milliseconds}")
            transaction = TransactionWrapper(self)
            transaction._connection = session
            yield transaction

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[TransactionWrapper]:
        async with self.transaction(isolation="repeatable_read", readonly=True) as snapshot:
            yield snapshot


client_class = Client
"""The module attribute in which Tortoise looks for a database engine's client class."""
