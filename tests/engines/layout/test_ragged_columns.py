"""A front page's left column is ragged, and has no line numbers beside it."""

import numpy as np

from engines.layout.order.gutter import Gutter, find_gutter
from engines.layout.order.line_numbers import find_gutter_numbers
from engines.layout.order.pieces import Pieces

UNIT = 17


def letters(left, right, row):
    return [(x, 45 * row, x + 15, 45 * row + UNIT) for x in range(left, right - 14, 18)]


def test_the_gutter_is_by_the_edge_of_the_right_column():
    ends = [1040, 1060, 700, 1050, 900, 1070, 1030, 1060, 1050] * 3 + [1270, 1200, 1150]
    boxes = [box for row, end in enumerate(ends) for box in letters(300, end, row) + letters(1310, 2200, row)]
    gutter = find_gutter(Pieces(np.array(boxes, float), UNIT, 2560), lambda run: "")
    assert 1265 < gutter.centre < 1310


def test_the_last_digits_of_long_lines_are_no_line_numbers():
    boxes = [box for row in range(12) for box in letters(300, 1160 if row % 4 else 1180, row)]
    pieces = Pieces(np.array(boxes, float), UNIT, 2560)
    assert len(find_gutter_numbers(pieces, Gutter(1160, 1240), lambda run: "0")) == 0
