import re
from pathlib import Path

import pytest

from domain.documents.highlights import highlight_boxes
from engines.pdf import read_pages
from tests.support.legal_pages import TOPICS, prose, read_pdf, spoken, wrap

CONDENSED = Path(__file__).parents[2] / "fixtures" / "condensed-deposition.pdf"
DOWN, ACROSS = [(0, 0), (0, 1), (1, 0), (1, 1)], [(0, 0), (1, 0), (0, 1), (1, 1)]


def condense(sheets, numbers, places, *, framed=False, at_foot=False, last_lines=25):
    """Add a sheet that shows up to four pages of a transcript."""
    sheets.sheet().write(200, 30, "Deposition of the Foreman - Volume 2", 9, "helv")
    for number, (column, row) in zip(numbers, places, strict=False):
        x, y = 40 + 275 * column, 65 + 345 * row
        count = last_lines if number == numbers[-1] else 25
        sheets.write(x + 215, y + (305 if at_foot else -13), f"Page {number}", 8)
        sheets.numbered(x, y, spoken(number)[:count], 12, 8, count=count)
        if framed:
            sheets.page.draw_rect((x - 8, y - 25, x + 267, y + 320))
    sheets.write(40, 765, "CONFIDENTIAL", 9, "helv")
    sheets.write(540, 765, str(len(sheets.document)), 9, "helv")


def topics(read):
    return re.findall(r"Who made the (\w+) cover", read.text)


def test_a_condensed_deposition_is_read_and_cited_as_its_pages():
    read = read_pdf(CONDENSED)
    place = read.place("Two came back with cracked covers")
    assert (place.label, place.page, place.printed_page, place.line) == ("44:11", 1, "44", 11)
    assert read.label("we did not offer to sell it to him or to anyone else before the") == "41:24-42:1"
    assert (
        "A. It ran for about 40 minutes before the bearing seized and we had to shut it down." in read.blocks
    )
    assert re.fullmatch("the trial had ended.*finished by the end of", read.at("p. 43"), re.DOTALL)
    assert not re.search("Page|Larkmoor|Chief Engineer", read.text)


def test_a_quotation_is_highlighted_where_it_stands_on_the_sheet():
    read = read_pdf(CONDENSED)
    start = read.text.index("Two came back")
    [(page, box)] = highlight_boxes(
        start, start + 13, read.document.lines, read_pages(CONDENSED, 1, 1)[0].lines
    )
    assert (page, box.x0 > 0.5, box.y0 > 0.5) == (1, True, True)


@pytest.mark.parametrize(
    ("places", "options"),
    [(ACROSS, {"framed": True}), (DOWN, {"at_foot": True})],
)
def test_pages_follow_their_numbers_and_the_last_sheet_may_be_partly_empty(sheets, places, options):
    condense(sheets, range(8, 12), places, **options)
    condense(sheets, range(12, 15), places, last_lines=4, **options)
    read = sheets.read()
    assert topics(read) == TOPICS[:7]
    assert [read.label(f"Who made the {topic} cover?") for topic in TOPICS[:7]] == [
        f"{n}:2" for n in range(8, 15)
    ]
    place = read.place("year before we sold the hopper")
    assert (place.label, place.page, place.last_page, place.legends) == (
        "11:25-12:1",
        1,
        2,
        ("CONFIDENTIAL",),
    )
    assert not re.search(r"\d|Foreman|CONFIDENTIAL", read.text)


def test_a_word_index_does_not_take_the_transcripts_page_numbers(sheets):
    condense(sheets, [1], DOWN)
    sheets.sheet().write(500, 40, "Page 1", 9)
    for x in (40, 180, 320, 460):
        sheets.rows(x, 80, [f"{topic} 1:{n + 2}" for n, topic in enumerate(TOPICS * 2)], 12, 9)
    read = sheets.read()
    assert (read.label("Who made the valve cover?"), read.label("piston 1:17")) == ("1:2", "PDF p. 2")


def test_a_cover_without_line_numbers_stays_in_the_text(sheets):
    condense(sheets, range(2, 5), DOWN[1:])
    sheets.rows(80, 120, ["IN THE DISTRICT COURT", "", "Ames against Brandt", "", "Taken in Larkmoor"], 14, 8)
    read = sheets.read()
    assert read.text.index("Ames against Brandt") < read.text.index("Who made")
    assert (read.label("Ames against Brandt"), read.label("Who made the motor cover?")) == ("PDF p. 1", "2:2")


def test_two_transcript_pages_side_by_side(sheets):
    sheets.sheet(792, 612)
    for x, number in ((40, 16), (420, 17)):
        sheets.write(x + 300, 45, str(number), 10)
        sheets.numbered(x, 70, spoken(number), 20, 10)
    assert sheets.read().label("year before we sold the pump") == "16:25-17:1"


def open_book(sheets, first, rows, *, at_foot=False, size=(792, 612)):
    """Add a sheet that shows two pages of a book, each with half of the rows."""
    width, height = size
    sheets.sheet(width, height)
    for side, head in enumerate(("THE CARE OF PUMPS", "WORN PARTS")):
        x, own = 60 + side * (width / 2 - 20), rows[side * len(rows) // 2 :][: len(rows) // 2]
        sheets.write(x + 90, 85, head, 9, "tiro")
        sheets.write(
            *((x + 130, height - 70) if at_foot else (x + 265 * side, 85)), str(first + side), 10, "tiro"
        )
        sheets.rows(x, 115, own, 14, 11, "tiro")


@pytest.mark.parametrize(("at_foot", "count"), [(True, 1), (False, 2)])
def test_two_book_pages_on_a_sheet_are_read_and_cited_apart(sheets, at_foot, count):
    rows = wrap([prose("pump", 90)], 62)[: 56 * count]
    for n in range(count):
        open_book(sheets, 112 + 2 * n, rows[56 * n :][:56], at_foot=at_foot)
    read = sheets.read()
    assert read.blocks == [" ".join(rows).strip()]
    assert read.at("p. 113") == " ".join(rows[28:56])
    place = read.place(" ".join(rows[27:29]))
    assert (place.label, place.page, place.last_page) == ("pp. 112-113", 1, 1)


def test_the_scan_of_an_open_book_is_read_as_two_pages(sheets):
    open_book(sheets, 46, wrap([prose("pump", 9)], 62)[:10], size=(792, 300))
    sheets.page.draw_rect((393, 0, 399, 300), fill=(0.2, 0.2, 0.2))
    sheets.scan(tilt=0.5)
    read = sheets.read()
    assert (read.label("on day 3 "), read.label("on day 9 ")) == ("p. 46", "p. 47")
    assert not re.search("PUMPS|PARTS", read.text)


def test_two_columns_on_a_wide_page_are_one_page(sheets):
    rows = wrap([prose("pump", 44)], 62)[:56]
    sheets.sheet(792, 612).write(380, 570, "Page 7", 10, "tiro")
    for x, own in ((60, rows[:28]), (436, rows[28:])):
        sheets.rows(x, 90, own, 14, 11, "tiro")
    read = sheets.read()
    assert (read.at("p. 7"), read.document.printed) == (" ".join(rows).strip(), ())


def test_the_numbered_columns_of_a_patents_short_page_are_not_facing_pages(sheets):
    rows = wrap([prose("pump", 12)], 46, indent=0)[:20]
    sheets.sheet().write(280, 50, "9,876,543", 11, "tiro")
    for x, number, own in ((72, "3", rows[:10]), (326, "4", rows[10:])):
        sheets.write(x + 105, 68, number, 11, "tiro")
        sheets.rows(x, 90, own, 12, 11, "tiro")
    for number in (5, 10):
        sheets.write(301, 78 + 12 * number, str(number), 9, "tiro")
    read = sheets.read()
    assert (read.text, read.label(" ".join(rows[9:11]))) == (" ".join(rows), "3:10-4:1")
