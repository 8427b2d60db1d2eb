"""Tells headings from short paragraphs, and ranks them."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from domain.content import BlockKind
from engines.layout.blocks.body_lines import Row
from engines.layout.blocks.claims import introduces_claims
from engines.layout.blocks.joining import Draft

_SECTION = re.compile(
    r"(技术领域|背景技术|发明内容|实用新型内容|附图说明|具体实施方式|技術分野|背景技術|先行技術文献|発明の概要"
    r"|発明が解決しようとする課題|課題を解決するための手段|発明の効果|図面の簡単な説明|発明を実施するための.{0,3}形態"
    r"|符号の説明|産業上の利用可能性|発明の詳細な説明|(特許)?請求の範囲|実施例|要約|明細書|(非)?特許文献|Description|Claims|Abstract)"
)
_OUTLINE = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,4})\.? +[A-Z]")
_CAPTION = re.compile(
    r"(table|fig(ure)?s?|chart|scheme|formula|equation|表|图|図)\W{0,2}[\dIVX]", re.IGNORECASE
)
_NO_HEADING = re.compile(r"[•▪◦●■\-–+*]|[\[【]\d|.*(\.{4}|[=<>{}@]|://|[,;，；。]$|\b(the|a|of|and|to)$)")
_WORD = re.compile(r"[^\W\d_]{4}|[\u3040-\u9fff]{2}")
_SEQUENCE = re.compile(r"[ACGTU\d\W]{12,}$|.*(SEQ ID NO|SEQUENCE: ?\d)")
_PART_NAME = re.compile(r" [1-9]\d\d$")
_LONGEST = 160
_DEEPEST = 6


class _Style(NamedTuple):
    """Sorts from the most prominent."""

    smallness: int
    lower_case: bool
    outline_depth: int


def names_section(text: str) -> bool:
    """Whether a line is one of the headings that patent offices prescribe."""
    return len(text) < 30 and bool(_SECTION.fullmatch(re.sub(r"[\s\[\]【】]", "", text)))


def is_larger(row: Row, size: float | None) -> bool:
    return bool(row.size and size and row.size > 1.12 * size)


def mark_headings(drafts: Sequence[Draft], body_size: float | None) -> None:
    enclosing: list[_Style] = []
    for draft, following in zip_longest(drafts, drafts[1:]):
        if draft.kind is BlockKind.PARAGRAPH and _is_heading(draft, following, body_size):
            style = _style(draft, body_size)
            enclosing = [*(outer for outer in enclosing if outer < style), style]
            draft.kind, draft.level = BlockKind.HEADING, min(len(enclosing), _DEEPEST)


def _is_heading(draft: Draft, following: Draft | None, body_size: float | None) -> bool:
    first = draft.rows[0]
    if len(draft.rows) > 4 or first.on_front:
        return False
    text = " ".join(row.text for row in draft.rows)
    if names_section(text):
        return True
    if len(text) > _LONGEST or not _WORD.search(text) or text[0].islower():
        return False
    if _CAPTION.match(text) or _NO_HEADING.match(text) or _SEQUENCE.match(text):
        return False
    if is_larger(first, body_size):
        return len(text) < 40 or not text.endswith(".")
    if text.endswith(".") or not following:
        return False
    if all(row.bold for row in draft.rows):
        return True
    return _is_plain_heading(text, draft, following)


def _is_plain_heading(text: str, draft: Draft, following: Draft) -> bool:
    """With nothing in its type to tell it by, a heading is known by its place, and by the prose after it."""
    first, after = draft.rows[0], following.rows[0]
    is_apart = first.spaced or first.opens_column
    if _is_capitals(text):
        return (first.centred or is_apart) and _leads_on(following) and not _PART_NAME.search(text)
    if text.endswith(":") or introduces_claims(text) or len(draft.rows) > 2 or first.sparse:
        return False
    if not _leads_on(following) or not re.match(r"[\[(]?[A-Z\d\u3040-\u9fff]", after.text):
        return False
    if len(text) > 90 or len(re.findall(r"\d+", text)) > 3:
        return False
    words = re.findall(r"[^\W\d_]{4,}", text)
    is_titled = all(word[0].isupper() for word in words) and bool(words)
    is_long = len(following.rows) > 1
    if is_apart and (first.centred or (after.spaced and is_long)):
        return is_titled or first.centred or after.text.startswith("[0")
    return is_titled and is_long and first.room > 8 and (after.indented or after.text.startswith("[0"))


def _leads_on(following: Draft) -> bool:
    """Whether what follows is prose or another heading, and not the rest of a table or an address."""
    row = following.rows[0]
    return (
        following.kind is BlockKind.PARAGRAPH
        and not row.sparse
        and bool(_WORD.search(row.text) or len(row.text) > 6)
    )


def _is_capitals(text: str) -> bool:
    return text.isupper() and sum(map(str.isupper, text)) > 0.6 * len(text.replace(" ", ""))


def _style(draft: Draft, body_size: float | None) -> _Style:
    row = draft.rows[0]
    smallness = -round(row.size or 0) if is_larger(row, body_size) else 0
    lower_case = not smallness and not row.text.isupper() and not names_section(row.text)
    outline = _OUTLINE.match(row.text)
    return _Style(smallness, lower_case, outline[1].count(".") if outline else 0)
