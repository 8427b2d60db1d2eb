"""The parsing of a page, and accessors for its elements."""

import re
from collections.abc import Sequence
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from domain.errors import BadInput
from engines.formats.decoding import decode

MAX_ELEMENT_DEPTH = 5_000

_MAX_NODES_BETWEEN_SIBLINGS = 4
_CHARSET_SAMPLE_BYTES = 65_536
_CONTAINER = re.compile(
    r"<(?P<ends>/)?(?:div|section|article|nav|[uod]l|blockquote|center)\b|(?P<ends_all></t[dr]\b)",
    re.IGNORECASE,
)


def parse_page(data: bytes, served_charsets: Sequence[str] = ()) -> LexborHTMLParser:
    """Decode and parse an HTML file. Raise `BadInput` if it is not text, or is nested too deeply.

    `served_charsets` are the encodings that the web server declared for it.
    """
    return parse_source(decode(data, [*served_charsets, *_declared_charsets(data)]))


def parse_source(source: str) -> LexborHTMLParser:
    _check_container_depth(source)
    return LexborHTMLParser(source)


def _check_container_depth(source: str) -> None:
    """Raise `BadInput` if a page's tags are nested very deeply.

    This runs before parsing, because the parser's time grows with the square of the depth.
    """
    depth = 0
    for tag in _CONTAINER.finditer(source):
        depth = 0 if tag["ends_all"] else max(0, depth + (-1 if tag["ends"] else 1))
        if depth > 2 * MAX_ELEMENT_DEPTH:
            raise too_deep_error()


def too_deep_error() -> BadInput:
    return BadInput(f"nests elements over {MAX_ELEMENT_DEPTH:,} deep", "Print it to a PDF, and add that.")


def _declared_charsets(data: bytes) -> list[str]:
    head, labels = data[:_CHARSET_SAMPLE_BYTES].decode("latin-1"), []
    for meta in LexborHTMLParser(head).css("meta"):
        labels.append(attribute(meta, "charset"))
        if attribute(meta, "http-equiv").lower() == "content-type":
            labels += re.findall(r"charset\s*=\s*[\"']?([\w:.-]+)", attribute(meta, "content"), re.I)
    return labels + re.findall(r"\A<\?xml[^>]*encoding=[\"']([\w:.-]+)", head)


def child_elements(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def sibling_element(node: LexborNode, side: Literal["prev", "next"]) -> LexborNode | None:
    """Return the element just before or just after a node, passing over white space and comments."""
    for _ in range(_MAX_NODES_BETWEEN_SIBLINGS):
        if (found := node.prev if side == "prev" else node.next) is None or found.is_element_node:
            return found
        node = found
    return None


def attribute(node: LexborNode, name: str) -> str:
    return (node.attributes.get(name) or "").strip()


def id_and_classes(node: LexborNode) -> list[str]:
    """Return the element's id and classes, in lower case."""
    return f"{attribute(node, 'id')} {attribute(node, 'class')}".lower().split()


def integer_attribute(node: LexborNode, name: str, default: int) -> int:
    match = re.match(r"-?\d{1,9}", attribute(node, name))
    return int(match[0]) if match else default
