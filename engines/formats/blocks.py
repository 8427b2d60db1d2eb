"""Joins a reader's passages into a document's one text."""

from collections.abc import Iterable
from dataclasses import replace

from domain.content import Block, BlockKind, DocumentText
from domain.text import normalise
from engines.formats.pictures import decode_picture
from engines.formats.reading import Passage


def assemble(passages: Iterable[Passage]) -> DocumentText:
    parts: list[str] = []
    blocks: list[Block] = []
    end = 0
    for passage in map(_normalised, passages):
        if not passage.text:
            continue
        gap, text = (passage.gap, passage.text) if blocks else ("", passage.text.lstrip())
        start = end + len(gap)
        end = start + len(text)
        parts += (gap, text)
        png = decode_picture(passage.picture).png if passage.picture else None
        blocks.append(Block(passage.kind, start, end, passage.level, passage.paragraph, png))
    return DocumentText("".join(parts), blocks=tuple(blocks))


def _normalised(passage: Passage) -> Passage:
    text = normalise(passage.text)
    if text and passage.kind is BlockKind.TABLE:  # Empty first cells keep the others in their columns.
        text = "\t" * (len(passage.text) - len(passage.text.lstrip("\t"))) + text
    return replace(passage, text=text)
