"""US patents from before 1946: close columns, line numbers in the margins, and cites by page and line."""

import numpy as np
import pytest

from domain.documents.citations import CiteMap
from domain.documents.cite_lookup import resolve_cite
from domain.documents.content import Box, ContentType, Line, PageKind, PageReading, ReadMethod
from engines import layout
from engines.layout.order import Pieces, reading_order

UNIT, PITCH, LINES = 20, 42, 30
LEFT, RIGHT, WIDTH = 300, 1180, 846


class Page:
    """The blots of a made-up scan, each of which knows the word that it belongs to."""

    def __init__(self, shear=0.0):
        self.boxes, self.words, self.shear = [], [], shear

    def blot(self, x, y, width, height, word):
        x += self.shear * y
        self.boxes.append((x, y, x + width, y + height))
        self.words.append(word)

    def line(self, x, y, letters, word):
        for n in range(letters):
            self.blot(x + 18 * n, y, 18 - 2 * (n < letters - 1), UNIT, word)

    def column(self, x, name, lines=LINES):
        for n in range(1, lines + 1):
            self.line(x, 600 + PITCH * n, WIDTH // 18, f"{name}{n}")

    def numbers(self, x, first, legible=True):
        for n in range(5, LINES + 1, 5):
            self.line(x, 600 + PITCH * n, 2, str(first + n - 1) if legible else "?")

    def read(self, row):
        return " ".join(dict.fromkeys(self.words[n] for n in row))

    def order(self):
        order = reading_order(Pieces(np.array(self.boxes, dtype=float), UNIT, 2320), self.read)
        return [self.read(row) for row in order.lines], [self.read(row) for row in order.numbers]


def names(name, lines=LINES):
    return [f"{name}{n}" for n in range(1, lines + 1)]


@pytest.mark.parametrize("shear", [0, 0.015, -0.015])
@pytest.mark.parametrize("legible", [True, False])
def test_margin_numbers_specks_and_a_broken_rule_stay_out_of_the_lines(shear, legible):
    page = Page(shear)
    page.line(700, 500, 50, "heading")
    page.column(LEFT, "a")
    page.column(RIGHT, "b")
    page.numbers(LEFT - 48, 1, legible)
    page.numbers(RIGHT + WIDTH + 12, LINES + 1, legible)
    for n in range(1, LINES, 2):
        page.blot(LEFT + WIDTH + 15, 600 + PITCH * n, 4, 30, "|")
    page.blot(LEFT - 30, 600 + PITCH * 7 + 12, 6, 6, ".")

    lines, numbers = page.order()

    assert lines == ["heading", *names("a"), *names("b")]
    assert numbers == ([str(n) for n in range(5, 61, 5)] if legible else ["?"] * 12)


def test_a_last_page_of_one_column_loses_its_numbers_too():
    page = Page()
    page.column(LEFT, "a")
    page.column(RIGHT, "b", lines=2)
    page.numbers(LEFT - 48, 1)

    assert page.order() == ([*names("a"), *names("b", 2)], [str(n) for n in range(5, 31, 5)])


def test_the_numbers_of_a_hanging_list_are_text():
    page = Page()
    page.column(LEFT, "a")
    page.column(RIGHT, "b")
    for item, n in enumerate((3, 10, 13, 22), 1):
        page.line(LEFT - 48, 600 + PITCH * n, 2, f"{item}.")

    lines, numbers = page.order()

    assert {"1. a3", "2. a10", "3. a13", "4. a22"} <= set(lines)
    assert numbers == []


def test_a_caption_across_the_gutter_keeps_its_thin_letters():
    page = Page()
    page.column(LEFT, "a")
    page.column(RIGHT, "b")
    y = 600 + PITCH * (LINES + 3)
    page.line(LEFT + WIDTH - 350, y, 20, "Table")
    page.blot(LEFT + WIDTH + 13, y, 5, UNIT, "1")
    page.line(LEFT + WIDTH + 24, y, 20, "shows")

    assert "1" in " ".join(page.order()[0]).split()


def test_line_numbers_show_the_gutter_between_two_tables():
    page = Page()
    for n in range(1, LINES + 1):
        page.line(LEFT, 600 + PITCH * n, 20, f"a{n}")
        page.line(RIGHT + 200, 610 + PITCH * n, 20, f"b{n}")
    page.numbers(RIGHT - 60, 1)

    assert page.order() == ([*names("a"), *names("b")], [str(n) for n in range(5, 31, 5)])


def printed(text, x0, x1, line):
    y = 0.12 + 0.0125 * line
    return Line(text, Box(x0, y - 0.004, x1, y + 0.004), 0.99)


def specification(heads, style):
    """Pages of 40 lines in each column. Each line says where it stands."""
    pages = []
    for number, head in enumerate(heads, 1):
        lines = [printed(head, 0.3, 0.7, -4)] + [
            printed(f"these words are on leaf {number} {side} {n} and go on", x, x + 0.36, n)
            for side, x in (("left", 0.13), ("right", 0.51))
            for n in range(1, 41)
        ]
        stacks = {"through": [(0.1, 0), (0.88, 40)], "each": [(0.1, 0), (0.88, 0)], "gutter": [(0.492, 0)]}[
            style
        ]
        margins = [printed(str(n + start), x, x + 0.016, n) for x, start in stacks for n in range(5, 41, 5)]
        pages.append(
            PageReading(
                number + 2, 600, 850, PageKind.TEXT, ReadMethod.OCR, tuple(lines), margins=tuple(margins)
            )
        )
    read = layout.assemble(pages)
    return read.text, CiteMap.of(read, ContentType.PDF)


def span(text, first, last):
    return text.index(f"these words are on leaf {first} "), text.index(f"leaf {last} and go on") + len(
        f"leaf {last} and go on"
    )


HEADS = ["UNITED STATES PATENT OFFICE.", "2 912₁345", "912,345 8"]


@pytest.mark.parametrize(
    ("style", "first", "last", "label"),
    [
        ("through", "2 left 15", "2 left 18", "p. 2, ll. 15-18"),
        ("through", "1 right 3", "1 right 3", "p. 1, l. 43"),
        ("through", "2 right 39", "3 left 2", "p. 2, l. 79 to p. 3, l. 2"),
        ("each", "2 right 15", "2 right 18", "p. 2, col. 2, ll. 15-18"),
        ("gutter", "3 left 38", "3 right 4", "p. 3, col. 1, l. 38 to col. 2, l. 4"),
    ],
)
def test_lines_are_cited_by_page_and_the_cite_leads_back(style, first, last, label):
    text, cite_map = specification(HEADS, style)
    start, end = span(text, first, last)

    assert cite_map.place(start, end).label == label
    assert resolve_cite(label, cite_map, len(text)) == (start, end)
    assert "912" not in text


def test_a_cite_must_name_the_column_where_both_count_from_one():
    text, cite_map = specification(HEADS, "each")

    assert resolve_cite("p. 2, ll. 15-18", cite_map, len(text)) is None
    assert resolve_cite("page 2, right column, lines 15-18", cite_map, len(text)) == span(
        text, "2 right 15", "2 right 18"
    )


def test_pages_after_a_missing_one_are_not_numbered_by_counting():
    text, cite_map = specification([*HEADS[:2], "4 912,345"], "through")

    assert not cite_map.place(*span(text, "3 left 5", "3 left 6")).label.startswith("p. 3")


@pytest.mark.parametrize(
    "name", ["UNITED STATES DISTRICT COURT", "UNITED STATES PATENT AND TRADEMARK OFFICE"]
)
def test_the_pages_of_a_brief_are_not_numbered_by_counting(name):
    text, cite_map = specification([name, "", ""], "through")

    assert cite_map.place(*span(text, "2 left 5", "2 left 6")).label == "PDF p. 4"
