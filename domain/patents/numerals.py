"""Joins the numerals that were read in a figure to the parts that the text names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from domain.documents.content import Box, Line
from domain.patents.parts import NUMERAL, key_of, whole_of

_NUMERAL = re.compile(NUMERAL)
_PIECE = re.compile(r"[A-Za-z\d|]+(?:-\d{1,2}\b)?['′’″]*")
_LOOKALIKES = {
    "O": "0", "D": "0", "Q": "0", "I": "1", "L": "1", "|": "1", "Z": "2", "S": "5", "G": "69", "B": "86",
    "T": "7",
}  # fmt: skip
# Only where OCR was itself in doubt: a digit for the letter after a numeral, or a lead line for a 1.
_LETTERS = {"0": "A", "6": "B", "9": "G", "7": "F", "1": "I", "8": "B"}
_SURE = 0.985
_LEGIBLE = 0.9
_SCALE = 4


@dataclass(frozen=True, slots=True)
class Numeral:
    """`read` differs from `numeral` where the text mended it."""

    numeral: str
    read: str
    name: str | None
    box: Box

    @property
    def key(self) -> str:
        return key_of(self.numeral)


def numerals_in(lines: Sequence[Line], names: Mapping[str, str]) -> list[Numeral]:
    """One for each place where one stands. `names` is by key."""
    found = [numeral for line in lines for numeral in _in_line(line, names)]
    on_scale = _on_scales(found)
    return sorted((each for each in found if each not in on_scale), key=lambda each: in_order(each.key))


def parts_line(lines: Sequence[Line], names: Mapping[str, str]) -> str | None:
    """What a figure is searched by."""
    found = numerals_in(lines, names) if names else []
    named = [f"{each.name} {each.numeral}" for each in found if each.name]
    return f"Parts: {', '.join(dict.fromkeys(named))}." if named else None


def in_order(key: str) -> tuple[str, int, str]:
    prefix, digits, suffix = re.split(r"(\d+)", key, maxsplit=1)
    return prefix, int(digits), suffix


def _in_line(line: Line, names: Mapping[str, str]) -> Iterator[Numeral]:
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
        # A stray stroke reads as one digit, so that must be clear and on its own.
        is_clear = line.confidence >= (_LEGIBLE if len(read) > 1 else _SURE) and stands_alone
        if key_of(read) in names and (len(read) > 1 or is_clear):
            yield Numeral(read, read, names[key_of(read)], box)
        elif stands_alone and len(read) > 1 and (mended := _mended(read, line.confidence, names)):
            yield Numeral(mended[:-1] + mended[-1].lower(), read, names[mended], box)
        elif is_clear and len(read) > 1 and _NUMERAL.fullmatch(read) and read[0] != "0":
            yield Numeral(read, read, names.get(whole_of(key_of(read))), box)


def _mended(read: str, confidence: float, names: Mapping[str, str]) -> str | None:
    """The one numeral of the text that it could be."""
    key = key_of(read)
    if len(key) > 6:
        return None
    readings = set(map("".join, product(*(each + _LOOKALIKES.get(each, "") for each in key))))
    if confidence < _SURE:
        readings |= {key[:-1] + _LETTERS.get(key[-1], key[-1])}
    if confidence < _LEGIBLE and len(key) > 2:
        readings |= {key.removeprefix("1"), key.removesuffix("1"), key.removesuffix("7")}
    # "24b" is a part of 24, even if the text speaks only of that, and of a 246.
    is_lettered = key[:-1] in names and read[-1].islower()
    known = [] if is_lettered else [each for each in readings if each in names]
    return known[0] if len(known) == 1 else None


def _on_scales(found: Sequence[Numeral]) -> set[Numeral]:
    """The numbers along a graph's axis: in a line, rising evenly, and mostly unknown to the text."""
    plain = [each for each in found if each.numeral.isdecimal()]
    scales: set[Numeral] = set()
    for edge in (2, 3):
        for one in plain:
            in_line = [each for each in plain if abs(each.box[edge] - one.box[edge]) < 0.012]
            values = sorted({int(each.numeral) for each in in_line})
            steps = [b - a for a, b in pairwise(values)]
            is_even = len(values) >= _SCALE and steps.count(min(steps)) >= 0.7 * len(steps)
            if is_even and 2 * sum(each.name is not None for each in in_line) <= len(in_line):
                scales.update(in_line)
    return scales
