"""Joins blocks of lines into one text, and records where each line stands in it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest

from domain.documents.content import Block, BlockKind, DocumentText, PageSpan, PlacedLine
from domain.documents.tables import TableShape
from engines.layout.blocks.body_lines import BodyLine
from engines.layout.blocks.hyphens import SOFT_HYPHEN, Dehyphenator

_BETWEEN_SOFT_HYPHENS = re.compile(f"[^{SOFT_HYPHEN}]+")


@dataclass(slots=True)
class DraftBlock:
    """A block whose lines have not yet been joined into text."""

    kind: BlockKind
    lines: list[BodyLine] = field(default_factory=list)
    level: int | None = None
    """The level of a heading, from 1."""
    paragraph: str | None = None
    """The paragraph number, such as "0045", of the numbered paragraph that the block starts or continues."""
    shape: TableShape | None = None
    note: str | None = None
    """The number of a footnote."""

    @property
    def first_line_text(self) -> str:
        return self.lines[0].text


def join_blocks(drafts: Sequence[DraftBlock], dehyphenator: Dehyphenator) -> DocumentText:
    """Join the blocks into one text, with blank lines between them.

    Return it with the span of each page, block and line.
    """
    parts: list[str] = []
    blocks: list[Block] = []
    placed_lines: list[PlacedLine] = []
    start = 0
    for draft in drafts:
        text = _join_block(draft, dehyphenator, start, placed_lines)
        blocks.append(
            Block(
                draft.kind,
                start,
                start + len(text),
                draft.level,
                draft.paragraph,
                shape=draft.shape,
                note=draft.note,
            )
        )
        parts.append(text)
        start += len(text) + 2
    return DocumentText(
        "\n\n".join(parts), tuple(page_spans(placed_lines)), tuple(blocks), tuple(placed_lines)
    )


def _join_block(
    draft: DraftBlock, dehyphenator: Dehyphenator, start: int, placed_lines: list[PlacedLine]
) -> str:
    """Return the text of a block that starts at offset `start`, and append its lines to `placed_lines`."""
    parts: list[str] = []
    end = start
    for line, following in zip_longest(draft.lines, draft.lines[1:]):
        kept, separator = _line_ending(draft, line, following, dehyphenator)
        if draft.kind is BlockKind.TABLE:
            # Empty cells at the start of a row keep the others under their headings.
            parts.append("\t" * line.empty_cells)
            end += line.empty_cells
        for piece in _BETWEEN_SOFT_HYPHENS.finditer(kept):
            offset = line.offset + piece.start()
            placed_lines.append(
                PlacedLine(end, end + len(piece[0]), line.page, line.position, offset, *line.cite)
            )
            parts.append(piece[0])
            end += len(piece[0])
        parts.append(separator)
        end += len(separator)
    return "".join(parts)


def _line_ending(
    draft: DraftBlock, line: BodyLine, following: BodyLine | None, dehyphenator: Dehyphenator
) -> tuple[str, str]:
    """Return the part of a line that is kept, and the separator between it and the next line."""
    if following is None:
        return line.text, ""
    if draft.kind is BlockKind.TABLE:
        # A row comes in pieces where empty cells were put into it.
        return line.text, "" if (following.page, following.position) == (line.page, line.position) else "\n"
    kept, separator = dehyphenator.join(line.text, following.text)
    if separator:
        return kept, separator
    if not unicodedata.is_normalized("NFC", (kept + following.text).replace(SOFT_HYPHEN, "")):
        # A combining mark that starts the next line would otherwise compose with the end of this one.
        return kept, " "
    return kept, ""


def page_spans(placed_lines: Sequence[PlacedLine]) -> Iterator[PageSpan]:
    """Yield each span of the text that comes from one page."""
    for page, group in groupby(placed_lines, key=lambda placed: placed.page):
        on_page = list(group)
        yield PageSpan(page, on_page[0].start, on_page[-1].end)
