# mypy: allow-untyped-calls
"""The screening of a page's text layer for the characters whose shapes are worth checking."""

import re
from collections import defaultdict
from functools import cache
from statistics import median

from domain.text.direction import MIRRORED, RIGHT_TO_LEFT
from engines.pdf.content.text_layer import UNMAPPED, TextLayer
from engines.pdf.pages.signs.references import load_font

Suspects = dict[str, set[str]]
"""The suspect characters of each font."""

# The names that a font of signs borrows. Accents, quotation marks and dashes vary too much in shape to judge.
_BORROWED_NAME = re.compile(r"(?![\^_`'\"*|¨¯´¸\xad-])[!-~¡-ÿ]")
_WORD = re.compile(r"(?=.*[aeiouAEIOU])(?!.*(.)\1\1)([A-Za-z][a-z]{3,}|[A-Z]{4,})[.,:;]?")
_MAX_WIDTH_NOISE_EMS = 0.015
# A letter's width, as a ratio to that in the nearest standard font.
_MIN_WIDTH_RATIO = 0.82
_MAX_WIDTH_RATIO = 1.3
_MAX_LONE_DIGIT_MISFIT = 0.03
_STANDARD_FONTS = ("tiro", "tiit", "tibo", "helv", "hebo", "cour")


def find_suspects(layer: TextLayer) -> Suspects:
    """Return the characters that may be drawn as something else.

    In a font that sets no ordinary word, that is all of them. In a text font, it is those of an odd width.
    """
    text_fonts: set[str] = set()
    measured: set[tuple[str, str, float]] = set()
    for word, text, direction in zip(layer.glyphs, layer.words, layer.directions.tolist(), strict=True):
        font, start = word[0].font, direction % 2
        if font not in text_fonts and _WORD.fullmatch(text) and all(glyph.font == font for glyph in word):
            text_fonts.add(font)
        for glyph in word:
            width = 200 * (glyph.box[start + 2] - glyph.box[start]) // (glyph.size or 1)
            measured.add((glyph.font, glyph.text, width))
    widths: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for font, character, width in measured:
        is_odd_in_sign_font = font not in text_fonts and (character == '"' or UNMAPPED.match(character))
        if _BORROWED_NAME.fullmatch(character) or is_odd_in_sign_font:
            widths[font][character].append(width / 200)
    suspects = {font: _find_odd_widths(it) if font in text_fonts else set(it) for font, it in widths.items()}
    if RIGHT_TO_LEFT.search("".join(character for _, character, _ in measured)):
        # Producers disagree on whether a mirrored bracket is named by its shape or by its meaning.
        for font, character, _ in measured:
            if character in MIRRORED:
                suspects.setdefault(font, set()).update(character, MIRRORED[character])
    return {font: characters for font, characters in suspects.items() if characters}


def _find_odd_widths(widths: dict[str, list[float]]) -> set[str]:
    """Return the characters of a text font that have two widths, or a width that does not suit them."""
    odd = {character for character, found in widths.items() if max(found) - min(found) > _MAX_WIDTH_NOISE_EMS}
    plain = {character: min(found) for character, found in widths.items() if character.isalnum()}
    letters = {
        character: width for character, width in plain.items() if character.isascii() and character > "9"
    }
    digits = {character: width for character, width in plain.items() if "0" <= character <= "9"}
    if not letters or not min(letters.values()):
        return odd | set(plain)
    ratios = min((_width_ratios(letters | digits, font) for font in _STANDARD_FONTS), key=_misfit)
    odd |= {
        character for character, ratio in ratios.items() if not _MIN_WIDTH_RATIO < ratio < _MAX_WIDTH_RATIO
    }
    # A text font's digits share one width. Where no two of them show it, the letters do.
    if len(digits) > 1:
        is_even = max(digits.values()) - min(digits.values()) <= _MAX_WIDTH_NOISE_EMS
    else:
        is_even = all(abs(ratios[digit] - 1) < _MAX_LONE_DIGIT_MISFIT for digit in digits)
    return odd if is_even else odd | set(digits)


def _width_ratios(widths: dict[str, float], font: str) -> dict[str, float]:
    """Return each character's width over that in a standard font, scaled so that the median is 1."""
    ratios = {character: width / _standard_width(font, character) for character, width in widths.items()}
    scale = median(ratios.values()) or 1
    return {character: ratio / scale for character, ratio in ratios.items()}


def _misfit(ratios: dict[str, float]) -> float:
    return sum(sorted(abs(ratio - 1) for ratio in ratios.values()))


@cache
def _standard_width(font: str, character: str) -> float:
    return float(load_font(font).glyph_advance(ord(character)))
