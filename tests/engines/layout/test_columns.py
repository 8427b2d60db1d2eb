from dataclasses import replace

import pytest

from domain.documents.content import Box, PageKind
from engines.layout import assemble
from tests.support.readings import CHARACTER, FULL, PITCH, column, line, reading, skewed

TOP = 0.11


def centred(text, x, y):
    return line(text, x - CHARACTER * len(text) / 2, y)


def patent_page(number, left, *, lengths=(67, 67), heads=None, gutter=None, name="US 9,876,543 B2", blank=()):
    """Return a patent page on which each line starts with its own cite.

    `heads` and `gutter` give the column and line numbers as OCR read them.
    """
    lines = []
    for side, x in enumerate((0.115, 0.52)):
        texts = ["" if n in blank else f"{left + side}:{n} {FULL}"[:61] for n in range(1, lengths[side] + 1)]
        lines += column(*texts, x=x, top=TOP)
    read = {n: str(n) for n in range(5, max(lengths) + 1, 5)} | (gutter or {})
    margins = [centred(text, 0.5, TOP + PITCH * (n - 1)) for n, text in read.items() if text]
    heads = heads or (str(left), str(left + 1))
    margins += [centred(text, x, 0.09) for text, x in zip(heads, (0.3, 0.7), strict=True) if text]
    return reading(number, lines, [*margins, centred(name, 0.5, 0.07)])


def count_cites(*pages):
    """Assert that no cite is wrong, and return how many lines of each page have one."""
    document = assemble(pages)
    counts = dict.fromkeys((page.number for page in pages), 0)
    for placed in document.lines:
        assert placed.line or not placed.column
        if placed.column:
            assert document.text[placed.start : placed.end].startswith(f"{placed.column}:{placed.line} ")
            counts[placed.page] += 1
    return list(counts.values())


def test_blank_lines_take_up_numbers():
    assert count_cites(patent_page(1, 3, blank={2, 9, 10, 11, 40})) == [124]


@pytest.mark.parametrize("degrees", [-3, -0.7, 1.5])
def test_a_skewed_scan_is_numbered_along_its_lines(degrees):
    assert count_cites(skewed(patent_page(1, 1), degrees)) == [134]


def test_a_page_on_its_side_is_numbered_as_it_is_read():
    def rotate(lines):
        return tuple(
            replace(one, box=Box(one.box.y0, 1 - one.box.x1, one.box.y1, 1 - one.box.x0)) for one in lines
        )

    page = patent_page(1, 1)
    page = replace(page, width=792, height=612, lines=rotate(page.lines), margins=rotate(page.margins))
    assert count_cites(replace(page, turned=90)) == [134]


def test_misread_and_missed_gutter_numbers_are_outvoted():
    assert count_cites(patent_page(1, 1, gutter={5: "", 10: "1O", 15: "45", 30: "80", 35: "", 65: "55"})) == [
        134
    ]


def test_lines_far_from_any_legible_number_have_no_cite():
    assert count_cites(patent_page(1, 1, gutter=dict.fromkeys(range(25, 70, 5), ""))) == [58]


def test_gutter_numbers_that_disagree_give_no_cite():
    assert count_cites(patent_page(1, 1, lengths=(17, 17), gutter={5: "50", 10: "10", 15: "75"})) == [0]


@pytest.mark.parametrize("heads", [("", ""), ("8", "4"), ("3", "9"), ("7", "")])
def test_column_numbers_are_confirmed_by_neighbouring_pages(heads):
    assert count_cites(patent_page(1, 1), patent_page(2, 3, heads=heads), patent_page(3, 5)) == [134] * 3


def test_a_pair_of_numbers_against_the_sequence_gives_no_cite():
    pages = [patent_page(1, 11), patent_page(2, 13, heads=("3", "4")), patent_page(3, 15)]
    assert count_cites(*pages) == [134, 0, 134]


def test_columns_are_not_counted_over_a_missing_page():
    assert count_cites(patent_page(1, 1), patent_page(2, 5, heads=("", "")), patent_page(3, 7)) == [
        134,
        0,
        134,
    ]


def test_a_page_that_was_scanned_twice_is_cited_both_times():
    assert (
        count_cites(patent_page(1, 1), patent_page(2, 3), patent_page(3, 3), patent_page(4, 5)) == [134] * 4
    )


@pytest.mark.parametrize("length", [3, 7, 12, 40])
def test_a_last_page_with_one_short_column(length):
    assert count_cites(patent_page(1, 1), patent_page(2, 3, lengths=(length, 0), heads=("3", ""))) == [
        134,
        length,
    ]


def test_a_line_across_both_columns_has_no_cite():
    page = patent_page(1, 1, blank={30})
    wide = line(f"{FULL} {FULL}", 0.13, TOP + 29 * PITCH)
    assert count_cites(replace(page, lines=(*page.lines, wide))) == [132]


def test_a_gutter_number_that_was_read_with_its_line_is_left_out():
    page = patent_page(1, 1, gutter={5: "", 10: "", 15: ""})
    lines = list(page.lines)
    for n in (5, 10, 15):
        lines[n - 1] = replace(lines[n - 1], text=f"1:{n} seat {n}", box=lines[n - 1].box._replace(x1=0.505))
    page = replace(page, lines=tuple(lines))
    assert count_cites(page) == [134]
    assert "1:10 seat 1:11" in assemble([page]).text


@pytest.mark.parametrize(
    "name", ["EP 1 234 567 B1", "US 2015/0123456 A1", "Journal of Valves", "US 9,876,543 C1"]
)
def test_only_a_granted_us_patent_has_columns(name):
    assert count_cites(patent_page(1, 1, name=name), patent_page(2, 3, name=name)) == [0, 0]


@pytest.mark.parametrize("name", ["2,345,678", "US RE45,678 E", "Re. 32,100", "US 10.123,456 B1"])
def test_old_and_reissued_patents_have_columns(name):
    assert count_cites(patent_page(1, 1, name=name)) == [134]


def test_a_patent_too_old_to_number_its_columns_has_no_column_cites():
    assert count_cites(*(patent_page(n, 2 * n - 1, heads=("", ""), name="1,234,567") for n in (1, 2))) == [
        0,
        0,
    ]


def test_a_certificate_of_correction_has_no_cites():
    certificate = reading(2, column("CERTIFICATE OF CORRECTION", "PATENT NO. 9,876,543", "", FULL, top=0.08))
    assert count_cites(patent_page(1, 1), certificate) == [134, 0]


def test_a_pleading_has_no_columns():
    numbers = [line(str(n), 0.06, TOP + 0.028 * n) for n in range(1, 29)]
    page = reading(1, column(*[FULL] * 20, top=TOP), [*numbers, centred("Patent 9,876,543", 0.5, 0.05)])
    assert count_cites(page) == [0]


def test_of_several_patents_only_the_one_that_opens_the_file_is_cited():
    first, second = patent_page(5, 1), patent_page(6, 1, name="5,111,222")
    letters = [reading(n, column(FULL)) for n in (1, 2, 3)]
    assert count_cites(replace(letters[0], kind=PageKind.FRONT), first, second) == [0, 134, 0]
    assert count_cites(*letters, first, second) == [0] * 5
