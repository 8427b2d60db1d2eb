"""Cuts a document's text into chunks, blocks and sentences, each with its cite.

The results are held in `Packed` sequences, so that a long document takes little more memory than its text.
"""

from dataclasses import dataclass
from typing import NamedTuple

from domain.documents.chunking import split_into_chunks
from domain.documents.citations import CiteMap, Place
from domain.documents.content import Block, BlockKind, DocumentText
from domain.packed import Packed
from engines import sentences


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
    chunks: Packed[Segment]
    blocks: Packed[SegmentedBlock]
    formulas: dict[int, bytes]
    """The PNG of each formula that has one, by the index of its block."""


def segment(document: DocumentText, cite_map: CiteMap) -> Segments:
    """Cut a document's text into chunks, blocks and sentences, and work out how each is cited."""

    def make_segment(start: int, end: int) -> Segment:
        return Segment(start, end, cite_map.place(start, end))

    def segment_block(block: Block) -> SegmentedBlock:
        block_sentences = [make_segment(*span) for span in sentences.split(document.text, [block])]
        return SegmentedBlock(make_segment(block.start, block.end), block.kind, block.level, block_sentences)

    return Segments(
        document.text,
        cite_map,
        Packed(make_segment(*span) for span in split_into_chunks(document.text)),
        Packed(map(segment_block, document.blocks)),
        {position: block.png for position, block in enumerate(document.blocks) if block.png},
    )
