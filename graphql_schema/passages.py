"""The spans of a document's text: chunks, blocks and sentences."""

from __future__ import annotations

import math
import struct
from datetime import datetime

import strawberry

from domain.content import BlockKind
from domain.states import AnalysisStatus
from domain.text import content_hash
from graphql_schema import citations, documents, lazy
from graphql_schema.base import Unverified, column, resolver
from graphql_schema.connections import latest
from graphql_schema.context import Info
from graphql_schema.graph import analyses, facts
from graphql_schema.nodes import Node
from graphql_schema.revisions import Revision, reading_of
from storage import graph, models


@strawberry.interface(description="A span of a document's text.")
class Passage(Node):
    row: strawberry.Private[models.Passage]

    text: str = column("Exactly the document's text from `start` to `end`.")
    start: int = column("Its offset in the document's text, in Unicode code points.")
    end: int = column("The offset just past its end.")

    @resolver("Where it stands.")
    def citation(self) -> lazy.Citation:
        return citations.Citation.of_row(self.row)

    @resolver("The reading of its document that it comes from, with the software that made it.")
    async def reading(self, info: Info) -> Revision:
        return await reading_of(info, self.row)

    @resolver("Its document.")
    async def document(self, info: Info) -> lazy.Document:
        return await documents.Document.get(info, self.row.document_id)


@strawberry.type(description="A heading, a paragraph, a table, a formula or a footnote.")
class TextBlock(Passage):
    model = models.TextBlock
    row: strawberry.Private[models.TextBlock]

    kind: BlockKind = column("What it is.")
    level: int | None = column("Of a heading, from 1.")

    @resolver("For a formula: a signed, expiring path to its picture, if that could be had.")
    def image_url(self, info: Info) -> str | None:
        has_picture = self.kind is BlockKind.FORMULA and (self.row.blob or self.row.place.page)
        return info.context.links.path_of(self.row) if has_picture else None


@strawberry.type(description="A sentence. It never crosses a block or a table's row.")
class Sentence(Passage):
    model = models.Sentence
    row: strawberry.Private[models.Sentence]

    @resolver("The block that it is in.")
    async def block(self, info: Info) -> TextBlock:
        return await TextBlock.get(info, self.row.block_id)

    @resolver("The actions that it states, in order. Empty until its graph is built.")
    async def events(self, info: Info, include_unverified: Unverified = False) -> list[lazy.Event]:
        listed = facts.standing(models.Event, "sentence_id", graph.Standing(include_unverified))
        return [facts.Event.of(row) for row in await info.context.load.rows(listed, self.row.id)]

    @resolver("The entities that it names, in order.")
    async def mentions(self, info: Info, include_unverified: Unverified = False) -> list[lazy.Mention]:
        listed = facts.standing(models.Mention, "sentence_id", graph.Standing(include_unverified))
        return [facts.Mention.of(row) for row in await info.context.load.rows(listed, self.row.id)]

    @resolver("Its latest, with every variation and score. Null until a run comes to it.")
    async def analysis(self, info: Info) -> lazy.Analysis | None:
        return await latest(info, analyses.Analysis, "sentence_id", self.row.id)

    @resolver("That of its latest analysis, or PENDING.")
    async def graph_status(self, info: Info) -> AnalysisStatus:
        analysis = await self.analysis(info)
        return analysis.status if analysis else AnalysisStatus.PENDING


@strawberry.type(description="What search finds: 500 to 2000 characters, unless the whole text is shorter.")
class Chunk(Passage):
    model = models.Chunk
    row: strawberry.Private[models.Chunk]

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
        model = (await info.context.load.get(models.Corpus, self.row.corpus_id)).embedding_model or ""
        return await info.context.load.embedding(model, self.row.document_id, content_hash(self.text))
