import pytest

from domain.search.matches import fuse_rankings


@pytest.mark.parametrize(
    ("asked", "first"),
    [
        ("check valve", "has the words"),
        ("spring holds check valve 104 shut", "has the words"),
        ("spring holds check valve shut", "has the meaning"),
    ],
)
def test_words_decide_for_a_name_or_a_number_and_meaning_for_a_description(asked, first):
    matches = fuse_rankings(
        asked, {"has the words": 9.0}, {"has the words": 0.45, "has the meaning": 0.7}, 10
    )
    assert matches[0].id == first


def test_the_best_by_keywords_is_not_cut_off_by_a_crowd_that_is_only_like_the_query():
    alike = {f"alike {number}": 0.6 - number / 1000 for number in range(100)}
    matches = fuse_rankings("Acme Pump Valve Works Company", {"has the name": 9.0}, alike, 50)
    assert [each.id for each in matches] == [*list(alike)[:49], "has the name"]
