"""The reader of all the text on a web page, including the banners and footers that `read_html` drops."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from selectolax.lexbor import LexborNode

from engines.formats.html.nodes import parse_page

_INLINE_TAGS = frozenset(("a", "b", "em", "font", "i", "mark", "small", "span", "strong", "u"))


def all_lines(path: Path, charset: str | None = None) -> Iterator[str]:
    """Yield the page's text in pieces, split at every element that is not inline.

    `charset` is the encoding that a web server declared for the file.
    """
    page = parse_page(path.read_bytes(), [charset] if charset else [])
    page.strip_tags(["script", "style", "template"])
    nodes = page.body.traverse(include_text=True) if page.body else ()
    for _, run in groupby((node for node in nodes if node.tag not in _INLINE_TAGS), key=_enclosing_block_id):
        yield " ".join("".join(node.text_content or "" for node in run).split())


def _enclosing_block_id(node: LexborNode) -> int:
    while node.parent is not None and (node.is_text_node or node.tag in _INLINE_TAGS):
        node = node.parent
    return node.mem_id
