"""Builds a document's text and passage rows. This is the slow part of EXTRACT_TEXT, run in a subprocess.

This module imports no database library, so that a subprocess starts quickly.
"""

import gc
import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import chain, repeat
from pathlib import Path
from typing import Any
from uuid import UUID

from domain.audit.events import EntityKind
from domain.detection import detect_kind
from domain.documents.citations import CiteMap
from domain.documents.content import ContentType, PageKind, PageReading
from domain.documents.kinds import DocumentKind, RecordReader
from domain.packed import Packed
from domain.text.normalisation import content_hash
from engines.segments import Segments, segment_file, segment_pages
from storage.ledger.draft_rows import Batch, DraftRows

_PAGES_PER_BATCH = 50


@dataclass(frozen=True, slots=True)
class DocumentFacts:
    """The facts about a document that assembling its text depends on."""

    id: UUID
    content_type: ContentType
    kind: DocumentKind | None = None
    page_count: int = 0
    page_kinds: frozenset[PageKind] = frozenset()
    record_readers: Mapping[DocumentKind, RecordReader[Any]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Assembly:
    """A document's assembled text, with everything that is derived from it."""

    text: str
    text_hash: str
    cite_map: CiteMap
    kind: DocumentKind
    record: Any
    """The record that was extracted from the text, or None if the document's kind has no record."""
    chunk_count: int
    formulas: list[bytes]
    """The pictures of the formulas that the text's blocks refer to."""
    batches: Packed[Batch]
    """The rows to write, one batch for each transaction."""


def assemble_file(path: Path, charset: str | None, facts: DocumentFacts) -> Assembly:
    """Assemble the text of a file that has no pages, such as DOCX or HTML."""
    return _assemble(segment_file(path, facts.content_type, charset), facts)


def assemble_pages(pages: Collection[PageReading], facts: DocumentFacts) -> Packed[Assembly]:
    """Assemble a document's text from the readings of its pages.

    The result is a `Packed` collection of one `Assembly`. Pickling it in this way leaves no small objects
    alive, so the subprocess can give its memory back to the system.
    """
    packed = Packed([_assemble(segment_pages(pages, facts.content_type), facts)])
    # Empty the interpreter's free lists, whose few scattered objects would pin the memory just used.
    gc.collect()
    return packed


def _assemble(segments: Segments, facts: DocumentFacts) -> Assembly:
    kind = facts.kind or detect_kind(segments.text, facts.page_kinds)
    read_record = facts.record_readers.get(kind)
    rows = DraftRows(facts.id, segments.text)
    _add_placements(rows, segments, facts.page_count)
    _add_passages(rows, segments)
    return Assembly(
        text=segments.text,
        text_hash=content_hash(segments.text),
        cite_map=segments.cite_map,
        kind=kind,
        record=read_record(segments.text, segments.heads) if read_record else None,
        chunk_count=len(segments.chunks),
        formulas=list(segments.formulas.values()),
        batches=rows.batches(),
    )


def _add_placements(rows: DraftRows, segments: Segments, page_count: int) -> None:
    """Add a placement row for each page, which says where the page and its lines are in the text.

    The row also holds the page's printed number, Bates number and legends.
    """
    spans = {span.page: span for span in segments.cite_map.pages}
    for number, lines in zip(range(1, page_count + 1), chain(segments.lines, repeat(())), strict=False):
        marks, span = segments.cite_map.marks_of(number), spans.get(number)
        rows.add(
            "placement",
            number=number,
            start=span.start if span else None,
            end=span.end if span else None,
            printed=marks.printed,
            bates=marks.bates,
            legends=marks.legends,
            lines=lines,
        )
        # These rows are large, since each holds all the lines of a page.
        if number % _PAGES_PER_BATCH == 0:
            rows.end_batch()


def _add_passages(rows: DraftRows, segments: Segments) -> None:
    """Add a row for each chunk, block and sentence."""
    for chunk in segments.chunks:
        rows.add_passage(EntityKind.CHUNK, rows.document, chunk)
    for position, each in enumerate(segments.blocks):
        picture = segments.formulas.get(position)
        blob = hashlib.sha256(picture).hexdigest() if picture else None
        block = rows.add_passage(
            EntityKind.BLOCK, rows.document, each.span, kind=each.kind, level=each.level, blob=blob
        )
        for sentence in each.sentences:
            rows.add_passage(EntityKind.SENTENCE, block, sentence, block_id=block.id)
