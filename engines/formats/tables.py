"""Tables of data become lines with tabs. Tables that only lay out prose are read cell by cell."""

from collections.abc import Iterator
from itertools import groupby

from domain.content import BlockKind
from engines.formats.reading import Passage

Cell = list[Passage]
Row = list[Cell]

WIDEST_SPAN = 64

_LONGEST_JOINED = 200


def table(rows: list[Row], *, is_data: bool = False) -> list[Passage]:
    """A merged cell is given once, and is empty in the other places that it covers."""
    rows = [row for row in rows if any(row)]
    if not is_data and all(sum(map(bool, row)) == 1 for row in rows):
        return [passage for row in rows for cell in row for passage in cell]
    return list(_passages(rows))


def _passages(rows: list[Row]) -> Iterator[Passage]:
    for fits, group in groupby(rows, key=lambda row: all(map(_fits_on_a_line, row))):
        if fits:
            yield Passage("\n".join("\t".join(map(_on_a_line, row)) for row in group), BlockKind.TABLE)
        else:
            yield from (passage for row in group for cell in row for passage in cell)


def _fits_on_a_line(cell: Cell) -> bool:
    if any(passage.kind is BlockKind.TABLE or passage.picture for passage in cell):
        return False
    return len(cell) <= 1 or sum(len(passage.text) for passage in cell) <= _LONGEST_JOINED


def _on_a_line(cell: Cell) -> str:
    lines = (line.strip() for passage in cell for line in passage.text.replace("\t", " ").splitlines())
    return " ".join(filter(None, lines))
