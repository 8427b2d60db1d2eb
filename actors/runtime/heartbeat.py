"""Records that a worker is alive, and how long its steps take, for `leadline status` and the metrics."""

import asyncio
import os
import socket
from bisect import bisect_left
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from actors.runtime.services import Services
from domain.work import Queue, Step
from storage.models import WorkerRecord

DURATION_BUCKETS = (0.01, 0.05, 0.25, 1, 5, 20, 60, 300)
"""The upper bounds, in seconds, of the step duration histogram's buckets. One more bucket is unbounded."""
_EXPIRED_RECORD_RETENTION = timedelta(hours=1)


class Heartbeat:
    """One worker's identity and step timings, which it writes to its `WorkerRecord` at intervals."""

    def __init__(self, services: Services, queues: Collection[Queue], lease: timedelta) -> None:
        self.id = uuid4()
        self.draining = False
        self._clock, self._lease = services.ledger.clock, lease
        self._timings: dict[str, Any] = {}
        self._constants = {
            "name": f"{socket.gethostname()}:{os.getpid()}",
            "queues": list(queues),
            "slots": services.cpu.slots,
            "started_at": self._clock(),
        }

    def record_duration(self, step: Step, seconds: float) -> None:
        """Add one run of a step to that step's duration histogram."""
        timing = self._timings.setdefault(step, {"seconds": 0, "counts": [0] * (len(DURATION_BUCKETS) + 1)})
        timing["seconds"] += seconds
        timing["counts"][bisect_left(DURATION_BUCKETS, seconds)] += 1

    async def beat_forever(self) -> None:
        """Renew the worker's record three times in each lease period, until cancelled."""
        while True:
            with suppress(Exception):  # The worker's relay already reports outages.
                await self._beat()
            await asyncio.sleep(self._lease.total_seconds() / 3)

    async def deregister(self) -> None:
        await WorkerRecord.filter(id=self.id).delete()

    async def _beat(self) -> None:
        """Renew the worker's record. If it is missing, create it and delete any long-expired records."""
        now = self._clock()
        values = {"draining": self.draining, "expires_at": now + self._lease, "timings": self._timings}
        if not await WorkerRecord.filter(id=self.id).update(**values):
            await WorkerRecord.create(id=self.id, **self._constants, **values)  # type: ignore[arg-type]
            await WorkerRecord.filter(expires_at__lt=now - _EXPIRED_RECORD_RETENTION).delete()


async def live_workers(now: datetime) -> list[WorkerRecord]:
    """Return the records of the workers whose heartbeat has not expired, oldest first."""
    return await WorkerRecord.filter(expires_at__gt=now).order_by("started_at")
