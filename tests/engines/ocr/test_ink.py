"""Sorting a scan's ink."""

import numpy as np
import pytest

from engines.ocr.page.ink import find_ink


def page_of_letters():
    page = np.full((1700, 1160), 255, np.uint8)
    for y in range(200, 1400, 24):
        for x in range(150, 900, 12):
            page[y : y + 10, x : x + 8] = 0
    return page


@pytest.mark.parametrize("inset", [0, 30, 100])
def test_a_scanners_border_is_neither_a_drawing_nor_a_table(inset):
    page = page_of_letters()
    bottom, right = 1700 - inset, 1160 - inset
    page[bottom - 40 : bottom, :right] = page[:bottom, right - 25 : right] = 0

    ink = find_ink(page).without_grids()

    assert (len(ink.graphics), len(ink.rules)) == (0, 0)
    assert ink.letter_count == find_ink(page_of_letters()).letter_count


def test_a_thin_frame_is_no_border():
    page = page_of_letters()
    page[100:103, 80:1080] = page[1600:1603, 80:1080] = page[100:1600, 80:83] = page[100:1600, 1077:1080] = 0

    assert len(find_ink(page).graphics) == 1
