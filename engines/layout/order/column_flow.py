"""Decides the reading order of two columns that are interrupted by a table that spans both.

Some printers finish both columns above the table before going below it. Others run the left column down the
whole page first. The order is inferred from where the sentences break off.
"""

import re
from itertools import pairwise
from typing import NamedTuple

_SENTENCE_END = re.compile(r"[.:!?][\"'”’)\]]*$")


class ColumnPart(NamedTuple):
    """The first and last lines of the part of a column that is above or below the table."""

    first: str
    last: str


def columns_continue_below(
    upper: tuple[ColumnPart, ColumnPart], lower: tuple[ColumnPart, ColumnPart]
) -> bool:
    """Return whether the left column continues below the table before the right column starts.

    `upper` and `lower` hold the left and right columns' text above and below the table.
    """
    return _count_bad_joins(upper[0], lower[0], upper[1], lower[1]) < _count_bad_joins(*upper, *lower)


def _count_bad_joins(*parts: ColumnPart) -> int:
    """Count the places where one part does not lead into the next, if the parts are read in this order.

    A join is bad if a finished sentence is followed by lower case, or an unfinished one by anything else.
    """
    return sum(
        bool(_SENTENCE_END.search(before.last)) == after.first[:1].islower()
        for before, after in pairwise(parts)
    )
