"""Passages, and citations."""

from __future__ import annotations

import math
import struct
from datetime import datetime
from typing import Self
from uuid import UUID

import strawberry

from domain.citations import Place
from domain.text import content_hash
from graphql_schema import documents, lazy
from graphql_schema.base import Node, column, resolver
from graphql_schema.context import Info
from storage import models


@strawberry.type(description="Where a passage or an image stands.")
class Citation:
    document_id: strawberry.Private[UUID]
    page: int | None = strawberry.field(
        description="The page of the file where it starts; null if there are none."
    )
    label: str = strawberry.field(description="To put after a quotation, such as `PDF p. 7`.")
    column: int | None = strawberry.field(default=None, description="As printed. Null rather than a guess.")
    line: int | None = strawberry.field(default=None, description="As printed. Null rather than a guess.")
    paragraph: str | None = strawberry.field(
        default=None, description="As printed. Null rather than a guess."
    )

    @classmethod
    def of(cls, document_id: UUID, place: Place) -> Self:
        return cls(document_id=document_id, page=place.page, label=place.label)

    @resolver("The document that is cited.")
    async def document(self, info: Info) -> lazy.Document:
        return await documents.Document.get(info, self.document_id)


@strawberry.type(
    description="A passage of 500 to 2000 characters. Only a shorter document gives a shorter one."
)
class Chunk(Node):
    model = models.Chunk
    row: strawberry.Private[models.Chunk]

    text: str = column("Exactly the document's text from `start` to `end`.")
    start: int = column("Its offset in the document's text, in Unicode code points.")
    end: int = column("The offset just past its end.")
    chunk_index: int = column("Its place in the document, from 0.", "position")
    document_id: strawberry.ID = column("Its document's id.")
    created_at: datetime = column("When it was cut.")
    chunk_id: strawberry.ID = column("The same as `id`.", "id")
    text_content: str = column("The same as `text`.", "text")
    start_position: int = column("The same as `start`.", "start")
    end_position: int = column("The same as `end`.", "end")

    @resolver("Its length, in Unicode code points.")
    def char_count(self) -> int:
        return self.end - self.start

    @resolver("Where it stands.")
    def citation(self) -> Citation:
        return Citation.of(self.row.document_id, self.row.place)

    @resolver("Its document.")
    async def document(self, info: Info) -> lazy.Document:
        return await documents.Document.get(info, self.row.document_id)

    @resolver("The model that embedded it. Null until then.")
    async def embedding_model(self, info: Info) -> str | None:
        embedding = await self._embedding(info)
        return embedding.model if embedding else None

    @resolver("A unit vector: the mean of its windows' vectors. Null until it is embedded.")
    async def embedding_vector(self, info: Info) -> list[float] | None:
        embedding = await self._embedding(info)
        if embedding is None:
            return None
        windows = struct.iter_unpack(f"<{embedding.dimensions}f", embedding.vectors)
        total = [sum(values) for values in zip(*windows, strict=True)]
        length = math.hypot(*total) or 1
        return [value / length for value in total]

    async def _embedding(self, info: Info) -> models.Embedding | None:
        model = info.context.services.model.embedder.name
        return await info.context.load.embedding(model, self.row.document_id, content_hash(self.text))
