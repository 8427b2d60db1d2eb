"""The tables of what is read out of a document: its pages, its text, and the passages of that text."""

from collections.abc import Sequence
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
from domain.documents.highlights import Highlight, highlight_boxes, placed_words
from domain.documents.notices import NoticeKind
from domain.packed import Packed
from domain.text.edits import Edit, Edits
from storage.database.wall import DraftKey
from storage.models.base import MAX_TITLE_LENGTH, belongs_to, choice, optional_choice, sha256
from storage.models.declarations import DELETE_WITH_DOCUMENT
from storage.models.documents import Derived, Document, Extracted

_READING = TypeAdapter(PageReading)
_WORDS = TypeAdapter(list[tuple[Word, ...]])
_CITE_MAP = TypeAdapter(CiteMap)
_PAGES_PER_BATCH = 50
_BY_GENERATION = DraftKey("document_id", "generation")


class Page(Derived):
    # One page of a document: its size, its kind, and how it was read. `PageContent` holds its lines.
    on_purge = DELETE_WITH_DOCUMENT

    number = fields.IntField()
    width = fields.FloatField()
    height = fields.FloatField()
    # The degrees clockwise by which the page must be rotated to be upright.
    turned = fields.IntField()
    kind = choice(PageKind)
    method = choice(ReadMethod)
    ocr_engine = optional_choice(OcrName)
    confidence = fields.FloatField(null=True)
    problem = fields.TextField(null=True)

    class Meta:
        unique_together = (("document", "generation", "number"),)


class PageContent(Derived):
    # The full reading of one page. It is separate from `Page` so that listing pages does not load their
    # lines.
    on_purge = DELETE_WITH_DOCUMENT

    number = fields.IntField()
    # The `PageReading`, without its words.
    content: dict[str, Any] = fields.JSONField()
    # Each line's words and their boxes. They are most of a page's data, and assembling the text needs none.
    words: list[Any] = fields.JSONField()

    class Meta:
        table = "page_content"
        unique_together = (("document", "generation", "number"),)

    @cached_property
    def lines(self) -> list[Line]:
        """The page's lines, with their words."""
        pairs = zip(
            _READING.validate_python(self.content).lines, _WORDS.validate_python(self.words), strict=True
        )
        return [replace(line, words=words) for line, words in pairs]

    @property
    def has_boxes(self) -> bool:
        """Whether the boxes of the page's lines are real positions on the page."""
        return ReadMethod(self.content["method"]).has_boxes

    @staticmethod
    def encode(page: PageReading) -> dict[str, Any]:
        """Return the column values that store a page's reading."""
        words_of_each_line = {"__all__": {"words"}}
        return {
            "number": page.number,
            "content": _READING.dump_python(
                page, mode="json", exclude={"lines": words_of_each_line, "margins": words_of_each_line}
            ),
            "words": [
                [
                    [start, end, [round(edge, 4) for edge in box], round(confidence, 3)]
                    for start, end, box, confidence in line.words
                ]
                for line in page.lines
            ],
        }

    @classmethod
    async def readings(cls, document: Document, last: int | None = None) -> Packed[PageReading]:
        """Return the readings of a document's pages up to any `last`, in order and without word positions."""
        pages, stop = Packed[PageReading](), (last or document.page_count or 0) + 1
        for first in range(1, stop, _PAGES_PER_BATCH):
            batch_end = min(first + _PAGES_PER_BATCH, stop)
            rows = cls.filter(**document.as_owner(), number__gte=first, number__lt=batch_end)
            pages.extend(
                _READING.validate_python(each)
                for (each,) in await rows.order_by("number").values_list("content")
            )
        return pages


class Draft(Derived):
    # A marker that a generation's passages are still being written. While it exists, the wall hides those
    # passages, and the lineage records that have its `serial`.
    on_purge = DELETE_WITH_DOCUMENT

    serial = fields.BigIntField()


class Placement(Derived):
    # Where one page falls in the document's text, and the marks that identify it. These are known only once
    # the whole text is assembled.
    drafted_by = _BY_GENERATION
    on_purge = DELETE_WITH_DOCUMENT

    number = fields.IntField()
    # The page's span in the text.
    start = fields.IntField(null=True)
    end = fields.IntField(null=True)
    # The page number as printed, the Bates number, and the confidentiality legends on the page.
    printed = fields.TextField(null=True)
    bates = fields.TextField(null=True)
    legends: list[str] = fields.JSONField()
    # The page's lines, with their spans in the text as read. Corrections never change them.
    lines: list[list[Any]] = fields.JSONField()
    # The growth of the text from the corrections before the page, and the corrections within its span.
    shift = fields.IntField(default=0, db_default=0)
    edits: list[list[Any]] | None = fields.JSONField(null=True)

    class Meta:
        unique_together = (("document", "generation", "number"),)

    @cached_property
    def placed_as_read(self) -> list[PlacedLine]:
        """The page's lines, each with its span in the text as read."""
        return [PlacedLine(*line) for line in self.lines]

    @cached_property
    def placed(self) -> list[PlacedLine]:
        """The page's lines, each with its span in the document's text. For boxes, use the methods below."""
        return [it._replace(**self._edits.span(it.start, it.end)._asdict()) for it in self.placed_as_read]

    def words(self, lines: Sequence[Line]) -> list[Word]:
        """Return the words of the page's `lines`, with their offsets in the document's text."""
        as_read = (word for it in self.placed_as_read for word in placed_words(it, lines[it.position]))
        moved = (word._replace(**self._edits.span(word.start, word.end)._asdict()) for word in as_read)
        return [word for word in moved if word.start < word.end]

    def highlights(self, start: int, end: int, lines: Sequence[Line]) -> list[Highlight]:
        """Return the boxes that cover a span of the document's text on the page, which has these `lines`."""
        start, end = self._edits.inverse().covering(start, end)
        # An inserted word has no box, so those of its neighbours stand for it.
        reach = 2 if start == end and self.edits else 0
        return highlight_boxes(start - reach, end + reach, self.placed_as_read, lines)

    @cached_property
    def _edits(self) -> Edits:
        return Edits((Edit(*each) for each in self.edits or ()), self.shift)


class Notice(Derived):
    # A reader's report of something that is not in the text, such as hidden words or an unread file.
    drafted_by = _BY_GENERATION
    on_purge = DELETE_WITH_DOCUMENT

    position = fields.IntField()
    kind = choice(NoticeKind)
    message = fields.TextField()
    page = fields.IntField(null=True)


class Annotation(Derived):
    # A comment that someone added to the file. It is never indexed, quoted or sent to a model.
    drafted_by = _BY_GENERATION
    on_purge = DELETE_WITH_DOCUMENT

    position = fields.IntField()
    text = fields.TextField()
    author = fields.TextField(null=True)
    page = fields.IntField(null=True)
    about = fields.TextField(null=True)


class Text(Derived):
    # The whole text of one generation of a document, with its corrections. Every span is a pair of offsets
    # into it.
    on_purge = DELETE_WITH_DOCUMENT

    text = fields.TextField()
    # The `CiteMap`, which turns offsets into cites.
    layout: dict[str, Any] = fields.JSONField()

    class Meta:
        unique_together = (("document", "generation"),)

    @cached_property
    def cite_map(self) -> CiteMap:
        return _CITE_MAP.validate_python(self.layout)

    @staticmethod
    def encode(cite_map: CiteMap) -> Any:
        """Convert a cite map to the JSON that `layout` stores."""
        return _CITE_MAP.dump_python(cite_map, mode="json")


class ReadLayout(Derived):
    # The `CiteMap` of a generation's text as read, with all its doubts. Only a corrected text has one.
    on_purge = DELETE_WITH_DOCUMENT

    layout: dict[str, Any] = fields.JSONField()

    class Meta:
        table = "read_layout"
        unique_together = (("document", "generation"),)

    @cached_property
    def cite_map(self) -> CiteMap:
        return _CITE_MAP.validate_python(self.layout)


class Cited(Derived):
    """A row that has a cite, and a position among the rows of its kind."""

    # The cite is stored, not recomputed, so that one which a user has copied never changes.
    cite: dict[str, Any] = fields.JSONField()
    position = fields.IntField()

    class Meta:
        abstract = True

    @property
    def place(self) -> Place:
        """The stored cite, as a `Place`."""
        return Place.from_stated(self.cite)


class Passage(Cited, Extracted):
    """A stored span of a document's text: a chunk, block, sentence, claim or limitation."""

    text = fields.TextField()
    start = fields.IntField()
    end = fields.IntField()

    class Meta:
        abstract = True

    def describe_briefly(self) -> str:
        return f"{self.place.label}: {self.text[: 2 * MAX_TITLE_LENGTH]}"


class Chunk(Passage):
    # One passage of the size that is embedded and indexed for search.
    entity_kind = EntityKind.CHUNK
    drafted_by = _BY_GENERATION
    on_purge = DELETE_WITH_DOCUMENT
    provenance_fields = ("generation", "start", "end")

    class Meta:
        unique_together = (("document", "generation", "position"),)


class TextBlock(Passage):
    # One structural unit of the text, such as a paragraph, a heading or a formula.
    entity_kind = EntityKind.BLOCK
    drafted_by = _BY_GENERATION
    on_purge = DELETE_WITH_DOCUMENT
    blob_columns = ("blob",)
    plural = "blocks"

    kind = choice(BlockKind)
    level = fields.IntField(null=True)
    # A formula's picture, if the document has no page to crop it from.
    blob: str | None = sha256(null=True)

    class Meta:
        table = "text_block"
        unique_together = (("document", "generation", "position"),)


class Sentence(Passage):
    # One sentence of a text block.
    entity_kind = EntityKind.SENTENCE
    drafted_by = _BY_GENERATION
    on_purge = DELETE_WITH_DOCUMENT

    block: TextBlock = belongs_to("TextBlock")
    block_id: UUID

    class Meta:
        unique_together = (("document", "generation", "position"),)
