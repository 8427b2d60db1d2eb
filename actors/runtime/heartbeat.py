"""A worker's sign of life, with how long its steps take, for `leadline status` and the metrics."""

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

BUCKETS = (0.01, 0.05, 0.25, 1, 5, 20, 60, 300)
"""The upper bounds, in seconds, of all but the last."""
_KEPT_WHEN_SILENT = timedelta(hours=1)


class Heartbeat:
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

    def timed(self, step: Step, seconds: float) -> None:
        timing = self._timings.setdefault(step, {"seconds": 0, "counts": [0] * (len(BUCKETS) + 1)})
        timing["seconds"] += seconds
        timing["counts"][bisect_left(BUCKETS, seconds)] += 1

    async def keep(self) -> None:
        while True:
            with suppress(Exception):  # The relay reports an outage.
                await self._sign()
            await asyncio.sleep(self._lease.total_seconds() / 3)

    async def leave(self) -> None:
        await WorkerRecord.filter(id=self.id).delete()

    async def _sign(self) -> None:
        now = self._clock()
        values = {"draining": self.draining, "expires_at": now + self._lease, "timings": self._timings}
        if not await WorkerRecord.filter(id=self.id).update(**values):
            await WorkerRecord.create(id=self.id, **self._constants, **values)  # type: ignore[arg-type]
            await WorkerRecord.filter(expires_at__lt=now - _KEPT_WHEN_SILENT).delete()


async def alive(now: datetime) -> list[WorkerRecord]:
    return await WorkerRecord.filter(expires_at__gt=now).order_by("started_at")
