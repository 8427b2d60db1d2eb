"""How superscripts and subscripts are written in a document's text, whatever its format."""

import re
from enum import Enum, auto

_SMALL = "0123456789+-−–=()"
_RAISED = str.maketrans(_SMALL, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_SMALL, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# These mean the same on the line as above it.
_SAFE_ON_THE_LINE = re.compile(r"st|nd|rd|th|[®™©°′″'’*†‡.,;:]+|\[\w+\]")


class Level(Enum):
    BASELINE = auto()
    RAISED = auto()
    LOWERED = auto()


def at_level(text: str, level: Level) -> str:
    """Superscripts and subscripts in plain text: 10⁶ and H₂O, or else x^(n+1) and V_(out)."""
    core = text.strip()
    if level is Level.BASELINE or not core:
        return text
    raised = level is Level.RAISED
    if all(character in _SMALL for character in core):
        return text.translate(_RAISED if raised else _LOWERED)
    if raised and _SAFE_ON_THE_LINE.fullmatch(core):
        return text
    return text.replace(core, f"{'^' if raised else '_'}({core})", 1)
