"""Dehyphenation: joins lines, using the document's own vocabulary to decide whether a hyphen stays."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from engines.proofreading.vocabulary import UNKNOWN_COST, english_cost, is_listed

SOFT_HYPHEN = "\xad"

_WORD = re.compile(r"[^\W\d_]+")
_COMPOUND = re.compile(r"\b([^\W\d_]+)[-‐](?=([^\W\d_]+))")
_HYPHENATED_END = re.compile(r"\b([^\W\d_]+)[-‐]$")
_INFLECTION = re.compile(r"(?<=...)(ations?|ing|ed|e?s|ly|e)$")
_DASH_END = re.compile(r"\S[-‐–—]$|[^\W\d_]/$")
# The word after a suspended hyphen, as in "spring- and lever-driven".
_AFTER_SUSPENDED_HYPHEN = re.compile(r"(and|or|and/or|to|und|oder) ")
_UNSPACED_SCRIPT = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
# Endings that are not words, so a hyphen before one only breaks a word.
_SUFFIX = re.compile(
    r"[bdglmnprt]?ings?|[dt]ed|[aist]?[st]ions?|ments?|ness|ly|[ai]?bl[ey]|i?t(y|ies)|[ae]nces?|tives?|tures?"
    r"|i?cal(ly)?|[iu]?ous(ly)?|ers?|est|tors?|ages?|ized?|ful|ists?|ics?|ent"
)
# Words and prefixes that are far more often part of a longer word than half of a hyphenated compound.
_WORD_PART = re.compile(
    r"there|where|here|with|more|out|over|under|less|the|for|fore|can|not|some|thing|ever|after|wise|ward|ships?"
    r"|pro|con|com|per|pre|dis|des|sub|mis|app?|inter|intra|trans|micro|macro|multi|semi|poly|mono|photo|electro"
    r"|thermo|hydro|super|ultra|counter|auto|non|sec|min|max|fig|sig|ref|int|gen|par|ate|ally"
)
_COMPOUND_HEAD = re.compile(
    r"self|cross|well|high|low|half|quasi|single|double|dual|two|three|four|five|six|one|long|short|full|real"
    r"|above|first|second|third|left|right|heat|user|open|closed|fine|wide|thin|solid|constant"
)
_COMPOUND_TAIL = re.compile(
    r"based|loaded|shaped|type|free|like|driven|mounted|operated|actuated|controlled|readable|specific|related"
    r"|containing|resistant|dependent|dimensional|sectional|known|mentioned|described|defined|level|speed|sized"
    r"|purpose|state|facing|coated|induced|mediated|linked|binding|limiting|transitory|implemented|executable"
)
# Some writers put a hyphen after these, and some never do.
_PREFIXES = {"non", "anti", "semi", "post"}
# Rarer words are too often the syllables of a chemical's name.
_MAX_COMPOUND_PART_COST = 13
# A patent's number that is broken after its second comma.
_BROKEN_NUMBER = re.compile(r"(?<![\d,])\d{1,2},\d{3},\n\d{3}(?!\d|,\d)")
_LINKING_WORD = re.compile(r"to|of|by|in|on|and|the|a|per")


def space_between(before: str, after: str) -> str:
    """Return the separator between two lines: a space, or nothing if both sides are Chinese or Japanese."""
    return "" if _UNSPACED_SCRIPT.match(before[-1:]) and _UNSPACED_SCRIPT.match(after) else " "


class _HyphenBreak(NamedTuple):
    """A hyphen at the end of a line. `head` and `tail` are the letters before and after it, in lower case."""

    head: str
    tail: str
    changes_case: bool
    """Whether the case changes at the hyphen, as in "DNA-bound" or "anti-Stokes"."""
    in_phrase: bool
    """Whether `head` or `tail` is the middle word of a hyphenated phrase, as "to" is in "line-to-line"."""


class Dehyphenator:
    """A joiner of one document's lines, which decides whether to drop a hyphen at the end of a line.

    It goes mainly by how the document spells the same word elsewhere.
    """

    def __init__(self, lines: Sequence[str]) -> None:
        self._words: Counter[str] = Counter()
        self._compounds: Counter[tuple[str, str]] = Counter()
        for line in lines:
            lower = line.lower()
            self._words.update(_WORD.findall(lower))
            if "-" in lower or "‐" in lower:
                self._compounds.update((head, _stem(tail)) for head, tail in _COMPOUND.findall(lower))
        breaks = [found for pair in pairwise(lines) if (found := _find_break(*pair))]
        self._words.subtract(half for found in breaks for half in (found.head, found.tail))
        self._stems = {_stem(word) for word, count in self._words.items() if count > 0}
        self._hyphenated_prefixes = {head for head, _ in self._compounds if head in _PREFIXES}
        # Most word processors never break a word, and then every hyphen is the author's.
        self._breaks_words = any(self._certainly_breaks_word(found) for found in breaks)

    def join(self, line: str, following: str) -> tuple[str, str]:
        """Return the text to keep from `line`, and the separator to put before the `following` line.

        A final hyphen is dropped if it only breaks a word. The separator is a space or "".
        """
        if line.endswith(SOFT_HYPHEN):
            return line[:-1], ""
        if (found := _find_break(line, following)) and self._is_one_word(found, following):
            return line[:-1], ""
        if line[-1] == "," and _BROKEN_NUMBER.search(f"{line[-9:]}\n{following[:5]}"):
            return line, ""
        if line.endswith(" --"):
            return line, " "
        if _DASH_END.search(line[-2:]):
            return line, " " if line[-1] in "-‐" and _AFTER_SUSPENDED_HYPHEN.match(following) else ""
        # Within Chinese or Japanese, a line may also break beside a numeral or a Latin letter.
        return line, "" if _is_unspaced(line[-1], following[0]) else " "

    def _certainly_breaks_word(self, found: _HyphenBreak) -> bool:
        """Return whether a line-end hyphen certainly divides a single word, as in "rotat-" and "ing".

        One such hyphen shows that the document was typeset with hyphenation.
        """
        head, tail = found.head, found.tail
        if self._compounds[head, _stem(tail)] or found.changes_case or len(head) < 2:
            return False
        if self._words[head + tail] > 0 or _SUFFIX.fullmatch(tail):
            return True
        return is_listed(head + tail) and not is_listed(tail)

    def _is_one_word(self, found: _HyphenBreak, following: str) -> bool:
        """Return whether the letters on each side of a line-end hyphen form one word, with no hyphen."""
        head, tail = found.head, found.tail
        unhyphenated, hyphenated = self._words[head + tail], self._compounds[head, _stem(tail)]
        if found.changes_case:
            # Only OCR puts a capital in the middle of a word.
            return unhyphenated > 0 and not hyphenated and len(head + tail) > 5
        if unhyphenated > 0 or hyphenated:
            return unhyphenated >= hyphenated
        if len(head) < 2 or found.in_phrase:
            return False
        is_suffix = _SUFFIX.fullmatch(tail) and self._breaks_words and not _are_two_words(head, tail)
        if _stem(head + tail) in self._stems or is_suffix or (is_listed(head + tail) and not is_listed(tail)):
            return True
        is_suspended = (
            _AFTER_SUSPENDED_HYPHEN.match(following)
            and not _WORD_PART.fullmatch(head)
            and self._is_word(head)
        )
        return self._breaks_words and not is_suspended and tail != "and" and not self._is_compound(head, tail)

    def _is_compound(self, head: str, tail: str) -> bool:
        """Guess whether `head` and `tail` form a hyphenated compound, such as "spring-loaded".

        This is the fallback for a pair that the document has nowhere else, with or without a hyphen.
        """
        if head in self._hyphenated_prefixes and len(tail) > 3:
            return True
        if (
            is_listed(head + tail)
            or _WORD_PART.fullmatch(head)
            or _WORD_PART.fullmatch(tail)
            or len(tail) < 3
        ):
            return False
        if _COMPOUND_TAIL.fullmatch(tail):
            return len(head) > 3 or self._is_word(head)
        if _COMPOUND_HEAD.fullmatch(head):
            return len(tail) > 3 or self._is_word(tail)
        if english_cost(head + tail) < UNKNOWN_COST:
            return False
        is_participle = len(head) > 4 and len(tail) > 5 and tail.endswith("ed")
        return _are_two_words(head, tail) or (self._is_word(head) and (is_participle or self._is_word(tail)))

    def _is_word(self, letters: str) -> bool:
        """Return whether the document uses the letters, or an inflection of them, as a word."""
        if len(letters) < 3:
            return False
        return self._words[letters] > 0 or (len(letters) > 4 and _stem(letters) in self._stems)


def _are_two_words(head: str, tail: str) -> bool:
    """Return whether both parts are common English words, and do not make one together."""
    is_common = (len(part) > 3 and english_cost(part) < _MAX_COMPOUND_PART_COST for part in (head, tail))
    return all(is_common) and english_cost(head + tail) == UNKNOWN_COST


def _stem(word: str) -> str:
    """Return the word without a common inflection, such as "-ing" or "-s"."""
    return _INFLECTION.sub("", word)


def _is_unspaced(last: str, first: str) -> bool:
    """Return whether either character is Chinese or Japanese."""
    return bool(_UNSPACED_SCRIPT.match(last) or _UNSPACED_SCRIPT.match(first))


def _find_break(line: str, following: str) -> _HyphenBreak | None:
    """Return the hyphen that ends `line`, or None unless letters precede it and start `following`."""
    if line[-1] not in "-‐":
        return None
    head, tail = _HYPHENATED_END.search(line), _WORD.match(following)
    if not head or not tail or _is_unspaced(head[1][-1], tail[0][0]):
        return None
    is_abbreviation = head[1].isupper() and tail[0].islower()
    changes_case = is_abbreviation or (tail[0][0].isupper() and not head[1].isupper())
    in_phrase = (line[: head.start()].endswith("-") and _LINKING_WORD.fullmatch(head[1])) or (
        following[tail.end() :].startswith("-") and _LINKING_WORD.fullmatch(tail[0])
    )
    return _HyphenBreak(head[1].lower(), tail[0].lower(), changes_case, bool(in_phrase))
