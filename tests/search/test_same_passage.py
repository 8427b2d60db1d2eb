import pytest

from domain.search.queries import parse_query
from domain.search.same_passage import Wording
from domain.text.spans import Span
from domain.text.words import tokens


def wording(words):
    text = f"The rotor is sealed by a ring that is pressed against {words} at all times."
    return Wording.of(text, Span(0, len(text)))


@pytest.mark.parametrize(
    "pair", [".5 mm|5 mm", "5 mW|5 MW", "1/2|1-2", "valve 10|valve 10′", "CO|Co", "a + b|a − b", "1.5|1,5"]
)
def test_passages_that_differ_in_a_sign_are_not_the_same(pair):
    one, other = map(wording, pair.split("|"))
    assert not one.is_same_as(other)


def test_printers_may_differ():
    assert wording("the “self-made” valve, 10′").is_same_as(wording('the "self made"  valve 10\''))


@pytest.mark.parametrize(
    ("phrase", "matching", "other"),
    [
        ("1.5 mm", "by 1.5 mm", "by 1-5 mm"),
        ("5 mm", "by 1-5 mm", "by 1.5 mm"),
        ("valve 10′", "valve 10' shuts", "valve 10 shuts"),
        ("valve 10", "valve 10's seat", "valve 10′ shuts"),
    ],
)
def test_a_phrase_matches_only_its_own_numbers(phrase, matching, other):
    query = parse_query(f'"{phrase}"')
    assert [query.marks(tokens(text), {}) is not None for text in (matching, other)] == [True, False]
