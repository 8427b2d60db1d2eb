"""The similarity thresholds for duplicates, and the wording of a comparison for a reviewer."""

from dataclasses import dataclass

from domain.figures.comparison import (
    MIN_LINK_SIMILARITY,
    MIN_REVIEW_SIMILARITY,
    Comparison,
    Difference,
    Medium,
)
from domain.text.normalisation import join_first_few

_MAX_QUOTED_CHANGES = 3


@dataclass(frozen=True, slots=True)
class Thresholds:
    """The minimum similarities for linking two pictures automatically, and for asking a person about them."""

    link_at: float = MIN_LINK_SIMILARITY
    ask_at: float = MIN_REVIEW_SIMILARITY


def identical_comparison(medium: Medium) -> Comparison:
    """Return the comparison of two pictures that have the same pixels."""
    return Comparison(1.0, medium, (1, 0, 0, 0, 1, 0))


def describe_comparison(comparison: Comparison) -> str:
    """Return a sentence that tells a reviewer how two similar pictures differ."""
    places = len(comparison.differences)
    if not places:
        return "These two pictures look alike, but could not be shown to be the same."
    texts = [_describe_text_change(each) for each in comparison.differences if each.text != each.other_text]
    said = f" ({join_first_few(texts, _MAX_QUOTED_CHANGES, '; ')})" if texts else ""
    return f"These two pictures look alike, but differ in {places} place{'s' * (places > 1)}{said}."


def _describe_text_change(difference: Difference) -> str:
    here, there = (f"“{text}”" if text else "nothing" for text in (difference.text, difference.other_text))
    return f"{here} for {there}"
