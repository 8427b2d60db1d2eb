"""Says what is holding work up: once, however many steps run into it."""

import asyncio
import time

import structlog

from domain.errors import Unavailable
from storage.database import is_outage
from storage.files.disk import disk_fault

_REMINDER_SECONDS = 300

log = structlog.get_logger()


def is_outside_fault(error: Exception) -> bool:
    """Whether something that the work depends on is to blame, and not the work."""
    return isinstance(error, Unavailable) or is_outage(error) or disk_fault(error) is not None


class Outages:
    """With `stops`, a full disk is not logged: it cancels that task, which finds the cause in `fault`."""

    def __init__(self, stops: asyncio.Task[object] | None = None) -> None:
        self.fault: str | None = None
        self._stops = stops
        self._said_at: dict[str, float] = {}

    def report(self, error: Exception) -> None:
        fault = disk_fault(error)
        if self.fault:
            return
        if fault and self._stops:
            self.fault = fault
            self._stops.cancel()
            return
        now, cause = time.monotonic(), fault or str(error)
        self._said_at = {said: at for said, at in self._said_at.items() if now - at < _REMINDER_SECONDS}
        if cause not in self._said_at:
            self._said_at[cause] = now
            log.warning("work waits", cause=cause, exc_info=None if is_outside_fault(error) else error)
