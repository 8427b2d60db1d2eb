"""Word's automatic numbers, such as [0008] or a claim's "3.", which are stored nowhere in the text."""

import re
from collections import defaultdict

from domain.documents.content import EMPTY_BOX, TICKED_BOX
from engines.formats.docx.elements import Element, attribute, child, children, is_on, parse_int, value
from engines.formats.docx.runs import decode_font
from engines.formats.docx.styles import Styles, first_value
from engines.formats.list_numbers import format_list_number

_LEVELS = range(9)
_MAX_LABEL_PATTERN_CHARS = 255
_MAX_CUSTOM_FORMAT_CHARS = 9


class Numbering:
    """A document's list definitions, and how far each list has counted."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists = {attribute(it, "numId"): it for it in children(root, "num")}
        self._definitions = {attribute(it, "abstractNumId"): it for it in children(root, "abstractNum")}
        # Lists that share a definition share its count, unless one of them restarts it.
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        self._started_levels: set[tuple[str, int]] = set()

    def next_label(self, paragraph: Element) -> str:
        """Advance the counter of the paragraph's list, and return its label, such as "3. " or "• ".

        Return "" if the paragraph is not in a list.
        """
        style_id = value(paragraph, "pPr", "pStyle")
        holders = [paragraph, *self._styles.chain(style_id)]
        list_id = first_value(holders, "pPr", "numPr", "numId")
        if list_id is None or (definition := self._definition(list_id)) is None:
            return ""
        depth = parse_int(first_value(holders, "pPr", "numPr", "ilvl"), _depth_of_style(definition, style_id))
        levels = self._levels(list_id, definition)
        if depth not in levels:
            return ""
        counts = self._counts[definition]
        self._advance_counts(list_id, depth, levels, counts)
        label = _format_label(depth, levels, counts)
        return label if not label or value(levels[depth], "suff") == "nothing" else f"{label} "

    def _definition(self, list_id: str) -> Element | None:
        definition = self._definitions.get(value(self._lists.get(list_id), "abstractNumId") or "")
        if style_id := value(definition, "numStyleLink"):
            linked = first_value(self._styles.chain(style_id), "pPr", "numPr", "numId")
            return self._definitions.get(value(self._lists.get(linked), "abstractNumId") or "")
        return definition

    def _overrides(self, list_id: str) -> dict[int, Element]:
        return {_depth(override): override for override in children(self._lists[list_id], "lvlOverride")}

    def _levels(self, list_id: str, definition: Element) -> dict[int, Element]:
        levels = {_depth(level): level for level in children(definition, "lvl")}
        for depth, override in self._overrides(list_id).items():
            if (level := child(override, "lvl")) is not None:
                levels[depth] = level
        return levels

    def _advance_counts(
        self, list_id: str, depth: int, levels: dict[int, Element], counts: dict[int, int]
    ) -> None:
        restart = value(self._overrides(list_id).get(depth), "startOverride")
        if depth not in counts or (restart is not None and (list_id, depth) not in self._started_levels):
            counts[depth] = parse_int(restart, _start_number(levels[depth]))
        else:
            counts[depth] += 1
        self._started_levels.add((list_id, depth))
        for other in _LEVELS:
            if other < depth:  # A list that opens with 1.1 goes on with 2.
                counts.setdefault(other, _start_number(levels.get(other)))
            elif other > depth and depth < parse_int(value(levels.get(other), "lvlRestart"), other):
                counts.pop(other, None)


def _depth(element: Element) -> int:
    return parse_int(attribute(element, "ilvl"), 0)


def _depth_of_style(definition: Element, style_id: str | None) -> int:
    levels = children(definition, "lvl")
    return next((_depth(level) for level in levels if style_id and value(level, "pStyle") == style_id), 0)


def _start_number(level: Element | None) -> int:
    return parse_int(value(level, "start"), 0)


def _format_label(depth: int, levels: dict[int, Element], counts: dict[int, int]) -> str:
    level = levels[depth]
    if _number_format(level) == "bullet":
        return _bullet_of(level)

    def fill_placeholder(placeholder: re.Match[str]) -> str:
        other = int(placeholder[1]) - 1
        style = _number_format(levels.get(other))
        if is_on(child(level, "isLgl")) and style.startswith(("upper", "lower")):
            style = "decimal"
        return format_list_number(counts.get(other, _start_number(levels.get(other))), style)

    return re.sub(
        r"%([1-9])", fill_placeholder, (value(level, "lvlText") or "")[:_MAX_LABEL_PATTERN_CHARS]
    ).strip()


def _bullet_of(level: Element) -> str:
    """Return a checklist's box, or "•" for any other bullet."""
    sign = value(level, "lvlText") or ""
    # These shadowed squares are among Word's ordinary bullets.
    if sign not in ("q", "r", "\uf071", "\uf072"):
        sign = decode_font(sign[:2], attribute(child(level, "rPr", "rFonts"), "ascii"))
    return sign if sign in (EMPTY_BOX, TICKED_BOX) else "•"


def _number_format(level: Element | None) -> str:
    # A custom format, such as "0001, 0002, 0003, ...", is wrapped with a fallback for older programs.
    element = None if level is None else next(level.iter("{*}numFmt"), None)
    if value(element) == "custom":
        return (attribute(element, "format") or "").partition(",")[0][:_MAX_CUSTOM_FORMAT_CHARS]
    return value(element) or "decimal"
