# mypy: allow-untyped-calls
"""Extraction of the characters in a page's text layer, and their grouping into words."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pymupdf

from engines.formats.symbol_fonts import decode_symbol_font
from engines.layout.boxes import as_boxes, cluster_intervals, widths
from engines.ocr.tokens import Rectangle

_BOLD_FONT = re.compile(r"bold|black|heavy|demi|cmbx|-medi", re.IGNORECASE)
_SYMBOL_FONT = re.compile(r"(\w{6}\+)?(symbol(mt|ps|std)?|standardsym\w*)([-,].*)?", re.IGNORECASE)
_DINGBAT_FONT = re.compile(r"(wing|web)dings( ?[23])?", re.IGNORECASE)
# The Symbol font has none of these characters, so each is a raw code that was not mapped to Unicode.
_RAW_SYMBOL_CODE = re.compile(r"(?![¬®°±µ×÷©])[A-Za-z\xa1-\xfe\uf020-\uf0fe]")
# Bits of MuPDF's `char_flags`. Text that is both filled and stroked looks bold.
_FILLED, _STROKED = 16, 32

# Most of Zapf Dingbats is in Unicode's Dingbats block in the same order. These codes are the exceptions.
_ZAPF_DINGBATS = {code: 0x2700 + code - 0x20 for code in range(0x21, 0x7F)} | str.maketrans(
    "%*+Hlnstuw", "☎☛☞★●■▲▼◆◗"
)

_MAX_UPRIGHT_SLANT_DEGREES = 20
_OVERPRINT_CELL_POINTS = 8
_MAX_OVERPRINT_OFFSET_POINTS = 24
_MAX_OVERPRINT_SHIFT_SHARE = 0.45
_MAX_OVERPRINT_DROP_EMS = 0.15


@dataclass(slots=True)
class Glyph:
    """One character of the text layer. Its box, baseline and size are in points on the page as displayed."""

    text: str
    box: Rectangle
    baseline: float
    size: float
    bold: bool
    font: str = ""
    """The font's name, without the prefix of a subset."""
    follows_space: bool = False
    struck: bool = False
    origin: tuple[float, float] = (0.0, 0.0)
    """The pen's position on the unrotated page, which identifies the glyph in PyMuPDF's text trace."""
    left_out: bool = False
    """Whether the glyph is no part of the page's words, for example because it is hidden."""


Glyphs = list[Glyph]


@dataclass
class GlyphLine:
    """Glyphs that are drawn one after another along a baseline, with the spaces between them."""

    glyphs: Glyphs
    angle: float
    """The direction on the page as displayed, in clockwise degrees. It is 0 for vertical writing."""

    @cached_property
    def text(self) -> str:
        """The characters as they were extracted."""
        return "".join([glyph.text for glyph in self.glyphs])

    @property
    def turn(self) -> int:
        """The direction, in whole clockwise quarter turns. Slanted text counts as rotated, not as a row's."""
        slant = (self.angle + 180) % 360 - 180
        return (
            (1 if slant > 0 else 3)
            if _MAX_UPRIGHT_SLANT_DEGREES < abs(slant) < 90
            else round(self.angle / 90) % 4
        )


def read_lines(page: pymupdf.Page, text: pymupdf.TextPage) -> list[GlyphLine]:
    """Return the lines of a page's extracted text, in the order in which they are drawn."""
    matrix, rotation = page.rotation_matrix[:], page.rotation
    return [
        GlyphLine(
            [glyph for span in line["spans"] for glyph in _extract_glyphs(span, matrix)],
            0 if line["wmode"] else (math.degrees(math.atan2(*line["dir"][::-1])) + rotation) % 360,
        )
        for block in text.extractRAWDICT()["blocks"]
        for line in block.get("lines", ())
    ]


def group_into_words(lines: Sequence[GlyphLine]) -> tuple[list[Glyphs], list[int]]:
    """Return the lines' words, and the direction of each in clockwise quarter turns."""
    overprints = _OverprintFilter() if _may_have_overprints(lines) else None
    words: list[Glyphs] = []
    turns: list[int] = []
    for line in lines:
        found = _split_at_spaces(line.glyphs, overprints)
        words += found
        turns += [line.turn] * len(found)
    return words, turns


def _extract_glyphs(span: dict[str, Any], matrix: tuple[float, ...]) -> Iterator[Glyph]:
    a, b, c, d, e, f = matrix
    font, size = span["font"], span["size"]
    outlined = span["char_flags"] & (_FILLED | _STROKED) == _FILLED | _STROKED
    bold = bool(span["flags"] & pymupdf.TEXT_FONT_BOLD or _BOLD_FONT.search(font) or outlined)
    shown = _decode_symbol_fonts("".join(character["c"] for character in span["chars"]), font)
    is_rotated = matrix != (1, 0, 0, 1, 0, 0)
    for text, character in zip(shown, span["chars"], strict=False):
        box, origin = character["bbox"], character["origin"]
        baseline = origin[1]
        if is_rotated:
            x0, y0, x1, y1 = box
            xs, ys = (a * x0 + c * y0 + e, a * x1 + c * y1 + e), (b * x0 + d * y0 + f, b * x1 + d * y1 + f)
            box, baseline = (min(xs), min(ys), max(xs), max(ys)), b * origin[0] + d * origin[1] + f
        yield Glyph(text, box, baseline, size, bold, font, False, False, origin)


def _decode_symbol_fonts(text: str, font: str) -> str:
    """Replace the raw codes of the Symbol and dingbat fonts with the characters that they display."""
    if _SYMBOL_FONT.fullmatch(font):
        return _RAW_SYMBOL_CODE.sub(lambda code: decode_symbol_font(code[0], "symbol"), text)
    if dingbats := _DINGBAT_FONT.search(font):
        return decode_symbol_font(text, dingbats[0])
    if "zapfdingbats" in font.lower() or font.lower().endswith(("zadb", "+dingbats")):
        return text.translate(_ZAPF_DINGBATS)
    # Word's bullet keeps its code from the Symbol font, whatever the font is renamed to.
    return text.replace("\uf0b7", "•")


def _may_have_overprints(lines: Sequence[GlyphLine]) -> bool:
    """Return whether any character is printed twice in about the same place. Few pages have one."""
    glyphs = [glyph for line in lines for glyph in line.glyphs if glyph.text != " " and not glyph.left_out]
    boxes, names = as_boxes(glyph.box for glyph in glyphs), np.array([hash(glyph.text) for glyph in glyphs])
    reach, rows = _MAX_OVERPRINT_DROP_EMS * np.array([glyph.size for glyph in glyphs]), np.zeros(len(glyphs))
    for n, row in enumerate(cluster_intervals(boxes[:, 1] - reach, boxes[:, 1] + reach, 0)):
        rows[row] = n
    order = np.lexsort((boxes[:, 0], rows, names))
    width = widths(boxes)[order]
    is_near = np.diff(boxes[order, 0]) < _MAX_OVERPRINT_SHIFT_SHARE * np.maximum(width[1:], width[:-1])
    return bool((is_near & (np.diff(rows[order]) == 0) & (np.diff(names[order]) == 0)).any())


class _OverprintFilter:
    """A record of the glyphs seen so far, to detect fake bold: a character printed twice, slightly offset."""

    def __init__(self) -> None:
        self._cells: defaultdict[tuple[str, int], Glyphs] = defaultdict(list)

    def merge_if_repeated(self, glyph: Glyph) -> bool:
        """Return whether a glyph is a second printing of an earlier one, in nearly the same place.

        If it is, the earlier glyph is marked as bold. Otherwise this glyph is recorded for later comparisons.
        """
        x0, y0, x1, y1 = glyph.box
        dx = min(_MAX_OVERPRINT_SHIFT_SHARE * (x1 - x0), 0.2 * glyph.size, _MAX_OVERPRINT_OFFSET_POINTS)
        dy = min(_MAX_OVERPRINT_SHIFT_SHARE * (y1 - y0), _MAX_OVERPRINT_DROP_EMS * glyph.size)
        for cell in range(_grid_cell(x0 - dx), _grid_cell(x0 + dx) + 1):
            for other in self._cells.get((glyph.text, cell), ()):
                same_width = abs(other.box[2] - x1) < dx
                if abs(other.box[1] - y0) < dy and abs(other.box[0] - x0) < dx and same_width:
                    other.bold = True
                    return True
        self._cells[glyph.text, _grid_cell(x0)].append(glyph)
        return False


def _grid_cell(x: float) -> int:
    return int(x // _OVERPRINT_CELL_POINTS)


def _split_at_spaces(line: Glyphs, overprints: _OverprintFilter | None) -> list[Glyphs]:
    """Split a line's glyphs into words, dropping overprinted copies and the glyphs that are left out."""
    words: list[Glyphs] = []
    spaced, broken = False, True
    for glyph in line:
        if glyph.left_out:
            spaced, broken = False, True
        elif glyph.text.isspace():
            # A space that starts a line may be drawn over the word before it, so only a gap can tell.
            spaced = bool(words)
        elif not (overprints and overprints.merge_if_repeated(glyph)):
            if spaced or broken:
                glyph.follows_space = spaced
                words.append([])
            words[-1].append(glyph)
            spaced = broken = False
    return words
