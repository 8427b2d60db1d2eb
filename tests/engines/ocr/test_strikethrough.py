import numpy as np
import pytest

from engines.ocr.page.ink import find_ink
from engines.ocr.page.strikethrough import struck_blots


def joined_stems(row, *, is_ragged):
    """Four stems as tall as a small letter, with a bar through them, among other letters."""
    page = np.full((3300, 2550), 255, np.uint8)
    for x in range(300, 1500, 30):
        page[500:520, x : x + 12] = 0
    for number, x in enumerate(range(300, 364, 16)):
        page[700:720, x + 5 : x + 11] = 0
        top = 700 + row + (is_ragged and number % 2)
        page[top : top + (1 if is_ragged else 2), x : x + 16] = 0
    return page


@pytest.mark.parametrize(
    ("row", "is_ragged", "is_struck"),
    [(9, False, True), (9, True, True), (15, True, False), (16, False, False), (3, True, False)],
)
def test_serifs_that_touch_are_no_strike(row, is_ragged, is_struck):
    assert struck_blots(find_ink(joined_stems(row, is_ragged=is_ragged))).any() == is_struck
