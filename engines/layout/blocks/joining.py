"""Writes lines out as one text, keeping the exact place of each."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest

from domain.content import Block, BlockKind, DocumentText, PageSpan, PlacedLine
from engines.layout.blocks.body_lines import Row
from engines.layout.blocks.hyphens import SOFT_HYPHEN, Spelling

_BETWEEN_SOFT_HYPHENS = re.compile(f"[^{SOFT_HYPHEN}]+")


@dataclass(slots=True)
class Draft:
    """A block that has yet to be written out."""

    kind: BlockKind
    rows: list[Row] = field(default_factory=list)
    level: int | None = None
    paragraph: str | None = None

    @property
    def opening(self) -> str:
        return self.rows[0].text


def write(drafts: Sequence[Draft], spelling: Spelling) -> DocumentText:
    parts: list[str] = []
    blocks: list[Block] = []
    lines: list[PlacedLine] = []
    start = 0
    for draft in drafts:
        text = _write_block(draft, spelling, start, lines)
        blocks.append(Block(draft.kind, start, start + len(text), draft.level, draft.paragraph))
        parts.append(text)
        start += len(text) + 2
    return DocumentText("\n\n".join(parts), tuple(_page_spans(lines)), tuple(blocks), tuple(lines))


def _write_block(draft: Draft, spelling: Spelling, start: int, lines: list[PlacedLine]) -> str:
    parts: list[str] = []
    end = start
    for row, following in zip_longest(draft.rows, draft.rows[1:]):
        kept, joint = _ending(draft, row, following, spelling)
        if draft.kind is BlockKind.TABLE and end:
            # Empty cells at the start of a row keep the others under their headings.
            parts.append("\t" * row.empty_cells)
            end += row.empty_cells
        for piece in _BETWEEN_SOFT_HYPHENS.finditer(kept):
            offset = row.offset + piece.start()
            lines.append(PlacedLine(end, end + len(piece[0]), row.page, row.position, offset, *row.cite))
            parts.append(piece[0])
            end += len(piece[0])
        parts.append(joint)
        end += len(joint)
    return "".join(parts)


def _ending(draft: Draft, row: Row, following: Row | None, spelling: Spelling) -> tuple[str, str]:
    """What is kept of a row, and what stands between that and the next."""
    if following is None:
        return row.text, ""
    if draft.kind is BlockKind.TABLE:
        return row.text, "\n"
    kept, joint = spelling.join(row.text, following.text)
    if not joint and not unicodedata.is_normalized("NFC", (kept + following.text).replace(SOFT_HYPHEN, "")):
        # A mark that starts the next line would otherwise compose with the end of this one.
        return kept, " "
    return kept, joint


def _page_spans(lines: Sequence[PlacedLine]) -> Iterator[PageSpan]:
    for page, group in groupby(lines, key=lambda line: line.page):
        on_page = list(group)
        yield PageSpan(page, on_page[0].start, on_page[-1].end)
