"""Tells a figure that was reworded or translated from another figure on the same template."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from domain.documents.content import Line

_NUMERAL = re.compile(r"\d{2,}")
# Chinese and Japanese have no spaces, so two characters stand for a word.
_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\W\d_\u3040-\u9fff]{3,}")
_FEWEST_WORDS = 4
_SAME_WORDS = 0.6
_SAME_NUMERALS = 0.7
_OTHER_LANGUAGE = 0.1


def says_something_else(lines: Sequence[Line], other_lines: Sequence[Line]) -> bool:
    text, other_text = (" ".join(line.text for line in each).casefold() for each in (lines, other_lines))
    words, other_words = set(_WORD.findall(text)), set(_WORD.findall(other_text))
    if min(len(words), len(other_words)) < _FEWEST_WORDS:
        return False
    shared = max(_share_found(words, other_words), _share_found(other_words, words))
    if shared >= _SAME_WORDS:
        return False
    numerals, other_numerals = set(_NUMERAL.findall(text)), set(_NUMERAL.findall(other_text))
    fewest = min(len(numerals), len(other_numerals))
    keeps_numerals = len(numerals & other_numerals) >= _SAME_NUMERALS * fewest
    if _is_latin(words) != _is_latin(other_words):
        return not keeps_numerals
    return not (fewest and keeps_numerals and shared <= _OTHER_LANGUAGE)


def _share_found(words: set[str], among: set[str]) -> float:
    """Allowing for a misread letter."""
    return sum(
        bool(process.extractOne(word, among, scorer=fuzz.ratio, score_cutoff=80)) for word in words
    ) / len(words)


def _is_latin(words: set[str]) -> bool:
    return sum(max(word) < "\u0250" for word in words) > 0.7 * len(words)
