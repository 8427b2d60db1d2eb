"""What an analyst types: words, "quoted phrases", and terms within so many words of each other."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

from domain.patents.parts import NUMERAL
from domain.text.spans import Span
from domain.text.words import EMPTY_WORDS, Token, stem, tokens, words

_PIECE = re.compile(r'"(?P<phrase>[^"]*)"|(?<!\S)(?i:w|near)?/(?P<within>\d{1,3})(?!\S)|[^\s"]+')
_NUMERAL = re.compile(NUMERAL, re.IGNORECASE)
_LONGEST_WITH_PARTS = 12
_WINDOW = 60


class Term(NamedTuple):
    """Words in a row. Quoted ones must stand as they are; others may be in any form."""

    words: tuple[str, ...]
    tails: tuple[str, ...]
    is_quoted: bool

    @classmethod
    def of(cls, found: Sequence[Token], *, is_quoted: bool = False) -> Self:
        return cls(tuple(each.word for each in found), tuple(each.tail for each in found), is_quoted)

    def places(self, among: Sequence[Token]) -> list[range]:
        wanted = list(self.words if self.is_quoted else map(stem, self.words))
        have = [each.word if self.is_quoted else each.stem for each in among]
        starts = (at for at, word in enumerate(have) if word == wanted[0])
        found = (range(at, at + len(wanted)) for at in starts if have[at : at + len(wanted)] == wanted)
        return [place for place in found if self._has_same_numbers(among, place)]

    def _has_same_numbers(self, among: Sequence[Token], place: range) -> bool:
        """1.5 is neither 1-5 nor 5, and 10 is not 10′. It does stand in 10-12."""
        *inner, last = (among[at].tail for at in place)
        is_fraction = place.start > 0 and among[place.start - 1].tail == "."
        return not is_fraction and (*inner, "" if last in ("-", ",") else last) == self.tails


class Nearness(NamedTuple):
    one: Term
    other: Term
    within: int

    def places(self, among: Sequence[Token]) -> list[range]:
        """In either order. Neighbours are within 1."""
        pairs = ((a, b) for a in self.one.places(among) for b in self.other.places(among))
        return [
            range(min(a.start, b.start), max(a.stop, b.stop))
            for a, b in pairs
            if 0 <= max(a.start - b.stop, b.start - a.stop) < self.within
        ]


@dataclass(frozen=True, slots=True)
class Marks:
    """Where a text answers a query. `exactness` is the share of the `preferred` terms that it has."""

    words: tuple[Span, ...]
    core: Span | None
    is_literal: bool
    exactness: float


@dataclass(frozen=True, slots=True)
class Query:
    plain: str
    """Without its operators."""
    conditions: tuple[Term | Nearness, ...]
    preferred: tuple[Term, ...]
    """The query as a whole, and each part with its numeral."""
    required: str
    """The words that any answer has."""

    @property
    def keywords(self) -> str:
        """Words such as "the" are in nearly every text: they cost most of a search, and change no order."""
        return " ".join(each for each in self.plain.split() if each.lower() not in EMPTY_WORDS) or self.plain

    @property
    def stems(self) -> set[str]:
        every = words(self.plain)
        return {stem(word) for word in [each for each in every if each not in EMPTY_WORDS] or every}

    def marks(self, among: Sequence[Token], weights: Mapping[str, float]) -> Marks | None:
        """None if a condition fails. `weights` says how much each of the `stems` tells."""
        met, liked = ([each.places(among) for each in terms] for terms in (self.conditions, self.preferred))
        if not all(met):
            return None
        literal = [place for places in (*met, *liked) for place in places]
        terms = (
            each for one in self.conditions for each in (one[:2] if isinstance(one, Nearness) else (one,))
        )
        in_terms = {
            at for term in terms if isinstance(term, Term) for place in term.places(among) for at in place
        }
        # A word that was only asked for in a phrase is not marked on its own.
        loose = weights.keys() - {stem(word) for word in words(self.required)}
        marked = sorted(in_terms | {at for at, each in enumerate(among) if each.stem in loose})
        core = literal[0] if literal else _densest(among, marked, weights)
        return Marks(
            tuple(Span(among[at].start, among[at].end) for at in marked),
            Span(among[core[0]].start, among[core[-1]].end) if core else None,
            bool(literal),
            sum(map(bool, liked)) / len(liked) if liked else 0.0,
        )


def parse(text: str) -> Query:
    """A quotation mark with no partner, or an operator with nothing on one side, is searched as words."""
    text = re.sub("[“”„«»]", '"', text)
    pieces = list(_PIECE.finditer(text.replace('"', " ") if text.count('"') % 2 else text))
    pieces = [each for each in pieces if words(each[0])]
    terms = [Term.of(tokens(each[0]), is_quoted=each["phrase"] is not None) for each in pieces]
    operators = [
        at
        for at in range(1, len(pieces) - 1)
        if pieces[at]["within"] and not (pieces[at - 1]["within"] or pieces[at + 1]["within"])
    ]
    near = [Nearness(terms[at - 1], terms[at + 1], max(int(pieces[at]["within"]), 1)) for at in operators]
    quoted = {at for at, term in enumerate(terms) if term.is_quoted}
    bound = quoted | {at + side for at in operators for side in (-1, 1)}
    plain = " ".join(each[0].strip('"') for at, each in enumerate(pieces) if at not in operators)
    conditions: tuple[Term | Nearness, ...] = (*near, *(term for term in terms if term.is_quoted))
    required = " ".join(pieces[at][0].strip('"') for at in sorted(bound))
    return Query(plain, conditions, () if conditions else _preferred(plain), required)


def _preferred(plain: str) -> tuple[Term, ...]:
    every = tokens(plain)
    parts = [
        Term.of((name, numeral))
        for name, numeral in pairwise(every)
        if name.word.isalpha() and name.word not in EMPTY_WORDS and _NUMERAL.fullmatch(numeral.word)
        if len(numeral.word) > 1 and not numeral.tail.strip("'")
    ]
    # In a long sentence, a number is more often an amount.
    terms = [Term.of(every), *(parts if len(every) <= _LONGEST_WITH_PARTS else ())]
    return tuple(dict.fromkeys(terms)) if every else ()


def _densest(among: Sequence[Token], marked: Sequence[int], weights: Mapping[str, float]) -> range:
    """The shortest stretch that has the most of what tells."""

    def merit(stretch: Sequence[int]) -> tuple[float, int]:
        stems = {among[at].stem for at in stretch}
        return round(sum(weights.get(each, 0) for each in stems), 6), -len(stretch)

    stretches = [[at for at in marked[first:] if at < start + _WINDOW] for first, start in enumerate(marked)]
    best = max(stretches, key=merit, default=[])
    while len(best) > 1 and merit(best[:-1])[0] == merit(best)[0]:
        best = best[:-1]
    return range(best[0], best[-1] + 1) if best else range(0)
