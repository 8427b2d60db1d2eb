"""CSS lengths, and the media queries that compare them with the width of a desktop browser's window."""

import operator
import re

_WINDOW_PIXELS = 1280
_PIXELS_PER_UNIT = {
    "": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78,
    "em": 16, "rem": 16, "ex": 8, "ch": 8, "vw": _WINDOW_PIXELS / 100, "vh": 8,
}  # fmt: skip
_LENGTH = re.compile(r"([-+]?[0-9]{0,12}\.?[0-9]{1,12})([a-z]*|%)")
_SCREEN_TYPES = ("", "all", "screen", "only all", "only screen")
_WIDTH_TEST = re.compile(r"\( ?(?:(min|max)-(?:device-)?width ?:|width ?([<>]=?)) ?([^\s()]+) ?\)")
_COMPARISONS = {
    "min": operator.ge,
    ">=": operator.ge,
    ">": operator.gt,
    "max": operator.le,
    "<=": operator.le,
    "<": operator.lt,
}


def to_pixels(length: str) -> float | None:
    """Return a length in pixels, taking the font to be 16 pixels. Return None if it depends on the layout."""
    if not (match := _LENGTH.fullmatch(length)):
        return None
    if match[2] not in _PIXELS_PER_UNIT:
        return None if float(match[1]) else 0
    return float(match[1]) * _PIXELS_PER_UNIT[match[2]]


def holds_on_desktop(query: str) -> bool:
    """Tell whether one media query, in lower case, holds on a desktop. Only widths are tested."""
    return query == "not print" or all(map(_holds, query.split(" and ")))


def _holds(condition: str) -> bool:
    if not (test := _WIDTH_TEST.fullmatch(condition)):
        return condition in _SCREEN_TYPES
    width = to_pixels(test[3])
    return width is not None and bool(_COMPARISONS[test[1] or test[2]](_WINDOW_PIXELS, width))
