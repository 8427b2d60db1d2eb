"""Chooses the embedding model for each corpus, and downloads a local model on first use."""

import asyncio
import time
from collections.abc import Callable

import structlog

from actors.runtime.pool.processes import CpuPool, Crashed
from domain.errors import Unavailable
from engines.embedding import Embedder, LocalEmbedder
from storage.models import Corpus

RETRY_SECONDS = 60
"""How long to wait after a failed download before trying again."""

log = structlog.get_logger()


class Embedders:
    """A provider of embedding models: the configured one, and any other that an index was built with."""

    def __init__(self, embedder: Embedder, named: Callable[[str], Embedder] = LocalEmbedder) -> None:
        """Use `embedder` for a corpus that has no vectors yet, and `named` to load other models by name."""
        self.embedder = embedder
        self._named = named
        self._lock = asyncio.Lock()
        self._next_try: dict[str, float] = {}

    def of(self, corpus: Corpus) -> Embedder:
        """Return the embedding model that the corpus's index was built with, or else the configured one.

        A running process therefore follows a `reindex` to another model.
        """
        name = corpus.embedding_model
        return self.embedder if name in (None, self.embedder.name) else self._named(name)

    async def fetch(self, embedder: Embedder, cpu: CpuPool) -> bool:
        """Download the embedding model if it is missing, and return whether it is available.

        After a failure, no download is tried for `RETRY_SECONDS`. Otherwise every queued document would wait
        for the download to fail again.
        """
        async with self._lock:
            if not embedder.is_present() and time.monotonic() >= self._next_try.get(embedder.name, 0):
                await self._download(embedder, cpu)
            return embedder.is_present()

    async def _download(self, embedder: Embedder, cpu: CpuPool) -> None:
        first_try = embedder.name not in self._next_try
        if first_try:
            log.warning("fetching the embedding model, once", model=embedder.name)
        try:
            await cpu.run(embedder.download)
        except (Unavailable, Crashed) as error:
            self._next_try[embedder.name] = time.monotonic() + RETRY_SECONDS
            if first_try:
                log.warning(
                    "search runs on keywords until the embedding model is available", cause=str(error)
                )

    async def check_setting(self) -> None:
        """Raise `Unavailable` if there are indexes, and none was built with the configured model.

        Either the setting is a mistake, or `leadline reindex` has yet to be run.
        """
        made_with = Corpus.filter(embedding_model__isnull=False).distinct()
        names = sorted(name for (name,) in await made_with.values_list("embedding_model"))
        if names and self.embedder.name not in names:
            raise Unavailable(
                f"The search index was made with {' and '.join(names)}, but LEADLINE_EMBEDDING_MODEL is "
                f"{self.embedder.name}. Set it to {names[0]}, or run `leadline reindex` to change the model."
            )


def may_embed(embedder: Embedder, corpus: Corpus) -> bool:
    """Return whether the corpus's rules for outside models let its text go to this embedding model."""
    return embedder.is_local or corpus.outside_models
