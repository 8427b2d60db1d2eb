import re

import pytest

from domain.documents.content import ContentType
from engines.formats import read_text
from engines.formats.transcripts import read_transcript
from tests.support.legal_pages import Cited, spoken

# Each returns a page as one kind of reporting software writes it, from its number and its numbered rows.
STYLES = {
    "number at the head": lambda page, rows: [f"{page:>60}", *(f"{n:>10}   {row}\n" for n, row in rows)],
    "padded number": lambda page, rows: [f"{page:04}", *(f"{n:>2}  {row}" for n, row in rows)],
    "bare number at the margin": lambda page, rows: [f"{page}", *(f"{n:<4}{row}" for n, row in rows)],
    "number at the foot": lambda page, rows: [
        *(f"{n:>4}  {row:50}10:{page}:{n:02}" for n, row in rows),
        f"{'Larkmoor Reporting':50}Page {page}\f",
    ],
    "page on the first line": lambda page, rows: [
        f"{f'{page:05}:' * (n == 1):6}{n:02}  {row}" for n, row in rows
    ],
    "times first": lambda page, rows: [
        f"\fPage {page}",
        *(f"10:{page}:{n:02} {n:>2}  {row}" for n, row in rows),
    ],
}


def transcript(style, pages=(25, 26, 27), head=()):
    written = (STYLES[style](page, list(enumerate(spoken(page), 1))) for page in pages)
    return "\r\n".join(row for rows in written for row in (*head, *rows))


@pytest.mark.parametrize("style", STYLES)
def test_a_transcript_is_joined_and_cited_by_page_and_line(style):
    read = Cited(read_transcript(transcript(style)), ContentType.TXT)
    place = read.place("A. That was in the year before we sold the valve.")
    assert (place.label, place.page, place.printed_page, place.line) == ("25:25-26:1", None, "25", 25)
    assert read.at("Tr. 27:3-4") == "A. The hopper cover came from Mr. Ames. It was made of brass."
    assert read.at("p. 26").startswith("we sold the valve.")
    assert not re.search(r"\d|Larkmoor|Page", read.text)


def test_a_legend_goes_with_the_text_and_a_cover_and_an_index_stay():
    pages = transcript("padded number", head=["      HIGHLY CONFIDENTIAL"])
    read = Cited(read_transcript(f"Ames against Brandt\n{pages}\nINDEX\nbrass 25:4"), ContentType.TXT)
    assert read.place("Who made the motor cover?").legends == ("HIGHLY CONFIDENTIAL",)
    assert read.label("Ames against Brandt") == "characters 1-19"
    assert read.text.endswith("brass 25:4")


def test_a_legend_beside_the_witness_and_the_date_goes_with_the_text():
    read = read_transcript(transcript("padded number", head=["John Ames - Highly Confidential - 3/4/2091"]))
    assert read.legends == ("Highly Confidential",)
    assert "John" not in read.text


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\r\n", "\r"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace("  ", "· "),
    ],
)
def test_line_ends_and_padding_make_no_difference(saved):
    source = transcript("padded number")
    assert read_transcript(saved(source)) == read_transcript(source)


def test_a_spoken_time_and_an_unnumbered_line_stay():
    source = transcript("padded number").replace("\r\n0027", "\r\n    It never worked.\r\n0027")
    text = read_transcript(re.sub(r"\n11 .*", "\n11  10:30  or so", source, count=1)).text
    assert "10:30 or so" in text
    assert "It never worked." in text


def test_an_excerpt_may_start_in_the_middle_of_a_page_and_leave_lines_out():
    rows = [(n, row) for n, row in enumerate(spoken(25), 1) if n > 4 and n not in (11, 12, 13)]
    source = "\n".join([*STYLES["padded number"](25, rows), transcript("padded number", pages=(26, 27))])
    read = Cited(read_transcript(source), ContentType.TXT)
    assert not re.search(r"\d", read.text)
    assert read.text.count("[…]") == 1
    assert read.label("A. That was in the year before we sold the valve.") == "25:25-26:1"


def test_no_sentence_runs_on_across_pages_that_an_excerpt_leaves_out():
    read = Cited(read_transcript(transcript("padded number", pages=(25, 40, 41))), ContentType.TXT)
    assert read.at("25:25") == "A. That was in the year before"
    assert "before\n\nwe sold the piston." in read.text
    assert (read.label("we sold the piston."), read.label("before we sold the pump.")) == (
        "40:1",
        "40:25-41:1",
    )


@pytest.mark.parametrize(
    "cover", ["March 4,\n2091", "Ames against Brandt      Volume    2", "Ames\nBrandt\n24"]
)
@pytest.mark.parametrize("page_break", ["", "\f"])
def test_a_number_on_the_cover_does_not_shift_numbers_at_the_foot(cover, page_break):
    source = f"{cover}\n{page_break}{transcript('number at the foot').replace(chr(12), page_break)}"
    assert Cited(read_transcript(source), ContentType.TXT).label("Who made the motor cover?") == "26:2"


def test_a_page_without_a_number_is_cited_by_characters():
    source = "\n".join(f"{n:>2}  {row}" for n, row in enumerate(spoken(1), 1))
    assert Cited(read_transcript(source), ContentType.TXT).label("Who made").startswith("characters")


@pytest.mark.parametrize(
    "source",
    ["", "\n".join(f"{n:>2}  Remove the cover." for n in range(1, 30)), "1 Q. Why?\n2 Q. How?\n3 Q. When?"],
)
def test_a_numbered_list_is_no_transcript(source):
    assert read_transcript(source) is None


def test_a_text_file_is_read_as_a_transcript(tmp_path):
    path = tmp_path / "deposition"
    path.write_bytes(transcript("padded number").encode("cp1252"))
    assert (
        Cited(read_text(path, ContentType.TXT), ContentType.TXT).label("Who made the motor cover?") == "26:2"
    )
