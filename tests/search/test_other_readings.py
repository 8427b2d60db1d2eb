import pytest

from domain.search.other_readings import best_marks, versions
from domain.search.queries import parse_query
from domain.text.words import tokens
from tests.support.misreading import doubts_in

TEXT = "A 46oM coil is made form wire of a a body, inair, at 15 volts."
READINGS = {"46oM": ["460M"], "form": ["from"], "a a": ["a"], "inair,": ["in air,"], "15": ["1.5"]}


@pytest.mark.parametrize(
    ("asked", "marked"),
    [
        ("460m", ["46oM"]),
        ("46om", ["46oM"]),
        ('"460M coil is made from wire"', ["46oM", "coil", "is", "made", "form", "wire"]),
        ('"460M coil is made form"', ["46oM", "coil", "is", "made", "form"]),
        ('"of a body in air"', ["of", "a", "body", "inair"]),
        ('"1.5 volts"', ["15", "volts"]),
        ("460M w/1 coils", ["46oM", "coil"]),
        ('"form from"', None),
        ('"5 volts"', None),
    ],
)
def test_a_word_matches_under_any_one_reading_and_is_marked_as_printed(asked, marked):
    query = parse_query(asked)
    found = best_marks(
        query, versions(query, tokens(TEXT), doubts_in(TEXT, READINGS)), dict.fromkeys(query.stems, 1)
    )
    assert (found and [TEXT[start:end] for start, end in found.words]) == marked
