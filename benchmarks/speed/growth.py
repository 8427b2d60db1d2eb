"""Measures how search time and memory grow with the size of a corpus."""

from functools import partial
from pathlib import Path
from uuid import uuid4

import numpy as np

from actors.runtime.services import Services, automatic_cause
from api.settings import Settings
from api.wiring import open_store
from benchmarks.speed import samples
from benchmarks.speed.harness import Row, milliseconds, p95, serving
from benchmarks.speed.serving import SEARCH
from domain.documents.citations import CiteMap
from domain.documents.content import ContentType
from domain.search.matches import VectorSpace
from engines.embedding import LocalEmbedder
from storage.database import insert, wall
from storage.index import Entry, Span
from storage.models import Chunk, Corpus, Document, Job, Text
from storage.queries import corpora, searchable

_CHUNKS_IN_DOCUMENT = 100


async def search(folder: Path, scratch: Path) -> list[Row]:
    """Time 200 ten-word queries over HTTP, on embedded indexes of 10,000 and 100,000 chunks.

    The chunks are real sentences, shuffled, and written straight to the store. Their vectors are those of 200
    such chunks with noise added: computing 100,000 real ones takes hours, and would not change the search's
    work.
    """
    prose, embedder = samples.Prose(folder), LocalEmbedder()
    vectors, queries = embedder.embed([prose.passage() for _ in range(200)]), prose.queries(200)
    times = []
    for more in (10_000, 90_000):
        with wall.lifted():
            async with open_store(Settings(data_dir=scratch)) as services:
                corpus = await corpora.named("default")
                await corpus.adopt(VectorSpace(embedder.name, vectors[0].shape[1]))
                for _ in range(more // _CHUNKS_IN_DOCUMENT):
                    await _add_document(services, corpus, prose, vectors)
        async with serving(scratch, "--no-worker") as server:
            assert len((await server.ask(SEARCH, q=queries[0]))["search"]) == 10
            times.append(p95([await milliseconds(partial(server.ask, SEARCH, q=each)) for each in queries]))
    return [Row("Search of 100,000 chunks, p95", times[1], "10,000", times[0], "ms", "at most 3")]


async def _add_document(
    services: Services, corpus: Corpus, prose: samples.Prose, vectors: list[np.ndarray]
) -> None:
    """Write a synthetic document and its chunks straight to the database and the index."""
    async with services.ledger.change(corpus.id, automatic_cause()) as change:
        job = await change.create(Job, submitted_by="benchmark")
        named = Document.named("made up")
        document = await change.create(
            Document, job_id=job.id, identity=uuid4().hex, file_size_bytes=0, **named
        )
        same = document.as_owner() | {"start": 0, "cite": {"label": "p. 1"}, "created_at": change.now}
        texts = (prose.passage() for _ in range(_CHUNKS_IN_DOCUMENT))
        chunks = [Chunk(**same, position=at, text=text, end=len(text)) for at, text in enumerate(texts)]
        await insert(Chunk, chunks)
        await Text.create(**document.as_owner(), text="", layout=Text.encode(CiteMap(ContentType.TXT)))
    rng = np.random.default_rng(document.seq)

    def entry(chunk: Chunk) -> Entry:
        real = vectors[rng.integers(len(vectors))]
        noisy = real + rng.normal(0, 0.03, real.shape)
        unit = (noisy / np.linalg.norm(noisy, axis=1, keepdims=True)).astype("<f4")
        span = Span(chunk.position, chunk.start, chunk.end)
        return Entry(chunk.id, chunk.text, span, corpus.embedding_model, real.shape[1], unit.tobytes())

    await services.index.put(corpus.edition, searchable.source_of(document), list(map(entry, chunks)), 0)


async def memory(folder: Path, scratch: Path) -> list[Row]:
    """Measure the memory of a two-slot server after 100 and after 1,000 documents.

    All its processes count, once it has settled and answered a search. Each round starts with a scanned
    patent, so that every OCR and embedding model is loaded. The other documents are short notes.
    """
    prose, patents = samples.Prose(folder), iter(samples.scanned_patents(folder, 20).items())
    sizes = []
    async with serving(scratch) as server:
        for more in (100, 900):
            await server.upload(*next(patents))
            for _ in range(more - 1):
                await server.upload("note.txt", prose.passage(4).encode())
            await server.settle()
            await server.ask(SEARCH, q="valve")
            sizes.append(server.megabytes())
    return [Row("Memory after 1,000 documents", sizes[1], "100", sizes[0], "MB", "at most 1.2, and 2,000 MB")]
