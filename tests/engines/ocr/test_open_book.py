import cv2
import numpy as np
import pytest

from engines.layout.order import Pieces
from engines.ocr.open_book import make_pages_parallel
from engines.ocr.pixels import connected_components


def letters_of(picture):
    x, y, width, height, _ = connected_components((picture < 128).astype(np.uint8))[1][1:].T
    return np.column_stack([x, y, x + width, y + height]).astype(float)


def skew_of(letters):
    top_row = letters[letters[:, 1] < letters[:, 1].min() + 20]
    return float(np.degrees(np.arctan(np.polyfit(top_row[:, 0], top_row[:, 3], 1)[0])))


def level(angles, height=600):
    """Draw two pages of square letters, each at its own angle, and make them parallel."""
    picture = np.full((height, 900), 255, np.uint8)
    for left, angle in zip((50, 500), angles, strict=True):
        for row in range(10):
            for x in range(0, 350, 14):
                y = 60 + 40 * row + round(x * np.tan(np.radians(angle)))
                cv2.rectangle(picture, (left + x, y), (left + x + 8, y + 8), 0, -1)
    return make_pages_parallel(picture, Pieces(letters_of(picture), 9, 900), skew_of)


def test_each_page_is_turned_to_their_mean_skew():
    picture = level((1.5, -0.5))
    skews = [skew_of(letters_of(half)) for half in np.hsplit(picture, 2)]
    assert skews == pytest.approx([0.5, 0.5], abs=0.2)


def test_parallel_pages_and_the_columns_of_an_upright_page_are_left_alone():
    assert level((1, 1)) is None
    assert level((1.5, -0.5), height=1200) is None
