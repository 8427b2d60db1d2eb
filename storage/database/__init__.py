"""Opens and migrates the database, and runs transactions and snapshots on it.

Start here, with `connect`, `transaction` and `snapshot`. Then read `wall`, which keeps each query within the
caller's corpora. `sqlite` and `postgres` are the two Tortoise engines, and both use `long_lists` for long
`IN` lists. `write_lock` makes the processes that share a SQLite file take turns. `formats` and `migration`
upgrade an older store. `compaction` erases deleted rows from the disk, and `location` reaches the database
without Tortoise.
"""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from contextvars import Context
from graphlib import TopologicalSorter
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import asyncpg
from tortoise import BaseDBAsyncClient, Tortoise
from tortoise.backends.base.client import TransactionalDBClient
from tortoise.backends.base.config_generator import expand_db_url
from tortoise.connection import get_connections
from tortoise.context import TortoiseContext
from tortoise.exceptions import (
    ConfigurationError,
    DBConnectionError,
    OperationalError,
    TransactionManagementError,
)
from tortoise.models import Model
from tortoise.transactions import in_transaction

from domain.errors import Unavailable
from storage.database import postgres, sqlite
from storage.database.formats import upgrade

Row = TypeVar("Row", bound=Model)
Result = TypeVar("Result")

_INSERT_BATCH_SIZE = 1000
_BUSY_TIMEOUT_MS = 60_000
_OUTAGE_POLL_SECONDS = 0.5
_OUTAGE_CAUSES = (
    OSError,
    DBConnectionError,
    sqlite3.OperationalError,
    asyncpg.InterfaceError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.TransactionRollbackError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.ReadOnlySQLTransactionError,  # A former primary, after a failover.
)
_TORTOISE_WRAPPERS = (OperationalError, TransactionManagementError)
OUTAGE_ERRORS = (*_OUTAGE_CAUSES, *_TORTOISE_WRAPPERS)
"""The exception types that may mean that the database or a disk is unavailable.

Tortoise wraps other errors in some of these types too, so confirm with `is_outage`.
"""


def is_outage(error: BaseException) -> bool:
    """Return whether an error means that the database or a disk is unavailable, so a retry may succeed.

    Every `OSError` counts, and so does a transaction that PostgreSQL rolled back, as after a deadlock.
    """
    if isinstance(error, _TORTOISE_WRAPPERS) and error.args:
        return isinstance(error.args[0], _OUTAGE_CAUSES)
    return isinstance(error, _OUTAGE_CAUSES)


async def retry_during_outage(read: Callable[[], Awaitable[Result]]) -> Result:
    """Call `read` and return its result, retrying for as long as a database or disk outage lasts."""
    while True:
        try:
            return await read()
        except Exception as error:
            if not is_outage(error):
                raise
        await asyncio.sleep(_OUTAGE_POLL_SECONDS)


def configuration(location: str | Path, idle_seconds: float = 60) -> dict[str, Any]:
    """Return Tortoise's settings for a `postgresql://` or `sqlite://` URL, or the path of a SQLite file."""
    credentials: dict[str, Any]
    if str(location).startswith(("postgresql://", "postgres://")):
        engine, credentials = postgres.__name__, {"server": postgres.Server.at(str(location), idle_seconds)}
    else:
        is_path = isinstance(location, Path)
        given = {"file_path": str(location)} if is_path else expand_db_url(str(location))["credentials"]
        # These become pragmas, in this order: switching to WAL must already wait for other processes.
        engine, credentials = (
            sqlite.__name__,
            {"busy_timeout": _BUSY_TIMEOUT_MS, "synchronous": "FULL", **given},
        )
    # Tortoise caches SQL by the connection's name, so each dialect has its own.
    app = {"models": ["storage.models"], "migrations": "storage.migrations", "default_connection": engine}
    return {
        "connections": {engine: {"engine": engine, "credentials": credentials}},
        "apps": {"leadline": app},
    }


FOR_TOOLS = configuration("sqlite://:memory:")
"""The configuration that the `tortoise` command reads in order to generate migrations."""


@asynccontextmanager
async def connect(location: str | Path, idle_seconds: float = 60) -> AsyncIterator[None]:
    """Open and migrate the database for the duration of the block, or raise `Unavailable`.

    A process can have only one database open, since every task finds it through Tortoise's global fallback.
    """
    try:
        # Open it in a fresh context, or Tortoise would leave a context variable set in the caller's.
        context = await asyncio.create_task(_open(configuration(location, idle_seconds)), context=Context())
    except (
        *_OUTAGE_CAUSES,
        OperationalError,
        ConfigurationError,
        ValueError,  # asyncpg raises this for a malformed part of the URL.
        sqlite3.DatabaseError,
        asyncpg.PostgresError,
    ) as error:
        raise Unavailable(f"The database cannot be opened: {_explain_open_failure(error)}") from error
    try:
        yield
    finally:
        await context.close_connections()


def _explain_open_failure(error: Exception) -> str:
    """Return one line that tells an operator why the database could not be opened."""
    if isinstance(error, TimeoutError):
        return "its server did not answer in time."
    if isinstance(error, asyncpg.DuplicatePreparedStatementError | asyncpg.InvalidSQLStatementNameError):
        return "a pooler shares its sessions. Set PgBouncer's pool_mode to session, or connect directly."
    return " ".join(str(error).split())


async def _open(config: dict[str, Any]) -> TortoiseContext:
    await upgrade(config)
    return await Tortoise.init(config=config, _enable_global_fallback=True)


def connection() -> BaseDBAsyncClient:
    """Return the current transaction's connection or, outside a transaction, the shared one."""
    (only,) = get_connections().all()
    return only


def is_sqlite() -> bool:
    return bool(connection().capabilities.dialect == "sqlite")


def tables(base: type[Row]) -> list[type[Row]]:
    """Return the models that extend `base`, each after those that its foreign keys refer to."""
    assert Tortoise.apps, "the database is open"
    parents = {
        model: {getattr(model._meta.fields_map[name], "related_model") for name in model._meta.fk_fields}  # noqa: B009
        for model in Tortoise.apps["leadline"].values()
    }
    return [model for model in TopologicalSorter(parents).static_order() if issubclass(model, base)]


async def insert(model: type[Row], rows: Iterable[Row]) -> None:
    """Insert rows in batches, so that a large number of them neither fills memory nor blocks the loop."""
    remaining = iter(rows)
    while batch := list(islice(remaining, _INSERT_BATCH_SIZE)):
        await model.bulk_create(batch)


async def insert_json(model: type[Model], rows: str, shared: Mapping[str, Any]) -> None:
    """Insert rows that are given as the text of a JSON array of objects, which the database parses.

    `shared` holds the columns that have the same value in every row, and are not in the JSON.
    """
    meta, on_sqlite = model._meta, is_sqlite()
    given = [name for name in meta.fields_db_projection if name in shared]
    parsed = [name for name in meta.fields_db_projection if name not in shared]
    mark = "?" if on_sqlite else "$"
    values = [f"{mark}{number}" for number in range(2, len(given) + 2)]
    if on_sqlite:
        values += [f"json_extract(value, '$.{name}')" for name in parsed]
        source = "json_each(?1)"
    else:
        values += [f'"{name}"' for name in parsed]
        source = f'json_populate_recordset(NULL::"{meta.db_table}", $1)'
    columns = ", ".join(f'"{name}"' for name in (*given, *parsed))
    await connection().execute_query(
        f'INSERT INTO "{meta.db_table}" ({columns}) SELECT {", ".join(values)} FROM {source}',
        [rows, *(meta.fields_map[name].to_db_value(shared[name], model) for name in given)],
    )


def is_in_transaction() -> bool:
    return isinstance(connection(), TransactionalDBClient)


@asynccontextmanager
async def transaction() -> AsyncIterator[None]:
    """Run the block's queries in one transaction, which commits unless the block raises.

    On SQLite nothing else can write meanwhile, so keep it short. Do not start tasks inside it: they would
    inherit its connection. Within another transaction, it is a savepoint.
    """
    client = connection()
    if isinstance(client, sqlite.Client | postgres.Client):
        async with client.transaction() as opened:
            with _use_connection(opened):
                yield
    else:
        async with in_transaction():
            yield


@asynccontextmanager
async def snapshot() -> AsyncIterator[None]:
    """Make all of the block's reads see the database as it was at one moment.

    A snapshot is read-only, and blocks no writer. Inside a transaction, this has no effect.
    """
    client = connection()
    if isinstance(client, sqlite.Client | postgres.Client):
        async with client.snapshot() as opened:
            with _use_connection(opened):
                yield
    else:
        yield


@contextmanager
def _use_connection(opened: BaseDBAsyncClient) -> Iterator[None]:
    """Send the block's queries to the given connection."""
    token = get_connections().set(opened.connection_name, opened)
    try:
        yield
    finally:
        get_connections().reset(token)
