"""Decides how two columns continue past a table that spans both, from where their sentences break off.

Printers use two orders: they finish both columns above the table first, or run each down the whole page.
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
    """Return whether the left column continues below the table before the right column starts."""
    return _count_bad_joins(upper[0], lower[0], upper[1], lower[1]) < _count_bad_joins(*upper, *lower)


def _count_bad_joins(*parts: ColumnPart) -> int:
    """Count the joins between these parts, read in this order, that do not fit.

    A join does not fit if lower case follows a finished sentence, or does not follow an unfinished one.
    """
    return sum(
        bool(_SENTENCE_END.search(before.last)) == after.first[:1].islower()
        for before, after in pairwise(parts)
    )
