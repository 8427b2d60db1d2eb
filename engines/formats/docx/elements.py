"""Accessors for Word's XML. They ignore namespaces, which differ between Strict and Transitional files."""

from collections.abc import Iterator

from lxml.etree import _Element as Element

__all__ = [
    "DELETION_TAGS", "Element", "attribute", "child", "children", "effective_children", "find_outermost",
    "is_on", "local_name", "parse_int", "value",
]  # fmt: skip

_MAX_INTEGER_CHARS = 12
DELETION_TAGS = ("del", "moveFrom")


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def children(element: Element | None, name: str) -> Iterator[Element]:
    return iter(()) if element is None else element.iterchildren(f"{{*}}{name}")


def child(element: Element | None, *path: str) -> Element | None:
    """Follow a path of names, taking the first child at each step. Return None if one is missing."""
    for name in path:
        if element is None:
            break
        element = next(children(element, name), None)
    return element


def attribute(element: Element | None, name: str) -> str | None:
    if element is None:
        return None
    return next((text for key, text in element.items() if key.rpartition("}")[2] == name), None)


def value(element: Element | None, *path: str) -> str | None:
    """Return the `val` attribute of the element at this path."""
    return attribute(child(element, *path), "val")


def is_on(switch: Element | None) -> bool:
    """Tell whether an on/off property, such as `strike`, is present and not switched off."""
    return switch is not None and value(switch) not in ("0", "false", "off")


def parse_int(text: str | None, default: int) -> int:
    try:
        return int(text[:_MAX_INTEGER_CHARS]) if text else default
    except ValueError:
        return default


def effective_children(element: Element) -> Iterator[Element]:
    """Yield an element's children, replacing each `AlternateContent` with its first alternative's children.

    Word stores some content, such as a text box, in two alternative forms, and it must be read only once.
    """
    for item in element:
        if local_name(item) == "AlternateContent":
            for alternative in item[:1]:
                yield from effective_children(alternative)
        else:
            yield item


def find_outermost(element: Element, names: tuple[str, ...]) -> Iterator[Element]:
    """Yield the outermost descendants with these names, skipping tracked deletions."""
    for item in effective_children(element):
        name = local_name(item)
        if name in names:
            yield item
        elif name not in DELETION_TAGS and name not in ("pPr", "sdtPr"):
            yield from find_outermost(item, names)
