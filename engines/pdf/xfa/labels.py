"""The order of the parts of a subform on the page, and the label of each field."""

import re
from typing import NamedTuple

from lxml.etree import _Element as Element

from engines.pdf.xfa.data import read_text
from engines.pdf.xfa.packets import name_of

_PARTS = ("subform", "subformSet", "area", "field", "draw", "exclGroup", "pageSet", "pageArea")
_MEASURE = re.compile(r"\s*(-?\d{0,6}\.?\d{1,20})\s*(mm|cm|pt|in)?")
_POINTS = {"mm": 72 / 25.4, "cm": 72 / 2.54, "pt": 1.0, "in": 72.0}
# Distances in points.
_MAX_ROW_OFFSET = 7
_MAX_GAP_BESIDE = 40
_MAX_GAP_ABOVE = 8
_MAX_OVERLAP = 6
_MAX_LABEL_CHARACTERS = 120
_MAX_PARTS_BETWEEN = 12


class _Frame(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float


def widget_of(field: Element) -> str:
    """Return the kind of a field, such as "checkButton"."""
    kinds = (name_of(it) for it in field.iterfind("{*}ui/*"))
    return next((kind for kind in kinds if kind not in ("picture", "extras")), "textEdit")


def own_label(field: Element) -> str:
    """Return a label for a field that has none on the page: its tool tip, or else its name."""
    return _one_line(field.find("{*}assist/{*}toolTip")) or field.get("name", "")


def column_headings(container: Element) -> tuple[str, ...]:
    """Return the headings of a table's columns, or nothing if the container is not a table or has none."""
    for row in container.iterfind("{*}subform") if container.get("layout") == "table" else ():
        cells = [cell for cell in row if name_of(cell) in _PARTS]
        if cells and all(name_of(cell) == "draw" and cell.get("colSpan", "1") == "1" for cell in cells):
            return tuple(_one_line(cell.find("{*}value")) for cell in cells)
    return ()


def arrange(container: Element, headings: tuple[str, ...]) -> list[tuple[Element, str]]:
    """Return a container's parts in reading order, each with its label if it is a field that has one.

    A label is the field's caption, its column's heading, or the text beside or above it. Text that serves as
    a label is not returned again.
    """
    parts = [part for part in container if name_of(part) in _PARTS]
    layout = container.get("layout", "position")
    is_positioned = layout == "position" and any(part.get("x") or part.get("y") for part in parts)
    parts = _by_position(parts) if is_positioned else parts
    labels = {part: _caption(part) for part in parts}
    for n, part in enumerate(parts):
        if (
            labels.get(part) != ""
            or name_of(part) != "field"
            or widget_of(part) == "button"
            or _is_hidden(part)
        ):
            continue
        if layout == "row" and len(headings) == len(parts):
            labels[part] = headings[n]
            continue
        near = (
            parts[max(n - _MAX_PARTS_BETWEEN, 0) : n + _MAX_PARTS_BETWEEN]
            if is_positioned
            else parts[n - 1 : n]
        )
        texts = [it for it in near if it in labels and _static_text(it)]
        found = _find_label(part, texts) if is_positioned else _leading_label(part, texts)
        if found is not None:
            labels[part] = _static_text(found)
            del labels[found]
    return list(labels.items())


def _caption(part: Element) -> str:
    caption = part.find("{*}caption")
    return "" if caption is None or _is_hidden(caption) else _one_line(caption.find("{*}value"))


def _is_hidden(part: Element) -> bool:
    return part.get("presence", "visible") != "visible"


def _static_text(part: Element) -> str:
    if name_of(part) != "draw" or _is_hidden(part) or part.find("{*}value/{*}image") is not None:
        return ""
    return _one_line(part.find("{*}value"))


def _one_line(element: Element | None) -> str:
    return read_text(element).replace("\n", " ")


def _leading_label(field: Element, texts: list[Element]) -> Element | None:
    is_box = widget_of(field) == "checkButton"
    return next((text for text in texts if _static_text(text).endswith(":") and not is_box), None)


def _find_label(field: Element, texts: list[Element]) -> Element | None:
    """Return the text that labels a field. It is to the right of a box, and else to the left or above."""
    frame, is_box = _frame(field), widget_of(field) == "checkButton"
    ranked = []
    for n, text in enumerate(texts):
        other = _frame(text)
        is_level = (
            other.y0 < (frame.y0 + frame.y1) / 2 <= other.y1 or abs(other.y0 - frame.y0) < _MAX_ROW_OFFSET
        )
        is_short = len(_static_text(text)) <= _MAX_LABEL_CHARACTERS
        is_above = (
            -_MAX_OVERLAP < frame.y0 - other.y1 < _MAX_GAP_ABOVE
            and abs(other.x0 - frame.x0) < _MAX_ROW_OFFSET
        )
        if is_box and is_level and frame.x0 < other.x0 < frame.x1 + _MAX_GAP_BESIDE:
            ranked.append((0, other.x0, n))
        elif is_level and is_short and other.x0 < frame.x0 < other.x1 + _MAX_GAP_BESIDE:
            ranked.append((1, -other.x0, n))
        elif is_above and is_short and not is_box:
            ranked.append((2, -other.y0, n))
    return texts[min(ranked)[2]] if ranked else None


def _by_position(parts: list[Element]) -> list[Element]:
    """Sort parts from top to bottom, and those that are about level from left to right."""
    keyed, top = [], float("-inf")
    for frame, n in sorted(((_frame(part), n) for n, part in enumerate(parts)), key=lambda it: it[0].y0):
        top = frame.y0 if frame.y0 - top > _MAX_ROW_OFFSET else top
        keyed.append((top, frame.x0, n))
    return [parts[n] for _, _, n in sorted(keyed)]


def _frame(part: Element) -> _Frame:
    x, y = _points(part.get("x")), _points(part.get("y"))
    return _Frame(
        x, y, x + _points(part.get("w") or part.get("minW")), y + _points(part.get("h") or part.get("minH"))
    )


def _points(measure: str | None) -> float:
    found = _MEASURE.match(measure or "")
    return float(found[1]) * _POINTS[found[2] or "in"] if found else 0.0
