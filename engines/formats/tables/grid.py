"""A table's cells, each placed in its row and column."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from engines.formats.reading import Passage

MAX_SPAN_COLUMNS = 64


@dataclass(slots=True)
class Cell:
    """One cell, which starts in `column` and covers `across` columns and `down` rows."""

    passages: list[Passage]
    column: int = 0
    across: int = 1
    down: int = 1
    bold: bool = False
    """Whether all of its words are bold."""
    fill: Hashable = None
    """The cell's own background, in any form that is equal for cells that look alike."""

    @property
    def text(self) -> str:
        return " ".join(passage.text for passage in self.passages)


@dataclass(slots=True)
class Row:
    """The cells that start in one row. `is_header` is true if the file marks the row as column headings."""

    cells: list[Cell] = field(default_factory=list)
    is_header: bool = False

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.passages]


class Grid:
    """A table that is built row by row."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._covered_until: dict[int, int] = {}

    def begin_row(self, *, is_header: bool = False) -> None:
        self.rows.append(Row(is_header=is_header))

    def add(self, cell: Cell) -> None:
        """Add a cell to the current row, moving it to the first free column at or after its own."""
        cells = self.rows[-1].cells
        cell.column = max(cell.column, cells[-1].column + cells[-1].across if cells else 0)
        while self._covered_until.get(cell.column, 0) > len(self.rows):
            cell.column += 1
        cell.across, cell.down = min(max(cell.across, 1), MAX_SPAN_COLUMNS), max(cell.down, 1)
        if cell.down > 1:
            for column in range(cell.column, min(cell.column + cell.across, MAX_SPAN_COLUMNS)):
                self._covered_until[column] = len(self.rows) + cell.down
        cells.append(cell)
