"""Finds the blocks of plain text, whose words and line breaks stay as they were typed."""

import re
from collections.abc import Iterator
from itertools import pairwise

from domain.documents.content import BlockKind
from domain.text.normalisation import normalise
from engines.formats.conventions import PARAGRAPH_NUMBER, is_typed_heading
from engines.formats.reading import PARAGRAPH_GAP, Passage

_WRAP_WIDTHS = range(30, 136)
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ITEM = re.compile(r"\s*(?:\d{1,3}[.)]|\(?[a-z]\)|\(\w{1,4}\)|[-*•])\s")
_FINISHED = re.compile(r"(?:[.:;?!。：；？！][)\"”’」]?|; (?:and|or))\Z")
_CELLS = re.compile(r"\S *\t")
_TAB_AFTER_LABEL = re.compile(r"\s*(?:\[\d+\]|\(?\w{1,4}[.)]|[-*•])\t[^\t]*")
_RULE = re.compile(r"\s*(?:[-=_*]{3,})")
# A tag in the margin, as in the USPTO's older full text, whose other lines hang under the first.
_MARGIN_TAG = re.compile(r"[A-Z][A-Z\d]{1,3}(?: {2,3}\S|\Z)")


def plain_passages(source: str) -> list[Passage]:
    text = normalise(_TERMINAL_COLOUR.sub("", source))
    width = _wrap_width(text.split("\n"))
    passages = []
    for stretch in filter(None, text.split(PARAGRAPH_GAP)):
        for index, (kind, lines) in enumerate(_blocks(stretch.split("\n"), width)):
            whole = "\n".join(lines)
            words = whole if kind is BlockKind.TABLE and whole[0] == "\t" else whole.lstrip()
            gap = ("\n" if index else PARAGRAPH_GAP) + whole[: len(whole) - len(words)]
            passages.append(Passage(words, kind, gap=gap))
    return passages


def _wrap_width(lines: list[str]) -> int | None:
    """The length of a full line, in text that was wrapped when it was saved."""
    broken = sorted(
        len(line)
        for line, after in pairwise(lines)
        if len(line) >= _WRAP_WIDTHS.start and _runs_on(line, after)
    )
    width = broken[len(broken) * 3 // 4] if broken else None
    return width if width in _WRAP_WIDTHS else None


def _runs_on(line: str, after: str) -> bool:
    """Whether the break falls in the middle of a sentence."""
    if not after or _FINISHED.search(line[-8:]) or _ITEM.match(after):
        return False
    first = after.lstrip()[0]
    return first.islower() or (first.isalpha() and not first.isupper())


def _blocks(lines: list[str], width: int | None) -> Iterator[tuple[BlockKind, list[str]]]:
    tabbed = [bool(_CELLS.search(line)) and not _TAB_AFTER_LABEL.fullmatch(line) for line in lines]
    rows = [it and sum(tabbed[max(0, index - 1) : index + 2]) > 1 for index, it in enumerate(tabbed)]
    start = 0
    for end in range(1, len(lines) + 1):
        alike = end < len(lines) and rows[end] == rows[start]
        if alike and (
            rows[end] or not _is_break(lines[end - 1], lines[end], width, is_first=end - 1 == start)
        ):
            continue
        yield BlockKind.TABLE if rows[start] else BlockKind.PARAGRAPH, lines[start:end]
        start = end


def _is_break(line: str, after: str, width: int | None, *, is_first: bool) -> bool:
    finished = _FINISHED.search(line[-8:]) is not None
    # A wrapped line is broken only where the next word would not have fitted.
    full = (
        width is not None and width * 0.9 <= len(line) + 1 + len(after.split()[0]) and len(line) < width * 1.3
    )
    if _RULE.match(line) or _RULE.match(after):
        return True
    if PARAGRAPH_NUMBER.match(after.lstrip()):  # Unless it is "see paragraph [0045]", wrapped.
        return _opens_paragraph(line, after, full=full)
    if _MARGIN_TAG.match(after) and (line.startswith("     ") or _MARGIN_TAG.match(line)):
        return True
    if full:
        is_indented = _indent(after) > _indent(line) and not is_first
        is_item = _ITEM.match(after) is not None and not _ends_in_label(line)
        return finished and (is_indented or is_item or is_typed_heading(after.strip()))
    return is_typed_heading(line.strip()) or not (_runs_on(line, after) or _ends_in_label(line))


def _opens_paragraph(line: str, after: str, *, full: bool) -> bool:
    words = PARAGRAPH_NUMBER.sub("", after, count=1).lstrip()
    is_cited = re.search(r"(?:\bpara(?:graph)?s?\.?|¶|\bat|\bsee)\Z", line[-12:], re.I)
    if is_cited or re.match(r"[-–,.;:)]", words):
        return False
    return not full or _FINISHED.search(line[-8:]) is not None or words[:1].isupper()


def _ends_in_label(line: str) -> bool:
    return re.search(r"\b(?:figs?|nos?|pat|ser|col|ll|u\.s|e\.g|i\.e)\.\Z", line[-6:], re.I) is not None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
