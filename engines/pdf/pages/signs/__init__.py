# mypy: allow-untyped-calls
"""Corrects the signs that a font names as digits or letters, such as a minus sign that is extracted as 2.

`suspects` picks the characters to check, and `drawn` finds their glyphs. `shapes` measures each glyph, and
`verdicts` compares it with the `references`. `lost_letters` puts back the letters that extraction drops.
"""

from collections import defaultdict
from dataclasses import replace

import pymupdf

from domain.text.direction import MIRRORED
from engines.pdf.content.glyphs import Glyph
from engines.pdf.content.text_layer import TextLayer
from engines.pdf.pages.signs.drawn import DrawnGlyph, find_drawn_glyphs
from engines.pdf.pages.signs.lost_letters import restore_letters
from engines.pdf.pages.signs.shapes import measure_glyph
from engines.pdf.pages.signs.suspects import find_suspects
from engines.pdf.pages.signs.verdicts import UNKNOWN_SIGN, Specimen, judge_font

__all__ = ["UNKNOWN_SIGN", "correct_signs"]

_CELL_POINTS = 16
_MAX_OFFSET_POINTS = 0.5


def correct_signs(page: pymupdf.Page, layer: TextLayer) -> TextLayer:
    """Return the layer with each misnamed sign corrected, or replaced by `UNKNOWN_SIGN`."""
    layer = restore_letters(page, layer)
    suspects = find_suspects(layer)
    corrections = _find_corrections(find_drawn_glyphs(page, suspects)) if suspects else []
    if not corrections:
        return layer
    # One name can stand for two glyphs of a font, so the corrections are matched by position.
    places: defaultdict[tuple[str, str, int], list[tuple[float, float, str]]] = defaultdict(list)
    for drawn, sign in corrections:
        for x, y in drawn.places:
            for row in {_cell(y - _MAX_OFFSET_POINTS), _cell(y + _MAX_OFFSET_POINTS)}:
                # The layer has the other bracket of a pair if the file spells out the glyph's meaning.
                for name in {drawn.character, MIRRORED.get(drawn.character, drawn.character)}:
                    places[drawn.font_name, name, row].append((x, y, sign))

    def correct(glyph: Glyph) -> Glyph:
        for x, y, sign in places.get((glyph.font, glyph.text, _cell(glyph.baseline)), ()):
            is_across = glyph.box[0] - 0.01 <= x <= glyph.box[2] + 0.01
            if is_across and abs(y - glyph.baseline) <= _MAX_OFFSET_POINTS:
                return replace(glyph, text=sign)
        return glyph

    return replace(layer, glyphs=[list(map(correct, word)) for word in layer.glyphs])


def _cell(y: float) -> int:
    return int(y // _CELL_POINTS)


def _find_corrections(glyphs: list[DrawnGlyph]) -> list[tuple[DrawnGlyph, str]]:
    """Return each bracket and each misnamed glyph, with the character that it shows."""
    fonts: defaultdict[int, list[tuple[DrawnGlyph, Specimen]]] = defaultdict(list)
    for glyph in glyphs:
        if shape := measure_glyph(glyph.font, glyph.index, glyph.upright):
            fonts[glyph.font.m_internal_value()].append(
                (glyph, Specimen(glyph.character, shape, glyph.advance))
            )
    return [
        (glyph, shown)
        for font in fonts.values()
        for (glyph, _), shown in zip(font, judge_font([specimen for _, specimen in font]), strict=True)
        if shown != glyph.character or shown in MIRRORED
    ]
