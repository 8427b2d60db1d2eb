"""Opens a store and starts workers, choosing each adapter from the settings.

No layer below this one reads a setting.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from datetime import timedelta
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from pydantic import SecretStr

from actors.kinds import RECORD_KINDS
from actors.runtime.embedders import Embedders
from actors.runtime.outages import Outages
from actors.runtime.pool.processes import CpuPool
from actors.runtime.services import LlmCalls, Services
from actors.runtime.tracing import Tracer
from api.settings import Settings
from domain.access.roles import DEFAULT_CORPUS
from domain.documents.content import OcrName
from domain.documents.jobs import MEGABYTE
from domain.errors import Unavailable
from domain.figures.thresholds import Thresholds
from domain.work import Queue
from engines import remote_embedding, runtime
from engines.embedding import Embedder, LocalEmbedder
from engines.fetching import Fetcher
from engines.llm import LanguageModel
from engines.parsing import Parser
from storage import database
from storage.blobs import BlobStore
from storage.blobs.folder import FolderBlobs
from storage.database import wall
from storage.database.location import sqlite_file
from storage.files import privacy, scratch
from storage.index import SearchIndex
from storage.index.embedded import EmbeddedIndex
from storage.ledger.change import Ledger
from storage.models import Document, Secret
from storage.models.access import STORE_ID
from storage.queries import corpora
from storage.queue.broker import Broker, InProcess, RabbitMq

if TYPE_CHECKING:
    from actors.runtime.worker import Worker

_PROMPT_POOL_TIMEOUT_SECONDS = 120
_MIN_IDLE_SECONDS = 5


@asynccontextmanager
async def open_store(settings: Settings) -> AsyncIterator[Services]:
    """Open the store, creating or migrating it as needed, and yield the services that work on it."""
    async with AsyncExitStack() as stack:
        try:
            settings.data_dir.mkdir(privacy.PRIVATE_FOLDER, parents=True, exist_ok=True)
            _check_writable(settings.data_dir)
            scratch.sweep(settings.data_dir)
            privacy.protect_data_folder(settings.data_dir)
            if path := sqlite_file(settings.database):
                privacy.protect_database(path)
            blobs = _blob_store(settings)
        except OSError as error:
            raise Unavailable(f"The folder {error.filename} cannot be used: {error.strerror}.") from error
        stack.push_async_callback(blobs.close)
        idle_seconds = max(settings.lease_seconds, _MIN_IDLE_SECONDS)
        await stack.enter_async_context(database.connect(settings.database, idle_seconds))
        with wall.lifted():
            await corpora.get_or_create(DEFAULT_CORPUS)
            if settings.database_url and isinstance(blobs, FolderBlobs):
                await _check_blobs_match_database(blobs)
        services = _build_services(settings, blobs, await Secret.named(STORE_ID, 8))
        stack.push_async_callback(_close_services, services)
        yield services


def _check_writable(folder: Path) -> None:
    """Raise `Unavailable` if the data folder, or a part of the store in it, is read-only.

    Call this before SQLite opens anything: the files that SQLite creates beside a read-only database are
    read-only too.
    """
    paths = (folder, *folder.glob("leadline.sqlite*"), *folder.glob("index"), *folder.glob("blobs/incoming"))
    if read_only := next((path for path in paths if path.exists() and not os.access(path, os.W_OK)), None):
        raise Unavailable(f"The store cannot be used: {read_only} is read-only.")


def _build_services(settings: Settings, blobs: BlobStore, store_id: str) -> Services:
    return Services(
        ledger=Ledger(),
        blobs=blobs,
        data_dir=settings.data_dir,
        database=settings.database,
        index=_search_index(settings, store_id),
        open_broker=_broker_factory(settings, store_id),
        tracer=_tracer(settings),
        cpu=CpuPool(settings.slots, settings.step_seconds, settings.step_memory_mb),
        interactive_cpu=CpuPool(
            min(settings.slots, 2), _PROMPT_POOL_TIMEOUT_SECONDS, settings.step_memory_mb
        ),
        fetcher=Fetcher(settings.fetch_seconds, settings.allow_private_urls),
        kinds=RECORD_KINDS,
        llm=LlmCalls(settings.model_concurrency),
        vision=_language_model(settings.vision_model, settings),
        graph_model=_language_model(settings.graph_model, settings),
        parser=Parser(settings.parser_model),
        thresholds=Thresholds(settings.link_at, settings.ask_at),
        review_critical=settings.review_critical,
        ocr=settings.ocr_engine,
        embedders=Embedders(
            build_embedder(settings, settings.embedding_model), partial(build_embedder, settings)
        ),
        largest_file=int(settings.largest_file_mb * MEGABYTE),
    )


async def _close_services(services: Services) -> None:
    await services.ledger.feed.close()
    await services.index.close()
    await asyncio.gather(
        *(asyncio.to_thread(each.close) for each in (services.cpu, services.interactive_cpu, services.tracer))
    )


def _blob_store(settings: Settings) -> BlobStore:
    url = _secret_value(settings.blob_url)
    if url is None or urlsplit(url).scheme == "file":
        return FolderBlobs(Path(unquote(urlsplit(url).path)) if url else settings.data_dir / "blobs")
    from storage.blobs.s3 import S3Blobs

    return S3Blobs(url, settings.data_dir / "cache")


def _search_index(settings: Settings, store_id: str) -> SearchIndex:
    if url := _secret_value(settings.index_url):
        from storage.index.weaviate import WeaviateIndex

        return WeaviateIndex(url, store_id)
    return EmbeddedIndex(settings.data_dir / "index")


def _broker_factory(settings: Settings, store_id: str) -> Callable[[], Broker]:
    url = _secret_value(settings.broker_url)
    return partial(RabbitMq, url, store_id) if url else InProcess


def _tracer(settings: Settings) -> Tracer:
    if settings.otlp_url is None:
        return Tracer()
    try:
        from api.telemetry import OtlpTracer
    except ImportError as error:
        raise Unavailable("LEADLINE_OTLP_URL needs OpenTelemetry. Install the extra `tracing`.") from error
    return OtlpTracer(settings.otlp_url)


def build_embedder(settings: Settings, name: str) -> Embedder:
    """Return the embedder for a model's name: a remote one if it starts with `litellm:`, else a local one."""
    if not name.startswith(remote_embedding.PREFIX):
        return LocalEmbedder(name, settings.download_models)
    model, key = name.removeprefix(remote_embedding.PREFIX), _secret_value(settings.embedding_key)
    # One provider must never be sent another's key, nor text that was meant for another's address.
    is_for_another = (
        settings.embedding_model.startswith(remote_embedding.PREFIX) and settings.embedding_model != name
    )
    return remote_embedding.RemoteEmbedder(
        LanguageModel(
            model, settings.embedding_url, key, settings.model_seconds, settings.embedding_is_local
        ),
        is_set_up=not is_for_another,
    )


def _language_model(name: str | None, settings: Settings) -> LanguageModel | None:
    if name is None:
        return None
    key = _secret_value(settings.model_key)
    return LanguageModel(
        name,
        settings.model_url,
        key,
        settings.model_seconds,
        settings.model_is_local,
        settings.model_context_tokens,
    )


def _secret_value(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


async def _check_blobs_match_database(blobs: FolderBlobs) -> None:
    """Raise `Unavailable` if the blob folder seems to belong to another database.

    That is so if some corpora have stored files, and none of them has a subfolder there. It happens when a
    command has the right database URL but is run from the wrong directory.
    """
    with_files = await Document.filter(blob__isnull=False).distinct().values_list("corpus_id")
    if with_files and not blobs.holds_any(corpus_id for (corpus_id,) in with_files):
        raise Unavailable(
            f"This database's files are not in {blobs.root}. Set LEADLINE_DATA_DIR or LEADLINE_BLOB_URL."
        )


@asynccontextmanager
async def running_worker(
    services: Services, settings: Settings, queues: Collection[Queue] = tuple(Queue)
) -> AsyncIterator["Worker"]:
    """Run a worker in this process for the duration of the block."""
    from actors.steps import new_worker

    if services.ocr is OcrName.DOCTR and not find_spec("doctr"):
        raise Unavailable("LEADLINE_OCR_ENGINE is doctr, which is not installed. Install the extra `doctr`.")
    if settings.gpu:
        runtime.use_gpu()
    await services.embedders.check_setting()
    async with new_worker(services, timedelta(seconds=settings.lease_seconds), queues).running() as worker:
        yield worker


@asynccontextmanager
async def foreground_worker(services: Services, settings: Settings) -> AsyncIterator[None]:
    """Run a worker for the duration of the block, for a command that somebody is waiting on.

    A full or read-only disk ends the block with `Unavailable`, whereas a server's worker would wait.
    """
    task = asyncio.current_task()
    outages = Outages(stops=task)
    try:
        async with running_worker(replace(services, outages=outages), settings):
            yield
    except asyncio.CancelledError:
        if not (task and outages.fault):
            raise
        task.uncancel()
    if outages.fault:
        raise Unavailable(outages.fault)
