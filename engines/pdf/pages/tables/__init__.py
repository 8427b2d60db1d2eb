"""Finds the tables among a page's rows of words, and puts each word in its cell.

Start at `format_tables`, in `detection`. Distances are mostly multiples of the page's x-height.

- `phrases`: the runs of words that cells are made of.
- `rules`: the page's horizontal and vertical lines.
- `shading`: finds a typeset page's shaded rectangles.
- `gaps`: the wide gaps in a row, by which a table is first noticed.
- `lattice` and `ruled`: read a table whose rules form a grid.
- `stacks` and `regions`: find where any other table starts and ends.
- `aligned`: reads such a table, from how its words line up.
- `charts`: reads two columns of prose whose paragraphs pair off, as in a claim chart.
- `sections`: splits a table at each further row of headings.
- `columns`, `rows` and `headers`: work out those parts of a table.
- `grid`: a table's cells, and their conversion to rows of words with tabs.
"""

from engines.pdf.pages.tables.detection import format_tables
from engines.pdf.pages.tables.shading import find_shading

__all__ = ["find_shading", "format_tables"]
