"""Running heads and sheet headers of early patents, as OCR reads them."""

import pytest

from domain.documents.content import Box, Line, PageKind, PageReading, ReadMethod
from engines.pdf.pages import patents


def line(text, y, x0=0.1, x1=0.6):
    return Line(text, Box(x0, y, x1, y + 0.012), 1.0)


@pytest.mark.parametrize(
    ("head", "is_head"),
    [
        (line("2 174,001", 0.07), True),
        (line("174.001", 0.07, 0.47, 0.53), True),
        (line("Des. 156,701", 0.07), True),
        (line("174,001", 0.07, 0.8, 0.9), False),
        (line("174,001 pumps were sold", 0.07), False),
    ],
)
def test_a_six_digit_running_head_leaves_the_text(head, is_head):
    body = line("the rotor turns in its housing, and lifts", 0.1)
    page = patents.with_lines(PageReading(1, 612, 792, PageKind.TEXT, ReadMethod.OCR), [head, body], [])
    assert page.margins == (head,) * is_head


@pytest.mark.parametrize(
    "rows",
    [
        ["(No Model.) 4 Sheeta-Shet 2.", "A. OKAFOR.", "LIFT PUMP.", "N0. 381,001.. Patented May 1, 1888."],
        ["2 Sheets-Sheet 1.", "LIFT PUMP.", "No. 381,001. Pat nted May 1, 1888."],
        ["July ¹⁴, ¹⁹⁵³ A. OKAFOR ²,⁶⁴⁵,⁰⁰¹", "LIFT PUMP", "Filed Sept.12, 1950 2 Sheets-Sheet 1"],
        ["April 8, 1969 A. OKAFOR 3,438,001", "LIFT PUMP", "Fied June 26, 1964 Sheet/of 5"],
    ],
)
def test_an_early_sheets_header_is_known_and_kept_whole(rows):
    lines = [line(text, 0.05 + 0.02 * at) for at, text in enumerate([*rows, "Fig. 1"])]
    assert patents.is_sheet_header(rows)
    assert [each.text for each in patents.find_sheet_header(lines)] == rows


def test_a_misread_masthead_still_marks_a_front_page():
    fields = [line("(54) LIFT PUMP", 0.12), line("(22) Filed: May 7, 1993", 0.14)]
    assert patents.is_front_page([line("Unite States Patcnt", 0.05), *fields])
    assert not patents.is_front_page([line("United States Postal Service", 0.05), *fields])
