"""The assembly of a reader's passages into a document's text and blocks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from domain.documents.content import Block, BlockKind, DocumentText
from domain.documents.tables import TableShape
from domain.text.normalisation import normalise
from engines.formats.pictures import decode_picture
from engines.formats.reading import Passage, Reading


def assemble(passages: Iterable[Passage]) -> DocumentText:
    """Join the passages into one normalised text. Each passage that is not empty becomes a block."""
    parts: list[str] = []
    blocks: list[Block] = []
    for passage, start, end in _lay_out(passages):
        if passage.text:
            parts += (passage.gap, passage.text)
            png = decode_picture(passage.picture).png if passage.picture else None
            shape = (passage.shape or TableShape()) if passage.kind is BlockKind.TABLE else None
            blocks.append(
                Block(passage.kind, start, end, passage.level, passage.paragraph, png, shape, passage.note)
            )
    return DocumentText("".join(parts), blocks=tuple(blocks))


def picture_offsets(reading: Reading) -> list[int]:
    """Return each picture's offset in the text: the end of the paragraph or table row before it."""
    offsets, end = {}, 0
    for passage, start, end in _lay_out(reading.passages):
        for picture, offset in passage.anchors:
            offsets[picture] = min(start + offset, end) if offset else start - len(passage.gap)
    return [offsets.get(picture, end) for picture in reading.pictures]


def _lay_out(passages: Iterable[Passage]) -> Iterator[tuple[Passage, int, int]]:
    """Yield each passage, normalised, with its start and end offsets in the text."""
    end = 0
    for passage in map(_normalise_passage, passages):
        if not (end and passage.text):
            passage = replace(passage, gap="")
        start = end + len(passage.gap)
        end = start + len(passage.text)
        yield passage, start, end


def _normalise_passage(passage: Passage) -> Passage:
    text = normalise(passage.text)
    if text and passage.kind is BlockKind.TABLE:  # Empty first cells keep the others in their columns.
        text = "\t" * (len(passage.text) - len(passage.text.lstrip("\t"))) + text
    return replace(passage, text=text)
