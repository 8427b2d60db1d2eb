"""Builds a document's text and passage rows. This is the slow part of EXTRACT_TEXT, run in a subprocess.

This module imports no database library, so that a subprocess starts quickly.
"""

import gc
import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import UUID

from domain.audit.events import EntityKind
from domain.corrections.anchors import Anchor, PageLines, place_corrections
from domain.corrections.layout import corrected_document, page_extents, placement_columns
from domain.corrections.offers import Offer
from domain.corrections.rereading import RecordReaders, reread
from domain.detection import detect_kind
from domain.documents.citations import CiteMap
from domain.documents.content import ContentType, DocumentText, PageKind, PageReading
from domain.documents.kinds import DocumentKind, RunningHeads
from domain.documents.notices import Annotation, Notice
from domain.packed import Packed
from domain.text.edits import Edit, Edits
from domain.text.normalisation import content_hash, normalise
from engines import formats, layout
from engines.segments import Segments, segment
from storage.ledger.draft_rows import Batch, DraftRows

MAX_HEAD_PAGES = 10
_PAGES_PER_BATCH = 50
_MAX_HEADS_PER_PAGE = 12


@dataclass(frozen=True, slots=True)
class DocumentFacts:
    """The facts about a document that assembling its text depends on."""

    id: UUID
    content_type: ContentType
    kind: DocumentKind | None = None
    page_count: int = 0
    page_kinds: frozenset[PageKind] = frozenset()
    record_readers: RecordReaders = field(default_factory=dict)
    inherited_legends: Sequence[str] = ()
    """The confidentiality legends of the document that this one was embedded in."""
    corrections: Sequence[tuple[Anchor, str]] = ()
    """The place and the words of each correction that people made in an earlier reading."""
    corrected_pages: PageLines = field(default_factory=dict)
    """The lines, with their words, of the pages that those corrections are on."""


@dataclass(frozen=True, slots=True)
class Assembly:
    """A document's assembled text, with everything that is derived from it."""

    text: str
    read_hash: str
    """The hash of the text as read, before any corrections."""
    cite_map: CiteMap
    read_cite_map: CiteMap | None
    """The cite map of the text as read, if the text has corrections."""
    edits: Sequence[Edit | None]
    """Each of `DocumentFacts.corrections` as an edit of the text as read, or None if it has no place."""
    offers: Sequence[Offer]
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
    packed = Packed([_assemble(layout.assemble(pages), running_heads(pages), facts)])
    # Empty the interpreter's free lists, whose few scattered objects would pin the memory just used.
    gc.collect()
    return packed


def running_heads(pages: Collection[PageReading]) -> RunningHeads:
    """Return the lines in the margins of a document's first pages."""
    return [
        (page.number, line.text)
        for page in islice(pages, MAX_HEAD_PAGES)
        for line in page.margins[:_MAX_HEADS_PER_PAGE]
    ]


def _assemble(read: DocumentText, heads: RunningHeads, facts: DocumentFacts) -> Assembly:
    read = _with_legends(read, facts.inherited_legends)
    placed = place_corrections(read.text, facts.corrections, read.lines, facts.corrected_pages)
    edits = Edits(filter(None, placed))
    document = corrected_document(read, edits)
    kind = facts.kind or detect_kind(document.text, facts.page_kinds, heads)
    readers = {name: each for name, each in facts.record_readers.items() if name is kind}
    read_cite_map = CiteMap.of(read, facts.content_type)
    found = reread(document.text, heads, read_cite_map, edits, readers)
    segments = segment(document, found.cite_map)
    rows = DraftRows(facts.id, document.text)
    _add_placements(rows, read, edits, segments.cite_map, facts.page_count)
    _add_passages(rows, segments)
    for position, annotation in enumerate(document.annotations):
        rows.add("annotation", position=position, **_storable_fields(annotation))
    on_pages = (legend for marks in document.marks for legend in marks.legends)
    return Assembly(
        text=document.text,
        read_hash=content_hash(read.text),
        cite_map=segments.cite_map,
        read_cite_map=read_cite_map if edits else None,
        edits=placed,
        offers=found.offers,
        kind=kind,
        record=found.records.get(kind),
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


def _add_placements(
    rows: DraftRows, read: DocumentText, edits: Edits, cite_map: CiteMap, page_count: int
) -> None:
    """Add a placement row for each page, which says where the page and its lines are in the text.

    The row also holds the page's printed number, Bates number and legends.
    """
    extents, lines = page_extents(read.pages), defaultdict(list)
    for line in read.lines:
        lines[line.page].append(line)
    for number in range(1, page_count + 1):
        marks = cite_map.marks_of(number)
        rows.add(
            "placement",
            number=number,
            **placement_columns(extents.get(number), edits),
            printed=marks.printed,
            bates=marks.bates,
            legends=marks.legends,
            lines=lines[number],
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
