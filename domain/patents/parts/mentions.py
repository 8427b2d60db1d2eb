"""Finds each place where a text gives a name with a reference sign, in any of the drafters' styles."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from domain.patents.parts.phrases import Phrase, as_name, phrase_after, phrase_before
from domain.patents.parts.signs import LETTER, NUMERAL, is_letter, numeral_key
from domain.text.spans import Span
from domain.text.words import CJK_CHARACTERS, STOP_WORDS

_MISREAD_NUMERAL = r"(?:l[\dlO]{1,2}(?<!ll)|\d[O]\d?|\dl\d)"
_END = r"(?![A-Za-zÀ-ÿ\d%°/'’]|[.,:]\d|-[A-Za-z])"
_ONE_NUMERAL = rf"(?:{_MISREAD_NUMERAL}|\d{{1,3}}['′’][a-z]|{NUMERAL}[ªᵃᵇᶜᵈ]?){_END}"
_ONE_LETTER = rf"{LETTER}{_END}(?!\. ?[a-zA-Z]\.| ?[=<>+×*^_]|\()"
_SIGN = re.compile(rf"(?<![A-Za-z\d])(?:{_ONE_NUMERAL}|{_ONE_LETTER})")
_AND = r"(?:,? and|,? or|,| to| through| ?[-–]|、|和|及び) ?"
_SIGNS = (
    rf"(?P<signs>{_ONE_NUMERAL}(?:{_AND}{_ONE_NUMERAL}){{0,30}}"
    rf"|{_ONE_LETTER}(?:(?:{_AND}| )(?<![A-Za-z]){_ONE_LETTER}){{0,12}})"
)
_AFTER_NAME = re.compile(
    r"(?:(?<=[A-Za-zÀ-ÿ)”\"])(?P<gap>\s{1,8}\(?|, ?|\((?!s\)))|(?<=[a-z]{4})(?=\d)"
    rf"|(?<=[{CJK_CHARACTERS}])[ (（]?){_SIGNS}"
)
"""The pattern of "the lever 5", "the lever (5)" and "the lever, 5,"."""
_DESIGNATED = re.compile(
    r"(?<=[a-z)]),? \(?(?:(?:which |that )?(?:is|are|being) |as )?(?:(?:\w+ly|here|herein) )?"
    r"(?:indicated|designated|denoted|shown|represented|identified|illustrated|labell?ed|marked|referenced|seen)"
    r"(?: \w+ly| in general| as a whole| in its entirety)?(?: (?:at|by|as|with))?(?: the)?(?: general)?"
    rf"(?: reference)?(?: (?:numeral|number|character|letter|sign)s?)? {_SIGNS}"
    rf"|(?<=[a-z]),? (?:such )?as(?: at)? {_SIGNS.replace('<signs>', '<such>')}"
)
"""The pattern of "a lever, designated by the numeral 5" and "a lever, as at 5"."""
_BEFORE_NAME = re.compile(
    rf"(?:^|(?<=[.;:,] )|(?<=\band )|(?<=\bwhich )|(?<=numeral )|(?<=numerals )|(?<=number )|(?<=character )"
    rf"|(?<=letter )|(?P<at>\b[Aa]t )){_SIGNS},?"
    r"(?: (?:\w+ly )?(?P<verb>is|are|(?:designate|denote|represent|indicate)s?|refers? to)(?: \w+ly| shown)? "
    r"| (?=(?:an?|the) ))",
    re.MULTILINE,
)
"""The pattern of "5 is a lever", "numeral 5 denotes a lever", and of "6 a spring" after either."""
_LIST_ENTRY = re.compile(
    rf"(?:^|(?<=[;,] )){_SIGNS}(?:\t+| ?[:.…]+ | [-–—] | )"
    r"(?P<name>[A-Za-zÀ-ÿ][A-Za-zÀ-ÿ /-]{2,50})(?=\.?$|[;,] \d)",
    re.MULTILINE,
)
"""The pattern of "5: lever" in a list of reference signs."""
_LIST_HEADING = re.compile(
    r"^.{0,40}(?:reference (?:signs?|numerals?|numbers?|characters?|symbols?)|parts list|list of parts"
    r"|of (?:the )?symbols|bezugszeichen).{0,30}$",
    re.IGNORECASE | re.MULTILINE,
)
_UNIT = re.compile(
    r"[ -]?(?:[nµμumckMGK]?(?:m|l|L|g|s|V|W|Hz|hz|M|mol|B)|[nµμumk]A|A(?! [a-z])|percent|per|by \d|x ?\d|"
    r"wt|psi|rpm|ppm|dB|nm|ft|°|(?:kilo|mega|milli|micro|nano|centi)[a-z-]+|feet|"
    r"(?:degree|time|bit|byte|hour|minute|second|day|week|year|pixel|volt|ohm|inche?|line|word|cycle|"
    r"pound|gram|mil|part|ampere|watt)s?)\b"
)
_NEXT_WORD = re.compile(r" ([A-Za-z\d]+)")
_CITE_BEFORE = re.compile(r"(?i:fig(?:ure)?|claim|table|example)(?P<plural>[sS]?)\W{0,3}\Z")
_SIGN_BEFORE = re.compile(r"\d\w?'?,? (?:and )?\Z")
_ARTICLE = re.compile(r"(?:an?|the) ")
_RANGE_WORD = re.compile(r" to | through | ?[-–] ?")
_AFTER_A_LETTER = STOP_WORDS - {"a", "an", "one", "two", "more", "much", "most", "further", "no", "very"}
_AFTER_THE_PRONOUN = re.compile(r"have|had|do|was|may|can|will|would|shall|also|then")
_MAX_NAME_DISTANCE = 120
"""How many characters from its sign a part's name is looked for."""
_MAX_CLAUSE_LENGTH = 360
_MAX_RANGE_LENGTH = 12


class Mention(NamedTuple):
    """A name that a text gives with a sign. `weight` says how surely it is that of a part, from 0 to 1."""

    key: str
    phrase: Phrase
    span: Span
    weight: float


def find_mentions(text: str, span: Span, vocabulary: Collection[str]) -> Iterator[Mention]:
    """Yield the mentions of parts in a span of a text. `vocabulary` holds the text's words, in lower case."""
    yield from _names_then_signs(text, span, vocabulary)
    yield from _signs_then_names(text, span, vocabulary)
    if heading := _LIST_HEADING.search(text, *span):
        for entry in _LIST_ENTRY.finditer(text, heading.end(), span.end):
            phrase = Phrase(as_name(entry["name"].split()), *entry.span("name"), has_determiner=True)
            for key, _ in _signs_in(text, Span(*entry.span("signs"))):
                yield Mention(key, phrase, Span(*entry.span()), 1.0)


def _names_then_signs(text: str, span: Span, vocabulary: Collection[str]) -> Iterator[Mention]:
    for pattern in (_AFTER_NAME, _DESIGNATED):
        for found in pattern.finditer(text, *span):
            signs = _signs_in(text, Span(*found.span("signs" if found["signs"] else "such")))
            if not signs or _UNIT.match(text, found.end()):
                continue
            before = max(found.start() - _MAX_NAME_DISTANCE, span.start)
            if (phrase := phrase_before(text[before : found.start()], vocabulary)) is None:
                continue
            weight = _weight(phrase, [key for key, _ in signs])
            if pattern is _AFTER_NAME:
                weight *= _weight_of_gap(found, phrase, is_letter(signs[0][0]))
            for key, end in signs if weight else ():
                yield Mention(key, phrase, Span(before + phrase.start, end), weight)


def _weight(phrase: Phrase, keys: Sequence[str]) -> float:
    """Return how surely a phrase names the parts whose signs follow it."""
    if phrase.is_doubtful:
        return 0.5 if phrase.has_determiner else 0.3
    weight = 1.0 if phrase.has_determiner or phrase.name == "step" or not phrase.name.isascii() else 0.6
    if len({key[0] for key in keys if is_letter(key)}) > 2:
        return 0.4 * weight  # "The circuit g b e f" runs through these parts, and does not name them.
    # A name of its own says more of a part than one that it shares.
    return 0.8 * weight if len(keys) > 1 else weight


def _weight_of_gap(found: re.Match[str], phrase: Phrase, has_letters: bool) -> float:
    """Return how surely signs belong to the phrase before them, judging by what stands between."""
    if (gap := found["gap"]) is None:
        # The space may have been lost, or this may be a word such as "base64".
        return 0.5 if phrase.name.isascii() else 1
    if "\n\n" in gap:
        return 0 if has_letters else 0.5
    if gap.startswith(","):
        # Commas set off a sign on both sides. After only one, a new clause starts.
        return 0.7 if phrase.has_determiner and found.string.startswith((",", ".", ";"), found.end()) else 0
    return 1


def _signs_then_names(text: str, span: Span, vocabulary: Collection[str]) -> Iterator[Mention]:
    defined_at = -_MAX_CLAUSE_LENGTH
    for found in _BEFORE_NAME.finditer(text, *span):
        start, verb = found.start(), found["verb"]
        signs = _signs_in(text, Span(*found.span("signs")), before_article=True)
        if cite := _CITE_BEFORE.search(text, max(start - 12, 0), start):
            # In "Fig. 2, 30 is a tank", the first number is the figure's.
            signs = [] if cite["plural"] else signs[1:]
        if not verb:
            # The verb is understood only in the sentence that had it.
            is_understood = start - defined_at < _MAX_CLAUSE_LENGTH and ". " not in text[defined_at:start]
            weight = 0.8 if is_understood and not found["at"] else 0
        elif verb not in ("is", "are"):
            weight = 1.0
        elif _SIGN_BEFORE.search(text, max(start - 12, 0), start):
            weight = 0
        elif _ARTICLE.match(text, found.end()):
            weight = 1.0
        else:
            weight = 0 if found["at"] else 0.3
        after = text[found.end() : found.end() + _MAX_NAME_DISTANCE].partition("\n")[0]
        if signs and weight and (phrase := phrase_after(after, vocabulary)):
            defined_at = found.end() if phrase.has_determiner else defined_at
            where = Span(found.start("signs"), found.end() + phrase.end)
            yield from (Mention(key, phrase, where, weight) for key, _ in signs)


def _signs_in(text: str, listed: Span, *, before_article: bool = False) -> list[tuple[str, int]]:
    """Return the key and the end of each sign in a list, with those that a range such as 24a-24d implies."""
    signs: list[tuple[str, int]] = []
    for sign in _SIGN.finditer(text[listed.start : listed.end]):
        end = listed.start + sign.end()
        if sign[0] in ("a", "A", "I") and not before_article and _is_a_word(text, sign[0], end):
            break
        is_misread = re.fullmatch(_MISREAD_NUMERAL, sign[0])
        key = numeral_key(sign[0].replace("l", "1").replace("O", "0") if is_misread else sign[0])
        # 12-1 is one part, and 81-88 are several.
        if (ends := re.fullmatch(r"([1-9]\d)-(\d\d)", key)) and ends[1] < ends[2]:
            signs += [(each, end) for each in (ends[1], *_between(ends[1], ends[2]), ends[2])]
            continue
        if signs and _RANGE_WORD.fullmatch(text, signs[-1][1], listed.start + sign.start()):
            signs += [(each, end) for each in _between(signs[-1][0], key)]
        signs.append((key, end))
    return signs


def _is_a_word(text: str, letter: str, end: int) -> bool:
    """Return whether a, A or I is the article or the pronoun, judging by what follows it."""
    if (following := _NEXT_WORD.match(text, end)) is None:
        return not text.startswith((",", ".", ";", ")"), end)
    if letter == "I" and _AFTER_THE_PRONOUN.fullmatch(following[1]):
        return True
    return letter != "A" and following[1] not in _AFTER_A_LETTER and len(following[1]) > 1


def _between(first: str, last: str) -> list[str]:
    """Return the keys strictly inside a short range: 24B and 24C for 24A to 24D, or 12 for 11 to 13."""
    if first.isdecimal() and last.isdecimal():
        # Many drafters use only even numbers.
        step = 1 if int(first) % 2 or int(last) % 2 else 2
        inside = range(int(first) + step, int(last), step)
        return [str(each) for each in inside] if len(inside) < _MAX_RANGE_LENGTH else []
    if first[:-1] == last[:-1] and first[:-1].isdecimal() and (first[-1] + last[-1]).isalpha():
        return [first[:-1] + chr(each) for each in range(ord(first[-1]) + 1, ord(last[-1]))]
    return []
