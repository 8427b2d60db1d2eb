"""Small helpers for Word's XML. They ignore namespaces, which differ between its two dialects."""

from collections.abc import Iterator

from lxml.etree import _Element as Element

__all__ = [
    "REMOVED", "Element", "attribute", "child", "children", "contents", "integer", "is_on", "name_of",
    "value", "within",
]  # fmt: skip

REMOVED = ("del", "moveFrom")


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def children(element: Element | None, name: str) -> Iterator[Element]:
    return iter(()) if element is None else element.iterchildren(f"{{*}}{name}")


def child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        element = next(children(element, name), None)
    return element


def attribute(element: Element | None, name: str) -> str | None:
    items = () if element is None else element.items()
    return next((text for key, text in items if key.rpartition("}")[2] == name), None)


def value(element: Element | None, *path: str) -> str | None:
    return attribute(child(element, *path), "val")


def is_on(switch: Element | None) -> bool:
    return switch is not None and value(switch) not in ("0", "false", "off")


def integer(text: str | None, default: int) -> int:
    try:
        return int((text or "")[:12])
    except ValueError:
        return default


def contents(element: Element) -> Iterator[Element]:
    """The children, with only the first of any alternatives: a text box is stored twice."""
    for item in element:
        if name_of(item) == "AlternateContent":
            for alternative in item[:1]:
                yield from contents(alternative)
        else:
            yield item


def within(element: Element, names: tuple[str, ...]) -> Iterator[Element]:
    """The outermost elements with these names, through wrappers such as links, insertions and controls."""
    for item in contents(element):
        name = name_of(item)
        if name in names:
            yield item
        elif name not in REMOVED and name not in ("pPr", "sdtPr"):
            yield from within(item, names)
