"""Lets a query match a word that is in doubt under its other readings."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

from domain.documents.citations.doubts import DoubtedWord
from domain.search.queries import Query, QueryMarks
from domain.text.words import Token, stem, tokens, words

_MAX_VERSIONS = 16


class _Choice(NamedTuple):
    """One reading of a doubt: the tokens that replace those of the text from index `first` to `past`."""

    first: int
    past: int
    tokens: Sequence[Token]


def words_to_index(doubts: Iterable[DoubtedWord]) -> str:
    """Return the distinct words of the doubts' other readings, for the index to add to a passage's own."""
    return " ".join(dict.fromkeys(word for each in doubts for word in " ".join(each.other_readings).split()))


def shares_a_word(query: Query, text: str) -> bool:
    """Return whether a text has any word of the query, stop words included, in any inflection."""
    return bool(text) and not set(map(stem, words(query.plain))).isdisjoint(map(stem, words(text)))


def versions(query: Query, text_tokens: Sequence[Token], doubts: Sequence[DoubtedWord]) -> list[list[Token]]:
    """Return a text's tokens as printed, and then under the readings that may serve the query, best first.

    The tokens of another reading have the offsets of the printed word, so that highlights land on that.
    """
    choices = [each for doubt in doubts if len(each := _choices(query, text_tokens, doubt)) > 1]
    others = islice(product(*choices), _MAX_VERSIONS) if choices else ()
    return [list(text_tokens), *(list(_replace(text_tokens, chosen)) for chosen in others)]


def best_marks(
    query: Query, text_versions: Iterable[Sequence[Token]], weights: Mapping[str, float]
) -> QueryMarks | None:
    """Return where the version of a text that best matches a query does so. The earliest wins a tie."""
    found = filter(None, (query.marks(each, weights) for each in text_versions))
    return max(found, key=lambda marks: (marks.exactness, len(marks.words)), default=None)


def _choices(query: Query, text_tokens: Sequence[Token], doubt: DoubtedWord) -> list[_Choice]:
    """Return a doubt's printed reading and the others that have a word of the query, the closest first."""
    first, past = (bisect_left(text_tokens, at, key=lambda each: each.start) for at in doubt[:2])
    if not (printed := text_tokens[first:past]):
        return []
    own = {each.word: each for each in printed}
    whole = Token("", printed[0].start, printed[-1].end)
    readings = {_spelling(printed): printed}
    for text in doubt.other_readings:
        if shares_a_word(query, text):
            placed = [
                own.get(each.word, whole)._replace(word=each.word, tail=each.tail) for each in tokens(text)
            ]
            readings.setdefault(_spelling(placed), placed)
    asked = set(words(query.plain))
    ranked = sorted(readings.values(), key=lambda found: -len(asked & {each.word for each in found}))
    return [_Choice(first, past, each) for each in ranked]


def _spelling(found: Sequence[Token]) -> tuple[str, ...]:
    return tuple(each.word + each.tail for each in found)


def _replace(text_tokens: Sequence[Token], chosen: Iterable[_Choice]) -> Iterator[Token]:
    done = 0
    for choice in chosen:
        yield from (*text_tokens[done : choice.first], *choice.tokens)
        done = choice.past
    yield from text_tokens[done:]
