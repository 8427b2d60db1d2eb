"""Recovers the line numbers of a page that were read as the first words of its lines.

That happens on a last page of a few lines, and on a page that looks like a table. Only the pages around it
show that its numbers are line numbers.
"""

import re
from dataclasses import replace
from statistics import median

from domain.documents.content import LineRole, PageReading
from engines.layout.geometry import centre_y
from engines.layout.rulers import fit_rulers
from engines.layout.subpages.numbered import NumberColumn

_LEADING_NUMBER = re.compile(r"(\d{1,2})(?:\s|$)")
_MAX_X_OFFSET = 0.02
_MAX_TOP_OFFSET_LINES = 1.5
_MAX_PITCH_ERROR_SHARE = 0.15


def detach_numbers(
    sheet: PageReading, neighbour: PageReading, model: NumberColumn
) -> tuple[PageReading, NumberColumn] | None:
    """Return the sheet without its line numbers, and their column, if they stand where a neighbour's do.

    `model` is the neighbour's first column of numbers. Spaces replace each number, which keeps the offsets.
    """
    found = {
        n: match
        for n, line in enumerate(sheet.lines)
        if abs(line.box.x0 - model.left) < _MAX_X_OFFSET and (match := _LEADING_NUMBER.match(line.text))
    }
    usual = model.rulers[0]
    marks = sorted((centre_y(sheet.lines[n].box), int(match[1])) for n, match in found.items())
    rulers = fit_rulers([*marks, (marks[0][0] + usual.pitch, 2)] if len(marks) == 1 else marks)
    if (
        not rulers
        or abs(rulers[0].top - usual.top) > _MAX_TOP_OFFSET_LINES * usual.pitch
        or abs(rulers[0].pitch / usual.pitch - 1) > _MAX_PITCH_ERROR_SHARE
    ):
        return None
    char_width = median(
        [(line.box.x1 - line.box.x0) / len(line.text) for line in neighbour.lines if line.text] or [0]
    )
    lines = list(sheet.lines)
    for n, match in found.items():
        line = lines[n]
        if any(ruler.covers(centre_y(line.box)) for ruler in rulers):
            rest = line.text[match.end() :]
            x0 = min(max(line.box.x1 - char_width * len(rest), model.right), line.box.x1)
            role = (
                LineRole.PROSE if line.role is LineRole.TABLE_ROW and "\t" not in rest.strip() else line.role
            )
            lines[n] = replace(
                line, text=" " * match.end() + rest, box=line.box._replace(x0=x0), role=role, row=None
            )
    return replace(sheet, lines=tuple(lines)), NumberColumn(model.left, model.right, rulers)
