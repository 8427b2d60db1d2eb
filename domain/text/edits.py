"""Replaces spans of a text, and converts offsets in the old text to offsets in the new."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Literal, NamedTuple

from domain.text.spans import Span

Side = Literal["left", "right", "neither"]


class Edit(NamedTuple):
    """The replacement of `before`, which is at the offset `start`, by `after`. Either may be empty."""

    start: int
    before: str
    after: str
    joins: Side = "neither"
    """The neighbour that inserted characters belong with, where one span ends and another starts at them."""

    @classmethod
    def of(cls, text: str, start: int, end: int, after: str) -> "Edit":
        """Return the edit that replaces `text[start:end]`."""
        before = text[start:end]
        if text[start - 1 : start].strip() and not (after or before)[-1:].isspace():
            return cls(start, before, after, "left")
        return cls(start, before, after, "right" if text[end : end + 1].strip() else "neither")

    @property
    def end(self) -> int:
        return self.start + len(self.before)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def growth(self) -> int:
        return len(self.after) - len(self.before)


class Edits:
    """Edits of one text that neither overlap nor touch.

    `shift` is the growth from any earlier edits that are left out, as when these are only those of one page.
    """

    def __init__(self, edits: Iterable[Edit] = (), shift: int = 0) -> None:
        self.edits = tuple(sorted(edits))
        self.shift = shift
        self._starts = [edit.start for edit in self.edits]
        self._ends = [edit.end for edit in self.edits]
        self._shifts = list(accumulate((edit.growth for edit in self.edits), initial=shift))

    def __iter__(self) -> Iterator[Edit]:
        return iter(self.edits)

    def __len__(self) -> int:
        return len(self.edits)

    def apply(self, text: str) -> str:
        """Return the text with the edits made."""
        pieces, done = [], 0
        for edit in self.edits:
            pieces += [text[done : edit.start], edit.after]
            done = edit.end
        return "".join([*pieces, text[done:]])

    def inverse(self) -> "Edits":
        """Return the edits that turn the new text back into the old. They are in the same order."""
        pairs = zip(self.edits, self._shifts, strict=False)
        return Edits((Edit(it.start + by, it.after, it.before, it.joins) for it, by in pairs), -self.shift)

    def around(self, start: int, end: int) -> "Edits":
        """Return only the edits that overlap or touch a span. They convert its offsets as the whole does."""
        first, last = bisect_left(self._ends, start), bisect_right(self._starts, end)
        return Edits(self.edits[first:last], self._shifts[first])

    def shift_at(self, offset: int) -> int:
        """Return the growth from the edits that end at or before an offset."""
        return self._shifts[bisect_right(self._ends, offset)]

    def span(self, start: int, end: int) -> Span:
        """Return where a span of the old text is in the new. Spans keep their order, and never overlap."""
        return Span(self._offset(start, is_end=False), self._offset(end, is_end=True))

    def covering(self, start: int, end: int) -> Span:
        """Return where a span of the old text is in the new, with the whole of each edit that it overlaps."""
        for edit in self.around(start, end):
            if edit.start < end and start < edit.end:
                start, end = min(start, edit.start), max(end, edit.end)
        return self.span(start, end)

    def _offset(self, offset: int, is_end: bool) -> int:
        at = bisect_left(self._ends, offset)
        if at == len(self.edits) or offset < self._starts[at]:
            return offset + self._shifts[at]
        edit = self.edits[at]
        return edit.start + self._shifts[at] + _offset_within(edit, offset - edit.start, is_end)


def _offset_within(edit: Edit, offset: int, is_end: bool) -> int:
    """Convert an offset in an edit's `before` to one in its `after`, by the characters that they share."""
    if not edit.before:
        is_passed = edit.joins == "left" or (edit.joins == "neither" and is_end)
        return len(edit.after) if is_passed else 0
    if offset in (0, len(edit.before)):
        return offset and len(edit.after)
    for tag, start, end, new_start, new_end in SequenceMatcher(None, edit.before, edit.after).get_opcodes():
        if tag == "insert" and offset == start:
            return new_start if edit.before[start - 1].isspace() else new_end
        if start <= offset < end:
            return min(new_start + offset - start, new_end)
    raise AssertionError("the opcodes cover all of `before`")
