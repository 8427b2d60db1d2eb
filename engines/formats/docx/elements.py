"""Small helpers for Word's XML. They ignore namespaces, which differ between its two dialects."""

from collections.abc import Iterator

from lxml.etree import _Element as Element

__all__ = ["Element", "attribute", "child", "children", "integer", "is_on", "name_of", "value"]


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
