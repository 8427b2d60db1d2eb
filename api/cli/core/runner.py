"""What every command does: read the settings, open the store, run, and turn failures into one clear line."""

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

from actors.access.tokens import COMMAND_LINE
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
_THREADS = 64


@dataclass(frozen=True)
class Store:
    """Whoever can open the store can read its files, so a command acts as ADMIN, under their login name."""

    services: Services
    settings: Settings
    principal: Principal


Command = Callable[[Store], Awaitable[int]]


def run(command: Command, must_exist: bool = False, **flags: Any) -> NoReturn:
    run_unopened(partial(with_store, command), must_exist, **flags)


def run_unopened(
    command: Callable[[Settings], Awaitable[int]], must_exist: bool = False, **flags: Any
) -> NoReturn:
    """For one that opens the store itself. Flags that were given outrank the settings of the same name."""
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
    gc.freeze()  # What has been imported stays, and need not be looked through again, not even to exit.
    try:
        sys.exit(asyncio.run(_stoppable(command, settings)))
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


async def _stoppable(command: Callable[[Settings], Awaitable[int]], settings: Settings) -> int:
    if task := asyncio.current_task():  # SIGTERM stops a command as Ctrl-C does.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    # asyncio allows six threads on two cores, which one corpus's calls to a slow server could fill.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    structlog.contextvars.bind_contextvars(trace_id=new_trace_id())
    with wall.lifted():
        return await command(settings)


async def with_store(command: Command, settings: Settings) -> int:
    async with open_store(settings) as services:
        return await command(Store(services, settings, Principal(COMMAND_LINE + _login(), admin=True)))


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return str(os.getuid())
