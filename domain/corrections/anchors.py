"""Records where a correction is on its page, and finds that place again in a new reading of the document.

A correction that cannot be placed with certainty is reported as lost, and is never applied by a guess.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from domain.documents.content import Box, Line, PlacedLine, Word
from domain.documents.highlights import Highlight, highlight_boxes, placed_words
from domain.text.edits import Edit
from domain.text.spans import Span

_CONTEXT_LENGTH = 40
_MAX_NEIGHBOUR_LENGTH = 20
# The share of the smaller of two boxes that must be in the other, for them to be on the same ink.
_MIN_OVERLAP = 0.5
_LAST_WORD = re.compile(rf"\S{{0,{_MAX_NEIGHBOUR_LENGTH}}}\s*\Z")
_FIRST_WORD = re.compile(rf"\s*\S{{0,{_MAX_NEIGHBOUR_LENGTH}}}")

PageLines = Mapping[int, Sequence[Line]]
"""The lines of some pages, with their words, by page number. A page whose boxes are made up is left out."""


@dataclass(frozen=True, slots=True)
class Anchor:
    """The place of a correction in the reading in which it was made."""

    start: int
    before: str
    left: str
    right: str
    """The text as read on either side."""
    is_repeated: bool = False
    """Whether the same words, with the same text on either side, were elsewhere in the text too."""
    boxes: tuple[Highlight, ...] = ()
    """The ink of the words or, for an insertion, of their neighbours. Empty if they are on no page."""


def anchor_of(text: str, edit: Edit, placed: Sequence[PlacedLine], lines: PageLines) -> Anchor:
    """Return the anchor of an edit of the text as read. `placed` are the lines of the pages near it."""
    left, right = text[max(edit.start - _CONTEXT_LENGTH, 0) : edit.start], text[edit.end :][:_CONTEXT_LENGTH]
    # An insertion or a space has no ink of its own. Its neighbours are at most a space away.
    reach = 0 if edit.before.strip() else 2
    boxes = (
        box
        for page, own in lines.items()
        for box in highlight_boxes(
            edit.start - reach, edit.end + reach, [each for each in placed if each.page == page], own
        )
    )
    is_repeated = len(list(_occurrences(text, left + edit.before + right))) > 1
    return Anchor(edit.start, edit.before, left, right, is_repeated, tuple(boxes))


def place_corrections(
    text: str, corrections: Sequence[tuple[Anchor, str]], placed: Sequence[PlacedLine], lines: PageLines
) -> list[Edit | None]:
    """Return each correction as an edit of a new reading, or None if it has no certain place there.

    A correction is given as its anchor and its words. If two would meet, the earlier in the list is lost.
    """
    words: dict[int, list[Word]] = {page: [] for page in lines}
    for line in placed:
        if line.page in lines:
            words[line.page] += placed_words(line, lines[line.page][line.position])
    edits: list[Edit | None] = []
    taken: list[Span] = []
    for anchor, after in reversed(corrections):
        has_ink = anchor.boxes and all(box.page in lines for box in anchor.boxes)
        span = _by_ink(text, anchor, after, words) if has_ink else _by_context(text, anchor, after)
        if span is None or _is_broken(text, span, after) or any(_meet(span, each) for each in taken):
            edits.append(None)
        else:
            taken.append(span)
            edits.append(Edit.of(text, *span, after))
    return edits[::-1]


def _by_context(text: str, anchor: Anchor, after: str) -> Span | None:
    """Find a correction by the text around it. The new reading must have its old words or its new ones."""
    if _is_unmoved(text, anchor):
        return Span(anchor.start, anchor.start + len(anchor.before))
    found = {
        Span(at + len(anchor.left), at + len(anchor.left) + len(words))
        for words in (anchor.before, after)
        for at in _occurrences(text, anchor.left + words + anchor.right)
    }
    return found.pop() if len(found) == 1 and not anchor.is_repeated else None


def _by_ink(text: str, anchor: Anchor, after: str, words: Mapping[int, Sequence[Word]]) -> Span | None:
    """Find a correction among the words that are now read from its ink.

    Its neighbours show where it starts and ends. Between them the new reading may differ from the old, but
    not in its number of words, so that a word which the old reading missed is never overwritten.
    """
    on_ink = [word for page, box in anchor.boxes for word in words[page] if _is_same_ink(word.box, box)]
    if not on_ink:
        # The new reading may have dropped a stray word too.
        return None if after else _by_context(text, anchor, after)
    ink = Span(min(word.start for word in on_ink), max(word.end for word in on_ink))
    counts = {len(anchor.before.split()), len(after.split())}
    longest = max(len(anchor.before), len(after)) + _MAX_NEIGHBOUR_LENGTH
    neighbours = (_LAST_WORD.findall(anchor.left)[0], _FIRST_WORD.findall(anchor.right)[0])
    for left, right in ((anchor.left, anchor.right), neighbours):
        found = [
            span
            for span in _between(text, left, right, ink, longest)
            if len(text[span.start : span.end].split()) in counts
        ]
        known = [span for span in found if text[span.start : span.end] in (anchor.before, after)]
        if len(known or found) == 1:
            return (known or found)[0]
    # Without its neighbours, only a replacement of whole words by as many is safe.
    is_plain = len(counts) == 1 and text[ink.start : ink.end] in (anchor.before, after)
    return ink if is_plain and not (anchor.left[-1:] + anchor.right[:1]).strip() else None


def _between(text: str, left: str, right: str, ink: Span, longest: int) -> Iterator[Span]:
    """Yield the spans that touch `ink`, and that have `left` before them and `right` after them."""
    near = range(max(ink.start - longest, 0), min(ink.end + longest, len(text)) + 1)
    starts = [at for at in near if (text.endswith(left, 0, at) if left else at == 0)]
    ends = [at for at in near if (text.startswith(right, at) if right else at == len(text))]
    spans = (Span(start, end) for start in starts for end in ends if 0 <= end - start <= longest)
    return (span for span in spans if _meet(span, ink))


def _is_unmoved(text: str, anchor: Anchor) -> bool:
    return text.startswith(anchor.left + anchor.before + anchor.right, anchor.start - len(anchor.left))


def _is_broken(text: str, span: Span, after: str) -> bool:
    """Return whether correcting a span would remove a break between paragraphs or cells."""
    before = text[span.start : span.end]
    return before != after and ("\n" in before or "\t" in before)


def _meet(one: Span, other: Span) -> bool:
    return one.start <= other.end and other.start <= one.end


def _is_same_ink(one: Box, other: Box) -> bool:
    width = min(one.x1, other.x1) - max(one.x0, other.x0)
    height = min(one.y1, other.y1) - max(one.y0, other.y0)
    smaller = min((each.x1 - each.x0) * (each.y1 - each.y0) for each in (one, other))
    return width > 0 and height > 0 and width * height >= _MIN_OVERLAP * smaller


def _occurrences(text: str, part: str) -> Iterator[int]:
    """Yield the offsets of the first two occurrences of a part, which is enough to tell if it is unique."""
    if (first := text.find(part)) >= 0:
        yield first
        if (second := text.find(part, first + 1)) >= 0:
            yield second
