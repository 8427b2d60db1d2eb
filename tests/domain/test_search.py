import pytest

from domain.search import fuse


@pytest.mark.parametrize(
    ("asked", "first"),
    [
        ("check valve", "has the words"),
        ("spring holds check valve 104 shut", "has the words"),
        ("spring holds check valve shut", "has the meaning"),
    ],
)
def test_words_decide_for_a_name_or_a_number_and_meaning_for_a_description(asked, first):
    matches = fuse(asked, {"has the words": 9.0}, {"has the words": 0.45, "has the meaning": 0.7})
    assert matches[0].id == first
