import numpy as np
import pytest

from engines.ocr.page.ink import find_ink
from engines.ocr.page.strikethrough import find_struck_components


def joined_stems(row, *, is_ragged):
    """Draw a row of letters, and below it four stems of x-height joined by a bar at pixel row `row`."""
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
    assert find_struck_components(find_ink(joined_stems(row, is_ragged=is_ragged))).any() == is_struck
