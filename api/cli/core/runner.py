"""Runs a command: reads the settings, opens the store, and turns a failure into a message and exit status."""

import asyncio
import gc
import getpass
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import structlog
from pydantic import ValidationError

from actors.access.tokens import CLI_ACTOR_PREFIX
from actors.runtime.services import Services, new_trace_id
from api import logs
from api.cli.core.output import notice
from api.settings import Settings
from api.wiring import open_store
from domain.access.roles import Principal
from domain.errors import ErrorCode, Refusal, Unavailable
from storage.database import is_outage, wall
from storage.files.disk import disk_fault

DONE, FAILED, WRONG_USAGE = 0, 1, 2
_MAX_THREADS = 64


@dataclass(frozen=True)
class Store:
    """An open store, with its settings and the principal (the user) that a command acts as.

    The principal is an ADMIN named after the operating system's user, since anyone who can open the store can
    read its files anyway.
    """

    services: Services
    settings: Settings
    principal: Principal


Command = Callable[[Store], Awaitable[int]]
"""A command's implementation, which returns the exit status."""


def run(command: Command, must_exist: bool = False, **flags: Any) -> NoReturn:
    """Open the store, run the command, and exit with its status. See `run_without_store` for the options."""
    run_without_store(partial(with_store, command), must_exist, **flags)


def run_without_store(
    command: Callable[[Settings], Awaitable[int]], must_exist: bool = False, **flags: Any
) -> NoReturn:
    """Run a command that opens the store itself or needs none, and exit with its status.

    `flags` that are not None override the settings of the same name. With `must_exist`, it is an error if no
    database URL is set and the data folder has no database. Expected failures are printed as a message, with
    no traceback.
    """
    try:
        settings = Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        for each in error.errors():
            notice(f"LEADLINE_{str(each['loc'][0]).upper()}: {each['msg']}.")
        sys.exit(WRONG_USAGE)
    if must_exist and isinstance(settings.database, Path) and not settings.database.exists():
        notice(
            f"There is no store in {settings.data_dir}. Check --data-dir, or start with `leadline ingest`."
        )
        sys.exit(FAILED)
    logs.configure(settings)
    # Imported objects live until exit, so spare the garbage collector from scanning them again.
    gc.freeze()
    try:
        sys.exit(asyncio.run(_run_cancellable(command, settings)))
    except (KeyboardInterrupt, asyncio.CancelledError):
        notice("Stopped. Nothing is lost: the same command resumes.")
    except Refusal as refusal:
        notice(refusal.message)
        sys.exit(WRONG_USAGE if refusal.code is ErrorCode.INVALID else FAILED)
    except Exception as error:
        if fault := disk_fault(error):
            notice(fault)
        elif isinstance(error, Unavailable):
            notice(str(error))
        elif is_outage(error) and not isinstance(error, BrokenPipeError):
            notice(f"The store cannot be used: {error}")
        else:
            raise
    sys.exit(FAILED)


async def _run_cancellable(command: Callable[[Settings], Awaitable[int]], settings: Settings) -> int:
    """Run the command with a new trace id and access to every corpus. SIGTERM cancels it, like Ctrl-C."""
    if task := asyncio.current_task():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    # asyncio's default is six threads on two cores, which one corpus's calls to a slow server could fill.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_MAX_THREADS))
    structlog.contextvars.bind_contextvars(trace_id=new_trace_id())
    with wall.lifted():
        return await command(settings)


async def with_store(command: Command, settings: Settings) -> int:
    """Open the store, run the command in it as ADMIN, and return the command's exit status."""
    async with open_store(settings) as services:
        return await command(
            Store(services, settings, Principal(CLI_ACTOR_PREFIX + _login_name(), admin=True))
        )


def _login_name() -> str:
    """Return the user's login name, or the numeric user id if the account has no name."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return str(os.getuid())
