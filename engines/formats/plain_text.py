"""The reader of plain text, which finds paragraphs and tables and keeps words and line breaks as typed."""

import re
from collections.abc import Iterator
from itertools import pairwise

from domain.documents.content import BlockKind
from domain.text.normalisation import normalise
from engines.formats.reading import PARAGRAPH_GAP, Passage
from engines.formats.typed_structure import PARAGRAPH_NUMBER, is_typed_heading

TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")

_WRAP_WIDTH_CHARS = range(30, 136)
_MIN_FULL_LINE_RATIO = 0.9
_MAX_FULL_LINE_RATIO = 1.3
_LIST_ITEM = re.compile(r"\s*(?:\d{1,3}[.)]|\(?[a-z]\)|\(\w{1,4}\)|[-*•])\s")
_CLAUSE_END = re.compile(r"(?:[.:;?!。：；？！][)\"”’」]?|; (?:and|or))\Z")
_TAB_AFTER_TEXT = re.compile(r"\S *\t")
_TAB_AFTER_LABEL = re.compile(r"\s*(?:\[\d+\]|\(?\w{1,4}[.)]|[-*•])\t[^\t]*")
_HORIZONTAL_RULE = re.compile(r"\s*(?:[-=_*]{3,})")
# A tag in the margin, as in the USPTO's older full text, whose other lines hang under the first.
_MARGIN_TAG = re.compile(r"[A-Z][A-Z\d]{1,3}(?: {2,3}\S|\Z)")


def split_plain_text(source: str) -> list[Passage]:
    """Split text into paragraphs and tab-separated tables."""
    text = normalise(TERMINAL_COLOUR.sub("", source))
    width = _wrap_width(text.split("\n"))
    passages = []
    for stretch in filter(None, text.split(PARAGRAPH_GAP)):
        for index, (kind, lines) in enumerate(_group_lines(stretch.split("\n"), width)):
            whole = "\n".join(lines)
            words = whole if kind is BlockKind.TABLE and whole[0] == "\t" else whole.lstrip()
            gap = ("\n" if index else PARAGRAPH_GAP) + whole[: len(whole) - len(words)]
            passages.append(Passage(words, kind, gap=gap))
    return passages


def _wrap_width(lines: list[str]) -> int | None:
    """Return the length of a full line in hard-wrapped text, or None if the text is not wrapped."""
    wrapped_lengths = sorted(
        len(line)
        for line, next_line in pairwise(lines)
        if len(line) >= _WRAP_WIDTH_CHARS.start and _breaks_mid_sentence(line, next_line)
    )
    # The upper quartile, since a long next word ends many lines early.
    width = wrapped_lengths[len(wrapped_lengths) * 3 // 4] if wrapped_lengths else None
    return width if width in _WRAP_WIDTH_CHARS else None


def _breaks_mid_sentence(line: str, next_line: str) -> bool:
    if not next_line or _CLAUSE_END.search(line[-8:]) or _LIST_ITEM.match(next_line):
        return False
    first = next_line.lstrip()[0]
    return first.islower() or (first.isalpha() and not first.isupper())


def _group_lines(lines: list[str], width: int | None) -> Iterator[tuple[BlockKind, list[str]]]:
    """Split a run of non-blank lines into paragraphs and tables, and yield the kind and lines of each.

    `width` is the length of a full line if the text is hard-wrapped.
    """
    has_cells = [
        bool(_TAB_AFTER_TEXT.search(line)) and not _TAB_AFTER_LABEL.fullmatch(line) for line in lines
    ]
    is_row = [it and sum(has_cells[max(0, index - 1) : index + 2]) > 1 for index, it in enumerate(has_cells)]
    start = 0
    for end in range(1, len(lines) + 1):
        is_same_kind = end < len(lines) and is_row[end] == is_row[start]
        if is_same_kind and (
            is_row[end]
            or not _is_paragraph_break(lines[end - 1], lines[end], width, is_first=end - 1 == start)
        ):
            continue
        yield BlockKind.TABLE if is_row[start] else BlockKind.PARAGRAPH, lines[start:end]
        start = end


def _is_paragraph_break(line: str, next_line: str, width: int | None, *, is_first: bool) -> bool:
    ends_clause = _CLAUSE_END.search(line[-8:]) is not None
    # A wrapped line is broken only where the next word would not have fitted.
    is_full_line = (
        width is not None
        and width * _MIN_FULL_LINE_RATIO <= len(line) + 1 + len(next_line.split()[0])
        and len(line) < width * _MAX_FULL_LINE_RATIO
    )
    if _HORIZONTAL_RULE.match(line) or _HORIZONTAL_RULE.match(next_line):
        return True
    if PARAGRAPH_NUMBER.match(next_line.lstrip()):  # It may be a wrapped "see paragraph [0045]".
        return _opens_paragraph(line, next_line, is_full_line=is_full_line)
    if _MARGIN_TAG.match(next_line) and (line.startswith("     ") or _MARGIN_TAG.match(line)):
        return True
    if is_full_line:
        is_indented = _indent(next_line) > _indent(line) and not is_first
        is_item = _LIST_ITEM.match(next_line) is not None and not _ends_in_abbreviation(line)
        return ends_clause and (is_indented or is_item or is_typed_heading(next_line.strip()))
    continues = _breaks_mid_sentence(line, next_line) or _ends_in_abbreviation(line)
    return is_typed_heading(line.strip()) or not continues


def _opens_paragraph(line: str, next_line: str, *, is_full_line: bool) -> bool:
    """Tell whether a number such as [0045] at the start of `next_line` opens a new paragraph.

    It may instead be a reference that was wrapped, as when `line` ends in "see paragraph".
    """
    words = PARAGRAPH_NUMBER.sub("", next_line, count=1).lstrip()
    is_cited = re.search(r"(?:\bpara(?:graph)?s?\.?|¶|\bat|\bsee)\Z", line[-12:], re.I)
    if is_cited or re.match(r"[-–,.;:)]", words):
        return False
    return not is_full_line or _CLAUSE_END.search(line[-8:]) is not None or words[:1].isupper()


def _ends_in_abbreviation(line: str) -> bool:
    return re.search(r"\b(?:figs?|nos?|pat|ser|col|ll|u\.s|e\.g|i\.e)\.\Z", line[-6:], re.I) is not None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
