"""Tells headings from short paragraphs, and gives each heading a level."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from domain.documents.content import BlockKind
from engines.layout.blocks.body_lines import BodyLine
from engines.layout.blocks.claims import introduces_claims
from engines.layout.blocks.joining import DraftBlock

_SECTION_TITLE = re.compile(
    r"(技术领域|背景技术|发明内容|实用新型内容|附图说明|具体实施方式|技術分野|背景技術|先行技術文献|発明の概要"
    r"|発明が解決しようとする課題|課題を解決するための手段|発明の効果|図面の簡単な説明|発明を実施するための.{0,3}形態"
    r"|符号の説明|産業上の利用可能性|発明の詳細な説明|(特許)?請求の範囲|実施例|要約|明細書|(非)?特許文献|Description|Claims|Abstract)"
)
_OUTLINE_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2}){0,4})\.? +[A-Z]")
_CAPTION = re.compile(
    r"(table|fig(ure)?s?|chart|scheme|formula|equation|表|图|図)\W{0,2}[\dIVX]", re.IGNORECASE
)
_NOT_HEADING = re.compile(r"[•▪◦●■\-–+*]|[\[【]\d|.*(\.{4}|[=<>{}@]|://|[,;，；。]$|\b(the|a|of|and|to)$)")
_WORD = re.compile(r"[^\W\d_]{4}|[\u3040-\u9fff]{2}")
# A line of a sequence listing.
_SEQUENCE = re.compile(r"[ACGTU\d\W]{12,}$|.*(SEQ ID NO|SEQUENCE: ?\d)")
# A reference numeral ends the name of a part, as in "VALVE 104".
_TRAILING_NUMERAL = re.compile(r" [1-9]\d\d$")
_MAX_HEADING_CHARS = 160
_MAX_LEVEL = 6

_MAX_HEADING_LINES = 4
_MAX_SECTION_TITLE_CHARS = 30
_MIN_LARGER_SIZE_RATIO = 1.12
# From this length, a line in large type that ends in a full stop is a sentence.
_MIN_SENTENCE_CHARS = 40
# Limits for a heading in ordinary type.
_MAX_PLAIN_LINES = 2
_MAX_PLAIN_CHARS = 90
_MAX_PLAIN_NUMBERS = 3
_MIN_PLAIN_SPARE_CHARS = 8


class _Style(NamedTuple):
    """The look of a heading. More prominent styles sort first."""

    negated_size: int
    """The heading's type size, negated so that larger sorts first. It is 0 unless larger than body text."""
    lower_case: bool
    outline_depth: int


def is_section_title(text: str) -> bool:
    """Return whether the line is a standard section title of a patent.

    These are the Chinese and Japanese offices' titles, and "Description", "Claims" and "Abstract".
    """
    return len(text) < _MAX_SECTION_TITLE_CHARS and bool(
        _SECTION_TITLE.fullmatch(re.sub(r"[\s\[\]【】]", "", text))
    )


def is_larger(line: BodyLine, size: float | None) -> bool:
    """Return whether the line's type is clearly larger than `size`. False if either size is unknown."""
    return bool(line.size and size and line.size > _MIN_LARGER_SIZE_RATIO * size)


def mark_headings(drafts: Sequence[DraftBlock], body_size: float | None) -> None:
    """Change the paragraphs that are headings into heading blocks, and set their levels.

    A heading's level is 1 plus the number of more prominent headings that it falls under, up to 6.
    """
    enclosing: list[_Style] = []
    for draft, following in zip_longest(drafts, drafts[1:]):
        if draft.kind is BlockKind.PARAGRAPH and _is_heading(draft, following, body_size):
            style = _heading_style(draft, body_size)
            enclosing = [*(outer for outer in enclosing if outer < style), style]
            draft.kind, draft.level = BlockKind.HEADING, min(len(enclosing), _MAX_LEVEL)


def _is_heading(draft: DraftBlock, following: DraftBlock | None, body_size: float | None) -> bool:
    """Return whether a paragraph is a heading, judging by its words, its type and its position."""
    first = draft.lines[0]
    if len(draft.lines) > _MAX_HEADING_LINES or first.on_front_page or first.opens_turn:
        return False
    text = " ".join(line.text for line in draft.lines)
    if is_section_title(text):
        return True
    if len(text) > _MAX_HEADING_CHARS or not _WORD.search(text) or text[0].islower():
        return False
    if _CAPTION.match(text) or _NOT_HEADING.match(text) or _SEQUENCE.match(text):
        return False
    if is_larger(first, body_size):
        return len(text) < _MIN_SENTENCE_CHARS or not text.endswith(".")
    if text.endswith(".") or not following:
        return False
    if all(line.bold for line in draft.lines):
        return True
    return _is_plain_heading(text, draft, following)


def _is_plain_heading(text: str, draft: DraftBlock, following: DraftBlock) -> bool:
    """Return whether a paragraph in ordinary type is a heading, judging by its position and what follows."""
    first, after = draft.lines[0], following.lines[0]
    is_apart = first.has_gap_above or first.starts_column
    if _is_capitals(text):
        return (
            (first.is_centred or is_apart)
            and _can_follow_heading(following)
            and not _TRAILING_NUMERAL.search(text)
        )
    if (
        text.endswith(":")
        or introduces_claims(text)
        or len(draft.lines) > _MAX_PLAIN_LINES
        or first.is_sparse
    ):
        return False
    if not _can_follow_heading(following) or not re.match(r"[\[(]?[A-Z\d\u3040-\u9fff]", after.text):
        return False
    if len(text) > _MAX_PLAIN_CHARS or len(re.findall(r"\d+", text)) > _MAX_PLAIN_NUMBERS:
        return False
    words = re.findall(r"[^\W\d_]{4,}", text)
    is_title_case = all(word[0].isupper() for word in words) and bool(words)
    next_has_several_lines = len(following.lines) > 1
    if is_apart and (first.is_centred or (after.has_gap_above and next_has_several_lines)):
        return is_title_case or first.is_centred or after.text.startswith("[0")
    return (
        is_title_case
        and next_has_several_lines
        and first.spare_chars > _MIN_PLAIN_SPARE_CHARS
        and (after.is_indented or after.text.startswith("[0"))
    )


def _can_follow_heading(following: DraftBlock) -> bool:
    """Return whether the next block is prose or another heading, and not more of a table or an address."""
    line = following.lines[0]
    return (
        following.kind is BlockKind.PARAGRAPH
        and not line.is_sparse
        and bool(_WORD.search(line.text) or len(line.text) > 6)
    )


def _is_capitals(text: str) -> bool:
    """Return whether the text is all in capitals, and consists mostly of letters."""
    return text.isupper() and sum(map(str.isupper, text)) > 0.6 * len(text.replace(" ", ""))


def _heading_style(draft: DraftBlock, body_size: float | None) -> _Style:
    line = draft.lines[0]
    negated_size = -round(line.size or 0) if is_larger(line, body_size) else 0
    lower_case = not negated_size and not line.text.isupper() and not is_section_title(line.text)
    outline = _OUTLINE_NUMBER.match(line.text)
    return _Style(negated_size, lower_case, outline[1].count(".") if outline else 0)
