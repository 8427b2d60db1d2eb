# mypy: allow-untyped-calls
"""The reference shapes of letters and signs. They are drawn, on first use, from the fonts inside MuPDF."""

from functools import cache

import pymupdf
from pymupdf import mupdf

from engines.pdf.pages.signs.shapes import Gallery, Shape, measure_glyph

_ITALIC_SLANT = 0.22
_OLD_STYLE_HEIGHT = 0.72
_TEXT_FONTS = ("tiro", "tiit", "tibo", "tibi", "helv", "heit", "hebo", "cour", "coit", "serif")
_PLAIN_FONTS = ("tiro", "tiit", "helv", "heit", "hebo", "cour")
_SIGN_FONTS = ("tiro", "helv", "hebo", "symb")
_GREEK_FONTS = ("tiit", "tibo", "serif")
# Where Unicode's mathematical alphabets start: italic, bold italic, script, Fraktur and double-struck.
_MATH_ALPHABETS = (0x1D434, 0x1D468, 0x1D4D0, 0x1D504, 0x1D538)
_MATH_ITALIC_ALPHA = 0x1D6FC
# Other characters whose shapes a character can rightly take, as an old-style 0 takes that of an o.
_OTHER_FORMS = {
    "0": "oØ",
    "1": "Il",
    "a": "ɑ",
    "g": "ɡ",
    "l": "ℓ",
    "~": "∼˜",
    "·": "•",
    "º": "°",
    "µ": "μ",
    '"': "“”„″",
}
_OTHER_SIGN_FORMS = {"−": "–—", "Σ": "∑", "Π": "∏", "✓": "✔", "✗": "✘✖", "☐": "□❏", "•": "●"}
# Fonts have glyphs of their own for superscripts, subscripts and old-style figures, named as the plain ones.
_SHIFTED_DIGIT_ELEVATIONS = (-0.28, 0.68)
_RAISED_LETTER_ELEVATION = 0.8
# TeX draws a prime large and low, and raises it as a superscript.
_LOW_PRIME_ELEVATION = 0.08
# Its large operators and brackets hang from the baseline.
_HANGING_ELEVATION = -0.77


@cache
def load_font(name: str) -> pymupdf.Font:
    return pymupdf.Font(script=mupdf.UCDN_SCRIPT_LATIN) if name == "serif" else pymupdf.Font(name)


def letter_gallery(character: str) -> Gallery:
    """Return the shapes that a character rightly takes: in either case, and in old or mathematical styles."""
    return _letter_gallery(character.lower())


@cache
def _letter_gallery(character: str) -> Gallery:
    forms = dict.fromkeys(character + character.upper()[0] + _OTHER_FORMS.get(character, ""))
    shapes = [_draw(font, form) for font in _TEXT_FONTS for form in forms]
    if "a" <= character <= "z":
        offset = ord(character) - ord("a")
        shapes += [
            _draw_fallback(chr(start + case + offset)) for start in _MATH_ALPHABETS for case in (0, 26)
        ]
        if character != "o":  # A raised o is a degree sign.
            shapes += _moved(shapes, _RAISED_LETTER_ELEVATION)
    elif character.isdigit():
        plain = [_draw(font, character) for font in _TEXT_FONTS]
        shapes += [shape for elevation in _SHIFTED_DIGIT_ELEVATIONS for shape in _moved(plain, elevation)]
        shapes += [
            _draw(font, form, height=_OLD_STYLE_HEIGHT)
            for font in _TEXT_FONTS
            for form in forms
            if character in "12"
        ]
    elif not character.isalnum():
        shapes += [_draw("symb", character), _draw_fallback(character)]
    return Gallery([(character, shape) for shape in shapes if shape])


@cache
def plain_gallery(characters: str) -> Gallery:
    """Return the shapes of some characters in the commonest text fonts."""
    drawn = ((character, _draw(font, character)) for character in characters for font in _PLAIN_FONTS)
    return Gallery([(character, shape) for character, shape in drawn if shape])


@cache
def sign_gallery(signs: str) -> Gallery:
    return Gallery([(sign, shape) for sign in signs for shape in _draw_sign(sign) if shape])


def _draw_sign(sign: str) -> list[Shape | None]:
    forms = sign + _OTHER_SIGN_FORMS.get(sign, "")
    shapes = [*(_draw(font, form) for font in _SIGN_FONTS for form in forms), *map(_draw_fallback, forms)]
    if sign.isalpha():
        shapes += [_draw(font, sign) for font in _GREEK_FONTS]
    if "α" <= sign <= "ω":
        italic = chr(_MATH_ITALIC_ALPHA + ord(sign) - ord("α"))
        shapes += [_draw("symb", sign, slant=_ITALIC_SLANT), _draw_fallback(italic)]
    elif sign == "′":
        shapes += _moved(shapes, _LOW_PRIME_ELEVATION)
    elif sign in "∑∏∐∫√()[]{}⟨⟩⌊⌋⌈⌉":
        hanging = _moved(shapes, _HANGING_ELEVATION)
        return [*hanging, *(() if sign in "∑∏∐" else shapes)]
    return shapes


def _moved(shapes: list[Shape | None], elevation: float) -> list[Shape | None]:
    return [shape._replace(elevation=elevation) for shape in shapes if shape]


@cache
def _draw(font: str, character: str, slant: float = 0, height: float = 1) -> Shape | None:
    index = load_font(font).has_glyph(ord(character))
    matrix = mupdf.FzMatrix(1, 0, slant, -height, 0, 0)
    return measure_glyph(load_font(font).this, index, matrix) if index else None


def _draw_fallback(character: str) -> Shape | None:
    """Return a character's shape in whichever of MuPDF's fonts of symbols and mathematics has it."""
    index, font = mupdf.fz_encode_character_with_fallback(load_font("zadb").this, ord(character), 0, 0)
    return measure_glyph(font, index, mupdf.fz_scale(1, -1)) if index > 0 else None
