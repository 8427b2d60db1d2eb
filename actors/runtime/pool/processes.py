"""A pool of killable single-threaded subprocesses, so that a bad file cannot crash or hang the server."""

import asyncio
import multiprocessing
import os
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from actors.runtime.pool.scheduler import Place, Scheduler

if TYPE_CHECKING:
    from pebble import ProcessPool

    from actors.runtime.pool.memory import MemoryWatcher

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Crashed(Exception):
    """The error for a subprocess that died, exceeded its time or memory limit, or met undecodable data."""


class CpuPool:
    """A pool of `slots` subprocesses, with a time limit on each call and a memory limit on each process.

    The processes start on first use, so a command that only reads pays nothing for them.
    """

    def __init__(self, slots: int, seconds: float, megabytes: int) -> None:
        self.slots = slots
        self._seconds = seconds
        self._megabytes = megabytes
        self._scheduler = Scheduler(slots)
        self._pools: dict[Place, ProcessPool] = {}
        self._watcher: MemoryWatcher | None = None

    async def run(
        self, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Call a function in a subprocess, and return its result. Cancelling the call kills the subprocess.

        Raise `Crashed` if the subprocess dies, exceeds a limit or meets undecodable data.
        """
        from pebble import ProcessExpired

        try:
            async with self._scheduler.place() as place:
                future = self._pool_for(place).schedule(function, list(args), kwargs, timeout=self._seconds)
                result: Result = await asyncio.wrap_future(future)
        except ProcessExpired as error:
            if self._watcher and error.pid in self._watcher.killed:
                raise self._out_of_memory() from error
            raise Crashed(f"the process died with status {error.exitcode}") from error
        except TimeoutError as error:
            raise Crashed(f"it took more than {self._seconds:g} seconds") from error
        except OSError as error:
            # Pillow reports bad data as an OSError with no errno, which must not be taken for a disk outage.
            if error.errno is None:
                raise Crashed(str(error)) from error
            raise
        except MemoryError as error:
            raise self._out_of_memory() from error
        return result

    def close(self) -> None:
        while self._pools:
            _, pool = self._pools.popitem()
            pool.stop()  # type: ignore[no-untyped-call]
            pool.join()
        if self._watcher:
            self._watcher.close()
            self._watcher = None

    def _out_of_memory(self) -> Crashed:
        return Crashed(f"it needed more than {self._megabytes} MB of memory")

    def _pool_for(self, place: Place) -> "ProcessPool":
        """Return the process pool that serves this `Place`, starting the pool if necessary."""
        from pebble import ProcessPool

        from actors.runtime.pool.memory import MemoryWatcher

        if place not in self._pools or not self._pools[place].active:
            self._watcher = self._watcher or MemoryWatcher(self._megabytes)
            # Use spawn, since a fork would copy locks that the server's threads hold.
            self._pools[place] = ProcessPool(
                self.slots if place is Place.SLOT else 1,
                initializer=_initialise_subprocess,
                initargs=[self._megabytes, self._watcher.address],
                context=multiprocessing.get_context("spawn"),
            )
        return self._pools[place]


def _initialise_subprocess(megabytes: int, watcher: Connection) -> None:
    """Set up a new subprocess: one thread, low priority, a memory limit, and exit with its parent."""
    from actors.runtime.pool.memory import limit_memory

    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    os.nice(5)  # Queries come first when every core is busy.
    limit_memory(megabytes, watcher)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Exit this subprocess when its parent dies, since a killed parent cannot stop its pool."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
