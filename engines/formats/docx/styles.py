"""The formatting that a paragraph or a run takes from its styles."""

import re
from collections.abc import Iterable
from functools import cache

from engines.formats.docx.elements import Element, attribute, child, children, local_name, parse_int, value

_MAX_STYLE_CHAIN_LENGTH = 32  # Styles can be based on each other in a circle.
_BODY_TEXT_OUTLINE_LEVEL = 9


class Styles:
    def __init__(self, root: Element | None) -> None:
        self._styles = {attribute(style, "styleId"): style for style in children(root, "style")}
        self.chain = cache(self._chain)
        self._sets_colour = cache(self._find_colour)
        self._default_style = next((id_ for id_, it in self._styles.items() if _is_default(it)), None)
        self._defaults = _run_settings(children(child(root, "docDefaults"), "rPrDefault"))
        self._normal = self._defaults | _run_settings(self.chain(self._default_style))

    def _chain(self, style_id: str | None) -> list[Element]:
        """Return a style, then the style that it is based on, and so on."""
        chain: list[Element] = []
        while style_id and style_id in self._styles and len(chain) < _MAX_STYLE_CHAIN_LENGTH:
            chain.append(self._styles[style_id])
            style_id = value(chain[-1], "basedOn")
        return chain

    def is_caption(self, style_id: str | None) -> bool:
        return any((value(style, "name") or "").lower() == "caption" for style in self.chain(style_id))

    def heading_level(self, paragraph: Element) -> int | None:
        """Return a paragraph's heading level, from its outline level or else its style's name."""
        chain = self.chain(value(paragraph, "pPr", "pStyle"))
        if (depth := first_value([paragraph, *chain], "pPr", "outlineLvl")) is not None:
            level = parse_int(depth, _BODY_TEXT_OUTLINE_LEVEL)
            return level + 1 if level in range(_BODY_TEXT_OUTLINE_LEVEL) else None
        named = (re.fullmatch(r"heading ([1-9])|title", value(it, "name") or "", re.I) for it in chain)
        return next((int(match[1] or 1) for match in named if match), None)

    def run_properties(self, run: Element, paragraph_style: str | None) -> dict[str, Element]:
        """Return a run's formatting properties by name.

        The run's own properties override those of its character style, which override the paragraph style's,
        which override the document's defaults.
        """
        chain = self.chain(paragraph_style)
        inherited = dict(self._defaults if chain else self._normal)
        if "color" in inherited and self._may_be_recoloured(run):
            del inherited["color"]
        return inherited | _run_settings([run, *self.chain(value(run, "rPr", "rStyle")), *chain])

    def _may_be_recoloured(self, run: Element) -> bool:
        """Tell whether a run is in a text box or a table whose own style may override the default colour."""
        return any(
            local_name(it) != "tbl" or self._sets_colour(value(it, "tblPr", "tblStyle"))
            for it in run.iterancestors("{*}tbl", "{*}txbxContent")
        )

    def _find_colour(self, style_id: str | None) -> bool:
        return any(next(style.iter("{*}color"), None) is not None for style in self.chain(style_id))


def _is_default(style: Element) -> bool:
    """Tell whether a style is that of the paragraphs which name none."""
    return attribute(style, "type") == "paragraph" and attribute(style, "default") in ("1", "true", "on")


def _run_settings(holders: Iterable[Element]) -> dict[str, Element]:
    """Return the run properties that these elements set, by name. An earlier element overrides a later."""
    settings = (it for holder in reversed(list(holders)) for it in children(child(holder, "rPr"), "*"))
    return {local_name(setting): setting for setting in settings}


def first_value(holders: Iterable[Element], *path: str) -> str | None:
    """Return the `val` attribute at `path` under the first of `holders` that has one."""
    return next((found for holder in holders if (found := value(holder, *path)) is not None), None)


def first_child(holders: Iterable[Element], *path: str) -> Element | None:
    """Return the element at `path` under the first of `holders` that has one."""
    return next((found for holder in holders if (found := child(holder, *path)) is not None), None)
