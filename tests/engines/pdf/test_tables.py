"""Tables on one page: every cell keeps its row and column, and other text in columns is left alone."""

from collections import Counter
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.documents.content import Box
from domain.documents.tables import CellSpan, TableShape
from engines.layout.boxes import as_boxes
from engines.ocr.tokens import Token, as_lines
from engines.pdf.content.paths import read_drawings
from engines.pdf.pages.tables import find_shading, format_tables
from tests.support.printed_tables import DATA_SHEET, DATA_SHEET_EDGES, as_text, draw_table, tables_in, wrap

FIXTURES = Path(__file__).parents[2] / "fixtures"
INTRODUCTION = "The figures below were measured on the bench, and each of them is the mean of five readings."
LEVELS = [
    ["Sample", "Before ageing", "<", "After ageing", "<"],
    ["^", "Strength\n(MPa)", "Strain\n(%)", "Strength\n(MPa)", "Strain\n(%)"],
    ["A1", "412", "12.5", "398", "11.0"],
    ["A2", "1,020", "3.25", "", ""],
    ["B1", "", "", "77", "140.2"],
]
CHART = [
    ["Claim 1", "Disclosure in Harlow"],
    *(
        [wrap(claim, 46), wrap(reference, 50)]
        for claim, reference in [
            (
                "A kettle comprising a vessel that holds water and a base on which the vessel stands;",
                "Harlow shows a jug 12 on a stand 14. The jug holds two litres of water, and is lifted from "
                "the stand for pouring, as the first figure of the drawings shows.",
            ),
            ("a heater fixed under the vessel; and", "An element 20 is brazed to the floor of the jug."),
            (
                "a switch that opens when steam reaches it through a tube in the handle of the vessel.",
                "Harlow has a bimetal disc 31.",
            ),
        ]
    ),
]


def test_a_data_sheets_maximum_stays_under_max():
    [(text, shape)] = tables_in(FIXTURES / "data-sheet.pdf")
    assert text.split("\n")[2:5] == [
        "Enable input, high level\t1.2\t\t\tV",
        "Enable input, low level\t\t\t0.4\tV",
        "On resistance\t\t45\t70\tmΩ",
    ]
    assert shape == TableShape(header_rows=1)


@pytest.mark.parametrize(
    ("rules", "align", "font"),
    [
        ("grid", "left", "helv"),
        ("rows", "centre", "helv"),
        ("head", "decimal", "tiro"),
        ("columns", "right", "tiro"),
        ("", "right", "cour"),
        ("", "left", "helv"),
    ],
)
def test_empty_cells_keep_their_places(pdf, rules, align, font):
    draw_table(pdf.page(INTRODUCTION), DATA_SHEET, DATA_SHEET_EDGES, rules=rules, align=align, font=font)
    assert tables_in(pdf.save()) == [(as_text(DATA_SHEET), TableShape(header_rows=1))]


@pytest.mark.parametrize("rules", ["grid", "head"])
def test_a_scanned_table_keeps_its_empty_cells(pdf, rules):
    rows = [*DATA_SHEET[:3], ["Shutdown", "150", "", "", "mA"]]
    page = pdf.page(INTRODUCTION, "The limits hold at any temperature, unless a note says otherwise.")
    draw_table(page, rows, DATA_SHEET_EDGES, rules=rules, align="centre")
    pdf.scan(page, tilt=0.6)
    [(text, shape)] = tables_in(pdf.save())
    assert (text.lower(), shape) == (as_text(rows).lower(), TableShape(header_rows=1))


@pytest.mark.parametrize("rules", ["grid", "rows", "head", ""])
def test_a_header_has_levels_and_lines(pdf, rules):
    draw_table(pdf.page(), LEVELS, (72, 140, 210, 280, 350, 420), rules=rules, align="centre", head=2)
    spans = CellSpan(0, 0, rows=2), CellSpan(0, 1, columns=2), CellSpan(0, 3, columns=2)
    assert tables_in(pdf.save()) == [(as_text(LEVELS), TableShape(2, spans))]


@pytest.mark.parametrize("rules", ["grid", "rows"])
def test_a_cell_spans_the_rows_whose_rules_stop_short_of_it(pdf, rules):
    rows = [
        ["Alloy", "Temper", "Yield"],
        ["Brass", "Soft", "110"],
        ["^", "Hard", "400"],
        ["Tin", "Cast", "9"],
    ]
    draw_table(pdf.page(), rows, (72, 160, 250, 340), rules=rules)
    assert tables_in(pdf.save()) == [(as_text(rows), TableShape(1, (CellSpan(1, 0, rows=2),)))]


@pytest.mark.parametrize(("rules", "bold"), [("grid", False), ("head", True), ("", False)])
def test_a_second_header_starts_a_table_of_its_own(pdf, rules, bold):
    first = [
        ["Parameter", "Min", "Max"],
        ["Supply", "1.8", "3.6"],
        ["Drain", "not", "tested"],
        ["Gain", "2", "9"],
    ]
    second = [["Timing", "Typ", "Unit"], ["Rise", "5", "ns"], ["Fall", "4", "ns"]]
    draw_table(pdf.page(), first + second, (72, 160, 250, 340), rules=rules, bold=bold)
    assert tables_in(pdf.save()) == [(as_text(rows), TableShape(header_rows=1)) for rows in (first, second)]


@pytest.mark.parametrize("rules", ["grid", "rows", "head", ""])
def test_the_prose_of_a_claim_chart_stays_in_its_cells(pdf, rules):
    page = pdf.page(INTRODUCTION)
    bottom = draw_table(page, CHART, (72, 300, 540), rules=rules)
    page.insert_text((72, bottom + 20), "B. The second claim", fontsize=9)
    assert tables_in(pdf.save()) == [(as_text(CHART), TableShape(header_rows=1))]


@pytest.mark.parametrize("rules", ["head", ""])
def test_wrapped_cells_are_joined_without_rules_between_the_rows(pdf, rules):
    rows = [
        ["Pin", "Name", "Description"],
        ["1", "Supply for the\ndriver", "Feeds the switch"],
        ["2", "Enable", "Turns the switch on when it is high. It has\nA weak resistor to ground."],
        ["3", "Spare", ""],
        ["4", "Output", "Carries the load, and may be left open when\nthe part is not used"],
    ]
    draw_table(pdf.page(), rows, (72, 110, 200, 400), rules=rules, bold=True)
    assert tables_in(pdf.save()) == [(as_text(rows), TableShape(header_rows=1))]


def test_a_bracket_that_is_left_open_joins_no_rows(pdf):
    rows = [["Residue", "Change"], ["Ala (A1", "Val"], ["Arg (R1", "Lys"], ["Asn (N1", "Gln"], ["Asp", "Glu"]]
    draw_table(pdf.page(), rows, (72, 160, 250), rules="head")
    assert tables_in(pdf.save()) == [(as_text(rows), TableShape(header_rows=1))]


def test_a_word_that_is_broken_in_a_cell_is_closed_up(pdf):
    rows = [["Thick-\nness", "Self-\nheating"], ["0.25", "12"], ["0.35", "14"]]
    draw_table(pdf.page(), rows, (72, 130, 190), rules="grid")
    [line, *_] = pdf.read().lines
    assert [line.text[word.start : word.end] for word in line.words] == ["Thick", "ness", "Self-", "heating"]
    assert line.text == "Thickness\tSelf-heating"


def test_long_names_are_not_read_as_a_column_of_the_page(pdf):
    rows = [
        DATA_SHEET[0],
        ["Quiescent current with the enable input held high", "", "12", "25", "mA"],
        ["Leakage current from the output to ground when it is off", "", "", "1", "mA"],
        ["Delay from the enable edge to the output", "5", "9", "", "ms"],
        ["Resistance of the switch at the full load", "", "45", "70", "ohm"],
    ]
    draw_table(pdf.page(), rows, (60, 320, 380, 440, 500, 560))
    assert tables_in(pdf.save()) == [(as_text(rows), TableShape(header_rows=1))]


@pytest.mark.parametrize("rules", ["grid", "rows", ""])
def test_a_list_of_properties_has_no_header(pdf, rules):
    rows = [["Colour", "Red"], ["Weight", "5 kg"], ["Length", "300 mm"], ["Width", "20 mm"]]
    draw_table(pdf.page(), rows, (72, 200, 300), rules=rules)
    assert tables_in(pdf.save()) == [(as_text(rows), TableShape())]


@pytest.mark.parametrize(("rules", "shaded", "header"), [("grid", [0], 1), ("", [0], 1), ("grid", [0, 2], 0)])
def test_shading_shows_a_header_unless_it_is_on_every_other_row(pdf, rules, shaded, header):
    rows = [["Fruit", "Grower"], ["Apple", "Hill Farm"], ["Pear", "Low Farm"], ["Plum", "Mill Farm"]]
    page = pdf.page()
    for n in shaded:
        for box in ((72, 150, 200, 166), (76, 153, 196, 163), (200, 150, 300, 166)):
            page.draw_rect([edge + 16 * n * (side % 2) for side, edge in enumerate(box)], None, (0.8,) * 3)
    draw_table(page, rows, (72, 200, 300))
    grid = [(x, 150, x, 214) for x in (72, 200, 300)] + [(72, y, 300, y) for y in range(150, 215, 16)]
    words = groupby(page.get_text("words", sort=True), lambda word: word[3])
    printed = [[Token(word[4], word[:4]) for word in line] for _, line in words]
    shading = find_shading(page, read_drawings(page))
    lines = as_lines(
        format_tables(printed, as_boxes(grid if rules else []), 5, shading), lambda box: Box(*box)
    )
    assert "\n".join(line.text for line in lines) == as_text(rows)
    assert sum(line.row.is_header for line in lines) == header


def test_the_text_around_a_table_stays_out_of_it(pdf):
    page = pdf.page("Table 3. Limits", top=142)
    bottom = draw_table(page, DATA_SHEET, DATA_SHEET_EDGES, rules="head")
    page.insert_text((72, bottom + 12), ["Notes", INTRODUCTION], fontsize=9)
    assert [text for text, _ in tables_in(pdf.save())] == [as_text(DATA_SHEET)]


PROSE = "the valve rests on its seat in the lower half\nof the housing until the lever lifts it again"


@pytest.mark.parametrize(
    ("title", "rows", "edges"),
    [
        ("", [[f"{n}", PROSE] for n in range(1, 6)], (72, 110, 400)),
        ("", [[speaker, PROSE] for speaker in "QAQAQA"], (72, 110, 400)),
        (
            "",
            [["ACME CORP.,", ")", "Case No. 12"], ["v.", ")", "COMPLAINT"], ["BOLT INC.", ")", ""]],
            (72, 280, 320, 500),
        ),
        (
            "",
            [
                ["1) Notice of\nreferences", "3) Interview"],
                ["2) Statement", "4) Other"],
                ["5) Fee", "6) Oath"],
            ],
            (72, 280, 500),
        ),
        (
            "",
            [["(51)", "Int. Cl.", ""], ["", "F16K 1/00", "(2006.01)"], ["", "F16K 7/12", "(2006.01)"]],
            (72, 110, 200, 300),
        ),
        (
            "TABLE OF CONTENTS",
            [[f"Part {n} of the\nargument", f"{3 * n}"] for n in range(1, 5)],
            (72, 400, 440),
        ),
        ("", [["we open the valve and\nthen we let it close"] * 3] * 4, (72, 200, 330, 460)),
    ],
    ids=["numbers", "testimony", "caption", "form", "fields", "contents", "three columns"],
)
def test_other_text_in_columns_keeps_its_printed_lines(pdf, title, rows, edges):
    draw_table(pdf.page(title), rows, edges)
    lines = pdf.read().lines
    assert not any(line.row for line in lines)
    assert len(lines) == bool(title) + sum(max(cell.count("\n") + 1 for cell in row) for row in rows)


def test_two_columns_between_a_head_rule_and_a_foot_rule_are_no_table(pdf):
    page = pdf.columns()
    for y in (74, 260):
        page.draw_line((72, y), (540, y))
    assert " ".join(line.text for line in pdf.read().lines if len(line.text) > 1) == pdf.column_text


WORDS = st.sampled_from(
    ["", "1.5", "12", "Min", "Max", "Table", "(continued)", "ease", "thick-", "-", "Q", "弁"]
)
CELLS = st.dictionaries(st.integers(0, 11), st.tuples(WORDS, st.sampled_from([0, 8, 17, 50])), min_size=1)
RULES = st.tuples(st.booleans(), st.integers(0, 12), st.integers(0, 3), st.integers(6, 12))


@settings(max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 20), CELLS), max_size=12), st.lists(RULES, max_size=12))
def test_no_word_is_lost_or_doubled(lines, rules):
    rows = [
        [
            Token(text, (20 * x, 6 * y, 20 * x + width, 6 * y + 10))
            for x, (text, width) in sorted(cells.items())
        ]
        for y, cells in lines
    ]
    boxes = as_boxes(
        (20 * start, 12 * at - 1, 20 * end, 12 * at - 1)
        if is_flat
        else (20 * at, 12 * start - 1, 20 * at, 12 * end - 1)
        for is_flat, at, start, end in rules
    )
    found = format_tables(rows, boxes, 4.5)
    before, after = (
        Counter((it.box, it.text.rstrip("-")) for row in each for it in row if it.text)
        for each in (rows, found)
    )
    assert before == after
    for line in as_lines(found, lambda box: Box(*box)):
        assert all(line.text[word.start : word.end].strip() for word in line.words)
        assert not line.row or line.text.count("\t") < len(line.row.columns)


def test_worn_rules_that_outline_a_part_of_a_table_do_not_cut_it():
    def row(y, *words):
        return [Token(text, (x, y, x + 9 * len(text), y + 12)) for x, text in words]

    values = [("Input", "640", "500"), ("Power", "130", "180"), ("Total", "770", "680")]
    rows = [
        row(130 + 16 * n, (100, name), (150, "current"), (320, first), (420, second))
        for n, (name, first, second) in enumerate(values)
    ]
    rules = [(148, 100, 400, 101), (148, 120, 400, 121), (148, 185, 400, 186), (300, 100, 301, 186)]
    lines = as_lines(format_tables(rows, as_boxes(rules), 6), lambda box: Box(*box))
    assert [line.text for line in lines] == [f"{name} current\t{a}\t{b}" for name, a, b in values]
