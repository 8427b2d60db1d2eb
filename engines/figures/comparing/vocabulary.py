"""Comparison of what OCR reads in two pictures, at one place or as a whole, allowing for its errors."""

import re
import unicodedata
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from domain.documents.content import Line
from engines.ocr import Reading

MIN_FAIR_CONFIDENCE = 0.8
_LOOKALIKES = str.maketrans("OoIl|/’′‘`−–—,ー", "001111''''---.一")
"""A translation table that gives one form to characters that OCR confuses, such as "O", "o" and "0"."""
_NOISE_PUNCTUATION = re.compile(r"[^\w'+<>=.-]|_|[.-](?!\d)|^'")
"""Punctuation that dust can imitate, including a point or a dash that no digit follows."""
_ACCENT = re.compile("[\u0300-\u0333]")  # The range stops before the overlays that turn = into ≠.
_SIGN = re.compile(r"(?<=\d)\.(?=\d)|(?<=\w)'|-(?=\d)")
"""A decimal point, a prime or a minus sign."""
_NUMERAL = re.compile(r"\d{2,}")
# Chinese and Japanese have no spaces, so two characters stand for a word.
_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\W\d_\u3040-\u9fff]{3,}")
_MIN_WORDS = 4
_MIN_SHARE_OF_SAME_WORDS = 0.6
_MIN_SHARE_OF_SAME_NUMERALS = 0.7
_MAX_SHARE_OF_SAME_WORDS_IN_TRANSLATION = 0.1
_MIN_WORD_MATCH_PERCENT = 80
_MIN_LATIN_SHARE = 0.7


def has_different_words(lines: Sequence[Line], other_lines: Sequence[Line]) -> bool:
    """Return whether two pictures have mostly different words, and are not translations of each other.

    A translation keeps the reference numerals, and either is in another script or shares almost no words.
    Return False if either picture has too few words to judge.
    """
    text, other_text = (" ".join(line.text for line in each).casefold() for each in (lines, other_lines))
    words, other_words = set(_WORD.findall(text)), set(_WORD.findall(other_text))
    if min(len(words), len(other_words)) < _MIN_WORDS:
        return False
    shared = max(_share_found(words, other_words), _share_found(other_words, words))
    if shared >= _MIN_SHARE_OF_SAME_WORDS:
        return False
    numerals, other_numerals = set(_NUMERAL.findall(text)), set(_NUMERAL.findall(other_text))
    numeral_count = min(len(numerals), len(other_numerals))
    keeps_numerals = len(numerals & other_numerals) >= _MIN_SHARE_OF_SAME_NUMERALS * numeral_count
    if _is_latin(words) != _is_latin(other_words):
        return not keeps_numerals
    return not (numeral_count and keeps_numerals and shared <= _MAX_SHARE_OF_SAME_WORDS_IN_TRANSLATION)


def _share_found(words: set[str], among: set[str]) -> float:
    """Return the share of `words` that occur in `among`, allowing for a misread letter."""
    return sum(
        bool(process.extractOne(word, among, scorer=fuzz.ratio, score_cutoff=_MIN_WORD_MATCH_PERCENT))
        for word in words
    ) / len(words)


def _is_latin(words: set[str]) -> bool:
    """Return whether most of the words are in the Latin script."""
    return sum(max(word) < "\u0250" for word in words) > _MIN_LATIN_SHARE * len(words)


def agree(reading: Reading, other: Reading) -> bool:
    """Return whether two readings are the same once normalised."""
    return normalise(reading.text) == normalise(other.text)


def differ_only_at_end(reading: Reading, other: Reading, punctuation_only: bool) -> bool:
    """Return whether the readings differ only by one extra character at an end.

    That is an OCR error, since a real character would have shown as unmatched ink. With `punctuation_only`,
    the extra character must not be a letter or a digit.
    """
    short, long = sorted((normalise(reading.text), normalise(other.text)), key=len)
    ends = (long[0], long[1:]), (long[-1], long[:-1])
    return len(short) > 1 and any(
        rest == short and not (punctuation_only and end.isalnum()) for end, rest in ends
    )


def differ_in_signs(reading: Reading, other: Reading) -> bool:
    """Return whether two readings differ in their decimal points, primes or minus signs."""
    return _signs(reading) != _signs(other)


def normalise(text: str) -> str:
    """Return the text in a form that ignores what OCR often gets wrong.

    That is case, spaces, accents, lookalike characters and stray punctuation.
    """
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return _NOISE_PUNCTUATION.sub("", plain.replace(" ", "").translate(_LOOKALIKES)).casefold()


def _signs(reading: Reading) -> list[str]:
    """Return the decimal points, primes and minus signs in a reading, or none if the reading is doubtful."""
    return _SIGN.findall(normalise(reading.text)) if reading.confidence >= MIN_FAIR_CONFIDENCE else []
