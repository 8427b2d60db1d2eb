"""Formatting that a paragraph or a run takes from its styles."""

import re
from collections.abc import Iterable
from functools import cache

from engines.formats.docx.elements import Element, attribute, child, children, integer, name_of, value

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

    def heading_level(self, paragraph: Element) -> int | None:
        """From its place in the outline, where 9 means body text, or else from its style's name."""
        chain = self.chain(value(paragraph, "pPr", "pStyle"))
        if (depth := first_value([paragraph, *chain], "pPr", "outlineLvl")) is not None:
            return integer(depth, 9) + 1 if integer(depth, 9) in range(9) else None
        named = (re.fullmatch(r"heading ([1-9])|title", value(it, "name") or "", re.I) for it in chain)
        return next((int(match[1] or 1) for match in named if match), None)

    def of_run(self, run: Element, paragraph_style: str | None) -> dict[str, Element]:
        """A run's settings by name: its own, then its style's, then its paragraph's."""
        holders = [run, *self.chain(value(run, "rPr", "rStyle")), *self.chain(paragraph_style)]
        settings = (
            setting for holder in reversed(holders) for setting in children(child(holder, "rPr"), "*")
        )
        return {name_of(setting): setting for setting in settings}


def first_value(holders: Iterable[Element], *path: str) -> str | None:
    return next((found for holder in holders if (found := value(holder, *path)) is not None), None)
