"""Compares text in ways that allow for OCR's misreadings."""

import re
import unicodedata

# Stray accents are the commonest misreading of old type, since a speck above a letter makes one.
_UNACCENTED = {
    code: base
    for code in (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))
    if (base := unicodedata.normalize("NFD", chr(code))[0]).isascii()
}
_AS_DIGITS = str.maketrans("IlLi|!OoZzSsB", "1111110022558")
_PLAIN_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "0123456789" * 2)
_NOT_LETTER = re.compile(r"[^a-z]+")


def unaccented(text: str) -> str:
    """Return the text without the accents on its Latin letters. Every offset stays the same."""
    return text.translate(_UNACCENTED)


def with_plain_digits(text: str) -> str:
    """Replace raised and lowered digits with plain ones. OCR sees those where type is out of level."""
    return text.translate(_PLAIN_DIGITS)


def as_digits(text: str) -> str:
    """Replace each character that OCR mistakes for a digit, such as l or O, with that digit."""
    return text.translate(_AS_DIGITS)


def letters_of(text: str) -> str:
    """Return only the text's Latin letters, unaccented and in lower case."""
    return _NOT_LETTER.sub("", unaccented(text).lower())


def count_edits(one: str, other: str) -> int:
    """Return how many characters must be changed, added or removed to turn one string into the other."""
    from rapidfuzz.distance import Levenshtein

    return Levenshtein.distance(one, other)


def starts_like(letters: str, phrase: str, errors: int) -> bool:
    """Return whether `letters` start with `phrase`, but for that many wrong, lost or added letters."""
    lengths = range(len(phrase) - errors, len(phrase) + errors + 1)
    return any(count_edits(letters[:n], phrase) <= errors for n in lengths)
