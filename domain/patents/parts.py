"""Finds the parts that a text names with a reference numeral, as in "the valve 104"."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from domain.text.spans import Span
from domain.text.words import CJK_CHARACTERS, STOP_WORDS, stem

NUMERAL = r"[A-Z]{0,2}\d{1,4}(?:[a-zA-Z]|-\d{1,2})?['′’″]{0,2}"

_WHOLE_NUMERAL = rf"{NUMERAL}(?![A-Za-z\d%°/]|[.,:]\d|-[A-Za-z])"
_WORD = r"[A-Za-z][A-Za-zà-ÿ\d/'’-]*"
_NUMERAL_LIST = re.compile(
    rf"(?:(?<=[A-Za-z)”\"])\s{{1,8}}\(?|(?<=[{CJK_CHARACTERS}])[ (（]?)"
    rf"(?P<numerals>{_WHOLE_NUMERAL}(?:(?:,? and|,? or|,| to| through| ?[-–]|、|和|及び) ?{_WHOLE_NUMERAL})*)"
)
_NUMERAL = re.compile(NUMERAL)
_NAME = re.compile(rf"((?:{_WORD}\s+){{0,5}}{_WORD})[”\"]?(?: \([^()]{{1,20}}\))?\Z")
_UNSPACED_NAME = re.compile(
    rf"(?:(?![该的与和及或在为将于由过对从至是把以括述記包有行た-んあ-そ])[{CJK_CHARACTERS}]){{2,8}}\Z"
)
_NOT_AN_UNSPACED_PART = ("图", "図", "文献", "要求", "請求項", "表")
_UNIT = re.compile(
    r"[ -]?(?:[nµμumckMGK]?(?:m|l|L|g|s|V|A|W|Hz|hz|M|mol|B)|percent|per|by \d|x ?\d|"
    r"(?:degree|time|bit|byte|hour|minute|second|day|week|year|pixel|volt|ohm|inche?|line|word|cycle)s?)\b"
)
_NOT_A_PART = re.compile(
    r"figs?|figures?|claims?|nos?|numbers?|examples?|equations?|formulae?|pp|vol|cols?|chapters?|"
    r"paragraphs?|approximately|least|nearly|roughly|typically|preferably|equals?|plus|minus|times|"
    r"january|february|march|april|june|july|august|september|october|november|december|"
    r"jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|numerals?|characters?|usc|ser|id|seq|comprises|includes|"
    r"least|just|every|total|value|version|(?![\w-]*(?:assembly|supply|belly|dolly|fly|\bply)$)\w+ly|\w{2,}[^e]ed"
)
# "A rotary table 32" is a part, and "in Table 2" is not.
_PART_OR_TEXT_DIVISION = re.compile(r"(?i:tables?|sections?|pages?)")
_VERBS = """includes include including comprises comprise comprising contains containing uses using used shows
    shown illustrates provides providing receives receiving sends stores controls causes couples connects
    forms allows enables permits supplies applies called namely like corresponding respective associated
    aforementioned least however therefore whereas although unless hence accordingly additionally finally next
    now here following several various different and/or three four five six"""
_NAME_BOUNDARY_WORDS = STOP_WORDS | frozenset(_VERBS.split())
_ARTICLES = ("a", "an", "the", "said")
# A part's name is looked for in this many characters before its numeral.
_MAX_NAME_DISTANCE = 120
_MAX_NAME_WORDS = 4


@dataclass(frozen=True, slots=True)
class NamedPart:
    """A numbered part of the invention, with its name and the places where the text mentions it."""

    name: str
    mentions: tuple[Span, ...]
    """The span of each mention, from the start of the name to the end of the numeral."""


def numeral_key(numeral: str) -> str:
    """Return a reference numeral in normal form: in capitals, and with any prime written as '.

    Drawings and text often differ in these respects, so numerals are compared by this key.
    """
    return re.sub("[′’]", "'", unicodedata.normalize("NFKC", numeral)).upper()


def parent_numeral(key: str) -> str:
    """Return a numeral's key without its letter suffix or prime: 24 for 24B or 24'."""
    return key.rstrip("ABCDEFGH'")


def head_noun_stem(name: str) -> str:
    """Return the stem of the last word of a part's name."""
    return stem(name.rpartition(" ")[2].lower())


def find_parts(text: str, spans: Sequence[Span]) -> dict[str, NamedPart]:
    """Return the parts that these spans of the text name, keyed by `numeral_key`.

    If one numeral has several names, only those that end in the commonest noun are kept.
    """
    mentions = defaultdict(list)
    for span in spans:
        for numeral, name, where in _find_mentions(text, span):
            mentions[numeral_key(numeral)].append((name, where))
    return {numeral: _part_from_mentions(found) for numeral, found in mentions.items()}


def _find_mentions(text: str, span: Span) -> Iterator[tuple[str, str, Span]]:
    """Yield the numeral, the name and the span of each mention of a part."""
    for listed in _NUMERAL_LIST.finditer(text, *span):
        before = max(listed.start() - _MAX_NAME_DISTANCE, span.start)
        name, start = _trailing_noun_phrase(text[before : listed.start()])
        if name and not _UNIT.match(text, listed.end()):
            for numeral in _NUMERAL.finditer(text, *listed.span("numerals")):
                yield numeral[0], name, Span(before + start, numeral.end())


def _trailing_noun_phrase(before: str) -> tuple[str | None, int]:
    """Return the part name at the end of `before`, the text that precedes a numeral, and its start offset.

    The name is None if those words do not name a part, as with "claim" in "claim 1".
    """
    if unspaced := _UNSPACED_NAME.search(before):
        return None if unspaced[0].endswith(_NOT_AN_UNSPACED_PART) else unspaced[0], unspaced.start()
    if (found := _NAME.search(before)) is None:
        return None, 0
    words = list(re.finditer(r"\S+", found[1]))
    if _NOT_A_PART.fullmatch(words[-1][0].lower()):
        return None, 0
    first = next(
        (at + 1 for at in reversed(range(len(words))) if words[at][0].lower() in _NAME_BOUNDARY_WORDS), 0
    )
    has_article, noun = first > 0 and words[first - 1][0].lower() in _ARTICLES, words[-1][0]
    if _PART_OR_TEXT_DIVISION.fullmatch(noun) and not (has_article and noun.islower()):
        return None, 0
    # With no article to mark its start, the phrase begins after the last word that ends in -s or -ly.
    if not has_article:
        verbs = (
            at + 1 for at in range(first, len(words) - 1) if re.search(r"[a-z]{2}[^suc]s$|ly$", words[at][0])
        )
        first = max(verbs, default=first)
    if not (kept := words[first:][-_MAX_NAME_WORDS:]) or len(kept[-1][0]) < 2:
        return None, 0
    return " ".join(_lowercase_unless_acronym(each[0]) for each in kept), found.start() + kept[0].start()


def _lowercase_unless_acronym(word: str) -> str:
    return word.lower() if word.istitle() and len(word) > 1 and "/" not in word else word


def _part_from_mentions(found: Sequence[tuple[str, Span]]) -> NamedPart:
    """Build a part from all the mentions of one numeral, each given as a name and a span.

    Only the mentions whose name ends in the commonest noun are kept.
    """
    head, _ = Counter(head_noun_stem(name) for name, _ in found).most_common(1)[0]
    agreeing = [(name, where) for name, where in found if head_noun_stem(name) == head]
    counts = Counter(name for name, _ in agreeing)
    # A part is often introduced as "control valve" and then called "valve". Prefer the full name.
    commonest, first = counts.most_common(1)[0][0], agreeing[0][0]
    name = first if first.endswith(f" {commonest}") and " " not in commonest else commonest
    return NamedPart(name, tuple(where for _, where in agreeing))
