# mypy: allow-untyped-calls
"""The characters of a page's text layer, as a reader sees them, gathered into words."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pymupdf

from domain.exponents import Level, at_level
from engines.formats.symbols import in_font
from engines.ocr.tokens import Rectangle, Row, Token, around, is_unspaced

_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_PRESERVE_LIGATURES
_BOLD_FONT = re.compile(r"bold|black|heavy|demi|cmbx|-medi", re.IGNORECASE)
_SYMBOL_FONT = re.compile(r"(\w{6}\+)?(symbol(mt|ps|std)?|standardsym\w*)([-,].*)?", re.IGNORECASE)
_DINGBAT_FONT = re.compile(r"(wing|web)dings( ?[23])?", re.IGNORECASE)
# The Symbol font has none of these, so each is a code that was never translated.
_UNTRANSLATED = re.compile(r"(?![¬®°±µ×÷©])[A-Za-z\xa1-\xfe\uf020-\uf0fe]")
_FILLED, _STROKED = 16, 32


@dataclass(slots=True)
class Glyph:
    """In points of the page as displayed."""

    text: str
    box: Rectangle
    baseline: float
    size: float
    bold: bool
    follows_space: bool = False
    struck: bool = False


Glyphs = list[Glyph]


def read_words(page: pymupdf.Page) -> tuple[list[Glyphs], list[int]]:
    """The words, and for each the quarter turns clockwise at which it runs."""
    blocks = page.get_textpage(flags=_FLAGS).extractRAWDICT()["blocks"]
    matrix, printed = page.rotation_matrix[:], _Printed()
    words: list[Glyphs] = []
    turns: list[int] = []
    for line in (line for block in blocks for line in block.get("lines", ())):
        across, down = line["dir"]
        turn = (round(math.atan2(down, across) / (math.pi / 2)) + page.rotation // 90) % 4
        found = _split([glyph for span in line["spans"] for glyph in _glyphs(span, matrix)], printed)
        words += found
        turns += [0 if line["wmode"] else turn] * len(found)
    return words, turns


def _glyphs(span: dict[str, Any], matrix: tuple[float, ...]) -> Iterator[Glyph]:
    a, b, c, d, e, f = matrix
    font, size = span["font"], span["size"]
    outlined = span["char_flags"] & (_FILLED | _STROKED) == _FILLED | _STROKED
    bold = bool(span["flags"] & pymupdf.TEXT_FONT_BOLD or _BOLD_FONT.search(font) or outlined)
    shown = _as_shown("".join(character["c"] for character in span["chars"]), font)
    for text, character in zip(shown, span["chars"], strict=False):
        (x0, y0, x1, y1), (x, y) = character["bbox"], character["origin"]
        x0, y0, x1, y1 = a * x0 + c * y0 + e, b * x0 + d * y0 + f, a * x1 + c * y1 + e, b * x1 + d * y1 + f
        box = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
        yield Glyph(text, box, b * x + d * y + f, size, bold)


def _as_shown(text: str, font: str) -> str:
    if _SYMBOL_FONT.fullmatch(font):
        return _UNTRANSLATED.sub(lambda code: in_font(code[0], "symbol"), text)
    if dingbats := _DINGBAT_FONT.search(font):
        return in_font(text, dingbats[0])
    # Word's bullet keeps its code from the Symbol font, whatever the font is renamed to.
    return text.replace("\uf0b7", "•")


class _Printed:
    """Bold is sometimes made by printing a character again, a hair to one side."""

    def __init__(self) -> None:
        self._cells: defaultdict[tuple[str, int], Glyphs] = defaultdict(list)

    def is_repeat(self, glyph: Glyph) -> bool:
        x0, y0, x1, y1 = glyph.box
        across, down = min(0.45 * (x1 - x0), 0.2 * glyph.size), min(0.45 * (y1 - y0), 0.15 * glyph.size)
        for cell in range(int((x0 - across) // 8), int((x0 + across) // 8) + 1):
            for other in self._cells.get((glyph.text, cell), ()):
                same_width = abs(other.box[2] - x1) < across
                if abs(other.box[1] - y0) < down and abs(other.box[0] - x0) < across and same_width:
                    other.bold = True
                    return True
        self._cells[glyph.text, int(x0 // 8)].append(glyph)
        return False


def _split(line: Glyphs, printed: _Printed) -> list[Glyphs]:
    words: list[Glyphs] = []
    spaced = False
    for glyph in line:
        if glyph.text.isspace():
            spaced = True
        elif not printed.is_repeat(glyph):
            if spaced or not words:
                glyph.follows_space = spaced
                words.append([])
            words[-1].append(glyph)
            spaced = False
    return words


def as_tokens(words: Sequence[Glyphs]) -> Row:
    """A row's words, from left to right, with exponents written as such and struck words emptied."""
    joined: list[Glyphs] = []
    for word in words:
        if joined and not word[0].follows_space and _gap(joined[-1][-1], word[0]) < 0.1:
            joined[-1] = joined[-1] + word
        else:
            joined.append(word)
    levels = iter(_levels([glyph for word in joined for glyph in word]))
    row = []
    for word in joined:
        for n, (struck, part) in enumerate(groupby(word, key=lambda glyph: glyph.struck)):
            glyphs = list(part)
            runs = groupby([(next(levels), glyph.text) for glyph in glyphs], key=lambda pair: pair[0])
            text = "".join(at_level("".join(text for _, text in run), level) for level, run in runs)
            box, size = around(g.box for g in glyphs), round(max(g.size for g in glyphs), 1)
            bold = 2 * sum(glyph.bold for glyph in glyphs) > len(glyphs)
            row.append(Token("" if struck else text, box, lead="" if n else " ", size=size, bold=bold))
    return row


def _gap(before: Glyph, after: Glyph) -> float:
    """In ems."""
    return (after.box[0] - before.box[2]) / max(before.size, after.size, 0.1)


def _levels(row: Glyphs) -> list[Level]:
    """Each stretch of a row is judged alone, because the cells of a table need not share a baseline."""
    stretches: list[Glyphs] = []
    for glyph in row:
        if not stretches or _gap(stretches[-1][-1], glyph) > 0.9:
            stretches.append([])
        stretches[-1].append(glyph)
    levels = []
    for stretch in stretches:
        letters = [glyph for glyph in stretch if glyph.text.isalnum()] or stretch
        # A dropped capital is no measure of the letters beside it.
        usual = sorted(glyph.size for glyph in letters)[len(letters) // 2]
        size = max(glyph.size for glyph in letters if glyph.size <= 1.9 * usual)
        feet = Counter(round(glyph.baseline, 1) for glyph in letters if 0.9 * size <= glyph.size <= size)
        baseline = feet.most_common(1)[0][0]
        levels += [_level(glyph, size, baseline) for glyph in stretch]
    return levels


def _level(glyph: Glyph, size: float, baseline: float) -> Level:
    rise = (baseline - glyph.baseline) / max(size, 0.1)
    if abs(rise) < 0.07 or glyph.size > size or is_unspaced(glyph.text) or glyph.text in "•▪◦●■":
        return Level.BASELINE
    # A typewriter's exponents are of full size, and half a line up.
    is_small = glyph.size < 0.87 * size
    if not is_small and not (abs(rise) > 0.24 and (glyph.text.isalnum() or glyph.text in "+-−")):
        return Level.BASELINE
    if rise > 0.18:
        return Level.RAISED
    return Level.LOWERED if rise < 0 else Level.BASELINE
