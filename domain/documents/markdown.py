"""A document as Markdown. Its text is escaped, so that none of it is ever read as markup."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from domain.documents.content import BlockKind

_INLINE = re.compile(r"[\\`*_\[\]<>|~&$#]")
_AT_LINE_START = re.compile(r"^(\d*)([-+=.)])", re.MULTILINE)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)


class Written(NamedTuple):
    """A block of the text."""

    kind: BlockKind
    level: int | None
    text: str


def markdown(blocks: Iterable[Written], legends: Sequence[str] = ()) -> str:
    """Confidentiality legends go first: they must follow every export."""
    parts = [f"> **{_escape(legend)}**" for legend in legends]
    parts += (_block(block) for block in blocks)
    return "\n\n".join(parts) + "\n"


def _block(block: Written) -> str:
    if block.kind is BlockKind.HEADING:
        return f"{'#' * min(block.level or 1, 6)} {_escape(' '.join(block.text.split()))}"
    if block.kind is BlockKind.TABLE:
        return _table([row.split("\t") for row in block.text.split("\n") if row])
    paragraphs = _escape(_INDENT.sub("", block.text)).split("\n\n")
    return "\n\n".join(paragraph.replace("\n", "\\\n") for paragraph in paragraphs)


def _table(rows: Sequence[Sequence[str]]) -> str:
    width = max(map(len, rows))
    head, *body = (
        [*(_INLINE.sub(r"\\\g<0>", cell) for cell in row), *[""] * (width - len(row))] for row in rows
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * width, *body))


def _escape(text: str) -> str:
    return _AT_LINE_START.sub(r"\1\\\2", _INLINE.sub(r"\\\g<0>", text))
