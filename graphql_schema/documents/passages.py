"""The `Passage` interface, and the types of chunks, blocks and sentences, with their fields on `Document`."""

from __future__ import annotations

import math
import struct
from datetime import datetime
from typing import Annotated

import strawberry

from domain.documents.content import BlockKind
from domain.text.normalisation import content_hash
from graphql_schema.audit.nodes import Node
from graphql_schema.core.connections import After, Connection, First, paginate
from graphql_schema.core.context import Info
from graphql_schema.core.extend import extend
from graphql_schema.core.views import column, resolver
from graphql_schema.documents.citations import Citation
from graphql_schema.documents.types import Document
from graphql_schema.reprocessing.types import Revision, revision_of
from storage import models


@strawberry.interface(description="A span of a document's text.")
class Passage(Node):
    row: strawberry.Private[models.Passage]

    text: str = column("Exactly the document's text from `start` to `end`.")
    start: int = column("The passage's offset in the document's text, in Unicode code points.")
    end: int = column("The offset just past the end of the passage.")

    @resolver("The passage's location in its document.")
    def citation(self) -> Citation:
        return Citation.of_row(self.row)

    @resolver("The document revision that the passage comes from, with the software that made it.")
    async def reading(self, info: Info) -> Revision:
        return await revision_of(info, self.row)

    @resolver("The document that the passage is in.")
    async def document(self, info: Info) -> Document:
        return await Document.get(info, self.row.document_id)


@strawberry.type(description="A heading, a paragraph, a table, a formula or a footnote.")
class TextBlock(Passage):
    model = models.TextBlock
    row: strawberry.Private[models.TextBlock]

    kind: BlockKind = column("The type of block.")
    level: int | None = column("A heading's level, from 1. Null for other blocks.")

    @resolver(
        "A signed, expiring path to a formula's picture. Null for other blocks, or if there is no picture."
    )
    def image_url(self, info: Info) -> str | None:
        has_picture = self.kind is BlockKind.FORMULA and (self.row.blob or self.row.place.page)
        return info.context.links.path_of(self.row) if has_picture else None


@strawberry.type(description="A sentence. It never crosses a block or a table's row.")
class Sentence(Passage):
    model = models.Sentence
    row: strawberry.Private[models.Sentence]

    @resolver("The block that the sentence is in.")
    async def block(self, info: Info) -> TextBlock:
        return await TextBlock.get(info, self.row.block_id)


@strawberry.type(
    description="A passage that search can find: 500 to 2000 characters, unless the whole text is shorter."
)
class Chunk(Passage):
    model = models.Chunk
    row: strawberry.Private[models.Chunk]

    chunk_index: int = column("The chunk's position in the document, from 0.", "position")
    document_id: strawberry.ID = column("The id of the document that the chunk is in.")
    created_at: datetime = column("When the chunk was created.")
    chunk_id: strawberry.ID = column("The same as `id`.", "id")
    text_content: str = column("The same as `text`.", "text")
    start_position: int = column("The same as `start`.", "start")
    end_position: int = column("The same as `end`.", "end")

    @resolver("The chunk's length, in Unicode code points.")
    def char_count(self) -> int:
        return self.end - self.start

    @resolver("The name of the model that embedded the chunk. Null until it is embedded.")
    async def embedding_model(self, info: Info) -> str | None:
        embedding = await self._embedding(info)
        return embedding.model if embedding else None

    @resolver(
        "The chunk's embedding: the mean of its windows' vectors, at unit length. Null until it is embedded."
    )
    async def embedding_vector(self, info: Info) -> list[float] | None:
        embedding = await self._embedding(info)
        if embedding is None:
            return None
        windows = struct.iter_unpack(f"<{embedding.dimensions}f", embedding.vectors)
        total = [sum(values) for values in zip(*windows, strict=True)]
        length = math.hypot(*total) or 1
        return [value / length for value in total]

    async def _embedding(self, info: Info) -> models.Embedding | None:
        model = (await info.context.load.get(models.Corpus, self.row.corpus_id)).embedding_model or ""
        return await info.context.load.embedding(model, self.row.document_id, content_hash(self.text))


@extend(Document, after="page")
class DocumentPassages(Document):
    @resolver("The document's chunks, which are the passages that search finds, in order.")
    async def chunks(self, info: Info, first: First = 50, after: After = None) -> Connection[Chunk]:
        return await paginate(info, Chunk, self._in_order(models.Chunk), self.row.id, first, after)

    @resolver("The document's headings, paragraphs, tables, formulas and footnotes, in order.")
    async def blocks(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        kinds: Annotated[list[BlockKind] | None, strawberry.argument("Only blocks of these kinds.")] = None,
    ) -> Connection[TextBlock]:
        listed = self._in_order(models.TextBlock, kind__in=kinds)
        return await paginate(info, TextBlock, listed, self.row.id, first, after)

    @resolver("The document's sentences, in order.")
    async def sentences(self, info: Info, first: First = 50, after: After = None) -> Connection[Sentence]:
        return await paginate(info, Sentence, self._in_order(models.Sentence), self.row.id, first, after)
