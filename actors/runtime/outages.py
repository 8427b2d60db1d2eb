"""Recognises outages of the database, the disk and other dependencies, and logs them without repeats."""

import asyncio
import time

import structlog

from domain.errors import Unavailable
from storage.database import is_outage
from storage.files.disk import disk_fault

_REMINDER_SECONDS = 300

log = structlog.get_logger()


def is_outside_fault(error: Exception) -> bool:
    """Return whether an error is the fault of a dependency, such as the database, and not of the work."""
    return isinstance(error, Unavailable) or is_outage(error) or disk_fault(error) is not None


class Outages:
    """A log of outages that reports each cause at most once in five minutes.

    `stops` is an optional asyncio task that must not outlive a full or read-only disk. On such a fault the
    task is cancelled, and the cause is stored in `fault` instead of being logged.
    """

    def __init__(self, stops: asyncio.Task[object] | None = None) -> None:
        self.fault: str | None = None
        self._stops = stops
        self._logged_at: dict[str, float] = {}

    def report(self, error: Exception) -> None:
        """Log the error unless it was logged recently. For a disk fault, cancel `stops` if it was given."""
        fault = disk_fault(error)
        if self.fault:
            return
        if fault and self._stops:
            self.fault = fault
            self._stops.cancel()
            return
        now, cause = time.monotonic(), fault or str(error)
        self._logged_at = {
            logged: at for logged, at in self._logged_at.items() if now - at < _REMINDER_SECONDS
        }
        if cause not in self._logged_at:
            self._logged_at[cause] = now
            log.warning(
                "work is waiting",
                cause=cause,
                exc_info=None if is_outside_fault(error) else error,
            )
