"""Decides where one block of text ends and the next begins."""

import re
from collections.abc import Sequence

from domain.content import BlockKind, LineRole
from engines.layout.hyphens import SOFT_HYPHEN
from engines.layout.rows import Row
from engines.layout.writing import Draft

_SENTENCE_END = re.compile(r"[.:;!?。：；][\"'”’)]*$|; (and|or)$")
_ITEM_START = re.compile(r"[•▪◦●■]|\[\d{2,5}\]|\(?(\d{1,3}|[a-z])[.)] |[-–] ")
_CERTAIN_START = re.compile(r"[•▪◦●■]|\[\d{4,5}\] ?[^\sa-z,.;)]|(\d{1,2}\.){2,4} [A-Z]")
_CONTENTS_ENTRY = re.compile(r"\.{5} ?\d+$")
_KINDS = {
    LineRole.PROSE: BlockKind.PARAGRAPH,
    LineRole.TABLE_ROW: BlockKind.TABLE,
    LineRole.FORMULA: BlockKind.FORMULA,
}


def group(rows: Sequence[Row], unread: set[int]) -> list[Draft]:
    drafts: list[Draft] = []
    for n, row in enumerate(rows):
        if not n or _parts(rows[n - 1], row, unread):
            drafts.append(Draft(_KINDS[row.role]))
        drafts[-1].rows.append(row)
    return drafts


def _parts(before: Row, row: Row, unread: set[int]) -> bool:
    if any(page in unread for page in range(before.page + 1, row.page)):
        return True
    if before.role is not row.role or row.role is LineRole.FORMULA:
        return True
    return row.role is LineRole.PROSE and _starts_paragraph(before, row)


def _starts_paragraph(before: Row, line: Row) -> bool:
    if before.text.endswith((SOFT_HYPHEN, "-")) and line.text[0].islower():
        return False
    if line.spaced or _CERTAIN_START.match(line.text) or _CONTENTS_ENTRY.search(before.text):
        return True
    ended = bool(_SENTENCE_END.search(before.text))
    if ended and (line.indent > 0.6 or (line.indent < -0.6 and _ITEM_START.match(line.text))):
        return True
    if not ended and line.text[0].islower():
        return False
    if before.sparse and line.sparse:
        return True
    if before.text.isupper() and line.text.isupper() and not ended and not line.opens_column:
        return False
    # A line that had room for the next word was ended on purpose.
    return before.room > min(len(line.text.split()[0]), 20) + (2 if ended else 8)
