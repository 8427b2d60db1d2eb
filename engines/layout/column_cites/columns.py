"""Finds the column numbers of a granted US patent, and gives each line its column and line cite.

A line gets no cite when there is doubt, because a wrong cite is worse than none. Positions and distances are
fractions of the page's width or height.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, mode

from domain.documents.content import Box, Line, LineRole, PageKind, PageReading
from engines.layout.blocks.body_lines import BodyLine
from engines.layout.column_cites.line_scale import (
    MAX_GUTTER_OVERHANG,
    MIN_RELIABLE_TICKS,
    LineScale,
    Tick,
    find_attached_number,
    find_line_scale,
    parse_numeral,
)
from engines.layout.geometry import centre_x, centre_y

Cite = tuple[int | None, int | None]
"""A column number and a line number."""
NO_CITE: Cite = (None, None)

# The number of a granted US patent. Other offices print column and line numbers too, but none groups the
# digits of a patent number with commas.
_US_GRANT_NUMBER = re.compile(
    r"(?<![\d,./])\d{1,2}[,.] ?\d{3}[,.] ?\d{3}(?!\d)|\b(RE|Re\.?|PP) ?\d{1,2}[,.] ?\d{3}\b"
    r"|\bUS ?\d{7,8} ?[AB]"
)
_CERTIFICATE = re.compile(
    r"\d{3} ?[CKJ]\d\b|^B\d \d|certificate of correction|reexamination certificate", re.I
)
_MAX_NEIGHBOUR_PAGES = 3
_HEAD_BOTTOM = 0.14
_MAX_HEAD_LINE_CHARS = 60
# A column head's distance from the gutter.
_MIN_HEAD_OFFSET = 0.13
_MAX_HEAD_OFFSET = 0.26

_MIN_GAP_ABOVE_HEAD = 0.004
_DESCENDER_LINES = 0.05
# A line about one pitch below the last takes the next number, if that is not too far from its exact one.
_MAX_STEP_ERROR_LINES = 0.3
_MAX_ROUNDING_LINES = 0.65

_MAX_DROP_ERROR_LINES = 0.3
_MIN_AGREEING_SHARE = 0.7
_MIN_FULL_LINE_WIDTH = 0.3
_MAX_COLUMN_WIDTH = 0.42
_MAX_LINE_GAP = 0.05


@dataclass(frozen=True, slots=True)
class PageColumns:
    """The column and line numbering of one page."""

    left: int
    """The number of the left column."""
    scale: LineScale

    def assign_cites(self, lines: Sequence[BodyLine], page: PageReading) -> None:
        """Set the cite of each of the page's body lines, and strip gutter numbers from their text."""
        boxes = [page.lines[line.position].box for line in lines]
        for line, box, cite in zip(lines, boxes, self._cite_boxes(boxes), strict=True):
            line.cite = *cite, None
            if cite[1]:
                self._strip_gutter_number(line, box, cite[1])

    def _strip_gutter_number(self, line: BodyLine, box: Box, line_number: int) -> None:
        """Remove a gutter line number, or part of one, that was read as a word of this line."""
        word, number = find_attached_number(line.text, box, self.scale.gutter_x), 5 * round(line_number / 5)
        if not word or abs(number - line_number) > 1 or str(parse_numeral(word)) not in str(number):
            return
        if centre_x(box) < self.scale.gutter_x:
            line.text = line.text.removesuffix(word).rstrip()
        else:
            rest = line.text.removeprefix(word).lstrip()
            line.text, line.offset = rest, line.offset + len(line.text) - len(rest)

    def _cite_boxes(self, boxes: Sequence[Box]) -> Iterator[Cite]:
        """Yield the column and line numbers of each box.

        A box gets `NO_CITE` if it spans both columns, or is too far from the printed line numbers.
        """
        previous: tuple[int, int, float] | None = None  # Its side, line and exact line.
        for box in boxes:
            side = _column_side(box, self.scale.gutter_x)
            # Descenders put the middle of a line a little under the middle of a numeral.
            exact_line = self.scale.line_at(centre_y(box)) - _DESCENDER_LINES
            if side is None or not self.scale.covers(exact_line):
                yield NO_CITE
                continue
            line = max(round(exact_line), 1)
            # Text that runs halfway between two numbers must still count one line at a time.
            if (
                previous
                and previous[0] == side
                and abs(exact_line - previous[2] - 1) < _MAX_STEP_ERROR_LINES
                and abs(previous[1] + 1 - exact_line) < _MAX_ROUNDING_LINES
            ):
                line = previous[1] + 1
            previous = side, line, exact_line
            yield self.left + side, line


@dataclass(frozen=True, slots=True)
class _PageEvidence:
    """The column numbers and line numbers that are printed on one page."""

    page: PageReading
    scale: LineScale | None
    heads: tuple[Line, ...]
    """The column heads: the numbers that are printed above the page's columns."""
    left_columns: tuple[int, ...]
    """The left column's number according to each legible column head. A right head of 4 implies 3."""

    @property
    def offsets(self) -> set[int]:
        """The values of `left_columns`, each minus twice the page number.

        A page holds two columns, so this offset is the same on every page of a patent. It lets pages confirm
        each other's column numbers.
        """
        return {left - 2 * self.page.number for left in self.left_columns}


def number_columns(pages: Sequence[PageReading]) -> dict[int, PageColumns]:
    """Return the column and line numbering of a granted US patent's pages, by page number.

    Pages whose numbering is in doubt are left out. If the file holds several patents, only the first is
    numbered, and only if it is at the start of the file.
    """
    evidence_by_page = {page.number: evidence for page in pages if (evidence := _gather_evidence(page))}
    left_columns = {
        number: left for number in evidence_by_page if (left := _find_left_column(number, evidence_by_page))
    }
    patents = _group_by_patent(left_columns, evidence_by_page)
    page_numbers = next(iter(patents.values()), [])
    if not page_numbers or (len(patents) > 1 and not _opens_file(page_numbers[0], pages)):
        # Among several patents in one file, a column number would not say which is meant.
        return {}
    usual = _usual_spacing([evidence_by_page[number] for number in page_numbers])
    return {
        number: PageColumns(left_columns[number], scale)
        for number in page_numbers
        if (scale := _choose_scale(evidence_by_page[number], usual))
    }


def find_column_heads(page: PageReading, scale: LineScale | None) -> list[Line]:
    """Return the lines that are the page's column numbers.

    A column number is roughly centred over its column, and has none of the column's text above it.
    """
    gutter_x = scale.gutter_x if scale else 0.5
    heads = []
    for line in (*page.margins, *page.lines):
        if (
            len(line.text) > 5
            or not parse_numeral(line.text)
            or not _MIN_HEAD_OFFSET < abs(centre_x(line.box) - gutter_x) < _MAX_HEAD_OFFSET
        ):
            continue
        # An old patent's first page has its title above the columns.
        columns_top = scale.top if scale else _HEAD_BOTTOM
        if line.box.y1 < columns_top and not _has_column_above(line, page, gutter_x):
            heads.append(line)
    return heads


def _has_column_above(head: Line, page: PageReading, gutter_x: float) -> bool:
    """Return whether a column has text above the number `head`, which then cannot be the column's number."""
    above = [
        line
        for line in page.lines
        if line.box.y1 < head.box.y0
        and line.box.x0 < centre_x(head.box) < line.box.x1
        and _column_side(line.box, gutter_x) is not None
    ]
    return len(above) > 2 or any(head.box.y0 - line.box.y1 < _MIN_GAP_ABOVE_HEAD for line in above)


def _column_side(box: Box, gutter_x: float) -> int | None:
    """Return 0 for the left column, 1 for the right, and None for a box that spans both."""
    if box.x0 < gutter_x - MAX_GUTTER_OVERHANG and box.x1 > gutter_x + MAX_GUTTER_OVERHANG:
        return None
    return int(centre_x(box) > gutter_x)


def _gather_evidence(page: PageReading) -> _PageEvidence | None:
    """Return the page's column heads and line scale, or None if it has neither or is a certificate.

    Certificates of correction and of reexamination are not part of the patent's columns.
    """
    if not page.lines or any(
        _CERTIFICATE.search(line.text) for line in _head_lines(page) if len(line.text) < _MAX_HEAD_LINE_CHARS
    ):
        return None
    scale = find_line_scale(page)
    heads = find_column_heads(page, scale)
    gutter_x = scale.gutter_x if scale else 0.5
    left_columns = [(parse_numeral(head.text) or 0) - (centre_x(head.box) > gutter_x) for head in heads]
    if not scale and not heads:
        return None
    return _PageEvidence(page, scale, tuple(heads), tuple(left for left in left_columns if left % 2))


def _head_lines(page: PageReading) -> list[Line]:
    """Return the lines at the top of the page, where its running head is."""
    return [line for line in (*page.margins, *page.lines[:4]) if line.box.y1 < _HEAD_BOTTOM]


def _find_grant_number(page: PageReading) -> str | None:
    """Return the digits of the granted US patent's number at the head of the page."""
    found = (
        _US_GRANT_NUMBER.search(line.text)
        for line in _head_lines(page)
        if len(line.text) < _MAX_HEAD_LINE_CHARS
    )
    return next((re.sub(r"\D", "", match[0]) for match in found if match), None)


def _find_left_column(page_number: int, evidence_by_page: dict[int, _PageEvidence]) -> int | None:
    """Return the number of a page's left column, or None if it is in doubt.

    Two printed column numbers must agree on it, on this page or nearby ones. For column 1, one is enough.
    """
    evidence = evidence_by_page[page_number]
    before = _neighbour_offsets(page_number, -1, evidence_by_page)
    after = _neighbour_offsets(page_number, 1, evidence_by_page)
    enclosing = before & after
    if len(evidence.left_columns) == 2 and len(evidence.offsets) == 1:
        return evidence.left_columns[0] if not enclosing or evidence.offsets <= enclosing else None
    agreed = enclosing or evidence.offsets & (before | after)
    if len(agreed) == 1:
        return next(iter(agreed)) + 2 * page_number
    is_first = 1 - 2 * page_number in after or (evidence.left_columns == (1,) and not after)
    return 1 if is_first and evidence.scale and not before else None


def _neighbour_offsets(page_number: int, step: int, evidence_by_page: dict[int, _PageEvidence]) -> set[int]:
    """Return the `_PageEvidence.offsets` of the nearest page that has a legible column number.

    `step` is -1 to look at the three pages before, or 1 to look at the three after.
    """
    for other in range(page_number + step, page_number + step * (_MAX_NEIGHBOUR_PAGES + 1), step):
        if other in evidence_by_page and evidence_by_page[other].left_columns:
            return evidence_by_page[other].offsets
    return set()


def _group_by_patent(
    left_columns: dict[int, int], evidence_by_page: dict[int, _PageEvidence]
) -> dict[str, list[int]]:
    """Return the page numbers of each patent in the file, by patent number.

    OCR can misread the patent number in a running head. So pages whose columns are consecutive are grouped,
    and take the patent number that is commonest among them.
    """
    grants = {
        page_number: _find_grant_number(evidence_by_page[page_number].page) for page_number in left_columns
    }
    runs: list[list[int]] = []
    for page_number, left in left_columns.items():
        last = runs[-1][-1] if runs else 0
        follows = last and left - left_columns[last] == 2 * (page_number - last)
        if not follows and not (last and left > left_columns[last] and grants[page_number] == grants[last]):
            runs.append([])
        runs[-1].append(page_number)
    patents: dict[str, list[int]] = {}
    for run in runs:
        if named := [grant for page_number in run if (grant := grants[page_number])]:
            patents.setdefault(mode(named), []).extend(run)
    return patents


def _opens_file(first: int, pages: Sequence[PageReading]) -> bool:
    """Return whether a patent is the first document in the file, apart from a cover sheet or two.

    `first` is the number of the page on which the patent's columns start.
    """
    pages_with_text = [page for page in pages if page.number < first and page.lines]
    return len(pages_with_text) <= 2 or any(page.kind is PageKind.FRONT for page in pages_with_text[:3])


def _usual_spacing(series: Sequence[_PageEvidence]) -> tuple[float, float] | None:
    """Return a patent's usual distance from its column numbers down to line 1, and its usual line spacing.

    Return None unless most of the pages that have enough legible line numbers agree on that distance.
    """
    measured = [
        (evidence.scale.top - centre_y(evidence.heads[0].box), evidence.scale.pitch)
        for evidence in series
        if evidence.scale and len(evidence.scale.ticks) >= MIN_RELIABLE_TICKS and evidence.heads
    ]
    if not measured:
        return None
    drop, pitch = median(drop for drop, _ in measured), median(pitch for _, pitch in measured)
    alike = sum(abs(other - drop) < _MAX_DROP_ERROR_LINES * pitch for other, _ in measured)
    return (drop, pitch) if alike >= _MIN_AGREEING_SHARE * len(measured) else None


def _choose_scale(evidence: _PageEvidence, usual: tuple[float, float] | None) -> LineScale | None:
    """Return the mapping from vertical position to line number for a page, or None if it is in doubt.

    `usual` is the result of `_usual_spacing`. A page with only one printed line number keeps its scale only
    if that puts line 1 at the usual distance below the column numbers. A page with none, such as a short last
    page, gets a scale that is built from `usual`.
    """
    if evidence.scale and len(evidence.scale.ticks) > 1:
        return evidence.scale
    if not evidence.heads:
        return None
    head = centre_y(evidence.heads[0].box)
    if evidence.scale:
        drop, slack = (usual[0], 1.0) if usual else (2 * evidence.scale.pitch, 1.5)
        return (
            evidence.scale if abs(evidence.scale.top - head - drop) < slack * evidence.scale.pitch else None
        )
    body = [line for line in evidence.page.lines if line.box.y0 > head]
    if not usual or not _is_in_columns(body):
        return None
    drop, pitch = usual
    gutter_x = median(centre_x(line.box) for line in evidence.heads) if len(evidence.heads) == 2 else 0.5
    return LineScale(gutter_x, (Tick(head + drop, 1), Tick(head + drop + 4 * pitch, 5)), pitch)


def _is_in_columns(lines: Sequence[Line]) -> bool:
    """Return whether the lines are continuous prose in columns.

    A sequence listing or a wide table has column heads, but no lines to cite.
    """
    gaps = (below.box.y0 - above.box.y1 for above, below in pairwise(lines))
    prose = all(
        line.role is LineRole.PROSE and line.box.x1 - line.box.x0 < _MAX_COLUMN_WIDTH for line in lines
    )
    return (
        prose
        and any(line.box.x1 - line.box.x0 > _MIN_FULL_LINE_WIDTH for line in lines)
        and all(gap < _MAX_LINE_GAP for gap in gaps)
    )
