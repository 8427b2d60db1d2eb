"""Reading order: groups the words or ink blots of one page into lines, in the order in which they are read.

Start at `reading_order`, in `lines`.

- `pieces`: the input, which is a box for each word or blot, and its grouping into rows.
- `gutter`: finds the gap between two columns.
- `justified`: measures two justified columns that are set close together.
- `line_numbers`: finds the numbers of every fifth line, in the margin or the gutter.
- `profile`: finds the vertical strips that hold text, and the gaps between them.
- `ruler_columns`: finds columns of numbers that count every line from 1.
- `numbered_pages`: parts the text of a transcript or a pleading from those numbers.
- `facing_pages`: parts two book pages on one sheet.
- `column_flow`: decides how two columns continue past a table that spans both.
"""

from engines.layout.order.lines import Order, reading_order
from engines.layout.order.pieces import Pieces

__all__ = ["Order", "Pieces", "reading_order"]
