# mypy: allow-untyped-calls
"""Restores the right-to-left letters that MuPDF's text extraction drops, or leaves with no width.

It takes an alef after the ligature of lam and alef for a second printing of that alef, and drops it. It gives
no width to a letter whose vowels the file spells out, and puts a vowel mark at the end of whatever was
drawn before it. The page's text trace has them all as they are drawn.
"""

import math
import sys
import unicodedata
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pymupdf

from domain.text.direction import RIGHT_TO_LEFT
from engines.pdf.content.glyphs import Glyph, Glyphs
from engines.pdf.content.text_layer import TextLayer

_ALEFS = "آأإا"
_MAX_OFFSET_POINTS = 0.3

_Letter = tuple[float, float, str, float]
"""A glyph's origin on the unrotated page, its character and its width."""
_Letters = dict[int, list[_Letter]]
"""Letters, by their x in whole points."""


def restore_letters(page: pymupdf.Page, layer: TextLayer) -> TextLayer:
    """Return the layer with the letters that are drawn just where it has a glyph of no width."""
    if not RIGHT_TO_LEFT.search("".join(layer.words)) or all(
        _width(it) for word in layer.glyphs for it in word
    ):
        return layer
    kept = _index([(*it.origin, it.text, _width(it)) for word in layer.glyphs for it in word if _width(it)])
    traced = [
        (x, y, chr(code), abs(box[3] - box[1] if abs(span["dir"][1]) > 0.5 else box[2] - box[0]))
        for span in page.get_texttrace()
        for code, index, (x, y), box in span["chars"]
        if index >= 0 and 0 <= code <= sys.maxunicode
    ]
    drawn = _index([letter for letter in traced if RIGHT_TO_LEFT.match(letter[2])])
    strays = _find_stray_marks(traced)
    words: list[Glyphs] = []
    directions: list[int] = []
    for word, direction in zip(layer.glyphs, layer.directions, strict=True):
        parts = [word]
        if not direction:
            moved = [None if _width(glyph) else _move_home(page, glyph, strays) for glyph in word]
            staying = [glyph for glyph, mark in zip(word, moved, strict=True) if not mark]
            parts = [_restore_in_word(staying, kept, drawn), *([mark] for mark in moved if mark)]
        words += filter(None, parts)
        directions += [direction] * (len(words) - len(directions))
    return replace(layer, glyphs=words, directions=np.array(directions, dtype=np.intp))


def _find_stray_marks(traced: list[_Letter]) -> dict[tuple[str, int], list[tuple[float, float, float]]]:
    """Find the marks that are drawn first on their line or in their cell, far from the glyph before.

    The keys are a mark and the y where MuPDF leaves it. The values have that x, and its letter's origin.
    """
    strays = defaultdict(list)
    bases = [n for n, letter in enumerate(traced) if not _is_mark(letter[2])]
    for before, after in pairwise(bases):
        (x, y, _, width), (base_x, base_y, base, base_width) = traced[before], traced[after]
        for mark_x, mark_y, mark, _ in traced[before + 1 : after] if RIGHT_TO_LEFT.match(base) else ():
            distance = math.dist((mark_x, mark_y), (base_x + base_width / 2, base_y))
            is_nearer = distance < math.dist((mark_x, mark_y), (x + width / 2, y))
            if is_nearer and math.dist((x + width, y), (base_x, base_y)) > _MAX_OFFSET_POINTS:
                strays[mark, round(y)].append((x + width, base_x, base_y))
    return strays


def _move_home(
    page: pymupdf.Page, glyph: Glyph, strays: dict[tuple[str, int], list[tuple[float, float, float]]]
) -> Glyph | None:
    """Return a stray mark at the left edge of its own letter, or None if the glyph is not one."""
    for pen, *origin in strays.get((glyph.text, round(glyph.origin[1])), ()):
        if abs(pen - glyph.origin[0]) <= _MAX_OFFSET_POINTS:
            x, y = pymupdf.Point(origin) * page.rotation_matrix
            drop = y - glyph.baseline
            return replace(glyph, box=(x, glyph.box[1] + drop, x, glyph.box[3] + drop), baseline=y)
    return None


def _is_mark(character: str) -> bool:
    return unicodedata.category(character[0]) == "Mn"


def _restore_in_word(word: Glyphs, kept: _Letters, drawn: _Letters) -> Glyphs:
    restored: Glyphs = []
    has_marks = {glyph.origin for glyph in word if _is_mark(glyph.text)}
    bare = {glyph.origin for glyph in word if not _width(glyph) and glyph.text.isalpha()}
    for glyph in word:
        found = None if _width(glyph) or _find(kept, glyph) else _find(drawn, glyph)
        if not found or (not glyph.text.isalpha() and glyph.origin in bare):
            restored.append(glyph)
            continue
        letter, width = found
        x0, y0, _, y1 = glyph.box
        whole = replace(glyph, text=letter, box=(x0, y0, x0 + width, y1))
        if glyph.text == letter and glyph.origin in has_marks:
            restored.append(whole)
        else:
            # Only an alef is added, so that a mark at the edge of a redaction can reveal no other letter.
            restored += [whole, glyph] if letter in _ALEFS else [glyph]
        kept[round(glyph.origin[0])].append((*glyph.origin, letter, width))
    return restored


def _width(glyph: Glyph) -> float:
    return round(glyph.box[2] - glyph.box[0], 2)


def _index(letters: list[_Letter]) -> _Letters:
    index = defaultdict(list)
    for letter in letters:
        index[round(letter[0])].append(letter)
    return index


def _find(letters: _Letters, glyph: Glyph) -> tuple[str, float] | None:
    """Return the character and the width of the letter that starts where a glyph does."""
    x, y = glyph.origin
    for cell in (round(x - _MAX_OFFSET_POINTS), round(x + _MAX_OFFSET_POINTS)):
        for other_x, other_y, letter, width in letters.get(cell, ()):
            if abs(other_x - x) <= _MAX_OFFSET_POINTS and abs(other_y - y) < 0.4 * glyph.size:
                return unicodedata.normalize("NFKC", letter), width
    return None
