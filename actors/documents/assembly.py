"""Builds a document's text and passage rows. This is the slow part of EXTRACT_TEXT, run in a subprocess.

This module imports no database library, so that a subprocess starts quickly.
"""

import gc
import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any
from uuid import UUID

from domain.audit.events import EntityKind
from domain.detection import detect_kind
from domain.documents.citations import CiteMap, NamedParts
from domain.documents.content import ContentType, DocumentText, PageKind, PageReading
from domain.documents.kinds import DocumentKind, RecordReader, RunningHeads
from domain.documents.notices import Annotation, Notice
from domain.packed import Packed
from domain.text.normalisation import content_hash, normalise
from engines import formats, layout
from engines.segments import Segments, segment
from storage.ledger.draft_rows import Batch, DraftRows

_PAGES_PER_BATCH = 50
_MAX_HEAD_PAGES = 10
_MAX_HEADS_PER_PAGE = 12

_PartFinder = Callable[[Any], NamedParts]


@dataclass(frozen=True, slots=True)
class DocumentFacts:
    """The facts about a document that assembling its text depends on."""

    id: UUID
    content_type: ContentType
    kind: DocumentKind | None = None
    page_count: int = 0
    page_kinds: frozenset[PageKind] = frozenset()
    record_readers: Mapping[DocumentKind, tuple[RecordReader[Any], _PartFinder | None]] = field(
        default_factory=dict
    )
    """For each kind that has a record, the functions that read it and that find the parts which it names."""
    inherited_legends: Sequence[str] = ()
    """The confidentiality legends of the document that this one was embedded in."""


@dataclass(frozen=True, slots=True)
class Assembly:
    """A document's assembled text, with everything that is derived from it."""

    text: str
    text_hash: str
    cite_map: CiteMap
    kind: DocumentKind
    record: Any
    """The record that was extracted from the text, or None if the document's kind has no record."""
    legends: list[str]
    notices: Sequence[Notice]
    chunk_count: int
    formulas: list[bytes]
    """The pictures of the formulas that the text's blocks refer to."""
    batches: Packed[Batch]
    """The rows to write, one batch for each transaction."""


def assemble_file(path: Path, charset: str | None, facts: DocumentFacts) -> Assembly:
    """Assemble the text of a file that has no pages, such as DOCX or HTML."""
    return _assemble(formats.read_text(path, facts.content_type, charset), (), facts)


def assemble_pages(pages: Collection[PageReading], facts: DocumentFacts) -> Packed[Assembly]:
    """Assemble a document's text from the readings of its pages.

    The result is a `Packed` collection of one `Assembly`. Pickling it in this way leaves no small objects
    alive, so the subprocess can give its memory back to the system.
    """
    heads = [
        (page.number, line.text)
        for page in islice(pages, _MAX_HEAD_PAGES)
        for line in page.margins[:_MAX_HEADS_PER_PAGE]
    ]
    packed = Packed([_assemble(layout.assemble(pages), heads, facts)])
    # Empty the interpreter's free lists, whose few scattered objects would pin the memory just used.
    gc.collect()
    return packed


def _assemble(document: DocumentText, heads: RunningHeads, facts: DocumentFacts) -> Assembly:
    document = _with_legends(document, facts.inherited_legends)
    kind = facts.kind or detect_kind(document.text, facts.page_kinds, heads)
    read_record, find_named_parts = facts.record_readers.get(kind, (None, None))
    record = read_record(document.text, heads) if read_record else None
    segments = segment(
        document, facts.content_type, find_named_parts(record) if find_named_parts else NamedParts()
    )
    rows = DraftRows(facts.id, document.text)
    _add_placements(rows, segments, facts.page_count)
    _add_passages(rows, segments)
    for position, annotation in enumerate(document.annotations):
        rows.add("annotation", position=position, **_storable_fields(annotation))
    on_pages = (legend for marks in document.marks for legend in marks.legends)
    return Assembly(
        text=document.text,
        text_hash=content_hash(document.text),
        cite_map=segments.cite_map,
        kind=kind,
        record=record,
        legends=list(dict.fromkeys((*on_pages, *document.legends))),
        notices=document.notices,
        chunk_count=len(segments.chunks),
        formulas=list(segments.formulas.values()),
        batches=rows.batches(),
    )


def _with_legends(document: DocumentText, legends: Sequence[str]) -> DocumentText:
    """Add confidentiality legends to the whole of a document, and to each of its pages."""
    if not legends:
        return document
    marks = (
        replace(each, legends=tuple(dict.fromkeys((*each.legends, *legends)))) for each in document.marks
    )
    return replace(document, marks=tuple(marks), legends=tuple(dict.fromkeys((*document.legends, *legends))))


def _storable_fields(annotation: Annotation) -> dict[str, Any]:
    fields = asdict(annotation).items()
    return {name: normalise(value) if isinstance(value, str) else value for name, value in fields}


def _add_placements(rows: DraftRows, segments: Segments, page_count: int) -> None:
    """Add a placement row for each page, which says where the page and its lines are in the text.

    The row also holds the page's printed number, Bates number and legends.
    """
    # A page's footnotes may follow the end of a paragraph that runs on to the next page.
    starts = {span.page: span.start for span in reversed(segments.cite_map.pages)}
    ends = {span.page: span.end for span in segments.cite_map.pages}
    for number, lines in zip(range(1, page_count + 1), chain(segments.lines, repeat(())), strict=False):
        marks = segments.cite_map.marks_of(number)
        rows.add(
            "placement",
            number=number,
            start=starts.get(number),
            end=ends.get(number),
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
