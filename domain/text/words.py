"""Words and their stems, with their places in a text."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
"""Chinese and Japanese, where each character counts as a word."""

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_TAIL = re.compile(r"(?<=\d)(?:[.,/:–-](?=\d)|['′’″]+(?!\w))")
_ONE_SHAPE = str.maketrans({"′": "'", "’": "'", "″": "''", "–": "-"})
_EMPTY_WORDS = """a about above after against all along also an and another any are as at be because been
    before being below between both but by can could do does during each either for from further had has have
    having herein how if in into is it its may more most much must near neither no nor not of off on once one
    only onto or other our out over per said same shall should since so some such than that the their them
    then there thereby thereof these they this those through thus to toward towards two under until up upon us
    via was we were what when where whereby wherein whether which while who whose will with within without
    would"""
EMPTY_WORDS = frozenset(_EMPTY_WORDS.split())


class Token(NamedTuple):
    word: str
    """In lower case, and without accents."""
    start: int
    end: int
    tail: str = ""
    """What makes a number another: a prime, or the sign that joins it to more digits."""

    @property
    def stem(self) -> str:
        return stem(self.word)


def tokens(text: str) -> list[Token]:
    tails = {each.start(): each[0].translate(_ONE_SHAPE) for each in _TAIL.finditer(text)}
    return [Token(_plain(each[0]), *each.span(), tails.get(each.end(), "")) for each in _WORD.finditer(text)]


def words(text: str) -> list[str]:
    return [_plain(each) for each in _WORD.findall(text)]


def content_stems(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in EMPTY_WORDS}


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Porter's, as in the index. A stemmer keeps state, so threads cannot share one."""
    import snowballstemmer  # type: ignore[import-untyped, unused-ignore]

    return str(snowballstemmer.stemmer("porter").stemWord(word))


def _plain(word: str) -> str:
    if word.isascii():
        return word.lower()
    # An exponent stays one: 10⁶ is not 106.
    letters = (
        each if unicodedata.category(each) == "No" else unicodedata.normalize("NFKD", each) for each in word
    )
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", "".join(letters))).casefold()
