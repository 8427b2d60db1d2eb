"""Cuts a document's text into chunks, blocks and sentences, each with its cite.

The results are held in `Packed` sequences, so that a long document takes little more memory than its text.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from domain.documents.chunking import split_into_chunks
from domain.documents.citations import CiteMap, NamedParts, Place
from domain.documents.content import Block, BlockKind, ContentType, DocumentText, PlacedLine
from domain.packed import Packed
from engines import sentences

_PAGES_PER_BATCH = 50


class Segment(NamedTuple):
    """A span of a document's text, with the location that a cite of it gives, such as page and line."""

    start: int
    end: int
    place: Place


class SegmentedBlock(NamedTuple):
    """A block of the text, and its sentences."""

    span: Segment
    kind: BlockKind
    level: int | None
    sentences: list[Segment]


@dataclass(frozen=True, slots=True)
class Segments:
    """A document's text, the chunks and blocks that it is cut into, and its map from offsets to cites."""

    text: str
    cite_map: CiteMap
    lines: Packed[list[PlacedLine]]
    """The lines of each page in turn, up to the last page that has any."""
    chunks: Packed[Segment]
    blocks: Packed[SegmentedBlock]
    formulas: dict[int, bytes]
    """The PNG of each formula that has one, by the index of its block."""


def segment(document: DocumentText, content_type: ContentType, named: NamedParts) -> Segments:
    """Cut a document's text into chunks, blocks and sentences, and work out how each is cited."""
    cite_map = replace(CiteMap.of(document, content_type), named=named)

    def make_segment(start: int, end: int) -> Segment:
        return Segment(start, end, cite_map.place(start, end))

    def segment_block(block: Block) -> SegmentedBlock:
        block_sentences = [make_segment(*span) for span in sentences.split(document.text, [block])]
        return SegmentedBlock(make_segment(block.start, block.end), block.kind, block.level, block_sentences)

    return Segments(
        document.text,
        cite_map,
        Packed(_lines_by_page(document), _PAGES_PER_BATCH),
        Packed(make_segment(*span) for span in split_into_chunks(document.text)),
        Packed(map(segment_block, document.blocks)),
        {position: block.png for position, block in enumerate(document.blocks) if block.png},
    )


def _lines_by_page(document: DocumentText) -> Iterator[list[PlacedLine]]:
    by_page = defaultdict(list)
    for line in document.lines:
        by_page[line.page].append(line)
    return (by_page[number] for number in range(1, max(by_page, default=0) + 1))
