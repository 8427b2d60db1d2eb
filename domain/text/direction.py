"""The direction of scripts: which letters run from right to left, and which signs are mirrored among them."""

import re

RIGHT_TO_LEFT = re.compile(
    r"[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\u06fa-\u07a5\u08a0-\u08c9\ufb1d-\ufd3d\ufd50-\ufdfb\ufe80-\ufefc]"
)
"""A pattern for a letter of Hebrew, Arabic, Syriac or Thaana, including presentation forms."""

MIRRORED = dict(zip("()[]{}<>≤≥«»‹›", ")(][}{><≥≤»«›‹", strict=True))
"""The character whose shape each of these takes in right-to-left text."""

_WORD = re.compile(r"[^\W\d_]+")


def count_words_by_direction(text: str) -> tuple[int, int]:
    """Return the numbers of left-to-right and of right-to-left words. Numerals count as neither."""
    words = _WORD.findall(text)
    backward = sum(1 for word in words if RIGHT_TO_LEFT.match(word))
    return len(words) - backward, backward


def is_right_to_left(text: str) -> bool:
    """Return whether at least half of the text's words run from right to left."""
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return False
    forward, backward = count_words_by_direction(text)
    return backward >= forward
