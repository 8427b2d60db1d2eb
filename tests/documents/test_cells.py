"""A table's cells, and the headings that go with a quoted one."""

from pathlib import Path

import pytest

from domain.documents.cells import Table
from domain.documents.citations import CiteMap
from domain.documents.content import Block, BlockKind, ContentType, DocumentText
from domain.documents.markdown import MarkdownBlock, markdown
from domain.documents.sources import SourceName
from domain.documents.tables import CellSpan, TableShape

PATENT = Path(__file__).parents[1] / "fixtures" / "application.xml"
ROWS = (
    "Parameter\t\tLimits\t\tUnit",
    "\t\tMin\tMax",
    "Enable\thigh\t1.2\t\tV",
    "\tlow\t\t0.4\tV",
    "Timing",
    "Rise time\t\t120\t\tµs",
)
SPANS = ((0, 0, 2, 2), (0, 2, 1, 2), (0, 4, 2, 1), (2, 0, 2, 1), (4, 0, 1, 5), (5, 0, 1, 2), (5, 2, 1, 2))
SHAPE = TableShape(2, tuple(CellSpan(*each) for each in SPANS))
TABLE = "\n".join(ROWS)
TEXT = f"Ratings\n\n{TABLE}\n\nThe end."


def test_every_cell_appears_once_at_its_own_offsets():
    cells = list(Table(TABLE, 9, SHAPE).cells())
    assert sum(cell.span.rows * cell.span.columns for cell in cells) == 6 * 5
    assert all(TEXT[cell.start : cell.end] == cell.text for cell in cells)
    assert [cell.text for cell in cells if cell.span.row == 3] == ["low", "", "0.4", "V"]


@pytest.mark.parametrize(
    ("quoted", "headings"),
    [
        ("0.4", "row: Enable / low; column: Limits / Max"),
        ("1.2\t\tV", "row: Enable / high; columns: Limits / Min | Unit"),
        ("120", "row: Rise time; column: Limits / Min, Max"),
        ("Rise time", "column: Parameter"),
        ("Timing", None),
        ("Max", None),
        ("V\n\tlow", None),
        ("µs\n\nThe end", None),
    ],
)
def test_a_quoted_cell_has_its_headings(quoted, headings):
    block = Block(BlockKind.TABLE, 9, 9 + len(TABLE), shape=SHAPE)
    start = TEXT.index(quoted)
    place = CiteMap.of(DocumentText(TEXT, blocks=(block,)), ContentType.HTML).place(
        start, start + len(quoted)
    )
    assert place.headings == headings
    assert SourceName("Sheet").cite(place).endswith(f"({headings})" if headings else place.label)


def test_markdown_joins_the_headings_and_repeats_a_spanning_cell():
    assert markdown([MarkdownBlock(BlockKind.TABLE, None, TABLE, SHAPE)]).splitlines() == [
        "| Parameter | Parameter | Limits / Min | Limits / Max | Unit |",
        "| --- | --- | --- | --- | --- |",
        "| Enable | high | 1.2 |  | V |",
        "| Enable | low |  | 0.4 | V |",
        "| Timing |  |  |  |  |",
        "| Rise time | Rise time | 120 | 120 | µs |",
    ]


def test_a_table_with_no_headings_is_given_none_in_markdown():
    block = MarkdownBlock(BlockKind.TABLE, None, "Mass\t2 kg\nWidth\t3 cm", TableShape())
    assert markdown([block]).splitlines() == [
        "|  |  |",
        "| --- | --- |",
        "| Mass | 2 kg |",
        "| Width | 3 cm |",
    ]


async def test_the_api_gives_cells_and_headings_and_cites_named_parts(idle):
    page = "<!doctype html><table><tr><th>Part<th>Min<th>Max<tr><td>Pin<td><td>0.4</table>"
    found = await idle.worked_through({"sheet.html": page.encode(), "patent.xml": PATENT.read_bytes()})
    cells = "cells(offset: 4) { text row column rowHeading columnHeading citation { text } }"
    sheet = await idle.field(
        found["sheet.html"],
        "Document",
        f"""markdown blocks {{ nodes {{ table {{ rowCount columnCount headerRowCount {cells} }} }} }}
        locate(quote: "0.4") {{ rowHeading columnHeadings }}""",
    )
    headed = {"row": 1, "rowHeading": "Pin"}
    assert sheet["blocks"]["nodes"][0]["table"] == {
        "rowCount": 2,
        "columnCount": 3,
        "headerRowCount": 1,
        "cells": [
            {"text": "", "column": 1, "columnHeading": "Min", "citation": None, **headed},
            {"text": "0.4", "column": 2, "columnHeading": "Max", "citation": {"text": "0.4"}, **headed},
        ],
    }
    assert sheet["locate"] == [{"rowHeading": "Pin", "columnHeadings": ["Max"]}]
    assert sheet["markdown"].endswith("| Pin |  | 0.4 |\n")

    patent = await idle.field(
        found["patent.xml"],
        "Document",
        """patent { abstract claims { text citation { label } } }
        abstract: textAt(cite: "Abstract") { label text } claim: textAt(cite: "cl. 2") { label text }""",
    )
    claims = patent["patent"]["claims"]
    assert [each["citation"]["label"] for each in claims[:2]] == ["claim 1", "claim 2"]
    assert patent["abstract"] == {"label": "Abstract", "text": patent["patent"]["abstract"]}
    assert patent["claim"] == {"label": "claim 2", "text": claims[1]["text"]}
