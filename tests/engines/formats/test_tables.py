"""The rows, columns, headings and spans of tables in DOCX, HTML and USPTO XML files."""

import pytest

from domain.documents.tables import CellSpan, TableShape
from tests.support.word import cell, paragraph, run, shading, table, word_file

HEADER = "<w:trPr><w:tblHeader/></w:trPr>"
LIMITS = "Part\tLimits\n\tMin\tMax\nSeat\t\t9", TableShape(2, (CellSpan(0, 0, 2, 1), CellSpan(0, 1, 1, 2)))
LONG = "The brochure shows a concealed element under the chamber. " * 3


@pytest.fixture
def tables_of(document_of):
    def read(data):
        document = document_of(data)
        return [(document.text[it.start : it.end], it.shape) for it in document.blocks if it.kind == "TABLE"]

    return read


def cells(*texts, settings="", look=""):
    return "".join(cell(run(text, look), settings=settings) for text in texts)


def word_limits(mark="", look="", merge="gridSpan"):
    limits = cells("Limits", settings='<w:gridSpan w:val="2"/>', look=look)
    if merge == "hMerge":
        limits = cells("Limits", settings='<w:hMerge w:val="restart"/>') + cell(settings="<w:hMerge/>")
    first = mark + cells("Part", settings='<w:vMerge w:val="restart"/>', look=look) + limits
    second = mark + cell(settings="<w:vMerge/>") + cells("Min", "Max", look=look)
    return word_file(table(first, second, cells("", "", ""), cells("Seat", "", "9")))


def patent(*groups):
    content = f"<p><table>{''.join(groups)}</table></p>"
    return f"<us-patent-grant><description>{content}</description></us-patent-grant>"


def group(widths, *rows, part="tbody"):
    """Return a `tgroup`. A row is a list of texts, or None for a rule. `widths[0]` is the indent."""
    names = ["offset", *range(1, len(widths))]
    specs = "".join(
        f'<colspec colname="{n}" colwidth="{w}pt"/>' for n, w in zip(names, widths, strict=True) if w
    )
    rule = f'<entry namest="1" nameend="{len(widths) - 1}" rowsep="1"/>'
    indent = "<entry/>" * bool(widths[0])
    lines = (indent + ("".join(f"<entry>{it}</entry>" for it in row) if row else rule) for row in rows)
    return f"<tgroup>{specs}<{part}>{''.join(f'<row>{it}</row>' for it in lines)}</{part}></tgroup>"


@pytest.mark.parametrize(
    "data",
    [
        word_limits(HEADER),
        word_limits(HEADER, merge="hMerge"),
        word_limits(look="<w:b/>"),
        "<table><tr><th rowspan=2>Part<th colspan=2>Limits<tr><td>Min<td>Max<tr><td>Seat<td><td>9",
        "<table><tr><th rowspan=2>Part<th colspan=2>Limits<tr><th>Min<th>Max<tr><tr><th>Seat<td><td>9",
        "<table><tbody><tr><td>Seat<td><td>9<thead><tr><td rowspan=0>Part<td colspan=99>Limits"
        "<tr><td>Min<td>Max</table>",
        patent(
            group([0, 100, 100], ["Part", "Limits"], part="thead"),
            group([14, 86, 50, 50], ["", "Min", "Max"], None, part="thead"),
            group([0, 100, 40, 60], ["Seat", "", "9"], ["", "", ""], None),
        ),
    ],
    ids=["Word", "old Word", "bold", "spanned", "th", "thead", "USPTO"],
)
def test_headings_and_spans_are_recorded(tables_of, data):
    assert tables_of(data) == [LIMITS]


BODY = cells("Seat", "5"), cells("Disc", "9"), cells("Pin", "2")
GREY = shading("D9D9D9")
STYLE = (
    '<w:style w:styleId="S"><w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr></w:tblStylePr></w:style>'
)


@pytest.mark.parametrize(
    ("rows", "settings", "header_rows"),
    [
        ((cells("Part", "Size", settings=GREY), *BODY), "", 1),
        ((cells("Part", "Size"), *BODY), '<w:tblStyle w:val="S"/><w:tblLook w:val="04A0"/>', 1),
        ((cells("Part", "Size"), *BODY), '<w:tblStyle w:val="S"/><w:tblLook w:firstRow="0"/>', 0),
        ((cells("Part", "Size"), *BODY), "", 0),
        ((cells("Title:", "Valve", look="<w:b/>"), *BODY), "", 0),
        ((cells("☐ Urgent", "☒ Routine", look="<w:b/>"), *BODY), "", 0),
        ((cells("Seat", look="<w:b/>") + cells("5"), *BODY), "", 0),
        ((cells("Seat", "5", settings=GREY), BODY[1]) * 2, "", 0),
        ([HEADER + row for row in BODY], "", 0),
    ],
    ids=range(9),
)
def test_only_a_row_that_plainly_is_one_is_a_heading(tables_of, rows, settings, header_rows):
    [(_, shape)] = tables_of(word_file(table(*rows, settings=settings), styles=STYLE))
    assert shape == TableShape(header_rows)


@pytest.mark.parametrize(
    "data",
    [
        word_file(table('<w:trPr><w:gridBefore w:val="1"/></w:trPr>' + cells("Max"), cells("Seat", "9"))),
        word_file(paragraph("Before") + table(cells("", "Max"), cells("Seat", "9"))),
        "<div role=table><div role=row><b role=cell></b><i role=cell>Max</i></div>"
        "<div role=row><b role=cell>Seat</b><i role=cell>9</i></div></div>",
    ],
    ids=["first", "later", "ARIA"],
)
def test_an_empty_first_cell_keeps_its_place(tables_of, data):
    assert tables_of(data) == [("\tMax\nSeat\t9", TableShape())]


def test_a_claim_chart_keeps_its_long_cells(tables_of):
    expected = f"1[a]\t{LONG}{LONG.strip()}\n1[b]\tSee above."
    word = word_file(table(cell("1[a]") + cell(LONG, LONG), cells("1[b]", "See above.")))
    page = f"<table><tr><td>1[a]<td><p>{LONG}<p>{LONG}<tr><td>1[b]<td>See above.</table>"
    assert tables_of(word) == tables_of(page) == [(expected, TableShape())]


@pytest.mark.parametrize(
    "page",
    [
        f"<table><tr><td>Side<td><p>{LONG}<p>{LONG}</table>",
        f"<table><tr><td>Side<td><h2>Valves</h2><p>{LONG}<p>{LONG}<tr><td>a<td>b</table>",
        f"<table role=presentation><tr><td>Side<td><p>{LONG}<p>{LONG}<tr><td>a<td>b</table>",
    ],
    ids=range(3),
)
def test_a_layout_table_is_paragraphs(blocks_of, page):
    assert blocks_of(page).count(("PARAGRAPH", LONG.strip())) == 2


def test_a_patent_s_table_is_put_together_from_its_printed_lines(document_of, blocks_of):
    widths = [14, 60, 70, 70]
    data = patent(
        group([0, 214], ["TABLE 2"], None, part="thead"),
        group([0, 214], ["Binding of the"], ["antibodies"]),
        group(widths, ["", "Light", "Heavy"], ["mAb", "chain", "chain"], None),
        group(widths, ["4A5", "", "1.5"], None, ["6F6", "low", "high"], ["7D4", "2", "3"], None),
        group(widths, ["mAb", "On", "Off"], None, ["4A5", "6", "8"], None),
        group([0, 214], ["*Mean of three"]),
    )
    assert blocks_of(data) == [
        ("PARAGRAPH", "TABLE 2"),
        ("PARAGRAPH", "Binding of the\nantibodies"),
        ("TABLE", "mAb\tLight chain\tHeavy chain\n4A5\t\t1.5\n6F6\tlow\thigh\n7D4\t2\t3"),
        ("TABLE", "mAb\tOn\tOff\n4A5\t6\t8"),
        ("PARAGRAPH", "*Mean of three"),
    ]
    assert [it.shape for it in document_of(data).blocks if it.shape] == [TableShape(1)] * 2
