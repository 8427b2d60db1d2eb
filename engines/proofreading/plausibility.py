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
    is_listed,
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
_CAPITALISED = ("fig", "claim", "table", "example")
_USUAL_CASE = re.compile(
    r"[a-z]+|[A-Z][a-z]*|[A-Z]+s?|[a-z]?[A-Z]{1,4}[a-z]?|([A-Z][a-z]{0,1})+|([A-Z][a-z]{2,})+([A-Z]{2,})?"
)
# What may stand between two words with no space, and what may between two numbers.
_JOINER = re.compile(r"[-‐–—/_]|--|\)?[-/]\(?")
_NUMBER_JOINER = re.compile(r"[-‐–—/.,:×]")
_ENDING = re.compile(r"['’](s|t|ll|re|ve|d|m|clock)|\(e?s", re.IGNORECASE)
# Marks that specks are read as, and that are seldom printed against a word.
_SPECK = re.compile(r"[.,;:'‘’`´¨·•_|!¡¿^~\\]")
_STRAY_MARK = re.compile(r"^-(?!continued)|[,;:][,;:-]$|!")
EXPONENT = re.compile(r"[²³¹ªº\u02b0-\u02b8\u02e0-\u02e4\u1d2c-\u1dbf\u2070-\u209f]|[_^]\([^()]*\)")
_SYMBOL = re.compile(rf"[=<>≤≥≦≧+×*±\u0391-\u03c9]|{EXPONENT.pattern}")
# The italic a of a reference numeral.
_ALPHA_IN_NUMERAL = re.compile(r"\d\dα(?!\w)")
_UNCOMMON_MARK = re.compile(r"[^\w,.()/;\[\]“”-]")
_DOTTED_NAME = re.compile(r"www\.|://|@|\.(com|org|net|gov|edu|html?|pdf)\b")

_MARK_COSTS = dict.fromkeys(',.()[]"“”‘’', 2.5) | dict.fromkeys(";:'", 3.5) | {"-": 5.0}
_CAPITAL_COST = 3.0
_ACRONYM_COST = 15.0
_FORMULA_COST, _FORMULA_SHARE = 9.0, 0.2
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
    findings = [_judge_word(word, vocabulary) for word in words]
    findings += [_judge_sequence(*pair, vocabulary) for pair in pairwise([before, *words, after])]
    return Plausibility(sum(it.cost for it in findings), max(it.oddness for it in findings))


def foreign_oddness(text: str) -> float:
    """Return the oddness of a text in another language or among numbers, where only digits can be judged."""
    return _UNCONFIRMED if any(map(str.isdecimal, text)) else 0.0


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


def _is_abbreviation(word: str) -> bool:
    """Return whether a word that ends with a full stop may be an abbreviation."""
    last = (parts_of(word) or ("",))[-1]
    if _ABBREVIATION.fullmatch(word):
        return True
    is_short_or_rare = english_cost(last) > (
        FUNCTION_WORD_COST + 2 if len(last) < 4 else _MAX_PLAIN_WORD_COST
    )
    return last.isalpha() and len(last) < 8 and (is_short_or_rare or word.istitle())


def _fault(oddness: float) -> Plausibility:
    return Plausibility(oddness, oddness)


def _judge_word(word: str, vocabulary: Vocabulary) -> Plausibility:
    """Judge a word that has no spaces."""
    if word.isascii() and word.isalpha():
        return _judge_part(word, vocabulary)
    plain = EXPONENT.sub("", word) or word
    findings = _judge_pieces(plain, vocabulary)
    cost, oddness = sum(it.cost for it in findings), max(it.oddness for it in findings)
    if _SYMBOL.search(word) and not any(len(part) > 2 and is_listed(part) for part in parts_of(plain)):
        # English says little about a formula, and must not wear it down to its simplest reading.
        cost = min(cost, _FORMULA_COST + _FORMULA_SHARE * (cost - _FORMULA_COST))
    if _UNCOMMON_MARK.search(word):
        oddness = max(oddness, _UNCONFIRMED)
    if _ALPHA_IN_NUMERAL.search(word):
        return Plausibility(cost + _STRANGE, max(oddness, _UNUSUAL))
    return Plausibility(cost, oddness)


def _judge_pieces(word: str, vocabulary: Vocabulary) -> list[Plausibility]:
    """Judge each part of a word, and the marks before, between and after the parts."""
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
    if is_prose and _STRAY_MARK.search(word):
        findings.append(_fault(_STRANGE))
    if closing[:2] in (".,", ".;", ".:"):
        is_abbreviation = _is_abbreviation(core + ".")
        findings.append(Plausibility(-costs[","]) if is_abbreviation else _fault(_STRANGE))
    for marks in (between[0], between[-1]) if parts else between:
        is_speck = _SPECK.search(marks) if is_prose else marks in ("|", "!") and not _SYMBOL.search(word)
        findings.append(Plausibility(_RARE_MARK_COST * len(marks)))
        findings.append(_fault(_MALFORMED if is_speck else 0))
    if not _DOTTED_NAME.search(core):
        findings += map(_judge_joint, parts, between[1:-1], parts[1:], repeat(vocabulary))
    if between[1:-1] == ["-"] and _has_speck_for_hyphen(parts, vocabulary):
        findings.append(Plausibility(2.0, _STRANGE))
    return findings


def _has_speck_for_hyphen(parts: list[str], vocabulary: Vocabulary) -> bool:
    """Return whether two hyphenated words are more likely a phrase, as "is-intended" is."""
    left, right = parts
    is_phrase = left.islower() and min(english_cost(left), english_cost(right.lower())) < FUNCTION_WORD_COST
    return is_phrase and not vocabulary.pairs.get((f"{left}-", right.lower()))


def _judge_part(part: str, vocabulary: Vocabulary) -> Plausibility:
    """Judge a run of letters or of digits."""
    word = part.lower()
    cost, uses = vocabulary.cost(word), vocabulary.words.get(word, 0)
    if word.isdecimal():
        # A hidden layer loses the thin 1 of a bold numeral each time that it is printed.
        return Plausibility(cost, 0.0 if uses and len(word) > 1 else _UNCONFIRMED)
    if not word.isascii():
        # An accent is a speck, except in a name or a word that the document repeats.
        return Plausibility(cost + _UNUSUAL, _UNUSUAL if uses or part[0].isupper() else _MALFORMED)
    # A document can repeat "ofthe", since the f overhangs the space each time.
    if (not uses or word.startswith(("of", "if", "the"))) and (apart := run_together_cost(word)):
        return Plausibility(
            max(cost, apart + _UNUSUAL),
            _MALFORMED if part.islower() or len(part) > 12 or word.startswith("the") else _UNUSUAL,
        )
    if not _USUAL_CASE.fullmatch(part):
        is_word = english_cost(word) < UNKNOWN_COST
        return Plausibility(cost + _STRANGE, _UNUSUAL if uses and not is_word else _MALFORMED)
    is_acronym = (part.isupper() and len(part) < 6) or len(part) == 2
    return Plausibility(min(cost, _ACRONYM_COST) if is_acronym else cost)


def spelling_oddness(text: str, vocabulary: Vocabulary) -> float:
    """Return the evidence, from the words that are spelled nearly like them, that a text's words are misread.

    It takes longer than `judge`, and is needed only for the likeliest reading.
    """
    parts = (part for part in _PART.findall(EXPONENT.sub("", text)) if part.isalpha())
    return max((_misspelling(part, vocabulary) for part in parts), default=0.0)


def _misspelling(part: str, vocabulary: Vocabulary) -> float:
    word = part.lower()
    if len(word) == 1:
        return (
            0.0 if word == "a" or (part not in "ilo" and vocabulary.words.get(word, 0) > 1) else _UNCONFIRMED
        )
    neighbour, uses = likeliest_neighbour(word), vocabulary.words.get(word, 0)
    if english_cost(word) < UNKNOWN_COST:
        gain = vocabulary.cost(word) - vocabulary.cost(neighbour) if neighbour else 0.0
        return min(max(gain, 0.0 if uses or is_listed(word) else _UNUSUAL), _STRANGE)
    neighbour_uses = vocabulary.words.get(neighbour or "", 0)
    if uses > neighbour_uses / 4:
        return _UNUSUAL if neighbour and uses < 3 else 0.0
    # Names, acronyms and symbols are not expected in the list, and a short one is always near some word.
    is_name = part[0].isupper() and not (neighbour_uses and len(word) > (5 if part.isupper() else 4))
    if is_name or len(word) < 3:
        return _UNUSUAL
    return _MALFORMED if neighbour else _STRANGE


def _judge_joint(left: str, marks: str, right: str, vocabulary: Vocabulary) -> Plausibility:
    """Judge the marks, if any, between two parts of a word."""
    if left.isdecimal() and right.isdecimal() and _NUMBER_JOINER.fullmatch(marks):
        # Language has no say in whether a number has a decimal point.
        return Plausibility(0.5 - vocabulary.cost(right))
    if marks == "-" and left.islower() and right.islower():
        is_used = vocabulary.pairs.get((f"{left}-", right))
        return Plausibility(-2.0) if is_used else Plausibility(3.5, _UNCONFIRMED)
    if marks == "-" and left == "0" and right.islower():
        return _fault(_MALFORMED)
    if _JOINER.fullmatch(marks):
        return Plausibility(-5.0 if left.isdecimal() and len(right) == 1 else 3.0)
    if _ENDING.fullmatch(marks + right):
        return Plausibility(-3.0)
    letters = [part for part in (left, right) if part.isalpha()]
    if not marks:
        return _judge_letters_in_number(letters[0], vocabulary)
    if marks == "." and len(letters) == 2 and len(left) == 1 == len(right):
        return Plausibility(-5.0) if left.islower() else Plausibility(0.0, _UNCONFIRMED)
    if _SPECK.search(marks) or (len(letters) == 2 and re.search(r'["“”]', marks)):
        oddness = _MALFORMED if any(len(part) > 1 for part in letters) else _UNUSUAL
        return Plausibility(oddness + sum(_MARK_COSTS.get(mark, _RARE_MARK_COST) for mark in marks), oddness)
    return Plausibility(_RARE_MARK_COST * len(marks), _UNCONFIRMED)


def _judge_letters_in_number(part: str, vocabulary: Vocabulary) -> Plausibility:
    """Judge a run of letters that touches a digit, as in "12a", "46oM" and "FIG2"."""
    if re.fullmatch(r"[oOlI]|[oO][A-Z]", part):
        return _fault(_MALFORMED if part in "lo" or len(part) > 1 else _STRANGE)
    if len(part) == 1 or re.fullmatch(r"st|nd|rd|th", part):
        return Plausibility(_REFERENCE_MARK_COST - vocabulary.cost(part.lower()))
    is_word = english_cost(part.lower()) < _MAX_COMMON_WORD_COST
    return _fault(_MALFORMED if is_word and part[1:].islower() else _UNUSUAL)


def _judge_sequence(first: str, second: str, vocabulary: Vocabulary) -> Plausibility:
    """Judge whether one word may follow another: by the stop between them, their case and the document."""
    ends, starts = parts_of(first), parts_of(second)
    if not ends or not starts:
        return Plausibility()
    if first[-1].isdecimal() and second[0].isdecimal():
        # Language has little say in whether two numbers are one.
        return Plausibility(_REFERENCE_MARK_COST - vocabulary.cost(starts[0]))
    bonus = min(log1p(2 * vocabulary.pairs.get((ends[-1], starts[0]), 0)), _MAX_PAIR_BONUS)
    cost, oddness = _judge_case(first, second)
    if second[0].isdecimal() and not bonus:
        oddness = max(oddness, _UNCONFIRMED)
    return Plausibility(cost - bonus, oddness)


def _judge_case(first: str, second: str) -> Plausibility:
    """Judge a doubled word, a hyphen or a stop in mid-sentence, and a capital that starts no sentence."""
    last, following = parts_of(first)[-1], parts_of(second)[0]
    if first == second and first.isalpha() and first.islower():
        return _fault(_MALFORMED)
    if first.endswith("-") and first[:-1].isalpha() and following not in ("and", "or", "to"):
        return _fault(_STRANGE)
    if first.endswith(".") and not _is_abbreviation(first):
        if second[0].islower() and len(following) > 1:
            return _fault(_MALFORMED)
        return _fault(_UNUSUAL if first.islower() and english_cost(last) < FUNCTION_WORD_COST else 0.0)
    is_capital = second[0].isupper() and second[1:2].islower()
    if not is_capital or _SENTENCE_END.search(first) or following.startswith(_CAPITALISED):
        return Plausibility()
    if first[0].isupper() or not is_listed(following):
        # These capitals differ from the small letters only in size.
        return Plausibility(0.0, _UNCONFIRMED if second[0] in "COSUVWXZ" else 0.0)
    if english_cost(following) < FUNCTION_WORD_COST:
        return _fault(_STRANGE)
    return Plausibility(_CAPITAL_COST, _UNUSUAL)
