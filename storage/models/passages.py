"""What is read out of a document: its pages, its one text, and the spans of that text."""

from dataclasses import replace
from functools import cached_property
from typing import Any
from uuid import UUID

from pydantic import TypeAdapter
from tortoise import fields

from domain.audit.events import EntityKind
from domain.documents.citations import CiteMap, Place
from domain.documents.content import (
    BlockKind,
    Line,
    OcrName,
    PageKind,
    PageReading,
    PlacedLine,
    ReadMethod,
    Word,
)
from domain.packed import Packed
from storage.database.wall import DraftKey
from storage.models.base import MAX_TITLE_LENGTH, belongs_to, choice, optional_choice, sha256
from storage.models.declarations import DELETE_WITH_DOCUMENT
from storage.models.documents import Derived, Document, Extracted

_READING = TypeAdapter(PageReading)
_WORDS = TypeAdapter(list[tuple[Word, ...]])
_CITE_MAP = TypeAdapter(CiteMap)
_PAGES_AT_ONCE = 50
_BY_GENERATION = DraftKey("document_id", "generation")


class Page(Derived):
    on_purge = DELETE_WITH_DOCUMENT

    number = fields.IntField()
    width = fields.FloatField()
    height = fields.FloatField()
    turned = fields.IntField()
    kind = choice(PageKind)
    method = choice(ReadMethod)
    ocr_engine = optional_choice(OcrName)
    confidence = fields.FloatField(null=True)
    problem = fields.TextField(null=True)

    class Meta:
        unique_together = (("document", "generation", "number"),)


class PageContent(Derived):
    # Apart from Page, so that listing pages does not load every line on them.
    on_purge = DELETE_WITH_DOCUMENT

    number = fields.IntField()
    content: dict[str, Any] = fields.JSONField()
    # Each line's words. They are most of a page's data, and assembling the text does not need them.
    words: list[Any] = fields.JSONField()

    class Meta:
        table = "page_content"
        unique_together = (("document", "generation", "number"),)

    @cached_property
    def lines(self) -> list[Line]:
        pairs = zip(
            _READING.validate_python(self.content).lines, _WORDS.validate_python(self.words), strict=True
        )
        return [replace(line, words=words) for line, words in pairs]

    @staticmethod
    def encode(page: PageReading) -> dict[str, Any]:
        bare = {"__all__": {"words"}}
        return {
            "number": page.number,
            "content": _READING.dump_python(page, mode="json", exclude={"lines": bare, "margins": bare}),
            "words": [
                [
                    [start, end, [round(edge, 4) for edge in box], round(sure, 3)]
                    for start, end, box, sure in line.words
                ]
                for line in page.lines
            ],
        }

    @classmethod
    async def readings(cls, document: Document) -> Packed[PageReading]:
        """In order, without their words."""
        pages = Packed[PageReading]()
        for first in range(1, (document.page_count or 0) + 1, _PAGES_AT_ONCE):
            rows = cls.filter(**document.as_owner(), number__gte=first, number__lt=first + _PAGES_AT_ONCE)
            pages.extend(
                _READING.validate_python(each)
                for (each,) in await rows.order_by("number").values_list("content")
            )
        return pages


class Draft(Derived):
    # A generation whose passages are still being written. While this row exists, the wall hides them, and
    # the lineage records with this serial.
    on_purge = DELETE_WITH_DOCUMENT

    serial = fields.BigIntField()


class Placement(Derived):
    drafted_by = _BY_GENERATION
    on_purge = DELETE_WITH_DOCUMENT

    # What is known of a page only once the whole text is assembled.
    number = fields.IntField()
    start = fields.IntField(null=True)
    end = fields.IntField(null=True)
    printed = fields.TextField(null=True)
    bates = fields.TextField(null=True)
    legends: list[str] = fields.JSONField()
    lines: list[list[Any]] = fields.JSONField()

    class Meta:
        unique_together = (("document", "generation", "number"),)

    @cached_property
    def placed(self) -> list[PlacedLine]:
        return [PlacedLine(*line) for line in self.lines]


class Text(Derived):
    on_purge = DELETE_WITH_DOCUMENT

    text = fields.TextField()
    layout: dict[str, Any] = fields.JSONField()

    class Meta:
        unique_together = (("document", "generation"),)

    @cached_property
    def cite_map(self) -> CiteMap:
        return _CITE_MAP.validate_python(self.layout)

    @staticmethod
    def encode(cite_map: CiteMap) -> Any:
        return _CITE_MAP.dump_python(cite_map, mode="json")


class Cited(Derived):
    # Stored as it was made, so that a cite which a user has copied never changes under them.
    cite: dict[str, Any] = fields.JSONField()
    position = fields.IntField()

    class Meta:
        abstract = True

    @property
    def place(self) -> Place:
        return Place(**{**self.cite, "legends": tuple(self.cite.get("legends", ()))})


class Passage(Cited, Extracted):
    text = fields.TextField()
    start = fields.IntField()
    end = fields.IntField()

    class Meta:
        abstract = True

    def describe_briefly(self) -> str:
        return f"{self.place.label}: {self.text[: 2 * MAX_TITLE_LENGTH]}"


class Chunk(Passage):
    entity_kind = EntityKind.CHUNK
    drafted_by = _BY_GENERATION
    on_purge = DELETE_WITH_DOCUMENT
    provenance_fields = ("generation", "start", "end")

    class Meta:
        unique_together = (("document", "generation", "position"),)


class TextBlock(Passage):
    entity_kind = EntityKind.BLOCK
    drafted_by = _BY_GENERATION
    on_purge = DELETE_WITH_DOCUMENT
    blob_columns = ("blob",)
    plural = "blocks"

    kind = choice(BlockKind)
    level = fields.IntField(null=True)
    # A formula's picture, where there is no page to crop it from.
    blob: str | None = sha256(null=True)

    class Meta:
        table = "text_block"
        unique_together = (("document", "generation", "position"),)


class Sentence(Passage):
    entity_kind = EntityKind.SENTENCE
    drafted_by = _BY_GENERATION
    on_purge = DELETE_WITH_DOCUMENT

    block: TextBlock = belongs_to("TextBlock")
    block_id: UUID

    class Meta:
        unique_together = (("document", "generation", "position"),)
