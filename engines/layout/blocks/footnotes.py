"""Parts the footnotes from a document's other lines, and groups them into notes."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from domain.documents.content import BlockKind, LineRole
from engines.layout.blocks.body_lines import BodyLine
from engines.layout.blocks.joining import DraftBlock
from engines.layout.speech import ends_speech

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TO_DIGITS = str.maketrans(_RAISED, "0123456789", "^(/)")
# Some courts and agencies raise a slash with the number, which is then written as ^(1/).
_MARK = re.compile(rf"[{_RAISED}]{{1,3}}|\*{{1,3}}|[†‡]{{1,2}}|\^\(\d{{1,3}}/\)")
_NUMBER = re.compile(r"(\d{1,3})(\.? ?)[A-Z“\"‘(\[]|(\d{1,3})\.? \d")
# What OCR makes of a raised number that it cannot read.
_MISREAD_MARK = re.compile(r"['’‘\"”“!?|°^] ?[A-Z]")
_CONTINUED = re.compile(
    rf"[{_RAISED}\d]{{0,3}} ?[(\[][. …]*(?:footnote )?cont(?:inued|['’]d)[\w ]{{0,20}}[. …]*[)\]]", re.I
)

_MAX_SIZE_RATIO = 0.93
_MAX_CHAR_WIDTH_RATIO = 0.91
_MIN_MEASURED_CHARS = 25
# How far down its page a footnote starts at least, and one in small type.
_MIN_Y = 0.45
_MIN_SMALL_Y = 0.15
_MAX_FULL_LINE_SPARE_CHARS = 12
_MAX_INDENT = 0.02


def split_footnotes(
    lines: Sequence[BodyLine], body_size: float | None
) -> tuple[list[BodyLine], list[DraftBlock]]:
    """Return the lines that are not in footnotes, and a block for each footnote.

    A footnote that runs on to the next page is one block.
    """
    body: list[BodyLine] = []
    notes: list[DraftBlock] = []
    for _, group in groupby(lines, lambda line: line.page):
        page = _Page(list(group), body_size, notes)
        for column in page.columns():
            start = page.find_start(column)
            body += column[:start]
            page.add_notes(column[start:])
    return body, notes


class _Page:
    """A page's lines, and the document's footnotes so far."""

    def __init__(self, lines: list[BodyLine], body_size: float | None, notes: list[DraftBlock]) -> None:
        self._lines, self._body_size, self._notes = lines, body_size, notes
        self._references = {
            mark.translate(_TO_DIGITS)
            for line in lines
            if not line.text.isascii() or "*" in line.text or "^" in line.text
            for mark in _MARK.findall(line.text.lstrip(_RAISED + "*†‡^"))
        }
        # A scan has no type sizes, but smaller type is narrower.
        widths = [
            line.char_width for line in lines if line.y < _MIN_Y and len(line.text) >= _MIN_MEASURED_CHARS
        ]
        self._char_width = median(widths) if widths else None

    def columns(self) -> Iterator[list[BodyLine]]:
        starts = [n for n, line in enumerate(self._lines) if line.starts_column or not n]
        return (self._lines[start:end] for start, end in pairwise([*starts, len(self._lines)]))

    def find_start(self, column: Sequence[BodyLine]) -> int:
        """Return the index of a column's first footnote line, or the number of lines if it has no footnotes.

        Footnotes end a column and are set off from its text. They start with a raised mark or a number in
        small type, or with the rest of the footnote before.
        """
        is_last = column[-1] is self._lines[-1]
        start, has_passed_gap = len(column), False
        for n in range(len(column) - 1, 0, -1):
            line, before = column[n], column[n - 1]
            is_small = self._is_small(column[n:])
            if (
                line.y < (_MIN_SMALL_Y if is_small else _MIN_Y)
                or line.role is not LineRole.PROSE
                or line.on_front_page
                or line.cite[0]
            ):
                break
            is_cited = bool(_MARK.match(line.text)) and _leading_number(line) in self._references
            # In the body's own type, a note may follow the rest of the last one with no space between them.
            follows_note = is_cited and line.size and self._is_next(line) and ends_speech(before.text)
            if not (line.has_gap_above or follows_note or (is_small and before.size != line.size)):
                continue
            if is_last and not has_passed_gap:
                is_start = self._opens_note(line, is_small) or self._continues_note(
                    column, n, start, is_small
                )
            else:
                # Further from the foot, the notes under a table look much the same.
                is_start = (
                    is_cited
                    and before.role is LineRole.PROSE
                    and (is_small or (is_last and self._is_next(line)))
                )
            if is_start:
                start, has_passed_gap = n, False
            elif not is_small:
                if line.size and self._body_size and line.size > self._body_size:
                    break
                has_passed_gap = True
        return start

    def add_notes(self, lines: Sequence[BodyLine]) -> None:
        """Add a column's footnote lines to the document's notes."""
        notes = self._notes
        for n, line in enumerate(lines):
            if _CONTINUED.fullmatch(line.text):
                continue
            is_first = not n and not (notes and self._is_unmarked(line))
            if is_first or not notes or self._starts_next_note(line):
                number = self._number_of(line)
                if notes and not line.size and _skips_one(notes[-1].note, _leading_number(line)):
                    # OCR lost a mark, so the note before may hold the words of two.
                    notes[-1].note = None
                notes.append(DraftBlock(BlockKind.FOOTNOTE, note=number))
            notes[-1].lines.append(line)

    def _is_small(self, lines: Sequence[BodyLine]) -> bool:
        """Return whether the first of some lines, which end a column, is in smaller type than the body."""
        if lines[0].size and self._body_size:
            return lines[0].size < _MAX_SIZE_RATIO * self._body_size
        widths = [line.char_width for line in lines[:4] if len(line.text) >= _MIN_MEASURED_CHARS]
        return bool(widths and self._char_width and max(widths) < _MAX_CHAR_WIDTH_RATIO * self._char_width)

    def _opens_note(self, line: BodyLine, is_small: bool) -> bool:
        """Return whether a line that is set off at the foot of the page starts a footnote."""
        if _MARK.match(line.text):
            return is_small or line.text[0] in f"{_RAISED}^"
        if not (match := _NUMBER.match(line.text)):
            return bool(is_small and not line.size and _MISREAD_MARK.match(line.text) and self._references)
        number = match[1] or match[3]
        # "35 U.S.C." may start a quotation in small type, and "1." a list.
        is_plain = bool(match[1]) and "." not in match[2]
        if number in self._references:
            return is_small or (is_plain and not line.bold)
        return is_small and is_plain and (number == "1" or self._is_next(line))

    def _continues_note(self, column: Sequence[BodyLine], n: int, end: int, is_small: bool) -> bool:
        """Return whether the lines from `n` to `end` are the rest of the last footnote on the page before."""
        line = column[n]
        last = self._notes[-1].lines[-1] if self._notes else None
        if not last or last.page != line.page - 1 or last.size != line.size or not line.has_gap_above:
            return False
        if _CONTINUED.fullmatch(line.text):
            return True
        is_unfinished = not ends_speech(last.text) and last.spare_chars < _MAX_FULL_LINE_SPARE_CHARS
        if not is_small:
            return is_unfinished and line.text[0].islower()
        # A quotation in small type is indented, and a footnote is not.
        is_flush = min(each.x for each in column[n:end]) < min(each.x for each in column[:n]) + _MAX_INDENT
        is_full = last.spare_chars < _MAX_FULL_LINE_SPARE_CHARS
        return (
            is_flush
            and not self._is_small(column[n - 1 : n])
            and (is_unfinished or is_full or end < len(column))
        )

    def _is_unmarked(self, line: BodyLine) -> bool:
        return not self._opens_note(line, is_small=True)

    def _starts_next_note(self, line: BodyLine) -> bool:
        """Return whether a line among the footnotes starts another one."""
        before = self._notes[-1].lines[-1]
        if mark := _MARK.match(line.text):
            return (
                ends_speech(before.text)
                or self._is_next(line)
                or mark[0].translate(_TO_DIGITS) in self._references
            )
        if not ends_speech(before.text):
            return False
        if not line.size and _MISREAD_MARK.match(line.text):
            return before.spare_chars > _MAX_FULL_LINE_SPARE_CHARS
        number = _leading_number(line)
        return bool(
            number and (self._is_next(line) or (not self._notes[-1].note and number in self._references))
        )

    def _is_next(self, line: BodyLine) -> bool:
        """Return whether a line starts with a number that may follow the last footnote's.

        The notes at the foot of a page are found from the bottom up, so a few may lie between the two.
        """
        number = _leading_number(line) or ""
        last = next(
            (int(each.note) for each in self._notes[:-4:-1] if each.note and each.note.isdecimal()), 0
        )
        return number.isdecimal() and 0 < int(number) - last <= 2

    def _number_of(self, line: BodyLine) -> str | None:
        """Return the number of the footnote that a line starts, unless OCR alone vouches for it."""
        number = _leading_number(line)
        last = self._notes[-1].note if self._notes else "0"
        follows = bool(number and last and last.isdecimal() and number == str(int(last) + 1))
        return number if line.size or follows or number in self._references else None


def _skips_one(number: str | None, following: str | None) -> bool:
    return bool(number and number.isdecimal() and following == str(int(number) + 2))


def _leading_number(line: BodyLine) -> str | None:
    """Return the mark or the number with which a line starts, in plain digits."""
    if mark := _MARK.match(line.text):
        return mark[0].translate(_TO_DIGITS)
    match = _NUMBER.match(line.text)
    return match and (match[1] or match[3])
