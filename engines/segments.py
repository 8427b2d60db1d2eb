"""Makes a document's text and cuts it into chunks, blocks and sentences, each with its cite.

The results are packed, so that a long document takes little more memory than its text.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from domain.documents.chunking import chunk
from domain.documents.citations import CiteMap, Place
from domain.documents.content import Block, BlockKind, ContentType, DocumentText, PageReading, PlacedLine
from domain.packed import Packed
from engines import formats, layout, sentences

_PAGES_AT_ONCE = 50
_OPENING_PAGES = 10


class Segment(NamedTuple):
    start: int
    end: int
    place: Place


class CutBlock(NamedTuple):
    span: Segment
    kind: BlockKind
    level: int | None
    sentences: list[Segment]


@dataclass(frozen=True, slots=True)
class Segments:
    text: str
    cite_map: CiteMap
    lines: Packed[list[PlacedLine]]
    """Of each page in turn, up to the last that has any."""
    chunks: Packed[Segment]
    blocks: Packed[CutBlock]
    formulas: dict[int, bytes]
    """Their pictures, by the position of the block."""
    heads: tuple[tuple[int, str], ...] = ()
    """The lines at the top of its first pages, each with its page."""


def segment_pages(pages: Collection[PageReading], content_type: ContentType) -> Segments:
    heads = [(page.number, line.text) for page in islice(pages, _OPENING_PAGES) for line in page.margins[:12]]
    return replace(segment(layout.assemble(pages), content_type), heads=tuple(heads))


def segment_file(path: Path, content_type: ContentType, charset: str | None) -> Segments:
    return segment(formats.read_text(path, content_type, charset), content_type)


def segment(read: DocumentText, content_type: ContentType) -> Segments:
    cite_map = CiteMap.of(read, content_type)

    def placed(start: int, end: int) -> Segment:
        return Segment(start, end, cite_map.place(start, end))

    def cut(block: Block) -> CutBlock:
        within = [placed(*span) for span in sentences.split(read.text, [block])]
        return CutBlock(placed(block.start, block.end), block.kind, block.level, within)

    return Segments(
        read.text,
        cite_map,
        Packed(_lines_by_page(read), _PAGES_AT_ONCE),
        Packed(placed(*span) for span in chunk(read.text)),
        Packed(map(cut, read.blocks)),
        {position: block.png for position, block in enumerate(read.blocks) if block.png},
    )


def _lines_by_page(read: DocumentText) -> Iterator[list[PlacedLine]]:
    by_page = defaultdict(list)
    for line in read.lines:
        by_page[line.page].append(line)
    return (by_page[number] for number in range(1, max(by_page, default=0) + 1))
