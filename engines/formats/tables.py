"""Tables of data become lines with tabs. Tables that only lay out prose are read cell by cell."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from domain.documents.content import BlockKind
from engines.formats.reading import Anchor, Passage

Cell = list[Passage]
Row = list[Cell]

WIDEST_SPAN = 64

_LONGEST_JOINED = 200
_MARGIN_NUMBER = re.compile(r"\[0\d{3,4}\]")


class Grid:
    """Puts cells in their columns, past any cell that reaches down from a row above."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._covered_until: dict[int, int] = {}

    def begin_row(self) -> None:
        self.rows.append([])

    def add(self, cell: Cell, *, column: int = 0, across: int = 1, down: int = 1) -> None:
        row = self.rows[-1]
        while len(row) < column or self._covered_until.get(len(row), 0) > len(self.rows):
            row.append([])
        for offset in range(min(max(across, 1), WIDEST_SPAN)):
            if down > 1 and len(row) < WIDEST_SPAN:
                self._covered_until[len(row)] = len(self.rows) + down
            row.append([] if offset else cell)


def table(rows: list[Row], *, is_data: bool = False) -> list[Passage]:
    """A merged cell is given once, and is empty in the other places that it covers."""
    rows = [row for row in rows if any(row)]
    prose = [_with_number_joined(row) for row in rows]
    if not is_data and all(sum(map(bool, row)) == 1 for row in prose):
        return [passage for row in prose for cell in row for passage in cell]
    return list(_passages(rows))


def _with_number_joined(row: Row) -> Row:
    """A table can also set paragraph numbers in a margin."""
    match row:
        case [[number], [first, *rest]] if _MARGIN_NUMBER.fullmatch(number.text):
            if first.kind is BlockKind.PARAGRAPH:
                anchors = number.anchors + first.anchors
                return [[replace(first, text=f"{number.text} {first.text}", anchors=anchors), *rest]]
    return row


def _passages(rows: list[Row]) -> Iterator[Passage]:
    for fits, group in groupby(rows, key=lambda row: all(map(_fits_on_a_line, row))):
        if fits:
            yield _in_lines(group)
        else:
            yield from (passage for row in group for cell in row for passage in cell)


def _in_lines(rows: Iterable[Row]) -> Passage:
    lines: list[str] = []
    anchors: list[Anchor] = []
    start = 0
    for row in rows:
        lines.append("\t".join(map(_on_a_line, row)).rstrip("\t"))
        # A picture that comes before all of a row's words stands after the row above.
        for n, passage in enumerate(passage for cell in row for passage in cell):
            at = start + len(lines[-1]) if n else max(start - 1, 0)
            anchors += [anchor._replace(at=at) for anchor in passage.anchors]
        start += len(lines[-1]) + 1
    return Passage("\n".join(lines), BlockKind.TABLE, anchors=tuple(anchors))


def _fits_on_a_line(cell: Cell) -> bool:
    if any(passage.kind is BlockKind.TABLE or passage.picture for passage in cell):
        return False
    return len(cell) <= 1 or sum(len(passage.text) for passage in cell) <= _LONGEST_JOINED


def _on_a_line(cell: Cell) -> str:
    lines = (line.strip() for passage in cell for line in passage.text.replace("\t", " ").splitlines())
    return " ".join(filter(None, lines))
