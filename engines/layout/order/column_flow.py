"""Tells, by where sentences break off, which way two columns run past a table that is set across them.

Printers do both: they finish the two columns above the table first, or run each down the whole page.
"""

import re
from itertools import pairwise
from typing import NamedTuple

_CLOSED = re.compile(r"[.:!?][\"'”’)\]]*$")


class Stretch(NamedTuple):
    """The first and last lines of a column, above or below the table."""

    first: str
    last: str


def runs_down(upper: tuple[Stretch, Stretch], lower: tuple[Stretch, Stretch]) -> bool:
    """Whether the left column goes on below the table, before the right one starts."""
    return _misfits(upper[0], lower[0], upper[1], lower[1]) < _misfits(*upper, *lower)


def _misfits(*stretches: Stretch) -> int:
    """How often a finished sentence is carried on, or an unfinished one is not."""
    return sum(
        bool(_CLOSED.search(before.last)) == after.first[:1].islower()
        for before, after in pairwise(stretches)
    )
