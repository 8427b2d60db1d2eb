"""Joins blocks of lines into one text, and records where each line stands in it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from domain.documents.content import Block, BlockKind, DocumentText, Doubt, PageSpan, PlacedLine
from domain.documents.tables import TableShape
from engines.layout.blocks.body_lines import BodyLine
from engines.layout.blocks.hyphens import SOFT_HYPHEN, Dehyphenator
from engines.layout.blocks.suspects import Proof, Proofreader, whole_word_doubts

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

    Return it with the span of each page, block and line, and with its doubts.
    """
    parts: list[str] = []
    blocks: list[Block] = []
    placed_lines: list[PlacedLine] = []
    doubts: list[Doubt] = []
    proofreader = Proofreader([draft.lines for draft in drafts])
    start = 0
    for draft in drafts:
        text, found = _join_block(
            draft, proofreader.proofread(draft.lines), dehyphenator, start, placed_lines
        )
        doubts += [
            it._replace(start=start + it.start, end=start + it.end) for it in whole_word_doubts(text, found)
        ]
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
        "\n\n".join(parts),
        tuple(page_spans(placed_lines)),
        tuple(blocks),
        tuple(placed_lines),
        doubts=tuple(doubts),
    )


def _join_block(
    draft: DraftBlock,
    proofs: Sequence[Proof],
    dehyphenator: Dehyphenator,
    start: int,
    placed_lines: list[PlacedLine],
) -> tuple[str, list[Doubt]]:
    """Return the text of a block that starts at offset `start`, and the doubts as spans of that text.

    Append the block's lines to `placed_lines`.
    """
    parts: list[str] = []
    doubts: list[Doubt] = []
    end = start
    for n, (line, proof) in enumerate(zip(draft.lines, proofs, strict=True)):
        kept, separator = _line_ending(draft, proofs, n, dehyphenator)
        if draft.kind is BlockKind.TABLE:
            # Empty cells at the start of a row keep the others under their headings.
            parts.append("\t" * line.empty_cells)
            end += line.empty_cells
        doubts += [_placed_doubt(doubt, kept, end - start) for doubt in proof.doubts]
        for offset, piece in _pieces(kept, proof.anchors):
            placed_lines.append(
                PlacedLine(end, end + len(piece), line.page, line.position, line.offset + offset, *line.cite)
            )
            parts.append(piece)
            end += len(piece)
        parts.append(separator)
        end += len(separator)
    return "".join(parts), doubts


def _pieces(kept: str, anchors: Sequence[tuple[int, int]]) -> Iterator[tuple[int, str]]:
    """Yield each piece of a line's text that is in step with the printed line, with its offset in that."""
    for (first, offset), (last, _) in pairwise([(0, 0), *anchors, (len(kept), 0)]):
        for piece in _BETWEEN_SOFT_HYPHENS.finditer(kept, first, last):
            yield offset + piece.start() - first, piece[0]


def _placed_doubt(doubt: Doubt, kept: str, shift: int) -> Doubt:
    """Move a doubt by `shift` from its line to its block. `kept` is the line without a dropped hyphen."""
    others = doubt.other_readings
    if doubt.end > len(kept):
        others = tuple(it[:-1] if it.endswith("-") else it + " " for it in others)
    start, end = (shift + len(kept[:at].replace(SOFT_HYPHEN, "")) for at in (doubt.start, doubt.end))
    return Doubt(start, end, others)


def _line_ending(
    draft: DraftBlock, proofs: Sequence[Proof], n: int, dehyphenator: Dehyphenator
) -> tuple[str, str]:
    """Return the part of a block's line `n` that is kept, and the separator between it and the next line."""
    text = proofs[n].text
    if n + 1 == len(proofs):
        return text, ""
    if draft.kind is BlockKind.TABLE:
        # A row comes in pieces where empty cells were put into it.
        line, below = draft.lines[n : n + 2]
        return text, "" if (below.page, below.position) == (line.page, line.position) else "\n"
    following = proofs[n + 1].text
    kept, separator = dehyphenator.join(text, following)
    if separator:
        return kept, separator
    if not unicodedata.is_normalized("NFC", (kept + following).replace(SOFT_HYPHEN, "")):
        # A combining mark that starts the next line would otherwise compose with the end of this one.
        return kept, " "
    return kept, ""


def page_spans(placed_lines: Sequence[PlacedLine]) -> Iterator[PageSpan]:
    """Yield each span of the text that comes from one page."""
    for page, group in groupby(placed_lines, key=lambda placed: placed.page):
        on_page = list(group)
        yield PageSpan(page, on_page[0].start, on_page[-1].end)
