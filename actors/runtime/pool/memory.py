"""Enforces the memory limit of the pool's subprocesses.

Linux refuses an allocation past the limit. macOS has no such limit, so the parent also watches each
subprocess and kills one that grows past it. A thread inside the subprocess could not be relied on, since C
code may hold the GIL.
"""

import multiprocessing
import os
import resource
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

import psutil

_CHECK_SECONDS = 0.1


def limit_memory(megabytes: int, watcher: Connection) -> None:
    """Apply the memory limit to the calling subprocess. `watcher` is its parent's `MemoryWatcher.address`."""
    watcher.send(os.getpid())
    _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    # This fails on macOS, which counts every mapped address, and wherever the hard limit is already lower.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, ceiling))


class MemoryWatcher:
    """A thread that kills any subprocess whose resident memory exceeds the limit.

    A subprocess registers itself by calling `limit_memory`.
    """

    def __init__(self, megabytes: int) -> None:
        self.killed: set[int] = set()
        self._limit = megabytes << 20
        self._registrations, self.address = multiprocessing.Pipe(duplex=False)
        self._thread = threading.Thread(target=self._watch, name="memory watcher", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self.address.send(None)
        self._thread.join()
        self.address.close()
        self._registrations.close()

    def _watch(self) -> None:
        processes: list[psutil.Process] = []
        while True:
            if self._registrations.poll(_CHECK_SECONDS):
                if (pid := self._registrations.recv()) is None:
                    return
                with suppress(psutil.Error):
                    processes.append(psutil.Process(pid))
            processes = [process for process in processes if self._enforce_limit(process)]

    def _enforce_limit(self, process: psutil.Process) -> bool:
        """Kill the process if it is over the limit. Return whether it is still running."""
        with suppress(psutil.Error):
            if process.memory_info().rss <= self._limit:
                return True
            self.killed.add(process.pid)
            process.kill()
        return False
