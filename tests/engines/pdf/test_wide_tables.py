"""Pages of two columns with a table set across them."""

import pytest

from engines.layout.boxes import as_boxes
from engines.layout.order import Pieces, reading_order

FILLER = "the valve rests on its seat in the lower half of"
ROWS = [(f"Sample{n}", "brass", f"COUPLING{n}BAYONET") for n in range(14)]


def column(first, last, length=10):
    return [f"{first} {FILLER}", *[f"and {FILLER}"] * (length - 2), f"{FILLER} {last}"]


def set_page(pdf, upper, lower, rows=ROWS, cells=(72, 170, 280)):
    """Add a page with line numbers in the gutter, and a table whose rows cross the gutter."""
    page = pdf.page()
    for top, pair in ((0, upper), (len(upper[0]) + 2 * len(rows) + 2, lower)):
        for x, lines in zip((76, 320), pair, strict=True):
            for n, text in enumerate(lines, top):
                page.insert_text((x, 90 + 12 * n), text, fontsize=10.5, fontname="tiro")
                if n % 5 == 4 and x < 300:
                    page.insert_text((302, 90 + 12 * n), str(n + 1), fontsize=8, fontname="tiro")
    for n, row in enumerate(rows):
        for y in (0, 9):
            for x, text in zip(cells, row, strict=True):
                page.insert_text(
                    (x, 102 + 12 * len(upper[0]) + 24 * n + y), text, fontsize=8, fontname="tiro"
                )
    return page


def words(*parts):
    return " ".join(line for part in parts for line in part).split()


def table(rows=ROWS):
    return [" ".join(row) for row in rows for _ in range(2)]


def read(pdf):
    return words(line.text for line in pdf.read().lines)


def test_columns_that_end_above_a_table_are_read_before_it(pdf):
    upper = column("One", "its"), column("two", "it.")
    lower = column("Now", "its"), column("four", "it.")
    set_page(pdf, upper, lower)
    assert read(pdf) == words(*upper, table(), *lower)


@pytest.mark.parametrize("length", [10, 2])
def test_columns_that_run_on_below_a_table_are_each_read_whole(pdf, length):
    upper = column("One", "it."), column("Now", "its")
    lower = column("Two", "it.", length), column("four", "it.", length)
    set_page(pdf, upper, lower)
    assert read(pdf) == words(upper[0], table(), lower[0], upper[1], lower[1])


def test_a_table_that_juts_from_the_right_column_is_read_with_it(pdf):
    upper = column("One", "its"), column("Now", "it.")
    lower = column("two", "it."), column("Four", "it.")
    rows = [row[::-1] for row in ROWS]
    set_page(pdf, upper, lower, rows, cells=(260, 400, 480))
    assert read(pdf) == words(upper[0], lower[0], upper[1], table(rows), lower[1])


def test_letters_of_a_table_that_lie_in_the_gutter_are_no_line_numbers():
    """On a scan each letter is a piece, and so is small enough to pass for a number."""

    def letters(left, right, line):
        return [(x, 24 * line, x + 8, 24 * line + 10) for x in range(left, right, 10)]

    columns = [box for n in range(40) for box in letters(100, 480, n) + letters(530, 900, n)]
    cells = [box for n in range(41, 47) for box in letters(300, 600, n)]
    numbers = [box for n in range(4, 40, 5) for box in letters(495, 515, n)]
    numbers += letters(495, 515, 49)
    boxes = as_boxes(numbers + cells + columns)
    order = reading_order(Pieces(boxes, 10, 1000), lambda row: "15" if row.max() < len(numbers) else "EQ")
    assert sorted(n for row in order.numbers for n in row) == list(range(len(numbers)))


def test_spaces_that_line_up_for_a_few_lines_part_no_columns():
    def line(n):
        spans = [(100, 490), (510, 900)] if 10 <= n < 22 else [(100, 900)]
        return [(x, 24 * n, x + 9, 24 * n + 10) for span in spans for x in range(*span, 10)]

    boxes = as_boxes(box for n in range(40) for box in line(n))
    assert len(reading_order(Pieces(boxes, 10, 1000), lambda _: "").lines) == 40
