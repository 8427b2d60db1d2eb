"""Reads every line of a web page, with the banners and footers that its text leaves out."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from selectolax.lexbor import LexborNode

from engines.formats.html.page import parse

_INLINE = frozenset(("a", "b", "em", "font", "i", "mark", "small", "span", "strong", "u"))


def all_lines(path: Path) -> Iterator[str]:
    """Yield each run of words that no element but an inline one interrupts."""
    page = parse(path)
    page.strip_tags(["script", "style", "template"])
    nodes = page.body.traverse(include_text=True) if page.body else ()
    for _, run in groupby((node for node in nodes if node.tag not in _INLINE), key=_block_of):
        yield " ".join("".join(node.text_content or "" for node in run).split())


def _block_of(node: LexborNode) -> int:
    while node.parent is not None and (node.is_text_node or node.tag in _INLINE):
        node = node.parent
    return node.mem_id
