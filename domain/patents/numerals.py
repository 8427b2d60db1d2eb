"""Links the reference numerals that OCR read in a figure to the parts that the text names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from domain.documents.content import Box, Line
from domain.patents.parts import NUMERAL, numeral_key, parent_numeral

_NUMERAL = re.compile(NUMERAL)
_PIECE = re.compile(r"[A-Za-z\d|]+(?:-\d{1,2}\b)?['′’″]*")
# The digits that OCR may have misread as each letter.
_LOOKALIKES = {
    "O": "0", "D": "0", "Q": "0", "I": "1", "L": "1", "|": "1", "Z": "2", "S": "5", "G": "69", "B": "86",
    "T": "7",
}  # fmt: skip
# The suffix letter that OCR may have misread as each digit. Tried only where its confidence was low.
_DIGIT_TO_SUFFIX = {"0": "A", "6": "B", "9": "G", "7": "F", "1": "I", "8": "B"}
_HIGH_OCR_CONFIDENCE = 0.985
_MIN_OCR_CONFIDENCE = 0.9
# A graph's axis has at least this many numbers, aligned to within this fraction of the picture, and this
# share of the steps between them are equal.
_MIN_AXIS_VALUES = 4
_MAX_AXIS_MISALIGNMENT = 0.012
_MIN_EVEN_STEP_SHARE = 0.7


@dataclass(frozen=True, slots=True)
class Numeral:
    """One reference numeral in a figure, with the name of its part if the text gives one.

    `read` is what OCR saw, and differs from `numeral` where the text was used to correct it.
    """

    numeral: str
    read: str
    name: str | None
    box: Box

    @property
    def key(self) -> str:
        return numeral_key(self.numeral)


def find_numerals(lines: Sequence[Line], names: Mapping[str, str]) -> list[Numeral]:
    """Return every occurrence of a reference numeral in a figure's OCR lines, sorted by numeral.

    `names` maps each numeral's key to the name of its part. The numbers on a graph's axes are left out.
    """
    found = [numeral for line in lines for numeral in _numerals_in_line(line, names)]
    axis_labels = _axis_labels(found)
    return sorted(
        (each for each in found if each not in axis_labels), key=lambda each: numeral_sort_key(each.key)
    )


def describe_parts(lines: Sequence[Line], names: Mapping[str, str]) -> str | None:
    """Return a line such as "Parts: valve 104, stem 106." for the search index, or None if none is named."""
    found = find_numerals(lines, names) if names else []
    named = [f"{each.name} {each.numeral}" for each in found if each.name]
    return f"Parts: {', '.join(dict.fromkeys(named))}." if named else None


def numeral_sort_key(key: str) -> tuple[str, int, str]:
    """Return a sort key that orders numerals by prefix, number and suffix, so that 9 comes before 10A."""
    prefix, digits, suffix = re.split(r"(\d+)", key, maxsplit=1)
    return prefix, int(digits), suffix


def _numerals_in_line(line: Line, names: Mapping[str, str]) -> Iterator[Numeral]:
    """Yield the reference numerals in one OCR line, skipping quantities and figure labels."""
    pieces = list(_PIECE.finditer(line.text))
    stands_alone = not re.search(r"[A-Za-z]{3}|\d[.:/]\d|[=%°]", line.text)
    for piece in pieces:
        read = piece[0]
        is_amount = re.match(r" ?(?i:bit|byte|[km]hz|[.:/]\d|%)", line.text[piece.end() :])
        if is_amount or not any(map(str.isdecimal, read)):
            continue
        if re.search(r"(?i)(?:\d[.:/]|f[i1]g\.? ?)\Z", line.text[: piece.start()]):
            continue
        x0, y0, x1, y1 = line.box
        left, right = (x0 + (x1 - x0) * at / len(line.text) for at in piece.span())
        box = Box(left, y0, right, y1)
        # OCR may read a stray stroke as one digit, so a single digit needs high confidence and no context.
        is_clear = (
            line.confidence >= (_MIN_OCR_CONFIDENCE if len(read) > 1 else _HIGH_OCR_CONFIDENCE)
            and stands_alone
        )
        if numeral_key(read) in names and (len(read) > 1 or is_clear):
            yield Numeral(read, read, names[numeral_key(read)], box)
        elif (
            stands_alone
            and len(read) > 1
            and (corrected := _correct_misreading(read, line.confidence, names))
        ):
            yield Numeral(corrected[:-1] + corrected[-1].lower(), read, names[corrected], box)
        elif is_clear and len(read) > 1 and _NUMERAL.fullmatch(read) and read[0] != "0":
            yield Numeral(read, read, names.get(parent_numeral(numeral_key(read))), box)


def _correct_misreading(read: str, confidence: float, names: Mapping[str, str]) -> str | None:
    """Return the numeral in `names` that OCR may have misread as `read`, or None unless exactly one fits."""
    key = numeral_key(read)
    if len(key) > 6:
        return None
    candidates = set(map("".join, product(*(each + _LOOKALIKES.get(each, "") for each in key))))
    if confidence < _HIGH_OCR_CONFIDENCE:
        candidates |= {key[:-1] + _DIGIT_TO_SUFFIX.get(key[-1], key[-1])}
    # A lead line that touches the numeral may have been read as a 1 or a 7.
    if confidence < _MIN_OCR_CONFIDENCE and len(key) > 2:
        candidates |= {key.removeprefix("1"), key.removesuffix("1"), key.removesuffix("7")}
    # "24b" is a part of 24 and not a misread 246, even if the text names only 24 and 246.
    is_lettered = key[:-1] in names and read[-1].islower()
    known = [] if is_lettered else [each for each in candidates if each in names]
    return known[0] if len(known) == 1 else None


def _axis_labels(found: Sequence[Numeral]) -> set[Numeral]:
    """Return the numbers that are the scale of a graph's axis, and so are not reference numerals.

    They lie in one row or column and rise in even steps, and the text names a part for at most half of them.
    """
    plain = [each for each in found if each.numeral.isdecimal()]
    labels: set[Numeral] = set()
    for edge in (2, 3):
        for one in plain:
            in_line = [each for each in plain if abs(each.box[edge] - one.box[edge]) < _MAX_AXIS_MISALIGNMENT]
            values = sorted({int(each.numeral) for each in in_line})
            steps = [b - a for a, b in pairwise(values)]
            is_even = len(values) >= _MIN_AXIS_VALUES and steps.count(
                min(steps)
            ) >= _MIN_EVEN_STEP_SHARE * len(steps)
            if is_even and 2 * sum(each.name is not None for each in in_line) <= len(in_line):
                labels.update(in_line)
    return labels
