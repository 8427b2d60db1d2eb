"""Finds the parts that a text names with a reference numeral or letter, as in "the valve 104".

`signs` has the forms of those numerals and letters, `mentions` finds them in the text, and `phrases` finds
the name beside each. `find_parts` weighs all the mentions of a sign to choose its part's name.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from domain.patents.parts.mentions import Mention, find_mentions
from domain.patents.parts.phrases import MAX_NAME_WORDS
from domain.patents.parts.signs import NUMERAL, is_letter, numeral_key, parent_numeral
from domain.text.spans import Span
from domain.text.words import stem

__all__ = [
    "NUMERAL",
    "NamedPart",
    "find_parts",
    "head_noun_stem",
    "is_letter",
    "numeral_key",
    "parent_numeral",
]

_MIN_NUMERAL_WEIGHT = 0.3
_MIN_CHARACTER_WEIGHT = 0.7
"""The least weight for a sign of one character, since many other things in a text are one too."""
_MIN_DIGITS_IN_USE = 3
"""With this many single digits that surely are parts, the drafter numbers from 1, and others need no more."""
_PLACE_ON_A_PART = re.compile(
    r"(?:.* )?(?:back|front|rear|top|bottom|side|end|edge|face|surface|cent(?:er|re)|"
    r"portion|part|input|output)s? of "
)
_INTRODUCTION_BONUS = 0.5
_MIN_USUAL_SHARE = 0.25
"""The share of a part's mentions that must have a fuller name, if no article shows where that name starts."""


@dataclass(frozen=True, slots=True)
class NamedPart:
    """A numbered part of the invention, with its name and the places where the text mentions it."""

    name: str
    mentions: tuple[Span, ...]
    """The span of each mention, which covers the name and the numeral."""


def head_noun_stem(name: str) -> str:
    """Return the stem of the noun that a part's name turns on: its last word before any "of" or acronym."""
    return stem(re.split(r" of | \(", name)[0].rpartition(" ")[2].rpartition("-")[2].lower())


def find_parts(text: str, spans: Sequence[Span]) -> dict[str, NamedPart]:
    """Return the parts that these spans of the text name, keyed by `numeral_key`."""
    vocabulary = frozenset(re.findall(r"[a-z]+", text.lower()))
    mentions = defaultdict(list)
    for span in spans:
        for mention in find_mentions(text, span, vocabulary):
            mentions[mention.key].append(mention)
    _merge_misread(mentions)
    weighed = {key: _weigh(sorted(found, key=lambda each: each.span)) for key, found in mentions.items()}
    sure_digits = sum(key in weighed and weighed[key][1] >= _MIN_CHARACTER_WEIGHT for key in "123456789")

    def is_part(key: str, weight: float) -> bool:
        if key.isalpha():
            return weight >= _MIN_CHARACTER_WEIGHT and any(
                each.phrase.has_determiner for each in mentions[key]
            )
        is_unusual = len(key) == 1 and sure_digits < _MIN_DIGITS_IN_USE
        return weight >= (_MIN_CHARACTER_WEIGHT if is_unusual else _MIN_NUMERAL_WEIGHT)

    return {key: part for key, (part, weight) in weighed.items() if is_part(key, weight)}


def _merge_misread(mentions: dict[str, list[Mention]]) -> None:
    """Move the mentions of a sign such as 3I or 3O to 31 or 30, unless that number has other suffixes too."""
    suffixes = Counter(key[:-1] for key in mentions if key[-1].isalpha())
    for key in list(mentions):
        if (found := re.fullmatch(r"(\d+)([ILO])('*)", key)) and suffixes[found[1]] <= (not found[3]):
            number = f"{found[1]}{int(found[2] != 'O')}{found[3]}"
            mentions[number] = [*mentions.get(number, ()), *mentions.pop(key)]


def _weigh(mentions: Sequence[Mention]) -> tuple[NamedPart, float]:
    """Build a part from the mentions of a sign that agree on its noun. Return it with their weight."""
    votes: defaultdict[str, float] = defaultdict(float)
    for mention in mentions:
        votes[head_noun_stem(mention.phrase.name)] += mention.weight
    if mentions[0].phrase.is_new:
        votes[head_noun_stem(mentions[0].phrase.name)] += _INTRODUCTION_BONUS * mentions[0].weight
    head = max(votes, key=lambda each: votes[each])
    agreeing = [
        each
        for each in mentions
        if head in (head_noun_stem(each.phrase.name), stem(each.phrase.acronym.lower()))
        or head in map(head_noun_stem, re.split(" or ", each.phrase.longer))
    ]
    spans = tuple(dict.fromkeys(each.span for each in agreeing))
    return NamedPart(_full_name(agreeing, head), spans), votes[head]


def _full_name(mentions: Sequence[Mention], head: str) -> str:
    """Return the name that says most of a part, among those that its mentions bear out.

    A part is often introduced as "control valve" and then called "valve".
    """
    phrases = [each.phrase for each in mentions]
    if spelt_out := next((each for each in phrases if each.acronym), None):
        return f"{' '.join(spelt_out.name.split()[1 - MAX_NAME_WORDS :])} ({spelt_out.acronym})"
    counts, longer = Counter(each.name for each in phrases), Counter(each.longer for each in phrases)
    for phrase in (each for each in phrases if each.longer):
        # "A source of power 5" names the source if the text has "the source 5", or never "the power 5".
        is_whole = head_noun_stem(phrase.name) != head
        if " of " in phrase.longer:
            is_whole |= longer[phrase.longer] == len(phrases) and not _PLACE_ON_A_PART.match(phrase.longer)
        elif " or " in phrase.longer:
            is_whole |= phrase is phrases[0]
        else:
            is_whole |= longer[phrase.longer] == counts[phrase.name] > 1
        if is_whole:
            return phrase.longer
    weights: defaultdict[str, float] = defaultdict(float)
    for mention in mentions:
        weights[mention.phrase.name] += mention.weight
    name = max(weights, key=lambda each: weights[each])
    ending = _stems(name)
    fuller = [each for each in phrases if _stems(each.name).endswith(ending) and _stems(each.name) != ending]
    if " " in name:
        fuller = [each for each in fuller if each.is_new and each is phrases[0]]
    usual = (each for each in fuller if counts[each.name] >= _MIN_USUAL_SHARE * len(phrases))
    best = next((each for each in fuller if each.has_determiner), None) or next(usual, None)
    return best.name if best else name


def _stems(name: str) -> str:
    return "".join(f" {stem(word.lower())}" for word in name.split())
