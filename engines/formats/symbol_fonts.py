"""The mapping of the Symbol and Wingdings fonts to Unicode.

In Symbol an "m" shows as μ, so without the mapping 5 μm would be read as 5 mm.
"""

_LOWER_HALF = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
)
_UPPER_HALF = (
    "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\ufffd⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
)
_CODES = dict(enumerate(_LOWER_HALF, start=0x20)) | dict(enumerate(_UPPER_HALF, start=0xA1))
# Word also stores Symbol characters in the private use area, from U+F000.
_SYMBOL_FONT = _CODES | {0xF000 + code: character for code, character in _CODES.items()}
# Forms, such as an office action's, tick their boxes in this font.
_WINGDINGS = dict(zip(b" oqr\xa8x\xfd\xfe\xfc\xfb\xdf\xe7\xe0\xe8\x9f\xa7", " ☐☐☐☐☒☒☑✓✗←←→→•▪", strict=True))


def decode_symbol_font(text: str, font: str | None) -> str:
    """Return the Unicode characters that text in the Symbol font or a dingbat font appears as.

    An unknown dingbat becomes U+FFFD. Text in any other font is returned unchanged.
    """
    font = (font or "").lower()
    if font == "symbol":
        return text.translate(_SYMBOL_FONT)
    if font.startswith(("wingdings", "webdings")):
        known = _WINGDINGS if font == "wingdings" else {}
        return "".join(known.get(ord(it) & 0xFF, "\ufffd") if _is_font_code(it) else it for it in text)
    return text


def _is_font_code(character: str) -> bool:
    return not character.isspace() and ord(character) >> 8 in (0, 0xF0)
