"""Parses search queries and matches them to text: words, "quoted phrases" and proximity, such as w/5."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

from domain.patents.parts import NUMERAL
from domain.text.spans import Span
from domain.text.words import STOP_WORDS, Token, stem, tokens, words

_QUERY_PIECE = re.compile(r'"(?P<phrase>[^"]*)"|(?<!\S)(?i:w|near)?/(?P<within>\d{1,3})(?!\S)|[^\s"]+')
_NUMERAL = re.compile(NUMERAL, re.IGNORECASE)
_MAX_WORDS_TO_PREFER_PARTS = 12
_MAX_CORE_WORDS = 60


class Term(NamedTuple):
    """A word or phrase of a query. A quoted term matches the same words, and any other the same stems."""

    words: tuple[str, ...]
    tails: tuple[str, ...]
    is_quoted: bool

    @classmethod
    def of(cls, found: Sequence[Token], *, is_quoted: bool = False) -> Self:
        return cls(tuple(each.word for each in found), tuple(each.tail for each in found), is_quoted)

    def occurrences(self, text_tokens: Sequence[Token]) -> list[range]:
        """Return the range of token indexes of each occurrence of the term."""
        wanted = list(self.words if self.is_quoted else map(stem, self.words))
        have = [each.word if self.is_quoted else each.stem for each in text_tokens]
        starts = (at for at, word in enumerate(have) if word == wanted[0])
        found = (range(at, at + len(wanted)) for at in starts if have[at : at + len(wanted)] == wanted)
        return [place for place in found if self._has_same_numbers(text_tokens, place)]

    def _has_same_numbers(self, text_tokens: Sequence[Token], place: range) -> bool:
        """Return whether the numbers in an occurrence have the same punctuation as the term's.

        1.5 matches neither 1-5 nor 5, and 10 does not match 10′. But 10 does match in 10-12.
        """
        *inner, last = (text_tokens[at].tail for at in place)
        is_fraction = place.start > 0 and text_tokens[place.start - 1].tail == "."
        return not is_fraction and (*inner, "" if last in ("-", ",") else last) == self.tails


class Proximity(NamedTuple):
    """The condition that two terms occur within so many words of each other."""

    one: Term
    other: Term
    within: int

    def occurrences(self, text_tokens: Sequence[Token]) -> list[range]:
        """Return the token range of each place where the two terms are close enough, in either order.

        Adjacent words count as 1 apart.
        """
        pairs = (
            (a, b) for a in self.one.occurrences(text_tokens) for b in self.other.occurrences(text_tokens)
        )
        return [
            range(min(a.start, b.start), max(a.stop, b.stop))
            for a, b in pairs
            if 0 <= max(a.start - b.stop, b.start - a.stop) < self.within
        ]


@dataclass(frozen=True, slots=True)
class QueryMarks:
    """The places where a text matches a query."""

    words: tuple[Span, ...]
    """The spans of the words to highlight."""
    core: Span | None
    """The span that best answers the query, or None if no word matches."""
    is_literal: bool
    """Whether the text has a literal match: one of the query's `conditions` or `preferred` terms."""
    exactness: float
    """The share of the query's `preferred` terms that the text contains."""


@dataclass(frozen=True, slots=True)
class Query:
    """A parsed search query."""

    plain: str
    """The query's text without its operators and quotation marks."""
    conditions: tuple[Term | Proximity, ...]
    """The quoted phrases and proximity conditions, which a hit must all satisfy."""
    preferred: tuple[Term, ...]
    """The phrases that rank a hit higher if it contains them. Empty if the query has `conditions`.

    They are the whole query, and any part name with its numeral in it, such as "valve 104".
    """
    required: str
    """The words of the conditions, which every hit must contain."""

    @property
    def keywords(self) -> str:
        """The query without its stop words, unless it has no others.

        Stop words would take most of a keyword search's time without changing the order of its results.
        """
        return " ".join(each for each in self.plain.split() if each.lower() not in STOP_WORDS) or self.plain

    @property
    def stems(self) -> set[str]:
        """The stems of the query's words, without stop words unless it has no others."""
        every = words(self.plain)
        return {stem(word) for word in [each for each in every if each not in STOP_WORDS] or every}

    def marks(self, text_tokens: Sequence[Token], weights: Mapping[str, float]) -> QueryMarks | None:
        """Return where a text matches the query, or None if it fails a condition.

        `weights` gives the importance of each of the query's `stems`.
        """
        condition_hits, preferred_hits = (
            [each.occurrences(text_tokens) for each in terms] for terms in (self.conditions, self.preferred)
        )
        if not all(condition_hits):
            return None
        literal = [place for occurrences in (*condition_hits, *preferred_hits) for place in occurrences]
        terms = (
            each for one in self.conditions for each in (one[:2] if isinstance(one, Proximity) else (one,))
        )
        in_terms = {
            at
            for term in terms
            if isinstance(term, Term)
            for place in term.occurrences(text_tokens)
            for at in place
        }
        # A word that was only asked for in a phrase is not marked on its own.
        loose = weights.keys() - {stem(word) for word in words(self.required)}
        marked = sorted(in_terms | {at for at, each in enumerate(text_tokens) if each.stem in loose})
        core = literal[0] if literal else _densest_range(text_tokens, marked, weights)
        return QueryMarks(
            tuple(dict.fromkeys(Span(text_tokens[at].start, text_tokens[at].end) for at in marked)),
            Span(text_tokens[core[0]].start, text_tokens[core[-1]].end) if core else None,
            bool(literal),
            sum(map(bool, preferred_hits)) / len(preferred_hits) if preferred_hits else 0.0,
        )


def parse_query(text: str) -> Query:
    """Parse a search query. An unpaired quotation mark, or an operator with no operand, is plain text."""
    text = re.sub("[“”„«»]", '"', text)
    pieces = list(_QUERY_PIECE.finditer(text.replace('"', " ") if text.count('"') % 2 else text))
    pieces = [each for each in pieces if words(each[0])]
    terms = [Term.of(tokens(each[0]), is_quoted=each["phrase"] is not None) for each in pieces]
    operators = [
        at
        for at in range(1, len(pieces) - 1)
        if pieces[at]["within"] and not (pieces[at - 1]["within"] or pieces[at + 1]["within"])
    ]
    near = [Proximity(terms[at - 1], terms[at + 1], max(int(pieces[at]["within"]), 1)) for at in operators]
    quoted = {at for at, term in enumerate(terms) if term.is_quoted}
    bound = quoted | {at + side for at in operators for side in (-1, 1)}
    plain = " ".join(each[0].strip('"') for at, each in enumerate(pieces) if at not in operators)
    conditions: tuple[Term | Proximity, ...] = (*near, *(term for term in terms if term.is_quoted))
    required = " ".join(pieces[at][0].strip('"') for at in sorted(bound))
    return Query(plain, conditions, () if conditions else _preferred_terms(plain), required)


def _preferred_terms(plain: str) -> tuple[Term, ...]:
    """Return the phrases that rank a hit higher: the whole query, then pairs in it such as "valve 104".

    A long query gives no such pairs.
    """
    every = tokens(plain)
    parts = [
        Term.of((name, numeral))
        for name, numeral in pairwise(every)
        if name.word.isalpha() and name.word not in STOP_WORDS and _NUMERAL.fullmatch(numeral.word)
        if len(numeral.word) > 1 and not numeral.tail.strip("'")
    ]
    # In a long query, a number is more often an amount than a reference numeral.
    terms = [Term.of(every), *(parts if len(every) <= _MAX_WORDS_TO_PREFER_PARTS else ())]
    return tuple(dict.fromkeys(terms)) if every else ()


def _densest_range(
    text_tokens: Sequence[Token], marked: Sequence[int], weights: Mapping[str, float]
) -> range:
    """Return the range of tokens, at most `_MAX_CORE_WORDS` long, that best covers the query's words.

    `marked` has the indexes of the tokens that match the query. A range scores the total weight of the
    distinct stems that it matches, and the one with fewer matching tokens wins a tie.
    """

    def score(window: Sequence[int]) -> tuple[float, int]:
        stems = {text_tokens[at].stem for at in window}
        return round(sum(weights.get(each, 0) for each in stems), 6), -len(window)

    windows = [
        [at for at in marked[first:] if at < start + _MAX_CORE_WORDS] for first, start in enumerate(marked)
    ]
    best = max(windows, key=score, default=[])
    while len(best) > 1 and score(best[:-1])[0] == score(best)[0]:
        best = best[:-1]
    return range(best[0], best[-1] + 1) if best else range(0)
