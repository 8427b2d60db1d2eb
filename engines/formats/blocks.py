"""Joins a reader's passages into a document's one text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from domain.documents.content import Block, BlockKind, DocumentText
from domain.text.normalisation import normalise
from engines.formats.pictures import decode_picture
from engines.formats.reading import Passage, Reading


def assemble(passages: Iterable[Passage]) -> DocumentText:
    parts: list[str] = []
    blocks: list[Block] = []
    for passage, start, end in _laid_out(passages):
        if passage.text:
            parts += (passage.gap, passage.text)
            png = decode_picture(passage.picture).png if passage.picture else None
            blocks.append(Block(passage.kind, start, end, passage.level, passage.paragraph, png))
    return DocumentText("".join(parts), blocks=tuple(blocks))


def picture_offsets(reading: Reading) -> list[int]:
    """Where in the text each picture stands: at the end of the paragraph or row that comes before it."""
    offsets, end = {}, 0
    for passage, start, end in _laid_out(reading.passages):
        for picture, at in passage.anchors:
            offsets[picture] = min(start + at, end) if at else start - len(passage.gap)
    return [offsets.get(picture, end) for picture in reading.pictures]


def _laid_out(passages: Iterable[Passage]) -> Iterator[tuple[Passage, int, int]]:
    """Each as it stands in the text, with its start and end."""
    end = 0
    for passage in map(_normalised, passages):
        if not (end and passage.text):
            passage = replace(passage, gap="", text=passage.text.lstrip())
        start = end + len(passage.gap)
        end = start + len(passage.text)
        yield passage, start, end


def _normalised(passage: Passage) -> Passage:
    text = normalise(passage.text)
    if text and passage.kind is BlockKind.TABLE:  # Empty first cells keep the others in their columns.
        text = "\t" * (len(passage.text) - len(passage.text.lstrip("\t"))) + text
    return replace(passage, text=text)
