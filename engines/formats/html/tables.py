"""The rows of an HTML table, in the order in which a browser shows them."""

from selectolax.lexbor import LexborNode

from engines.formats.html.nodes import attribute, integer_attribute
from engines.formats.reading import Passage
from engines.formats.tables import Cell, Grid, Row, table_passages

_ROLES = {
    "table": "table",
    "grid": "table",
    "row": "tr",
    "cell": "td",
    "gridcell": "td",
    "rowheader": "td",
    "columnheader": "th",
}
_TABLE_TAGS = ("table", "thead", "tbody", "tfoot", "tr", "td", "th")
_GROUP_ORDER = {"thead": 0, "tfoot": 2}
_MAX_SPAN_ROWS = 65_534


def table_tag(node: LexborNode) -> str | None:
    """Return an element's tag, or the tag of the part of a table whose ARIA role it has."""
    return node.tag if node.tag in _TABLE_TAGS else _ROLES.get(attribute(node, "role"), node.tag)


class OpenTable:
    """A table whose rows are being read. No cell spans from one group of rows to the next."""

    def __init__(self, node: LexborNode) -> None:
        self._is_layout = attribute(node, "role") in ("presentation", "none")
        self._groups: dict[int, tuple[str, Grid]] = {}
        self._grid = Grid()
        self._row_has_data = False
        self._in_head = False

    def begin_row(self, row: LexborNode) -> None:
        group = row.parent if row.parent and row.parent.tag in _TABLE_TAGS else None
        key, tag = (group.mem_id, group.tag or "") if group else (0, "")
        _, self._grid = self._groups.setdefault(key, (tag, Grid()))
        self._in_head, self._row_has_data = tag == "thead", False
        self._grid.begin_row(is_header=self._in_head)

    def add(self, node: LexborNode, cell: Cell) -> None:
        cell.across = integer_attribute(node, "colspan", 1)
        cell.down = integer_attribute(node, "rowspan", 1) or _MAX_SPAN_ROWS
        self._grid.add(cell)
        is_heading = table_tag(node) == "th" and attribute(node, "scope").lower() not in ("row", "rowgroup")
        self._row_has_data |= bool(cell.passages) and not is_heading
        self._grid.rows[-1].is_header = self._in_head or not self._row_has_data

    def passages(self) -> list[Passage]:
        rows: list[Row] = []
        for _, grid in sorted(self._groups.values(), key=lambda group: _GROUP_ORDER.get(group[0], 1)):
            for index, row in enumerate(grid.rows):
                for cell in row.cells:
                    cell.down = min(cell.down, len(grid.rows) - index)
            rows += grid.rows
        return table_passages(rows, is_layout=self._is_layout)
