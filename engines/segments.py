"""Cuts a document's text into chunks, blocks and sentences, each with its cite."""

from dataclasses import dataclass
from typing import NamedTuple

from domain.chunking import chunk
from domain.citations import Place, Signposts
from domain.content import ContentType, DocumentText
from engines import sentences


class Segment(NamedTuple):
    start: int
    end: int
    place: Place


@dataclass(frozen=True, slots=True)
class Segments:
    """`blocks` has one for each of the text's blocks."""

    signposts: Signposts
    chunks: list[Segment]
    blocks: list[Segment]
    sentences: list[Segment]


def segment(read: DocumentText, content_type: ContentType) -> Segments:
    signposts = Signposts.of(read, content_type)

    def placed(start: int, end: int) -> Segment:
        return Segment(start, end, signposts.place(start, end))

    return Segments(
        signposts,
        [placed(*span) for span in chunk(read.text)],
        [placed(block.start, block.end) for block in read.blocks],
        [placed(*span) for span in sentences.split(read.text, read.blocks)],
    )
