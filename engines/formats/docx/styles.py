"""Formatting that a paragraph or a run takes from its styles."""

from collections.abc import Iterable
from functools import cache

from engines.formats.docx.elements import Element, attribute, child, children, name_of, value

_LONGEST_CHAIN = 32  # Styles can be based on each other in a circle.


class Styles:
    def __init__(self, root: Element | None) -> None:
        self._styles = {attribute(style, "styleId"): style for style in children(root, "style")}
        self.chain = cache(self._chain)

    def _chain(self, style_id: str | None) -> list[Element]:
        """A style and those it is based on, nearest first."""
        chain: list[Element] = []
        while style_id and style_id in self._styles and len(chain) < _LONGEST_CHAIN:
            chain.append(self._styles[style_id])
            style_id = value(chain[-1], "basedOn")
        return chain

    def is_caption(self, style_id: str | None) -> bool:
        return any((value(style, "name") or "").lower() == "caption" for style in self.chain(style_id))

    def of_run(self, run: Element, paragraph_style: str | None) -> dict[str, Element]:
        """A run's settings by name: its own, then its style's, then its paragraph's."""
        holders = [run, *self.chain(value(run, "rPr", "rStyle")), *self.chain(paragraph_style)]
        settings = (
            setting for holder in reversed(holders) for setting in children(child(holder, "rPr"), "*")
        )
        return {name_of(setting): setting for setting in settings}


def first_value(holders: Iterable[Element], *path: str) -> str | None:
    return next((found for holder in holders if (found := value(holder, *path)) is not None), None)
