"""The embedding models: which one serves a corpus, and its one-time download."""

import asyncio
import time
from collections.abc import Callable

import structlog

from actors.runtime.pool.processes import CpuPool, Crashed
from domain.errors import Unavailable
from engines.embedding import Embedder, LocalEmbedder
from storage.models import Corpus

RETRY_SECONDS = 60

log = structlog.get_logger()


class Embedders:
    def __init__(self, embedder: Embedder, named: Callable[[str], Embedder] = LocalEmbedder) -> None:
        """`embedder` is the one for a corpus that has no vectors yet."""
        self.embedder = embedder
        self._named = named
        self._lock = asyncio.Lock()
        self._next_try: dict[str, float] = {}

    def of(self, corpus: Corpus) -> Embedder:
        """That of its index, so a process that is running follows a `reindex` to another model."""
        name = corpus.embedding_model
        return self.embedder if name in (None, self.embedder.name) else self._named(name)

    async def fetch(self, embedder: Embedder, cpu: CpuPool) -> bool:
        """Whether the model is here now. After a failure, other documents do not each wait for their own."""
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
                log.warning("search runs on keywords until the embedding model is here", cause=str(error))

    async def check_setting(self) -> None:
        """A setting that no index was made with is a mistake, or a `reindex` that is yet to be run."""
        made_with = Corpus.filter(embedding_model__isnull=False).distinct()
        names = sorted(name for (name,) in await made_with.values_list("embedding_model"))
        if names and self.embedder.name not in names:
            raise Unavailable(
                f"The search index was made with {' and '.join(names)}, but LEADLINE_EMBEDDING_MODEL is "
                f"{self.embedder.name}. Set it to {names[0]}, or run `leadline reindex` to change the model."
            )


def may_embed(embedder: Embedder, corpus: Corpus) -> bool:
    return embedder.is_local or corpus.outside_models
