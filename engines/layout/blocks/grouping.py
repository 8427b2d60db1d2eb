"""Decides where one block of text ends and the next begins."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from domain.content import BlockKind, LineRole
from engines.layout.blocks.body_lines import Row
from engines.layout.blocks.claims import ends_clause, introduces_claims, starts_claim, starts_claims
from engines.layout.blocks.headings import is_larger, mark_headings, names_section
from engines.layout.blocks.hyphens import SOFT_HYPHEN, space_between
from engines.layout.blocks.joining import Draft
from engines.layout.blocks.paragraph_numbers import carry_numbers, find_numbers

_SENTENCE_END = re.compile(r"[.:;!?。：；！？][\"'”’)]*$|(; |^)(and|or)$")
_ITEM_START = re.compile(r"\[\d{1,5}\]|\(?(\d{1,3}|[a-z]|[ivx]{2,4})[.)] |[-–] ")
_CERTAIN_START = re.compile(r"[•▪◦●■]|(\d{1,2}\.){2,4} [A-Z]|【[^】\d]{1,20}\d*】")
_FIELD_CODE = re.compile(r"[(\[（] ?[1-8]\d ?[)\]）] ?[^\sa-z\d,.;]")
_CONTENTS_ENTRY = re.compile(r"\.{5} ?\d+$")
_LONE_NUMBER = re.compile(r"[\[【]\d{3,5}[\]】]")
_NOTE_MARK = re.compile(r"[⁰¹²³⁴-⁹]{1,3}|[*†‡]")
_NOTE_NUMBER = re.compile(r"\d{1,3} ?[A-Z“\"]")
_KINDS = {
    LineRole.PROSE: BlockKind.PARAGRAPH,
    LineRole.TABLE_ROW: BlockKind.TABLE,
    LineRole.FORMULA: BlockKind.FORMULA,
}


def group(rows: Sequence[Row], unread: set[int]) -> list[Draft]:
    """The rows in blocks. Nothing runs on over a page in `unread`."""
    numbers, body_size = find_numbers(rows), _body_size(rows)
    kinds = [
        kind for _, page in groupby(rows, lambda row: row.page) for kind in _kinds(list(page), body_size)
    ]
    drafts: list[Draft] = []
    in_claims = False
    for n, (row, kind) in enumerate(zip(rows, kinds, strict=True)):
        if n in numbers.starts or row.on_front:
            in_claims = False
        if (
            not n
            or kind is not drafts[-1].kind
            or n in numbers.starts
            or (unread and not unread.isdisjoint(range(rows[n - 1].page + 1, row.page)))
            or _ends_block(drafts[-1], row, in_claims)
        ):
            drafts.append(Draft(kind))
            in_claims = in_claims or starts_claims(row.text)
        drafts[-1].rows.append(row)
    mark_headings(drafts, body_size)
    carry_numbers(drafts, numbers)
    return drafts


def _body_size(rows: Sequence[Row]) -> float | None:
    lengths: Counter[float] = Counter()
    for row in rows:
        if row.size:
            lengths[round(row.size, 1)] += len(row.text)
    return max(lengths, key=lengths.__getitem__, default=None)


def _kinds(page: Sequence[Row], body_size: float | None) -> list[BlockKind]:
    start = _footnotes_start(page, body_size)
    return [_KINDS[row.role] for row in page[:start]] + [BlockKind.FOOTNOTE] * (len(page) - start)


def _footnotes_start(page: Sequence[Row], body_size: float | None) -> int:
    """Footnotes end a page, set off from its text, and start with a raised mark or a number in small type."""
    start = len(page)
    for n in range(len(page) - 1, 0, -1):
        row = page[n]
        if not row.low or row.role is not LineRole.PROSE or row.opens_column or row.on_front or row.cite[0]:
            break
        is_small = bool(row.size and body_size and row.size < 0.93 * body_size)
        is_marked = _NOTE_MARK.match(row.text) and (is_small or row.text[0] not in "*†‡")
        if is_marked or (is_small and _NOTE_NUMBER.match(row.text)):
            if row.spaced or (is_small and page[n - 1].size != row.size):
                start = n
        elif row.spaced and not is_small:
            break
    return start


def _ends_block(draft: Draft, row: Row, in_claims: bool) -> bool:
    before = draft.rows[-1]
    match draft.kind:
        case BlockKind.FORMULA:
            return True
        case BlockKind.TABLE:
            return row.page != before.page and row.text.count("\t") != before.text.count("\t")
        case BlockKind.FOOTNOTE:
            is_numbered = _NOTE_NUMBER.match(row.text) and _ends_sentence(before)
            return row.page != before.page or bool(_NOTE_MARK.match(row.text) or is_numbered)
    if len(draft.rows) == 1 and _LONE_NUMBER.fullmatch(before.text):
        # A Japanese publication sets each number on a line of its own.
        return False
    if before.text.endswith((SOFT_HYPHEN, "-")) and row.text[0].islower():
        return False
    if row.text in ("and", "or") and not row.spaced:
        return False
    return _is_announced(before, row, in_claims) or _is_set_off(before, row, len(draft.rows) == 1)


def _ends_sentence(row: Row) -> bool:
    return bool(_SENTENCE_END.search(row.text, len(row.text) - 6))


def _is_announced(before: Row, row: Row, in_claims: bool) -> bool:
    """Whether the words themselves show that a block starts."""
    if _CERTAIN_START.match(row.text) or _CONTENTS_ENTRY.search(before.text):
        return True
    if before.on_front != row.on_front or (row.on_front and _FIELD_CODE.match(row.text)):
        return not row.text[0].islower()
    ended = _ends_sentence(before)
    if names_section(before.text) and not row.text[0].islower():
        return True
    if names_section(row.text) and (ended or not row.text.isascii()):
        return True
    if in_claims and ((ended and starts_claim(row.text)) or ends_clause(before.text)):
        return True
    return ended and row.text[0].isupper() and introduces_claims(row.text)


def _is_set_off(before: Row, row: Row, after_first: bool) -> bool:
    """Whether the layout shows that a block starts. `after_first` if `before` started one."""
    changes_size = is_larger(before, row.size) or is_larger(row, before.size)
    if row.spaced or (changes_size and not row.text[0].islower()):
        return True
    ended = _ends_sentence(before)
    # A full line that ends in an abbreviation may run on under a hanging indent.
    runs_on = (
        after_first and before.room < 2 and before.text.endswith(".") and re.match(r"[a-z]|\d+[ ,]", row.text)
    )
    if (
        ended
        and not runs_on
        and (row.indented or (row.outdented and (row.hangs or _ITEM_START.match(row.text))))
    ):
        return True
    if not ended and row.text[0].islower():
        return False
    if before.sparse and row.sparse:
        return True
    if before.text.isupper() and row.text.isupper() and not ended and not row.opens_column:
        return False
    if after_first and before.bold and not row.bold and before.room > 2:
        return True
    # A line that had room for the next word was ended on purpose.
    if space_between(before.text, row.text) == "":
        return before.room > (2 if ended else 4)
    return before.room > min(len(row.text.split()[0]), 20) + (2 if ended else 8)
