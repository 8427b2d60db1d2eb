"""Tables in a document's text: over pages and columns, with their cites and their sentences."""

import pytest

from domain.documents.content import Block, BlockKind
from domain.documents.tables import CellSpan, TableShape
from engines import sentences
from tests.support.printed_tables import (
    DATA_SHEET,
    DATA_SHEET_EDGES,
    as_text,
    draw_table,
    read_document,
    tables_in,
)

HEADER = DATA_SHEET[0]
MORE = [["Delay", "5", "9", "12", "ms"], ["Rise time", "", "120", "", "ms"], ["Load", "", "", "2", "A"]]


@pytest.mark.parametrize(
    ("rules", "caption", "repeated"),
    [
        ("grid", "", []),
        ("rows", "", [HEADER]),
        ("head", "TABLE 1-continued", [HEADER]),
        ("", "(continued)", []),
    ],
)
def test_a_table_runs_over_a_page(pdf, rules, caption, repeated):
    draw_table(pdf.page(), DATA_SHEET, DATA_SHEET_EDGES, top=560, rules=rules)
    draw_table(pdf.page(caption, top=140), repeated + MORE, DATA_SHEET_EDGES, rules=rules)
    assert tables_in(pdf.save()) == [(as_text(DATA_SHEET + MORE), TableShape(header_rows=1))]


def test_a_column_that_is_empty_under_a_repeated_header_is_kept(pdf):
    more = [[name, "", *rest] for name, _, *rest in MORE]
    draw_table(pdf.page(), DATA_SHEET, DATA_SHEET_EDGES, top=560, rules="head", align="right")
    draw_table(pdf.page(), [HEADER, *more], DATA_SHEET_EDGES, rules="head", align="right")
    assert [text for text, _ in tables_in(pdf.save())] == [as_text(DATA_SHEET + more)]


@pytest.mark.parametrize(("empty", "rules"), [(0, ""), (1, ""), (2, "rows"), (4, "")])
def test_a_column_that_is_empty_on_the_next_page_is_kept(pdf, empty, rules):
    more = [[*row[:empty], "", *row[empty + 1 :]] for row in [*MORE, ["Bias", "1", "2", "3", "V"]]]
    draw_table(pdf.page(), DATA_SHEET, DATA_SHEET_EDGES, top=560, rules=rules, align="centre")
    draw_table(pdf.page(), more, DATA_SHEET_EDGES, rules=rules, align="centre")
    pages, document = read_document(pdf.save())
    assert document.text == as_text(DATA_SHEET + more)
    for placed in document.lines:
        source = pages[placed.page - 1].lines[placed.position].text
        assert source.startswith(document.text[placed.start : placed.end], placed.offset)


def test_a_row_that_is_repeated_on_each_page_is_a_header(pdf):
    rows = [["Fruit", "Grower"], ["Apple", "Hill Farm"], ["Pear", "Low Farm"], ["Plum", "Mill Farm"]]
    draw_table(pdf.page(), rows[:3], (72, 200, 300), top=560, rules="grid")
    draw_table(pdf.page(), [rows[0], rows[3]], (72, 200, 300), rules="grid")
    assert tables_in(pdf.save()) == [(as_text(rows), TableShape(header_rows=1))]


def test_a_title_under_the_caption_does_not_break_the_table(pdf):
    draw_table(pdf.page(), DATA_SHEET, DATA_SHEET_EDGES, top=560, rules="head")
    page = pdf.page("TABLE 1-continued", "Limits of the switch", top=125)
    draw_table(page, [HEADER, *MORE], DATA_SHEET_EDGES, rules="head")
    [(text, shape)] = tables_in(pdf.save())
    assert text == as_text([*DATA_SHEET, ["Limits of the switch"], *MORE])
    assert shape == TableShape(1, (CellSpan(len(DATA_SHEET), 0, columns=5),))


def test_a_table_runs_from_one_column_into_the_next(pdf):
    page, prose = pdf.page(), ["and the valve rests on its seat in the lower half of it"] * 12
    page.insert_text((72, 100), prose, fontsize=10, fontname="tiro")
    draw_table(page, DATA_SHEET, (72, 160, 192, 224, 256, 288), top=260, rules="head")
    draw_table(page, [HEADER, *MORE], (322, 410, 442, 474, 506, 538), top=90, rules="head")
    page.insert_text((322, 190), prose, fontsize=10, fontname="tiro")
    assert tables_in(pdf.save()) == [(as_text(DATA_SHEET + MORE), TableShape(header_rows=1))]


def test_a_table_with_other_headings_is_another_table(pdf):
    other = [["Sample", "Day 1", "Day 2", "Day 3", "Unit"], *MORE]
    draw_table(pdf.page(), DATA_SHEET, DATA_SHEET_EDGES, top=560, rules="grid")
    draw_table(pdf.page(), other, DATA_SHEET_EDGES, rules="grid")
    assert [text for text, _ in tables_in(pdf.save())] == [as_text(DATA_SHEET), as_text(other)]


def test_each_placed_line_of_a_table_copies_its_line(pdf):
    draw_table(pdf.page(), DATA_SHEET, DATA_SHEET_EDGES, rules="rows")
    [page], document = read_document(pdf.save())
    assert len(document.lines) == len(DATA_SHEET)
    for placed in document.lines:
        assert document.text[placed.start : placed.end] == page.lines[placed.position].text[placed.offset :]


def test_a_row_of_several_printed_lines_has_no_one_line_number(pdf):
    page = pdf.columns()
    for number in (15, 20):
        page.insert_text((301, 78 + 12 * number), str(number), fontsize=9, fontname="tiro")
    rows = [["Part", "Mass"], ["Seat", "12"], ["Spring of\nthe upper\nvalve", "3"], ["Cap", "7"]]
    draw_table(page, rows, (72, 180, 280), top=235, rules="grid")
    _, document = read_document(pdf.save())
    cites = {document.text[it.start : it.end]: (it.column, it.line) for it in document.lines}
    assert (cites["Seat\t12"], cites["Spring of the upper valve\t3"]) == ((3, 15), (None, None))


@pytest.mark.parametrize(
    "marked",
    [
        "1[a]\ta heater fixed under the vessel; and\t|An element is brazed to the jug.| It is hidden\tp. 4",
        "a housing;\t|Harlow shows a jug 12 on a stand",
        "Max. Load\tSee Note 2. Then test\t5\tV",
        "Current with the enable input held high\tThe output is open and the die is cold\t12\t25\tmA",
        "Turns the switch on when it is high.\tInput",
    ],
)
def test_a_sentence_ends_with_its_cell_of_prose_but_a_row_of_data_is_one(marked):
    text = marked.replace("|", "")
    found = sentences.split(text, [Block(BlockKind.TABLE, 0, len(text))])
    assert [text[start:end] for start, end in found] == [part.strip() for part in marked.split("|")]
