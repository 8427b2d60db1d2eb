"""Exports a document as Markdown. Its text is escaped, so that none of it is interpreted as markup."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from domain.documents.cells import Table
from domain.documents.content import BlockKind
from domain.documents.tables import CellSpan, TableShape

_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]")
_LINE_START_MARKUP = re.compile(r"^(\d*)([-+=.)])", re.MULTILINE)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)


class MarkdownBlock(NamedTuple):
    """One block to export, with its text. `level` is a heading's level, and `shape` a table's, if known."""

    kind: BlockKind
    level: int | None
    text: str
    shape: TableShape | None = None


def markdown(blocks: Iterable[MarkdownBlock], notices: Sequence[str] = ()) -> str:
    """Render blocks as Markdown, after the notices that every export must carry, such as its legends."""
    parts = [f"> **{_escape(notice)}**" for notice in notices]
    parts += (_render_block(block) for block in blocks)
    return "\n\n".join(parts) + "\n"


def _render_block(block: MarkdownBlock) -> str:
    if block.kind is BlockKind.HEADING:
        return f"{'#' * min(block.level or 1, 6)} {_escape(' '.join(block.text.split()))}"
    if block.kind is BlockKind.TABLE:
        return _render_table(Table(block.text, 0, block.shape or TableShape(header_rows=1)))
    paragraphs = _escape(_INDENT.sub("", block.text)).split("\n\n")
    return "\n\n".join(paragraph.replace("\n", "\\\n") for paragraph in paragraphs)


def _render_table(table: Table) -> str:
    """Render a table. Markdown has one row of headings and no spanning cells, so both are spelled out.

    Each column's headings are joined. A spanning cell's text is repeated in each place that it covers, or it
    would read as the value of its first column alone.
    """
    columns = range(table.width)
    head = [" / ".join(level[0] for level in table.headings_above(CellSpan(0, n))) for n in columns]
    body = (
        [_text_at(table, row, column) for column in columns]
        for row in range(table.shape.header_rows, table.height)
    )
    rows = (
        [_INLINE_MARKUP.sub(r"\\\g<0>", cell) for cell in row] for row in (head, ["---"] * table.width, *body)
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _text_at(table: Table, row: int, column: int) -> str:
    cell = table.span_at(row, column)
    is_subheading = cell.columns == table.width
    return "" if is_subheading and column else table.text_of(cell)


def _escape(text: str) -> str:
    return _LINE_START_MARKUP.sub(r"\1\\\2", _INLINE_MARKUP.sub(r"\\\g<0>", text))
