"""Judges how plausible a reading is as English: its words, its capitals and its punctuation."""

import re
from functools import lru_cache
from itertools import pairwise, repeat
from math import log1p
from typing import NamedTuple

from engines.proofreading.vocabulary import (
    FUNCTION_WORD_COST,
    UNKNOWN_COST,
    Vocabulary,
    english_cost,
    likeliest_neighbour,
    run_together_cost,
)

_PART = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏ]+|[0-9]+")
_WORD = re.compile(
    r"([(\[{“‘\"'$§±~<>≤≥#+−–-]*)(.*?)([)\]}”’\"'%°′″]*[.,;:?!]?[)\]”’\"']*[,;:]?[—-]?)", re.DOTALL
)
_ABBREVIATION = re.compile(
    r"\W*(\w|(\w\.)+\w|figs?|etc|nos?|viz|al|approx|vol|pp|pat|ser|co|inc|ltd|corp|cf|vs|wt|eq|ft|lbs?|oz|sq|cc"
    r"|[cmk]?[mg]|ml|min|max|sec|hrs?|deg|gms?|mol|resp)\.",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.?!:][)\]”’\"']*$|[\]—]$|^$|^\(?\w{1,4}\)$")
_USUAL_CASE = re.compile(
    r"[a-z]+|[A-Z][a-z]*|[A-Z]+s?|[a-z]?[A-Z]{1,4}[a-z]?|([A-Z][a-z]{0,1})+|([A-Z][a-z]{2,})+"
)
# What may stand between two words with no space, and what may between two numbers.
_JOINER = re.compile(r"[-‐–—/_]|--|\)?[-/]\(?")
_NUMBER_JOINER = re.compile(r"[-‐–—/.,:×]")
_APOSTROPHE_ENDING = re.compile(r"s|t|ll|re|ve|d|m|clock", re.IGNORECASE)
# Marks that specks are read as, and that are seldom printed against a word.
_SPECK = re.compile(r"[.,;:'‘’`´¨·•_|!¡¿^~\\]")
_DOTTED_NAME = re.compile(r"www\.|://|@|\.(com|org|net|gov|edu|html?|pdf)\b")

_MARK_COSTS = {",": 2.5, ".": 2.5, ";": 4.0, "(": 4.0, ")": 4.0, "-": 5.0, ":": 5.0}
_MARK_COSTS |= dict.fromkeys("\"'“”‘’", 4.0)
_ACRONYM_COST = 16.0
_REFERENCE_MARK_COST = 1.5
"""The cost of a letter or a prime in a reference sign, such as 12a, S4 or B'."""
_RARE_MARK_COST = 6.0
_SIGN_MARK_COSTS = _MARK_COSTS | dict.fromkeys("'’′\"”″%°+−-±", _REFERENCE_MARK_COST)
_MAX_COMMON_WORD_COST = 10.5
_MAX_PLAIN_WORD_COST = 15.0
_MAX_PAIR_BONUS = 3.0

# Oddness is the evidence that a reading is wrong, even if no other was given. From 2, a word of a hidden
# layer is checked by OCR; from 4, a word that OCR was sure of is read again; and from 10.5 it stays in doubt
# unless OCR and the layer agree on it.
_UNCONFIRMED, _UNUSUAL, _STRANGE, _MALFORMED = 2.0, 4.5, 7.5, 11.0


class Plausibility(NamedTuple):
    """How unlikely a text is (`cost`), and how much that suggests a misreading (`oddness`)."""

    cost: float = 0.0
    oddness: float = 0.0


@lru_cache(maxsize=4096)
def parts_of(text: str) -> tuple[str, ...]:
    """Return a text's runs of Latin letters and its runs of digits, in lower case."""
    return tuple(_PART.findall(text.lower()))


def judge(text: str, before: str, after: str, vocabulary: Vocabulary) -> Plausibility:
    """Judge a text of one or a few words, between the words `before` and `after`, which may be empty."""
    words = text.split()
    findings = [finding for word in words for finding in _judge_word(word, vocabulary)]
    findings += [_judge_sequence(*pair, vocabulary) for pair in pairwise([before, *words, after])]
    return Plausibility(sum(it.cost for it in findings), max(it.oddness for it in findings))


def is_unremarkable(word: str, before: str, after: str) -> bool:
    """Return whether a word is common, plain and in mid-sentence, so that `judge` would find nothing odd."""
    return _is_common(word) and before != word != after and before[-1:] != "." and after[:1].islower()


@lru_cache(maxsize=20_000)
def _is_common(word: str) -> bool:
    letters = word.removesuffix(",")
    if not (letters.isalpha() and letters.islower()) or (len(letters) == 1 and letters != "a"):
        return False
    cost = english_cost(letters)
    if cost > _MAX_PLAIN_WORD_COST:
        return False
    neighbour = likeliest_neighbour(letters)
    return not neighbour or english_cost(neighbour) > cost - 1


def _fault(oddness: float) -> Plausibility:
    return Plausibility(oddness, oddness)


def _judge_word(word: str, vocabulary: Vocabulary) -> list[Plausibility]:
    """Judge each part of a word that has no spaces, and the marks before, between and after the parts."""
    if word.isascii() and word.isalpha():
        return [_judge_part(word, vocabulary)]
    found = _WORD.fullmatch(word)
    assert found
    opening, core, closing = found.groups()
    costs = _SIGN_MARK_COSTS if len(core) == 1 or core[-1:].isdecimal() else _MARK_COSTS
    findings = [Plausibility(costs.get(mark, _RARE_MARK_COST)) for mark in opening + closing]
    if not core:
        return [*findings, _fault(_STRANGE) if _SPECK.search(word) else Plausibility(_RARE_MARK_COST)]
    parts, between = _PART.findall(core), _PART.split(core)
    findings += [_judge_part(part, vocabulary) for part in parts]
    is_prose = any(len(part) > 1 and part.isalpha() and part[1:].islower() for part in parts)
    if is_prose and re.search(r"^['‘-]|^[^‘']*[^s.,][’']$|\.[,;:]$|[,;:][,;:-]$|!", word):
        findings.append(_fault(0 if _ABBREVIATION.fullmatch(word[:-1]) else _STRANGE))
    for marks in (between[0], between[-1]) if parts else between:
        is_speck = is_prose and _SPECK.search(marks)
        findings.append(Plausibility(_RARE_MARK_COST * len(marks)))
        findings.append(_fault(_MALFORMED if is_speck else 0))
    if not _DOTTED_NAME.search(core):
        findings += map(_judge_joint, parts, between[1:-1], parts[1:], repeat(vocabulary))
    return findings


def _judge_part(part: str, vocabulary: Vocabulary) -> Plausibility:
    """Judge a run of letters or of digits."""
    word = part.lower()
    cost, uses = vocabulary.cost(word), vocabulary.words.get(word, 0)
    if word.isdecimal():
        return Plausibility(cost, 0.0 if uses else _UNCONFIRMED)
    if not word.isascii():
        # An accent is a speck, except in a name or a word that the document repeats.
        return Plausibility(cost + _UNUSUAL, _UNUSUAL if uses or part[0].isupper() else _MALFORMED)
    if not uses and (apart := run_together_cost(word)):
        return Plausibility(
            max(cost, apart + _UNUSUAL), _MALFORMED if part.islower() or len(part) > 12 else _UNUSUAL
        )
    if not _USUAL_CASE.fullmatch(part):
        is_word = english_cost(word) < UNKNOWN_COST
        return Plausibility(cost + _STRANGE, _UNUSUAL if uses and not is_word else _MALFORMED)
    is_acronym = part.isupper() and len(part) < 6
    return Plausibility(min(cost, _ACRONYM_COST) if is_acronym else cost)


def spelling_oddness(text: str, vocabulary: Vocabulary) -> float:
    """Return the evidence, from the words that are spelled nearly like them, that a text's words are misread.

    It takes longer than `judge`, and is needed only for the likeliest reading.
    """
    parts = (part for part in _PART.findall(text) if part.isalpha())
    return max((_misspelling(part, vocabulary) for part in parts), default=0.0)


def _misspelling(part: str, vocabulary: Vocabulary) -> float:
    word = part.lower()
    if len(word) == 1:
        return 0.0 if word == "a" or vocabulary.words.get(word, 0) > 1 else _UNCONFIRMED
    neighbour, uses = likeliest_neighbour(word), vocabulary.words.get(word, 0)
    if english_cost(word) < UNKNOWN_COST:
        gain = vocabulary.cost(word) - vocabulary.cost(neighbour) if neighbour else 0.0
        return min(max(gain, 0.0), _STRANGE)
    neighbour_uses = vocabulary.words.get(neighbour or "", 0)
    if uses > neighbour_uses / 4:
        return _UNUSUAL if neighbour and uses < 3 else 0.0
    # Names, acronyms and symbols are not expected in the list, and a short one is always near some word.
    if (part[0].isupper() and not (neighbour_uses and len(word) > 4)) or len(word) < 3:
        return _UNUSUAL
    return _MALFORMED if neighbour else _STRANGE


def _judge_joint(left: str, marks: str, right: str, vocabulary: Vocabulary) -> Plausibility:
    """Judge the marks, if any, between two parts of a word."""
    if left.isdecimal() and right.isdecimal() and _NUMBER_JOINER.fullmatch(marks):
        # Language has no say in whether a number has a decimal point.
        return Plausibility(0.5 - vocabulary.cost(right))
    if marks == "-" and left.islower() and right.islower():
        if vocabulary.pairs.get((f"{left}-", right)):
            return Plausibility(-2.0)
        # A speck between two words is read as a hyphen.
        is_phrase = min(english_cost(left), english_cost(right)) < FUNCTION_WORD_COST
        return Plausibility(6.0, _STRANGE) if is_phrase else Plausibility(4.0, _UNCONFIRMED)
    if _JOINER.fullmatch(marks):
        return Plausibility(-5.0 if left.isdecimal() and len(right) == 1 else 3.0)
    if marks in ("'", "’") and _APOSTROPHE_ENDING.fullmatch(right):
        return Plausibility(-3.0)
    letters = [part for part in (left, right) if part.isalpha()]
    if not marks:
        [part] = letters
        if re.fullmatch(r"[oOlI]|[oO][A-Z]", part):
            return _fault(_MALFORMED if part in "lo" or len(part) > 1 else _STRANGE)
        if len(part) == 1 or re.fullmatch(r"st|nd|rd|th", part):
            return Plausibility(_REFERENCE_MARK_COST - vocabulary.cost(part.lower()))
        is_word = english_cost(part.lower()) < _MAX_COMMON_WORD_COST
        return _fault(_MALFORMED if is_word and part[1:].islower() else _UNUSUAL)
    if marks == "." and len(letters) == 2 and len(left) == 1 == len(right):
        return Plausibility(-5.0)
    if _SPECK.search(marks):
        return _fault(_MALFORMED if any(len(part) > 1 for part in letters) else _UNUSUAL)
    return Plausibility(_RARE_MARK_COST * len(marks), _UNCONFIRMED)


def _judge_sequence(first: str, second: str, vocabulary: Vocabulary) -> Plausibility:
    """Judge whether one word may follow another: by the stop between them, their case and the document."""
    if not first or not second:
        return Plausibility()
    ends, starts = parts_of(first), parts_of(second)
    if not ends or not starts:
        return Plausibility()
    bonus = min(log1p(2 * vocabulary.pairs.get((ends[-1], starts[0]), 0)), _MAX_PAIR_BONUS)
    if first[-1].isdecimal() and second[0].isdecimal():
        # Language has little say in whether two numbers are one.
        return Plausibility(_REFERENCE_MARK_COST - vocabulary.cost(starts[0]))
    oddness = 0.0
    if first == second and first.isalpha() and first.islower():
        oddness = _MALFORMED
    elif first.endswith(".") and not _ABBREVIATION.fullmatch(first):
        if second[0].islower() and len(starts[0]) > 1:
            oddness = _MALFORMED
        elif first.islower() and english_cost(ends[-1]) < FUNCTION_WORD_COST:
            oddness = _UNUSUAL
    elif (
        second.istitle() and len(starts[0]) > 1 and not _SENTENCE_END.search(first) and not first[0].isupper()
    ):
        cost = english_cost(starts[0])
        if cost < _MAX_COMMON_WORD_COST + 2 and not starts[0].startswith(
            ("fig", "claim", "table", "example")
        ):
            oddness = _STRANGE if cost < FUNCTION_WORD_COST else _UNUSUAL
    return Plausibility(oddness - bonus, oddness)
