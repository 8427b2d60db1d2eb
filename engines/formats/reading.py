"""What a reader gathers from a file, and the ways of writing it down that readers share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

_CAPTION = re.compile(r"(?:fig(?:ure)?s?|abb(?:ildung)?|illustration|图|図)\.?\s*\d", re.IGNORECASE)
_LONGEST_CAPTION = 400

_SMALL = "0123456789+-−–=()"
_RAISED = str.maketrans(_SMALL, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_SMALL, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# These mean the same on the line as above it.
_SAFE_ON_THE_LINE = re.compile(r"st|nd|rd|th|[®™©°′″'’*†‡.,;:]+|\[\w+\]")


@dataclass(slots=True)
class EmbeddedPicture:
    """A picture that has not been decoded. `load` gives its bytes, or raises `BadInput`."""

    load: Callable[[], bytes]
    caption: str | None = None
    crop: tuple[float, float, float, float] = (0, 0, 0, 0)
    """The fractions that the document hides at the left, top, right and bottom."""


@dataclass(slots=True)
class Reading:
    paragraphs: list[str] = field(default_factory=list)
    pictures: list[EmbeddedPicture] = field(default_factory=list)


class Level(Enum):
    BASELINE = auto()
    RAISED = auto()
    LOWERED = auto()


class Run(NamedTuple):
    text: str
    level: Level = Level.BASELINE


def join_runs(runs: Iterable[Run]) -> str:
    """Editors split text at will, so an exponent is gathered before it is written."""
    groups = groupby((run for run in runs if run.text), key=lambda run: run.level)
    return "".join(at_level("".join(run.text for run in group), level) for level, group in groups)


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


def table_row(cells: list[list[str]]) -> list[str]:
    """A row of short cells is one line, with tabs. A row that holds prose is read cell by cell."""
    if all(len(cell) <= 1 for cell in cells):
        line = "\t".join("".join(cell) for cell in cells)
        return [line] if line.strip() else []
    return [paragraph for cell in cells for paragraph in cell]


def looks_like_caption(paragraph: str) -> bool:
    return len(paragraph) <= _LONGEST_CAPTION and _CAPTION.match(paragraph.strip()) is not None
