import re
from pathlib import Path

import pytest

from engines.layout.rulers import fit_rulers
from tests.support.legal_pages import PARTS, prose, read_pdf, spoken, wrap

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture(scope="module")
def order():
    return read_pdf(FIXTURES / "pleading.pdf")


def test_a_pleading_is_cited_by_page_and_line(order):
    place = order.place("Claim 7 adds that the seat is made of rubber, which would be needless")
    assert (place.label, place.page, place.printed_page, place.column, place.line) == (
        "4:6-7",
        1,
        "4",
        None,
        6,
    )
    assert (
        order.label("Defendant would confine it to a valve that shuts by itself when the power") == "4:28-5:1"
    )
    assert not re.search("Document 58|ORDER CONSTRUING", order.text)


def test_a_single_spaced_quotation_is_one_paragraph_among_double_spaced_ones(order):
    assert len(order.blocks) == 9
    assert order.blocks[2].startswith("The seat may be of any material")
    assert order.label(order.blocks[2]) == "4:9-11"


@pytest.mark.parametrize(
    "cite",
    [
        "4:28-5:1",
        "Tr. 4:28–5:1",
        "Dep. Tr. at 4:28-5:1",
        "p. 4, l. 28 - p. 5, l. 1",
        "page 4, line 28 to page 5, line 1",
    ],
)
def test_page_and_line_as_people_write_them(order, cite):
    assert re.fullmatch("most of its working life.* uses the phrase to", order.at(cite))


def test_a_cite_may_end_on_blank_lines_but_not_beyond_the_page(order):
    assert order.at("p. 5, ll. 3-28") == order.at("page 5, lines 3-4") == order.blocks[-1]
    assert [order.at(cite) for cite in ("5:3-29", "5:10", "6:1", "4:7-6", "4:0")] == [None] * 5


@pytest.mark.parametrize(
    ("question", "answer", "hanging"), [("Q.  ", "A.  ", True), ("Q     ", "A     ", False)]
)
def test_each_question_and_answer_is_a_paragraph(sheets, question, answer, hanging):
    for number in (41, 42):
        sheets.sheet().write(520, 50, str(number))
        sheets.numbered(90, 80, spoken(number, question=question, answer=answer, hanging=hanging), 26, gap=1)
        sheets.write(230, 750, "Larkmoor Court Reporting", 9, "helv")
    read = sheets.read()
    q, a = question.strip(), answer.strip()
    assert read.blocks[1:3] == [
        f"{q} Who made the valve cover?",
        f"{a} The valve cover came from Mr. Ames. It was made of brass.",
    ]
    assert read.label(f"{a} That was in the year before we sold the valve.") == "41:25-42:1"
    assert not re.search(r"\d|Larkmoor", read.text)


@pytest.mark.parametrize("x", [20, 500])
def test_timestamps_stay_out_of_the_words(sheets, x):
    sheets.sheet().numbered(100, 80, spoken(7), 26)
    sheets.rows(x, 80, [f"10:15:{2 * n:02}" for n in range(25)], 26)
    sheets.write(480, 735, "Page 7")
    read = sheets.read()
    assert not re.search(r"\d", read.text)
    assert read.at("7:2") == "Q. Who made the piston cover?"


def test_the_times_in_a_table_of_events_stay(sheets):
    sheets.sheet().numbered(60, 80, [f"{n + 8}:30    The {part} broke." for n, part in enumerate(PARTS)], 26)
    assert sheets.read().text.count(":30") == len(PARTS)


def test_a_name_in_the_margin_and_a_footer_do_not_break_a_sentence(sheets):
    rows = wrap([prose("pump", 34)], 80)
    for number, own in enumerate((rows[:28], rows[28:]), 2):
        sheets.sheet().numbered(62, 70, own, 23.5, font="tiro", count=28)
        sheets.page.draw_line((80, 0), (80, 792))
        sheets.write(35, 480, "AMES & BRANDT LLP", 9, "tiro", rotate=90)
        sheets.write(300, 735, f"-{number}-", font="tiro")
        sheets.write(200, 750, f"MOTION TO DISMISS, PART {'AB'[number % 2]}", 9, "tiro")
    assert sheets.read().blocks == [prose("pump", 34)]


def test_a_last_page_of_a_few_lines_is_numbered_like_the_one_before(sheets):
    for number, count in ((8, 25), (9, 4)):
        sheets.sheet().write(520, 50, str(number))
        sheets.numbered(90, 80, spoken(number)[:count], 26, count=count)
    read = sheets.read()
    assert read.label("Q. Who made the valve cover?") == "9:2"
    assert not re.search(r"\d", read.text)


def test_an_answer_that_tops_every_page_is_no_running_head(sheets):
    for number in (1, 2, 3):
        sheets.sheet().write(300, 770, str(number))
        sheets.numbered(90, 60, ["    A.  Yes.", *spoken(number, count=12)[1:]], 26)
    assert sheets.read().text.count("A. Yes.") == 3


@pytest.mark.parametrize(("head", "foot"), [(55, 775), (36, 730)])
def test_an_excerpt_is_cited_by_its_own_pages_and_not_the_exhibits(sheets, head, foot):
    for n, number in enumerate((17, 58, 59), 1):
        sheets.sheet().write(500, head, str(number))
        sheets.numbered(90, 80, spoken(number), 26)
        sheets.write(480, foot, f"Page {n} of 3", 9, "helv")
    read = sheets.read()
    assert [read.label(f"Who made the {topic} cover?") for topic in ("valve", "motor")] == ["17:2", "58:2"]
    assert read.label("year before\n\nwe sold the valve") == "PDF pp. 1-2"


@pytest.mark.parametrize("numbers", [("", ""), ("1", "1")])
def test_lines_are_not_cited_without_a_page_number_of_their_own(sheets, numbers):
    for n, number in enumerate(numbers):
        sheets.sheet().write(300, 750, number)
        sheets.numbered(90, 80, spoken(n), 26)
    read = sheets.read()
    place = read.place("Who made the valve cover?")
    assert (place.label, place.line, read.at("1:2")) == ("PDF p. 2", None, None)


@pytest.mark.parametrize(
    "rows",
    [
        [f"Remove the {PARTS[n % 8]} and put it in a clean tray" for n in range(26)],
        [f"{PARTS[n % 8]:20}brass{'':10}steel" for n in range(26)],
    ],
)
def test_a_list_or_a_table_that_counts_from_1_keeps_its_numbers(sheets, rows):
    sheets.sheet().numbered(72, 90, rows, 24, count=26)
    sheets.write(300, 760, "- 3 -")
    read = sheets.read()
    assert re.findall(r"\d+", read.text) == [str(n) for n in range(1, 27)]
    assert read.label("gasket") == "p. 3"


def test_a_form_with_empty_numbered_rows_keeps_its_numbers(sheets):
    sheets.sheet().write(72, 70, "No.  Part           Made of")
    sheets.numbered(72, 90, [f" {part:15}brass" for part in PARTS], 24)
    assert len(re.findall(r"\d+", sheets.read().text)) == 25


def test_misread_and_missing_numbers_are_placed_by_their_neighbours():
    read = [None, 2, 3, 9, 5, 6, 7, 8, 9, 10, 1, 2, 13, 14, 15, 16, 17, 18, 19, 26]
    [ruler] = fit_rulers([(10.0 * n, number) for n, number in enumerate(read, 1) if n not in (6, 7)])
    assert [ruler.line_at(10.0 * n) for n in range(22)] == [None, *range(1, 21), None]


def test_a_scanned_transcript_with_faded_numbers_is_cited(sheets):
    sheets.sheet(400, 420).write(310, 35, "Page 12", 11, "helv")
    sheets.numbered(40, 60, spoken(12, count=7), 22, 11, count=15, skip=(1, 5))
    sheets.scan(tilt=0.8)
    read = sheets.read()
    assert read.label("Who made the burner shaft?") == "12:5"
    assert not re.search(r"\d", read.text)


@pytest.mark.parametrize(("mark", "sentences"), [("{}.", 4), ("{}", 4), ("{}", 2)])
def test_numbered_paragraphs_keep_their_numbers(sheets, mark, sentences):
    rows = wrap([prose("pump", sentences)], 90, indent=0)
    pitch = 12 * len(rows) + 4
    sheets.sheet().rows(72, 80, [mark.format(n) for n in range(1, 13)], pitch, 10, "tiro")
    for n in range(12):
        sheets.rows(100, 80 + pitch * n, rows, 12, 10, "tiro")
    read = sheets.read()
    assert (read.document.printed, read.text.count("12")) == ((), 1)


def test_text_that_is_spaced_unlike_the_numbers_takes_the_nearest(sheets):
    rows = wrap([prose("pump", 44)], 80)[:45]
    sheets.sheet().numbered(62, 70, [], 24, font="tiro", count=28)
    sheets.rows(90, 70, rows, 14.7, font="tiro")
    sheets.write(300, 760, "3", font="tiro")
    read = sheets.read()
    assert (read.text, read.at("3:1"), read.at("3:28")) == (" ".join(rows).strip(), rows[0].strip(), rows[-1])


def test_a_footer_may_stand_beside_the_last_line_numbers(sheets):
    sheets.sheet().numbered(62, 80, wrap([prose("pump", 3)], 80), 24, font="tiro", count=28)
    sheets.write(310, 706, "5", font="tiro")
    sheets.write(200, 728, "Proposed Order, Case No. 12-345", 9, "tiro")
    read = sheets.read()
    assert (read.text, read.label(read.text)) == (prose("pump", 3), "5:1-4")


def test_short_lines_under_the_labels_do_not_make_a_table(sheets):
    long = "whether the cover of the pump was made of brass."
    turns = [("Q", "So you made no findings with respect to that", "issue?")]
    turns += [("A", "That was outside the scope of my", "report."), ("Q", "Go to page 4 of your", long)]
    rows = [row for label, first, rest in turns for row in (f"    {label}    {first}", rest)]
    sheets.sheet().numbered(70, 80, [long, *rows, long], 26, 10.5, gap=6)
    assert sheets.read().blocks[1:3] == [" ".join(turn) for turn in turns[:2]]


def test_no_sentence_runs_across_the_pages_that_an_excerpt_leaves_out(sheets):
    for page in (25, 40, 41):
        sheets.sheet().write(480, 50, f"Page {page}")
        sheets.numbered(60, 90, spoken(page), 24)
    read = sheets.read()
    assert read.label("A. That was in the year before\n") == "25:25"
    assert read.label("A. That was in the year before we sold the pump.") == "40:25-41:1"
