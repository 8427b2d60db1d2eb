"""Detection of page furniture, which belongs to no figure.

`headers` finds a sheet's header and its stamps, `signatures` its signature blocks, and `marks` its border,
its punch holes and the stray marks of its scan.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.furniture.headers import find_header, find_running_head
from engines.figures.sheets.furniture.marks import find_border, find_punch_holes, find_stray_marks
from engines.figures.sheets.furniture.signatures import find_signatures
from engines.figures.sheets.labels import Label
from engines.figures.sheets.sheet import Sheet
from engines.figures.sheets.text_runs import TextRun
from engines.layout.boxes import Mask

__all__ = ["Furniture", "find_furniture"]


class Furniture(NamedTuple):
    """The components of a sheet that belong to no figure."""

    erased: Mask
    """Those that are erased from every figure."""
    stray: Mask
    """Those that are probably no part of a drawing. They widen no figure's box, but are not erased."""


def find_furniture(
    components: Components, runs: Sequence[TextRun], labels: Sequence[Label], sheet: Sheet
) -> Furniture:
    """Return a sheet's headers, stamps, signatures, borders and stray marks, but never a figure's label."""
    lettering = np.any([components.empty_mask(), *(label.components for label in labels)], axis=0)
    erased = find_border(components, labels, sheet.page) | find_punch_holes(components, sheet.page)
    header = find_header(components, runs, labels, sheet, erased)
    erased = (erased | header | find_running_head(components, runs, sheet, erased)) & ~lettering
    stray = find_stray_marks(components, runs, labels, sheet.page, erased)
    signatures = find_signatures(components, runs, lettering, sheet, components.drawn & ~erased & ~stray)
    if signatures.any():
        erased |= signatures
        stray = find_stray_marks(components, runs, labels, sheet.page, erased, is_annotated=True)
    return Furniture(erased, stray & ~lettering)
