"""Phrases: the runs of words, each on one printed line, that a table's cells are made of."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from engines.ocr.tokens import Rectangle, Row, Token, bounding_box

CAPTION = re.compile(r"TABLE \S|\[?(?:Table|Tabelle|Tableau|FIG\.|Figure) ?[A-Z]?[-.]?[\dIVX]+\b|表 ?\d")
"""The start of the caption of a table or a figure."""

_NUMBER = re.compile(r"[^\w]{0,4}\d(?:[\W\d⁰-⁹¹²³]*+[^\W\d]){0,3}[\W\d⁰-⁹¹²³]*+")
_NO_VALUE = re.compile(r"[^\w\s(\[%°]{1,3}|n[./]?[ad]\.?|TBD", re.IGNORECASE)
# What follows the space in "12 500" or "1 1/2", or stands in brackets after a number.
_DIGIT_GROUP = re.compile(r"\d{3}(?:[.,]\d+)?|\d+/\d+|[(\[±].*")
# A bullet or a currency sign belongs to the words after it, however far away they are.
_PREFIX = re.compile(r"[•▪◦●■·$€£¥<>≤≥\uf0a7\uf0b7]")

_MIN_GAP_X_HEIGHTS = 1.3
# A space in monospaced type is as wide as a character.
_MIN_GAP_CHARACTERS = 1.45
_MIN_GAP_SPACES = 1.5
_MAX_SPACE_X_HEIGHTS = 3
MIN_TIGHT_GAP_X_HEIGHTS = 0.8
"""The narrowest gap between two cells. It parts them only if something else shows that they are two."""
_MIN_LEVEL_OVERLAP = 0.6
_MIN_PROSE_WORDS = 5


@dataclass(eq=False)
class Phrase:
    """Neighbouring words on one printed line, and their place in a table.

    A band is the space between two horizontal rules. It holds one or more of the table's rows.
    """

    tokens: Row
    first: int = 0
    """The first column that the phrase's cell covers."""
    last: int = 0
    band: int = 0
    """The first band that the phrase's cell covers."""
    last_band: int = 0
    is_shaded: bool = False

    def __post_init__(self) -> None:
        self.left, self.top, self.right, self.bottom = box_of(self.tokens)
        self.text = " ".join(token.text for token in self.tokens if token.text)

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def columns(self) -> range:
        return range(self.first, self.last + 1)

    @cached_property
    def is_number(self) -> bool:
        """Whether the phrase is a number or a range, perhaps with a sign or a short unit."""
        return bool(_NUMBER.fullmatch(self.text))

    @cached_property
    def is_value(self) -> bool:
        """Whether the phrase is a number, or a sign or "n/a" in place of one."""
        return self.is_number or bool(_NO_VALUE.fullmatch(self.text))

    @property
    def is_prose(self) -> bool:
        return sum(token.text[:1].isalpha() for token in self.tokens) >= _MIN_PROSE_WORDS

    @property
    def is_bold(self) -> bool:
        return 2 * sum(token.bold for token in self.tokens) > len(self.tokens)

    def shares_column(self, other: "Phrase") -> bool:
        return self.first <= other.last and other.first <= self.last

    def overlap(self, other: "Phrase") -> float:
        """Return the height that two phrases share, as a fraction of the shorter one's."""
        shorter = min(self.bottom - self.top, other.bottom - other.top)
        return (min(self.bottom, other.bottom) - max(self.top, other.top)) / max(shorter, 1e-6)

    def is_level_with(self, other: "Phrase") -> bool:
        return self.overlap(other) > _MIN_LEVEL_OVERLAP


PrintedLine = list[Phrase]
"""The phrases that are side by side, from left to right."""


def box_of(tokens: Iterable[Token]) -> Rectangle:
    return bounding_box(token.box for token in tokens)


def split_phrases(row: Row, x_height: float, dividers: Sequence[float] = ()) -> PrintedLine:
    """Split a row at each gap that is wider than a space, and at the vertical rules at `dividers`."""
    gaps = [after.box[0] - before.box[2] for before, after in pairwise(row)]
    # Justified and monospaced lines have wide spaces, all alike.
    spaces = sorted(gap for gap in gaps if gap < _MAX_SPACE_X_HEIGHTS * x_height)
    space = spaces[len(spaces) // 3] if len(spaces) > 2 else 0
    parts = [[row[0]]]
    for gap, (before, token) in zip(gaps, pairwise(row), strict=True):
        length = len(before.text) + len(token.text)
        character = (token.box[2] - before.box[0] - gap) / length if before.text and token.text else 0
        min_gap = max(_MIN_GAP_X_HEIGHTS * x_height, _MIN_GAP_CHARACTERS * min(character, 2 * x_height))
        if not (_NUMBER.fullmatch(before.text) and _NUMBER.fullmatch(token.text)):
            min_gap = max(min_gap, _MIN_GAP_SPACES * space)
        elif before.text[-1].isdigit() and not _DIGIT_GROUP.fullmatch(token.text):
            min_gap = MIN_TIGHT_GAP_X_HEIGHTS * x_height
        is_prefix = len(parts[-1]) == 1 and _PREFIX.fullmatch(before.text) and token.text != before.text
        if (gap >= min_gap and not is_prefix) or any(
            before.box[0] + before.box[2] < 2 * x < token.box[0] + token.box[2] for x in dividers
        ):
            parts.append([])
        parts[-1].append(token)
    return [Phrase(part) for part in parts]


def group_lines(phrases: Iterable[Phrase]) -> list[PrintedLine]:
    """Group phrases into printed lines, from top to bottom."""
    lines: list[PrintedLine] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.middle):
        if not (lines and phrase.is_level_with(lines[-1][0]) and _has_room(lines[-1], phrase)):
            lines.append([])
        lines[-1].append(phrase)
    return [sorted(line, key=lambda phrase: phrase.left) for line in lines]


def _has_room(line: PrintedLine, phrase: Phrase) -> bool:
    return not any(
        other.left < phrase.centre < other.right or phrase.left < other.centre < phrase.right
        for other in line
    )


def tokens_of(phrases: Iterable[Phrase]) -> Row:
    return [token for phrase in phrases for token in phrase.tokens]


def middle_of(line: PrintedLine) -> float:
    return sum(phrase.middle for phrase in line) / len(line)
