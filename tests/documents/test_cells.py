"""A table's cells, and the headings that go with a quoted one."""

import pytest

from domain.documents.cells import Table
from domain.documents.citations import CiteMap
from domain.documents.content import Block, BlockKind, ContentType, DocumentText
from domain.documents.markdown import MarkdownBlock, markdown
from domain.documents.sources import SourceName
from domain.documents.tables import CellSpan, TableShape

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
    cells = list(Table(TABLE, 9, SHAPE).all_cells())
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
