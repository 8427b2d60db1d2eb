"""Chooses the adapters from the settings. Nothing below this layer reads a setting."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from datetime import timedelta
from importlib.util import find_spec

from actors import corpora
from actors.cpu import CpuPool
from actors.gateway import Gateway
from actors.model_source import ModelSource
from actors.services import Services
from api.settings import Settings
from domain.access import DEFAULT_CORPUS
from domain.content import OcrName
from domain.errors import Unavailable
from domain.jobs import MEGABYTE
from domain.matching import Thresholds
from engines.embedding import LocalEmbedder
from engines.fetching import Fetcher
from engines.language import LanguageModel
from storage import database, wall
from storage.blobs import FolderBlobs
from storage.index.embedded import EmbeddedIndex
from storage.ledger import Ledger
from storage.models import Document

_PROMPT_SECONDS = 120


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
        prompt_cpu=CpuPool(min(settings.slots, 2), _PROMPT_SECONDS, settings.step_memory_mb),
        fetcher=Fetcher(settings.fetch_seconds, settings.allow_private_urls),
        gateway=Gateway(settings.model_concurrency),
        vision=_language_model(settings.vision_model, settings),
        thresholds=Thresholds(settings.link_at, settings.ask_at),
        review_critical=settings.review_critical,
        ocr=settings.ocr_engine,
        model=ModelSource(LocalEmbedder(may_download=settings.download_models)),
        largest_file=int(settings.largest_file_mb * MEGABYTE),
    )
    async with database.connect(settings.database):
        try:
            with wall.lifted():
                await corpora.ensure(DEFAULT_CORPUS)
                if settings.database_url:
                    await _check_pairing(blobs, settings)
            yield services
        finally:
            await services.ledger.feed.close()
            await asyncio.gather(
                *(asyncio.to_thread(pool.close) for pool in (services.cpu, services.prompt_cpu))
            )


def _language_model(name: str | None, settings: Settings) -> LanguageModel | None:
    if name is None:
        return None
    key = settings.model_key.get_secret_value() if settings.model_key else None
    return LanguageModel(name, settings.model_url, key, settings.model_seconds, settings.model_is_local)


async def _check_pairing(blobs: FolderBlobs, settings: Settings) -> None:
    """With the rows elsewhere, a command that is run from the wrong directory would find no files."""
    filled = await Document.filter(blob__isnull=False).distinct().values_list("corpus_id")
    if filled and not blobs.holds_any(corpus_id for (corpus_id,) in filled):
        raise Unavailable(f"This database's files are not in {settings.data_dir}. Set LEADLINE_DATA_DIR.")


def working(services: Services, settings: Settings) -> AbstractAsyncContextManager[None]:
    """Runs the actors in this process for the length of the block."""
    from dramatiq.brokers.stub import StubBroker

    from actors.worker import Worker

    if services.ocr is OcrName.DOCTR and not find_spec("doctr"):
        raise Unavailable("LEADLINE_OCR_ENGINE is doctr, which is not installed. Install the extra `doctr`.")
    # No middleware: retries, delays and time limits are the work table's job.
    return Worker(services, StubBroker(middleware=[]), timedelta(seconds=settings.lease_seconds)).running()
