"""Cuts a sheet that shows two pages side by side, as the scan of an open book does.

Positions and distances are fractions of the sheet's width or height.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from domain.documents.content import Box, Line, PageKind, PageReading
from engines.layout.geometry import centre_x, centre_y
from engines.layout.stamps import find_bates, find_facing_page_number, find_legend, is_court_header
from engines.layout.subpages.subpage import Folio, Subpage, crop

# The places at which to try a cut, from the middle outwards.
_CUTS = sorted((n / 100 for n in range(40, 61)), key=lambda x: abs(x - 0.5))
_MIN_HALF_GAP = 0.008
_MAX_CROSSING_LINES = 3
_MIN_PROSE_LINES = 6
_MIN_PROSE_WIDTH = 0.14
_MAX_EDGE_LINES = 2
_MIN_GAP_LINE_HEIGHTS = 0.5
_MAX_HEAD_CHARS = 80
_MAX_HEAD_LINE_HEIGHTS = 1.25
# A page's text is taken to be at least this tall, and to have this share of its height as a margin.
_MIN_TEXT_HEIGHT = 0.5
_FRAME_MARGIN = 0.07


@dataclass(frozen=True, slots=True)
class Spread:
    """A sheet whose lines fall into a left and a right half."""

    sheet: PageReading
    cut: float
    halves: tuple[list[int], list[int]]
    """The indices of each half's lines, from top to bottom, without stamps and lines that cross the cut."""

    @property
    def is_numbered(self) -> bool:
        """Whether the halves have consecutive page numbers, which two columns of one page do not."""
        left, right = ({folio.number.value for folio in self._folios(half).values()} for half in self.halves)
        return any({n - 1, n + 1} & right for n in left)

    def subpages(self) -> list[Subpage]:
        """Return the left page and the right page. Their running heads are in their `margins`."""
        lines = self.sheet.lines
        boxes = [lines[n].box for half in self.halves for n in half]
        top = min(box.y0 for box in boxes)
        height = max(max(box.y1 for box in boxes) - top, _MIN_TEXT_HEIGHT)
        margin, heads = _FRAME_MARGIN * height, self._running_heads()
        others = set(range(len(lines))).difference(*self.halves)
        subpages = []
        for side, (left, right) in enumerate(((0.0, self.cut), (self.cut, 1.0))):
            # A title across both pages comes before the left one, and a footer after the right one.
            own = sorted(set(self.halves[side]) - heads)
            extra = sorted(n for n in others if (centre_y(lines[n].box) > 0.5) == side)
            positions = own + extra if side else extra + own
            frame = Box(left, top - margin, right, top + height + margin)
            page = crop(
                self.sheet,
                [lines[n] for n in positions],
                frame,
                [lines[n] for n in self.halves[side] if n in heads],
            )
            folios = list(self._folios(self.halves[side]).values())
            subpages.append(Subpage(self.sheet.number, page, positions, folios=folios))
        return subpages

    def _folios(self, half: Sequence[int]) -> dict[int, Folio]:
        """Return the possible page numbers in a half's first and last lines, by the index of their line."""
        lines = self.sheet.lines
        found = {}
        for ordered in (half, half[::-1]):
            for n in self._set_apart(ordered):
                if number := find_facing_page_number(
                    lines[n].text.replace("\t", " "), on_right=half is self.halves[1]
                ):
                    at_foot = centre_y(lines[n].box) > 0.5
                    found[n] = Folio(number, at_foot, len(number.rest), lines[n].confidence)
        return found

    def _set_apart(self, ordered: Sequence[int]) -> Sequence[int]:
        """Return the first one or two of a half's lines, if a gap parts them from the rest."""
        boxes = [self.sheet.lines[n].box for n in ordered[: _MAX_EDGE_LINES + 1]]
        gaps = [
            n + 1
            for n, (one, other) in enumerate(pairwise(boxes))
            if max(other.y0 - one.y1, one.y0 - other.y1) > _MIN_GAP_LINE_HEIGHTS * (one.y1 - one.y0)
        ]
        return ordered if len(ordered) == 1 else ordered[: max(gaps, default=0)]

    def _running_heads(self) -> set[int]:
        """Return the indices of the lines that hold the page numbers, and of two facing heads."""
        lines = self.sheet.lines
        left, right = map(self._folios, self.halves)
        found = {
            n
            for own, facing in ((left, right), (right, left))
            for n, folio in own.items()
            if any(abs(folio.number.value - other.number.value) == 1 for other in facing.values())
        }
        tops = [n for half in self.halves for n in self._set_apart(half)[:1]]
        height = median(line.box.y1 - line.box.y0 for line in lines)
        are_level = len(tops) == 2 and abs(lines[tops[0]].box.y0 - lines[tops[1]].box.y0) < 1.5 * height
        if are_level and all(self._may_be_head(half, height) for half in self.halves):
            found.update(tops)
        return found

    def _may_be_head(self, half: Sequence[int], height: float) -> bool:
        """Return whether a half's first line is a short phrase in ordinary type, above closer lines."""
        line, *rest = (self.sheet.lines[n] for n in half)
        steps = [below.box.y0 - above.box.y0 for above, below in pairwise(rest)]
        return (
            len(line.text) < _MAX_HEAD_CHARS
            and line.box.y1 - line.box.y0 < _MAX_HEAD_LINE_HEIGHTS * height
            and not line.text[:1].islower()
            and not line.text.endswith((".", ":", ",", "?"))
            and bool(steps)
            and rest[0].box.y0 - line.box.y0 > 1.4 * median(steps)
        )


def find_spread(sheet: PageReading) -> Spread | None:
    """Return the sheet's two halves, if it is wider than tall and has a clear gap down its middle."""
    if sheet.width <= sheet.height or sheet.kind is not PageKind.TEXT or not sheet.method.has_boxes:
        return None
    lines = {n: line for n, line in enumerate(sheet.lines) if line.text.strip() and not _is_stamp(line)}

    def crossing(x: float) -> set[int]:
        return {
            n for n, line in lines.items() if line.box.x0 - _MIN_HALF_GAP < x < line.box.x1 + _MIN_HALF_GAP
        }

    cut = min(_CUTS, key=lambda x: len(crossing(x)))
    across = crossing(cut)
    own = sorted(lines.keys() - across, key=lambda n: lines[n].box.y0)
    if (
        len(across) > _MAX_CROSSING_LINES
        or sum(lines[n].box.x1 - lines[n].box.x0 > _MIN_PROSE_WIDTH for n in own) < _MIN_PROSE_LINES
    ):
        return None
    if any(lines[own[0]].box.y1 < centre_y(lines[n].box) < lines[own[-1]].box.y0 for n in across):
        return None
    left, right = ([n for n in own if (centre_x(lines[n].box) > cut) == side] for side in (0, 1))
    return Spread(sheet, cut, (left, right))


def _is_stamp(line: Line) -> bool:
    """Return whether a line was stamped on the sheet, and so belongs to neither page."""
    bates = find_bates(line.text)
    return is_court_header(line.text) or bool(find_legend(line.text) or (bates and bates.text == line.text))
