"""Measures each line of body text against its neighbours: indent, spacing, centring and spare width.

Positions and distances are fractions of the page's width or height.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from statistics import median, median_low

from domain.documents.content import Box, LineRole, PageKind, PageReading, ReadMethod, Suspect
from domain.documents.tables import RowShape
from domain.text.direction import is_right_to_left
from domain.text.normalisation import normalise
from engines.layout.blocks.hyphens import SOFT_HYPHEN
from engines.layout.geometry import centre_x, centre_y

_NEIGHBOUR_LINES = 6
# A smaller shift is only the wobble of a scan.
_MIN_INDENT_LINE_HEIGHTS = 0.6

_MIN_PARAGRAPH_GAP_PITCHES = 1.35
_MIN_SPARSE_WIDTH_RATIO = 1.6
_MIN_FULL_PAGE_Y = 0.7
_MAX_WORD_SPACE_PAGE_SHARE = 0.12

# Double spacing shows in the lines that break off in mid-sentence, though a wide step follows them.
_MIN_DOUBLE_SPACED_LINES = 2
_MAX_DOUBLE_SPACING_LINE_HEIGHTS = 4.5
_MAX_SPACING_ERROR_SHARE = 0.14
_MIN_FULL_LINE_SHARE = 0.75
_MIN_FULL_LINE_WORDS = 5
_MAX_SINGLE_SPACING_LINE_HEIGHTS = 1.45
_MIN_QUOTATION_LINES = 3


@dataclass(slots=True)
class BodyLine:
    """A line of body text, with the layout features that show where blocks start and end."""

    text: str
    page: int
    position: int
    """The line's index in its page's `lines`."""
    offset: int
    """Where `text` starts in the original line, which may start with white space."""
    role: LineRole
    empty_cells: int
    """The number of empty cells before the text, in a row of a table."""
    bold: bool
    size: float | None
    """The type size in points. None on a scan, whose sizes are too rough to compare."""
    on_front_page: bool
    row: RowShape | None = None
    is_indented: bool = False
    """Whether the line starts further right than the line above or below it.

    The first line of a column is compared with the column's left edge, in place of a line above.
    """
    is_outdented: bool = False
    next_is_indented: bool = False
    spare_chars: float = 0.0
    """The unused width of the column after the line, in characters."""
    is_centred: bool = False
    has_gap_above: bool = False
    """Whether the gap above the line is wider than the page's usual line spacing."""
    starts_column: bool = False
    is_sparse: bool = False
    """Whether the line's characters are spread out, as in a row of a table."""
    x: float = 0.0
    y: float = 0.0
    """The position of the line's top left corner."""
    char_width: float = 0.0
    is_numbered: bool = False
    """Whether the line is on a page of a transcript or a pleading, whose lines are numbered."""
    opens_turn: bool = False
    """Whether the line starts with the label of a question, an answer or a speaker."""
    cite: tuple[int | None, int | None, int | None] = (None, None, None)
    """In a patent, the `column`, `line` and `page_column` of the line's `PlacedLine`."""
    suspects: tuple[Suspect, ...] = ()
    """The words of the original line that OCR is not sure of."""


def measure_lines(page: PageReading, body: Sequence[int], *, is_numbered: bool = False) -> list[BodyLine]:
    """Return a `BodyLine`, with its indent and spacing measured, for each non-empty line of body text.

    `body` holds the indices of those lines in `page.lines`.
    """
    lines = [line for position in body if (line := _make_body_line(page, position)).text]
    if not lines:
        return []
    metrics = _PageMetrics(lines, page)
    usual_char_width = median(
        _char_width(line.text, box) for line, box in zip(lines, metrics.boxes, strict=True)
    )
    # In a mirror, a right-to-left line is indented and ends short on the same sides as any other.
    backward = {n for n, line in enumerate(lines) if is_right_to_left(line.text)}
    mirrored = _PageMetrics(lines, page, is_mirrored=True) if backward else metrics
    for n, line in enumerate(lines):
        (mirrored if n in backward else metrics).set_features(line, n)
        line.is_numbered = is_numbered
        line.is_sparse = (
            line.char_width > _MIN_SPARSE_WIDTH_RATIO * usual_char_width and not line.text.isupper()
        )
    last_words = page.lines[lines[-1].position].words
    is_in_parts = any(b.box.x0 - a.box.x1 > _MAX_WORD_SPACE_PAGE_SHARE for a, b in pairwise(last_words))
    if metrics.boxes[-1].y1 < _MIN_FULL_PAGE_Y or is_in_parts:
        # Text that stops well above the foot of the page ends its paragraph there, as does a form's footer.
        lines[-1].spare_chars = inf
    return lines


def _make_body_line(page: PageReading, position: int) -> BodyLine:
    """Return a `BodyLine` for `page.lines[position]`, with its text cleaned but its layout not measured."""
    line = page.lines[position]
    text = _clean(line.text)
    offset = max(line.text.find(text), 0)
    if text.endswith(f"-{SOFT_HYPHEN}"):
        # Acrobat marks any hyphen at the end of a line as soft, even the second of a typed dash.
        text = text[:-1] + "-"
    return BodyLine(
        text,
        page.number,
        position,
        offset,
        line.role,
        empty_cells=line.text.count("\t", 0, offset),
        bold=line.bold,
        size=line.size if page.method is ReadMethod.TEXT_LAYER and line.confidence == 1 else None,
        on_front_page=page.kind is PageKind.FRONT,
        row=line.row,
        suspects=line.suspects,
    )


def _clean(text: str) -> str:
    """Return the text trimmed and normalised. Soft hyphens stay if nothing else needs normalising."""
    if text.isprintable() and text == text.strip() and unicodedata.is_normalized("NFC", text):
        return text
    normalised = normalise(text.replace(SOFT_HYPHEN, "")).replace("\n", " ")
    trimmed = text.strip()
    return trimmed if normalised and trimmed.replace(SOFT_HYPHEN, "") == normalised else normalised


class _PageMetrics:
    """The boxes of a page's body lines in reading order, with their usual height and spacing."""

    def __init__(self, lines: Sequence[BodyLine], page: PageReading, is_mirrored: bool = False) -> None:
        boxes = [page.lines[line.position].box for line in lines]
        if is_mirrored:
            boxes = [Box(1 - box.x1, box.y0, 1 - box.x0, box.y1) for box in boxes]
        self.boxes = boxes
        self._height = max(median(box.y1 - box.y0 for box in boxes), 1e-4)
        self._indent = _MIN_INDENT_LINE_HEIGHTS * self._height * page.height / page.width
        self._steps = [centre_y(below) - centre_y(above) for above, below in pairwise(boxes)]
        steps = sorted(step for step in self._steps if step > self._height / 2)
        # Even double spacing stays under three line heights.
        self._pitch = min(steps[len(steps) // 4], 3 * self._height) if steps else self._height
        self._double_spaced = self._find_double_spacing(lines)
        self._quotation_edges = dict(self._find_quotations(lines))

    def _find_quotations(self, lines: Sequence[BodyLine]) -> Iterator[tuple[int, float]]:
        """Yield the index of each line of a block quotation, with the quotation's own right edge.

        A block quotation is indented, has wider spacing around it than within, and has lines that run on.
        """
        boxes, steps = self.boxes, self._steps
        breaks = [
            n + 1
            for n, step in enumerate(steps)
            if not 0 < step < _MAX_SINGLE_SPACING_LINE_HEIGHTS * self._height
        ]
        for start, end in pairwise([0, *breaks, len(boxes)]):
            lefts = [box.x0 for box in boxes[start + 1 : end]]
            if len(lefts) < _MIN_QUOTATION_LINES - 1 or max(lefts) - min(lefts) > self._indent:
                continue
            around = boxes[max(start - 2, 0) : start] + boxes[end : end + 2]
            left, right = lefts[0], max(box.x1 for box in boxes[start:end])
            is_indented = any(box.x0 < left - self._indent < box.x1 for box in around)
            if is_indented and any(self._runs_on(lines, n, left, right) for n in range(start, end - 1)):
                yield from ((n, right) for n in range(start, end))

    def _find_double_spacing(self, lines: Sequence[BodyLine]) -> set[int]:
        """Return the indices of the steps that are wider than the page's usual one, but are line spacing."""
        steps, single = self._steps, _MIN_PARAGRAPH_GAP_PITCHES * self._pitch
        wide = [
            n
            for n, step in enumerate(steps)
            if single < step < _MAX_DOUBLE_SPACING_LINE_HEIGHTS * self._height
        ]
        run_on = [n for n in wide if self._runs_on(lines, n, *self._column_edges(n))]
        # One wide step among narrow ones only sets off a clause.
        run_on = [n for n in run_on if n - 1 in wide or n + 1 in wide]
        if len(run_on) < _MIN_DOUBLE_SPACED_LINES:
            return set()
        pitch = median_low(steps[n] for n in run_on)
        alike = {n for n in wide if abs(steps[n] - pitch) < _MAX_SPACING_ERROR_SHARE * pitch}
        # The same step also sets a single-spaced quotation off from the text around it.
        return {
            n
            for n in alike
            if n in run_on or not any(0 < step < 0.75 * pitch for step in steps[max(n - 1, 0) : n + 2])
        }

    def _runs_on(self, lines: Sequence[BodyLine], n: int, left: float, right: float) -> bool:
        """Return whether the `n`th line fills its column, and its sentence goes on in the following one."""
        line, following = lines[n], lines[n + 1]
        if line.role is not LineRole.PROSE or following.role is not LineRole.PROSE:
            return False
        return (
            following.text[0].islower()
            and (line.text[-1].isalnum() or line.text[-1] in ",-")
            and line.text.count(" ") >= _MIN_FULL_LINE_WORDS - 1
            and self.boxes[n].x1 - left > _MIN_FULL_LINE_SHARE * (right - left)
        )

    def set_features(self, line: BodyLine, n: int) -> None:
        """Set a line's layout fields, such as its indent, by comparing `boxes[n]` with its neighbours."""
        box = self.boxes[n]
        left, right = self._column_edges(n)
        line.starts_column = n == 0 or self._steps[n - 1] < -self._height
        max_usual_step = _MIN_PARAGRAPH_GAP_PITCHES * max(self._pitch, box.y1 - box.y0)
        line.has_gap_above = (
            not line.starts_column
            and self._steps[n - 1] > max_usual_step
            and n - 1 not in self._double_spaced
        )
        line.x, line.y, line.char_width = box.x0, box.y0, _char_width(line.text, box)
        line.spare_chars = (min(right, self._quotation_edges.get(n, right)) - box.x1) / line.char_width
        line.is_centred = (
            box.x0 - left > 3 * self._indent and abs(centre_x(box) - (left + right) / 2) < 2 * self._indent
        )
        shift = box.x0 - (left if line.starts_column else self.boxes[n - 1].x0)
        is_followed = n in self._double_spaced or (
            n < len(self._steps) and 0 < self._steps[n] < _MIN_PARAGRAPH_GAP_PITCHES * self._pitch
        )
        shift_below = self.boxes[n + 1].x0 - box.x0 if is_followed else 0.0
        line.is_outdented, line.next_is_indented = shift < -self._indent, shift_below > self._indent
        # After a paragraph of one line, only the line below shows that this one is indented.
        line.is_indented = shift > self._indent or (not line.is_outdented and shift_below < -self._indent)

    def _column_edges(self, n: int) -> tuple[float, float]:
        """Estimate the left and right edges of the `n`th line's column from the lines around it."""
        box = self.boxes[n]
        near = self.boxes[max(n - _NEIGHBOUR_LINES, 0) : n + _NEIGHBOUR_LINES + 1]
        column = [other for other in near if other.x0 <= box.x1 and other.x1 >= box.x0] or [box]
        return min(other.x0 for other in column), sorted(other.x1 for other in column)[len(column) * 3 // 4]


def _char_width(text: str, box: Box) -> float:
    """Return the mean width of a character in the line."""
    return max(box.x1 - box.x0, 1e-4) / len(text)
