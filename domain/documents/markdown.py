"""Exports a document as Markdown. Its text is escaped, so that none of it is interpreted as markup."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from domain.documents.content import BlockKind

_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]")
_LINE_START_MARKUP = re.compile(r"^(\d*)([-+=.)])", re.MULTILINE)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)


class MarkdownBlock(NamedTuple):
    """One block to export, with its text. `level` is a heading's level."""

    kind: BlockKind
    level: int | None
    text: str


def markdown(blocks: Iterable[MarkdownBlock], legends: Sequence[str] = ()) -> str:
    """Render blocks as Markdown, after the confidentiality legends, which every export must carry."""
    parts = [f"> **{_escape(legend)}**" for legend in legends]
    parts += (_render_block(block) for block in blocks)
    return "\n\n".join(parts) + "\n"


def _render_block(block: MarkdownBlock) -> str:
    if block.kind is BlockKind.HEADING:
        return f"{'#' * min(block.level or 1, 6)} {_escape(' '.join(block.text.split()))}"
    if block.kind is BlockKind.TABLE:
        return _render_table([row.split("\t") for row in block.text.split("\n") if row])
    paragraphs = _escape(_INDENT.sub("", block.text)).split("\n\n")
    return "\n\n".join(paragraph.replace("\n", "\\\n") for paragraph in paragraphs)


def _render_table(rows: Sequence[Sequence[str]]) -> str:
    width = max(map(len, rows))
    head, *body = (
        [*(_INLINE_MARKUP.sub(r"\\\g<0>", cell) for cell in row), *[""] * (width - len(row))] for row in rows
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * width, *body))


def _escape(text: str) -> str:
    return _LINE_START_MARKUP.sub(r"\1\\\2", _INLINE_MARKUP.sub(r"\\\g<0>", text))
