"""Finds the noun phrase that names a part, just before or just after its reference sign."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from domain.text.words import CJK_CHARACTERS, STOP_WORDS

_WORD = r"(?:\d+-|\d(?=D\b))?[A-Za-zÀ-ÿ][A-Za-zÀ-ÿ\d/'’-]*"
_MAX_WORDS_READ = 8
MAX_NAME_WORDS = 5
_WORDS_BEFORE = re.compile(
    rf"(?<![\w-])(?P<words>(?:[“\"]?{_WORD}[”\"]?\s+){{0,{_MAX_WORDS_READ}}}[“\"]?{_WORD})[”\"]?"
    r"(?: ?\([“\"]?(?P<aside>[^()]{1,40}?)[”\"]?\))?\Z"
)
_WORDS_AFTER = re.compile(rf"(?:{_WORD}\s+){{0,{_MAX_WORDS_READ}}}{_WORD}")
_ACRONYM = re.compile(r"[A-Z][A-Z\d/-]{1,7}s?")
_UNSPACED_NAME = re.compile(
    rf"(?:(?![该的与和及或在为将于由过对从至是把以括述記包有行た-んあ-そ])[{CJK_CHARACTERS}]){{2,8}}\Z"
)
_NOT_AN_UNSPACED_PART = ("图", "図", "文献", "要求", "請求項", "表")
_NOT_A_PART = re.compile(
    r"figs?|figures?|claims?|nos?|numbers?|examples?|equations?|eq|formulae?|pp|vol|cols?|chapters?|"
    r"paragraphs?|equals?|plus|minus|times|patents?|embodiments?|conditions?|expressions?|"
    r"january|february|march|april|june|july|august|september|october|november|december|"
    r"jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|numerals?|letters?|usc|ser|id|seq|"
    r"just|total|version|figur|anspruch|revendication"
)
# "A rotary table 32" is a part, and "in Table 2" is not.
_PART_OR_TEXT_DIVISION = re.compile(r"(?i:tables?|sections?|pages?|values?|characters?)")
_DETERMINER_WORDS = """a an the said this these those each every its their another one two three four five six
    both der die das dem den des ein eine einem einen einer eines le la les un une du"""
_DETERMINERS = frozenset(_DETERMINER_WORDS.split())
_INDEFINITE = ("a", "an")
_OTHER_BOUNDARIES = """includes include including comprises comprise comprising contains containing uses using
    used show shows showing shown illustrates illustrating provide provides providing receives sends causes
    causing connects allows allowing enables enabling permits applies called namely like corresponding
    respective associated aforementioned aforesaid least however therefore whereas although unless hence next
    finally now here following several various different and/or i we thru across around beneath behind beyond
    inside throughout say almost becomes thereon therein thereto therefrom therewith und oder mit von zu im am
    ist sind auf et ou de est sont dans par sur designate designates denote denotes represent represents"""
_BOUNDARIES = STOP_WORDS | _DETERMINERS | frozenset(_OTHER_BOUNDARIES.split())
_ALSO_IN_NAMES = frozenset(("can", "inside", "die", "AND", "OR", "NOR", "NOT", "ON", "OFF", "IF", "AM"))
"""The boundary words that belong to the name if an article comes just before: "a can", "an OR gate"."""
_AUXILIARIES = frozenset(("is", "are", "be", "was", "were", "been", "being"))
# These end a phrase, but some names have one inside: read only memory, digital to analog converter.
_PARTICLES = frozenset(("only", "up", "off", "out"))
_CONNECTIVES = _PARTICLES | {"to", "and", "of", "or", "on", "in", "over"}
_QUANTIFIER = re.compile(r"plurality|pairs?|number|series|sets?|group|row|couple|multiplicity")
_FILLER = re.compile(r"(?i:above-\w+|suitable|appropriate|example|exemplary|illustrative|similar|usual)")
_PRESENT_TENSE = re.compile(r"[a-z]{2}[^sucia'’]s$")
_VERB_OR_ADVERB = re.compile(rf"{_PRESENT_TENSE.pattern}|ly$")
_ADVERB_ENDINGS = ("ally", "ably", "ibly", "ely", "tly", "sly", "dly", "rly", "gly", "ily", "hly", "nly")


class Phrase(NamedTuple):
    """A noun phrase that may name a part. Its offsets are in the text that it was found in."""

    name: str
    start: int
    end: int
    has_determiner: bool = False
    """Whether an article or the like opens it. Without one, its start is uncertain."""
    is_new: bool = False
    """Whether "a" or "an" opens it, as where a part is introduced."""
    is_doubtful: bool = False
    """Whether its last word may be a participle or an adverb, and not a noun."""
    longer: str = ""
    """The phrase with the words before a connective, if the name may run through that: "source of power"."""
    acronym: str = ""


def phrase_before(before: str, vocabulary: Collection[str]) -> Phrase | None:
    """Return the noun phrase at the end of `before`, or None if it names no part, as "claim" does not.

    `vocabulary` holds the words of the whole text, in lower case.
    """
    if unspaced := _UNSPACED_NAME.search(before):
        return None if unspaced[0].endswith(_NOT_AN_UNSPACED_PART) else Phrase(unspaced[0], *unspaced.span())
    if (found := _WORDS_BEFORE.search(before)) is None:
        return None
    matches = list(re.compile(r"[^\s“”\"]+").finditer(before, *found.span("words")))
    words = [each[0] for each in matches]
    first, determiner = _phrase_start(words, len(words), vocabulary)
    if first == len(words) or not _may_be_a_part(words[first:], determiner):
        return None
    is_doubtful = _may_be_inflected(words[-1]) and not (determiner and first == len(words) - 1)
    if is_doubtful and (_is_inflected(words[-1], vocabulary) or _AUXILIARIES.intersection(words[-2:-1])):
        return None
    if not determiner:
        # Nothing marks the start, so any word that may be a verb is left out: "the pins 2 hold rollers 4".
        follows_sign = first == 0 and len(words) > 1 and re.search(r"\d\)? \Z", before[: found.start()])
        verbs = (at + 1 for at in range(first, len(words) - 1) if _PRESENT_TENSE.search(words[at]))
        first = max(verbs, default=1 if follows_sign else first)
    longer, is_introduced = "", False
    if first >= 2 and words[first - 1] in _CONNECTIVES and not _QUANTIFIER.fullmatch(words[first - 2]):
        outer, opener = _phrase_start(words, first - 1, vocabulary)
        is_particle = words[first - 1] in _PARTICLES and not re.search("(?:s|ed|ing)$", words[first - 2])
        if outer < first - 1 and is_particle and (opener or words[first - 1] == "only"):
            first, determiner = outer, opener
        elif opener and first - 1 > outer >= len(words) - MAX_NAME_WORDS:
            is_one_name = outer == first - 2 or words[first - 1] in ("of", "or")
            longer = as_name(words[outer:]) if is_one_name else ""
            determiner = opener if words[first - 1] == "or" else ""
            is_introduced = opener in _INDEFINITE
    while first < len(words) - 1 and _FILLER.fullmatch(words[first]):
        first += 1
    first = max(first, len(words) - MAX_NAME_WORDS)
    acronym = found["aside"] if _ACRONYM.fullmatch(found["aside"] or "") else ""
    name = as_name(words[first:])
    is_new = is_introduced or determiner in _INDEFINITE
    span = matches[first].start(), matches[-1].end()
    return Phrase(name, *span, bool(determiner), is_new, is_doubtful, longer, acronym)


def phrase_after(after: str, vocabulary: Collection[str]) -> Phrase | None:
    """Return the noun phrase at the start of `after`, or None if those words name no part."""
    if (found := _WORDS_AFTER.match(after)) is None:
        return None
    matches = list(re.finditer(r"\S+", found[0]))
    words = [each[0].lower() for each in matches]
    first = next((at for at, word in enumerate(words) if word not in _DETERMINERS), len(words))
    determiner = words[0] if first else ""
    if words[first + 1 : first + 2] == ["of"] and _QUANTIFIER.fullmatch(words[first]):
        first += 2
    end = first
    while end < len(words) and words[end] not in _BOUNDARIES:
        end += 1
    # A participle may follow the noun: "a lever pivoted to the frame", "a shaft carrying a gear".
    while first + 1 < end < len(words) and (
        words[end - 1].endswith(("ed", "ble"))
        or (words[end - 1].endswith("ing") and words[end] in _DETERMINERS)
        or (words[end - 1].endswith("ly") and _is_inflected(words[end - 1], vocabulary))
    ):
        end -= 1
    if not 0 < end - first <= MAX_NAME_WORDS or not _may_be_a_part(words[first:end], determiner):
        return None
    if end - first == 1 and not determiner and _may_be_inflected(words[first]):
        return None
    name = as_name([each[0] for each in matches[first:end]])
    return Phrase(
        name, matches[first].start(), matches[end - 1].end(), bool(determiner), determiner in _INDEFINITE
    )


def _phrase_start(words: Sequence[str], end: int, vocabulary: Collection[str]) -> tuple[int, str]:
    """Return the index at which the noun phrase that ends before `words[end]` starts, and its determiner."""
    for at in reversed(range(end)):
        word = words[at].lower()
        follows_determiner = at > 0 and words[at - 1].lower() in _DETERMINERS
        if word in _BOUNDARIES and not (follows_determiner and words[at] in _ALSO_IN_NAMES):
            return at + 1, word if word in _DETERMINERS else ""
        # A verb or an adverb ends it too, unless an article comes just before: "the sales terminal".
        may_be_verb = at < end - 1 and not follows_determiner and _VERB_OR_ADVERB.search(words[at])
        if may_be_verb and _is_inflected(word, vocabulary):
            return at + 1, ""
    return 0, ""


def _may_be_a_part(words: Sequence[str], determiner: str) -> bool:
    # A name may end in a symbol, as "delta X" does.
    noun = words[-2] if len(words) > 1 and len(words[-1]) == 1 and words[-1].isupper() else words[-1]
    if _PART_OR_TEXT_DIVISION.fullmatch(noun):
        return noun.islower() and (bool(determiner) or len(words) > 1)
    return len(noun) > 1 and not _NOT_A_PART.fullmatch(noun.lower())


def _may_be_inflected(word: str) -> bool:
    return bool(re.search(r"[a-z]{2}(?:[^e]ed|ly)$", word))


def _is_inflected(word: str, vocabulary: Collection[str]) -> bool:
    """Return whether a word is an inflected form or an adverb, judging by the other words of the text.

    "Rotated" is one if the text has "rotate" or "rotating". "Flatbed" and "anomaly" have no such kin.
    """
    word = word.lower()
    if word.endswith("ly"):
        return len(word) > 5 and (word.endswith(_ADVERB_ENDINGS) or word[:-2] in vocabulary)
    root = re.sub("(?:ed|ing|e?s)$", "", word)
    kin = {root + ending for ending in ("", "e", "s", "es", "ed", "ing", "ion")} - {word}
    return root != word and len(root) > 2 and any(each in vocabulary for each in kin)


def as_name(words: Sequence[str]) -> str:
    """Join words, in lower case except for acronyms."""
    return " ".join(word.lower() if re.fullmatch("[A-ZÀ-Þ][^A-Z/]+", word) else word for word in words)
