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
_DETERMINERS = frozenset(
    """a an the said this these those each every its their another one two three four five six both
    der die das dem den des ein eine einem einen einer eines le la les un une du""".split()
)
_INDEFINITE = ("a", "an")
_OTHER_BOUNDARIES = """includes include including comprises comprise comprising contains containing uses using used
    show shows showing shown illustrates illustrating provide provides providing receives sends causes causing
    connects allows allowing enables enabling permits applies called namely like corresponding respective
    associated aforementioned aforesaid least however therefore whereas although unless hence next finally now
    here following several various different and/or i we thru across around beneath behind beyond inside
    throughout say almost becomes und oder mit von zu im am ist sind auf et ou de est sont dans par sur"""
_BOUNDARIES = STOP_WORDS | _DETERMINERS | frozenset(_OTHER_BOUNDARIES.split())
# These end a phrase, but some names have one inside: read only memory, digital to analog converter.
_PARTICLES = frozenset(("only", "up", "off", "out"))
_CONNECTIVES = _PARTICLES | {"to", "and", "of", "or", "on", "in", "over"}
_QUANTIFIERS = frozenset("plurality pair pairs number series set sets group row couple multiplicity".split())
_FILLER = re.compile(r"(?i:above-\w+|suitable|appropriate|example|exemplary|illustrative|similar|usual)")
_PRESENT_TENSE = re.compile(r"[a-z]{2}[^suci'’]s$")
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
    """Return the noun phrase at the end of `before`, or None if those words name no part, as "claim" does not.

    `vocabulary` holds the words of the whole text, in lower case.
    """
    if unspaced := _UNSPACED_NAME.search(before):
        return None if unspaced[0].endswith(_NOT_AN_UNSPACED_PART) else Phrase(unspaced[0], *unspaced.span())
    if (found := _WORDS_BEFORE.search(before)) is None:
        return None
    matches = list(re.compile(r"[^\s“”\"]+").finditer(before, *found.span("words")))
    words = [each[0] for each in matches]
    first, determiner = _phrase_start(words, len(words), vocabulary)
    if first == len(words) or not _may_be_a_part(words[-1], determiner):
        return None
    is_doubtful = _may_be_inflected(words[-1]) and not (determiner and first == len(words) - 1)
    if is_doubtful and _is_inflected(words[-1], vocabulary):
        return None
    longer, is_introduced = "", False
    if first >= 2 and words[first - 1] in _CONNECTIVES and words[first - 2] not in _QUANTIFIERS:
        outer, opener = _phrase_start(words, first - 1, vocabulary)
        is_particle = words[first - 1] in _PARTICLES and not re.search("(?:s|ed|ing)$", words[first - 2])
        if outer < first - 1 and is_particle and (opener or words[first - 1] == "only"):
            first, determiner = outer, opener
        elif opener and first - 1 > outer >= len(words) - MAX_NAME_WORDS:
            is_one_name = outer == first - 2 or words[first - 1] in ("of", "or")
            longer = _as_name(words[outer:]) if is_one_name else ""
            determiner = opener if words[first - 1] == "or" else ""
            is_introduced = opener in _INDEFINITE
    while first < len(words) - 1 and _FILLER.fullmatch(words[first]):
        first += 1
    first = max(first, len(words) - MAX_NAME_WORDS)
    acronym = found["aside"] if _ACRONYM.fullmatch(found["aside"] or "") else ""
    name = _as_name(words[first:])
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
    if words[first + 1 : first + 2] == ["of"] and words[first] in _QUANTIFIERS:
        first += 2
    end = first
    while end < len(words) and words[end] not in _BOUNDARIES:
        end += 1
    # What follows the noun is often a participle: "a lever pivoted to the frame".
    while end > first + 1 and re.search(r"(?:ed|ing|ly|ble|ent)$", words[end - 1]):
        is_last = end == len(words)
        if is_last or not (
            _is_inflected(words[end - 1], vocabulary) or words[end - 1].endswith(("ed", "ble"))
        ):
            break
        end -= 1
    if not 0 < end - first <= MAX_NAME_WORDS or not _may_be_a_part(words[end - 1], determiner):
        return None
    if end - first == 1 and not determiner and _may_be_inflected(words[first]):
        return None
    name = _as_name([each[0] for each in matches[first:end]])
    return Phrase(
        name, matches[first].start(), matches[end - 1].end(), bool(determiner), determiner in _INDEFINITE
    )


def _phrase_start(words: Sequence[str], end: int, vocabulary: Collection[str]) -> tuple[int, str]:
    """Return the index at which the noun phrase that ends before `words[end]` starts, and its determiner."""
    for at in reversed(range(end)):
        word = words[at].lower()
        if word in _BOUNDARIES:
            return at + 1, word if word in _DETERMINERS else ""
        # A verb or an adverb ends it too, unless an article comes just before: "the sales terminal".
        follows_determiner = at > 0 and words[at - 1].lower() in _DETERMINERS
        is_verb = (_PRESENT_TENSE.search(words[at]) or word.endswith("ly")) and _is_inflected(
            word, vocabulary
        )
        if at < end - 1 and is_verb and not follows_determiner:
            return at + 1, ""
    return 0, ""


def _may_be_a_part(noun: str, determiner: str) -> bool:
    if _PART_OR_TEXT_DIVISION.fullmatch(noun):
        return bool(determiner) and noun.islower()
    return len(noun) > 1 and not _NOT_A_PART.fullmatch(noun.lower())


def _may_be_inflected(word: str) -> bool:
    return bool(re.search(r"[a-z]{2}(?:[^e]ed|ly)$", word))


def _is_inflected(word: str, vocabulary: Collection[str]) -> bool:
    """Return whether a word is an inflected form or an adverb, judging by the other words of the text.

    "Rotated" is one if the text has "rotate" or "rotating". "Flatbed" and "anomaly" have no such kin.
    """
    word = word.lower()
    if word.endswith("ly"):
        return (word.endswith(_ADVERB_ENDINGS) and len(word) > 5) or (
            len(word) > 5 and word[:-2] in vocabulary
        )
    root = re.sub("(?:ed|ing|e?s)$", "", word)
    kin = {root + ending for ending in ("", "e", "s", "es", "ed", "ing", "ion")} - {word}
    return root != word and len(root) > 2 and any(each in vocabulary for each in kin)


def _as_name(words: Sequence[str]) -> str:
    """Join words, in lower case except for acronyms."""
    return " ".join(word.lower() if re.fullmatch("[A-ZÀ-Þ][^A-Z/]+", word) else word for word in words)
