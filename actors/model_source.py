"""The embedding model, and its one-time download."""

import asyncio
import time

import structlog

from actors.cpu import CpuPool, Crashed
from domain.errors import Unavailable
from engines.embedding import Embedder

RETRY_SECONDS = 60

log = structlog.get_logger()


class ModelSource:
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self._lock = asyncio.Lock()
        self._next_try = 0.0

    async def fetch(self, cpu: CpuPool) -> bool:
        """Whether the model is here now. After a failure, other documents do not each wait for their own."""
        async with self._lock:
            if not self.embedder.is_present() and time.monotonic() >= self._next_try:
                await self._download(cpu)
            return self.embedder.is_present()

    async def _download(self, cpu: CpuPool) -> None:
        first_try = not self._next_try
        if first_try:
            log.warning("fetching the embedding model, once", model=self.embedder.name)
        try:
            await cpu.run(self.embedder.download)
        except (Unavailable, Crashed) as error:
            self._next_try = time.monotonic() + RETRY_SECONDS
            if first_try:
                log.warning("search runs on keywords until the embedding model is here", cause=str(error))
