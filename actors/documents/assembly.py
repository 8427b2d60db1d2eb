"""Does all the slow work of making a document's text and its rows, in one call to a subprocess.

It imports no database library, so that a subprocess starts quickly.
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

_PAGES_IN_BATCH = 50


@dataclass(frozen=True, slots=True)
class Known:
    """What is known of a document before its text is."""

    id: UUID
    content_type: ContentType
    kind: DocumentKind | None = None
    page_count: int = 0
    page_kinds: frozenset[PageKind] = frozenset()
    record_readers: Mapping[DocumentKind, RecordReader[Any]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Assembly:
    text: str
    text_hash: str
    cite_map: CiteMap
    kind: DocumentKind
    record: Any
    """What the reader for its kind found, if that kind has one."""
    chunk_count: int
    formulas: list[bytes]
    """The pictures that its blocks name."""
    batches: Packed[Batch]


def assemble_file(path: Path, charset: str | None, known: Known) -> Assembly:
    return _assemble(segment_file(path, known.content_type, charset), known)


def assemble_pages(pages: Collection[PageReading], known: Known) -> Packed[Assembly]:
    """Return one value, packed so that it keeps none of this process's memory from being given back."""
    packed = Packed([_assemble(segment_pages(pages, known.content_type), known)])
    # Empties the interpreter's free lists, whose few objects lie scattered over all the memory just used.
    gc.collect()
    return packed


def _assemble(cut: Segments, known: Known) -> Assembly:
    kind = known.kind or detect_kind(cut.text, known.page_kinds)
    read_record = known.record_readers.get(kind)
    rows = DraftRows(known.id, cut.text)
    _add_placements(rows, cut, known.page_count)
    _add_passages(rows, cut)
    return Assembly(
        text=cut.text,
        text_hash=content_hash(cut.text),
        cite_map=cut.cite_map,
        kind=kind,
        record=read_record(cut.text, cut.heads) if read_record else None,
        chunk_count=len(cut.chunks),
        formulas=list(cut.formulas.values()),
        batches=rows.batches(),
    )


def _add_placements(rows: DraftRows, cut: Segments, page_count: int) -> None:
    spans = {span.page: span for span in cut.cite_map.pages}
    for number, lines in zip(range(1, page_count + 1), chain(cut.lines, repeat(())), strict=False):
        marks, span = cut.cite_map.marks_of(number), spans.get(number)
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
        if number % _PAGES_IN_BATCH == 0:  # Each holds all the lines of a page.
            rows.end_batch()


def _add_passages(rows: DraftRows, cut: Segments) -> None:
    for chunk in cut.chunks:
        rows.add_passage(EntityKind.CHUNK, rows.document, chunk)
    for position, each in enumerate(cut.blocks):
        picture = cut.formulas.get(position)
        blob = hashlib.sha256(picture).hexdigest() if picture else None
        block = rows.add_passage(
            EntityKind.BLOCK, rows.document, each.span, kind=each.kind, level=each.level, blob=blob
        )
        for sentence in each.sentences:
            rows.add_passage(EntityKind.SENTENCE, block, sentence, block_id=block.id)
