"""Comparison of the words in two pictures, to tell a revised or translated figure from a different one."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from domain.documents.content import Line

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
