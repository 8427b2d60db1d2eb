"""Splits text into words with their offsets, and stems them."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

CJK_CHARACTERS = "\u3040-\u30ff\u3400-\u9fff"
"""The character ranges of Chinese and Japanese, in which each character counts as a word."""

_WORD = re.compile(rf"[{CJK_CHARACTERS}]|[^\W_{CJK_CHARACTERS}]+")
_NUMBER_TAIL = re.compile(r"(?<=\d)(?:[.,/:–-](?=\d)|['′’″]+(?!\w))")
_UNIFY_PUNCTUATION = str.maketrans({"′": "'", "’": "'", "″": "''", "–": "-"})
_STOP_WORDS = """a about above after against all along also an and another any are as at be because been
    before being below between both but by can could do does during each either for from further had has have
    having herein how if in into is it its may more most much must near neither no nor not of off on once one
    only onto or other our out over per said same shall should since so some such than that the their them
    then there thereby thereof these they this those through thus to toward towards two under until up upon us
    via was we were what when where whereby wherein whether which while who whose will with within without
    would"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


class Token(NamedTuple):
    """One word of a text, with its offsets."""

    word: str
    """The word in lower case, without accents."""
    start: int
    end: int
    tail: str = ""
    """The mark after a number that changes its meaning: the prime of 10′, or the point of 1.5."""

    @property
    def stem(self) -> str:
        return stem(self.word)


def tokens(text: str) -> list[Token]:
    """Split a text into tokens, which keep each word's offsets."""
    tails = {each.start(): each[0].translate(_UNIFY_PUNCTUATION) for each in _NUMBER_TAIL.finditer(text)}
    return [Token(_fold(each[0]), *each.span(), tails.get(each.end(), "")) for each in _WORD.finditer(text)]


def words(text: str) -> list[str]:
    """Split a text into words, in lower case and without accents."""
    return [_fold(each) for each in _WORD.findall(text)]


def content_stems(text: str) -> set[str]:
    """Return the stems of the text's words, leaving out stop words."""
    return {stem(word) for word in words(text) if word not in STOP_WORDS}


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Return a word's Porter stem, which is what the search index uses."""
    import snowballstemmer  # type: ignore[import-untyped, unused-ignore]

    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer("porter").stemWord(word))


def _fold(word: str) -> str:
    """Return a word in lower case and without accents."""
    if word.isascii():
        return word.lower()
    # Superscript digits are not decomposed: 10⁶ is not 106.
    letters = (
        each if unicodedata.category(each) == "No" else unicodedata.normalize("NFKD", each) for each in word
    )
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", "".join(letters))).casefold()
