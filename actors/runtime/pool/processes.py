"""A pool of killable one-thread subprocesses. Nothing that a file can crash or hang runs in the server."""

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
    """The subprocess died, or passed its limit of time or memory."""


class CpuPool:
    """Starts its processes on first use, so that a command which only reads pays nothing for it."""

    def __init__(self, slots: int, seconds: float, megabytes: int) -> None:
        self.slots = slots
        self._seconds = seconds
        self._megabytes = megabytes
        self._admission = Scheduler(slots)
        self._pools: dict[Place, ProcessPool] = {}
        self._watcher: MemoryWatcher | None = None

    async def run(
        self, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Cancelling the call kills its subprocess."""
        from pebble import ProcessExpired

        try:
            async with self._admission.place() as place:
                future = self._started(place).schedule(function, list(args), kwargs, timeout=self._seconds)
                result: Result = await asyncio.wrap_future(future)
        except ProcessExpired as error:
            if self._watcher and error.pid in self._watcher.killed:
                raise self._out_of_memory() from error
            raise Crashed(f"the process died with status {error.exitcode}") from error
        except TimeoutError as error:
            raise Crashed(f"it took more than {self._seconds:g} seconds") from error
        except OSError as error:
            if error.errno is None:  # Pillow's word for bad data, which must not pass for a disk's outage.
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

    def _started(self, place: Place) -> "ProcessPool":
        from pebble import ProcessPool

        from actors.runtime.pool.memory import MemoryWatcher

        if place not in self._pools or not self._pools[place].active:
            self._watcher = self._watcher or MemoryWatcher(self._megabytes)
            # Spawned, since a fork would copy locks that the server's threads hold.
            self._pools[place] = ProcessPool(
                self.slots if place is Place.SLOT else 1,
                initializer=_prepare,
                initargs=[self._megabytes, self._watcher.address],
                context=multiprocessing.get_context("spawn"),
            )
        return self._pools[place]


def _prepare(megabytes: int, watcher: Connection) -> None:
    from actors.runtime.pool.memory import limit_memory

    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    os.nice(5)  # Queries come first when every core is busy.
    limit_memory(megabytes, watcher)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its pool."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
