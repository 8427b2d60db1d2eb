"""Chooses the adapters from the settings. Nothing below this layer reads a setting."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from datetime import timedelta

from actors import corpora
from actors.cpu import CpuPool
from actors.model_source import ModelSource
from actors.services import Services
from api.settings import Settings
from domain.access import DEFAULT_CORPUS
from domain.errors import Unavailable
from domain.jobs import MEGABYTE
from engines.embedding import LocalEmbedder
from storage import database, wall
from storage.blobs import FolderBlobs
from storage.index.embedded import EmbeddedIndex
from storage.ledger import Ledger


@asynccontextmanager
async def open_store(settings: Settings) -> AsyncIterator[Services]:
    """Makes the store if it is new, and brings it up to date."""
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        blobs = FolderBlobs(settings.data_dir / "blobs")
    except OSError as error:
        raise Unavailable(f"The data folder {settings.data_dir} cannot be used: {error.strerror}.") from error
    services = Services(
        ledger=Ledger(),
        blobs=blobs,
        index=EmbeddedIndex(settings.data_dir / "index"),
        cpu=CpuPool(settings.slots, settings.step_seconds, settings.step_memory_mb),
        model=ModelSource(LocalEmbedder(may_download=settings.download_models)),
        largest_file=int(settings.largest_file_mb * MEGABYTE),
    )
    async with database.connect(settings.database):
        try:
            with wall.lifted():
                await corpora.ensure(DEFAULT_CORPUS)
            yield services
        finally:
            await services.ledger.feed.close()
            await asyncio.to_thread(services.cpu.close)


def working(services: Services, settings: Settings) -> AbstractAsyncContextManager[None]:
    """Runs the actors in this process for the length of the block."""
    from dramatiq.brokers.stub import StubBroker

    from actors.worker import Worker

    # No middleware: retries, delays and time limits are the work table's job.
    return Worker(services, StubBroker(middleware=[]), timedelta(seconds=settings.lease_seconds)).running()
