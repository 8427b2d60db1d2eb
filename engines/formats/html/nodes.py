"""Accessors for the elements of a parsed page."""

import re

from selectolax.lexbor import LexborNode


def child_elements(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def attribute(node: LexborNode, name: str) -> str:
    return (node.attributes.get(name) or "").strip()


def id_and_classes(node: LexborNode) -> list[str]:
    """Return the element's id and classes, in lower case."""
    return f"{attribute(node, 'id')} {attribute(node, 'class')}".lower().split()


def integer_attribute(node: LexborNode, name: str, default: int) -> int:
    match = re.match(r"-?\d{1,9}", attribute(node, name))
    return int(match[0]) if match else default
