"""Column and line numbers, by which a granted US patent is cited. None is better than a wrong one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, mode

from domain.content import Box, Line, LineRole, PageKind, PageReading
from engines.layout.blocks.body_lines import Row
from engines.layout.column_cites.line_scale import Ruler, Tick, attached_number, find_ruler, numeral
from engines.layout.geometry import centre, middle

Cite = tuple[int | None, int | None]
NO_CITE: Cite = (None, None)

# Other offices print columns and line numbers too, but none groups a number's digits with commas.
_GRANT = re.compile(
    r"(?<![\d,./])\d{1,2}[,.] ?\d{3}[,.] ?\d{3}(?!\d)|\b(RE|Re\.?|PP) ?\d{1,2}[,.] ?\d{3}\b"
    r"|\bUS ?\d{7,8} ?[AB]"
)
_CERTIFICATE = re.compile(
    r"\d{3} ?[CKJ]\d\b|^B\d \d|certificate of correction|reexamination certificate", re.I
)
_NEARBY = 3


@dataclass(frozen=True, slots=True)
class Columns:
    """How one page is numbered."""

    left: int
    ruler: Ruler

    def number(self, rows: Sequence[Row], page: PageReading) -> None:
        """Gives a page's rows their cites."""
        boxes = [page.lines[row.position].box for row in rows]
        for row, box, cite in zip(rows, boxes, self._cites(boxes), strict=True):
            row.cite = cite
            if cite[1]:
                self._shed_number(row, box, cite[1])

    def _shed_number(self, row: Row, box: Box, line: int) -> None:
        """Takes off a gutter number that was read, whole or in part, with the line beside it."""
        word, number = attached_number(row.text, box, self.ruler.across), 5 * round(line / 5)
        if not word or abs(number - line) > 1 or str(numeral(word)) not in str(number):
            return
        if centre(box) < self.ruler.across:
            row.text = row.text.removesuffix(word).rstrip()
        else:
            rest = row.text.removeprefix(word).lstrip()
            row.text, row.offset = rest, row.offset + len(row.text) - len(rest)

    def _cites(self, boxes: Sequence[Box]) -> Iterator[Cite]:
        last: tuple[int, int, float] | None = None
        for box in boxes:
            side = _side(box, self.ruler.across)
            # Descenders put the middle of a line a little under the middle of a numeral.
            place = self.ruler.line_at(middle(box)) - 0.05
            if side is None or not self.ruler.reaches(place):
                yield NO_CITE
                continue
            line = max(round(place), 1)
            # Text that runs halfway between two numbers must still count one line at a time.
            if (
                last
                and last[0] == side
                and abs(place - last[2] - 1) < 0.3
                and abs(last[1] + 1 - place) < 0.65
            ):
                line = last[1] + 1
            last = side, line, place
            yield self.left + side, line


@dataclass(frozen=True, slots=True)
class _Evidence:
    page: PageReading
    ruler: Ruler | None
    heads: tuple[Line, ...]
    lefts: tuple[int, ...]
    """What each legible column number says that the left column's is."""

    @property
    def offsets(self) -> set[int]:
        """Equal on all the pages of one patent, since each holds two columns."""
        return {left - 2 * self.page.number for left in self.lefts}


def number_columns(pages: Sequence[PageReading]) -> dict[int, Columns]:
    """By page, for the pages on which both the columns and the lines are beyond doubt."""
    found = {page.number: seen for page in pages if (seen := _examine(page))}
    lefts = {number: left for number in found if (left := _left_column(number, found))}
    patents = _by_patent(lefts, found)
    numbers = next(iter(patents.values()), [])
    if not numbers or (len(patents) > 1 and not _opens_file(numbers[0], pages)):
        # Among several patents in one file, a column number would not say which is meant.
        return {}
    drop = _usual_drop([found[number] for number in numbers])
    return {
        number: Columns(lefts[number], ruler)
        for number in numbers
        if (ruler := _trusted_ruler(found[number], drop))
    }


def column_heads(page: PageReading, ruler: Ruler | None) -> list[Line]:
    """The numbers that stand over the middle of a column, with none of that column's lines above them."""
    across = ruler.across if ruler else 0.5
    heads = []
    for line in (*page.margins, *page.lines):
        if len(line.text) > 5 or not numeral(line.text) or not 0.13 < abs(centre(line.box) - across) < 0.26:
            continue
        # An old patent's first page has its title above the columns.
        if line.box.y1 < (ruler.top if ruler else 0.14) and not _has_column_above(line, page, across):
            heads.append(line)
    return heads


def _has_column_above(head: Line, page: PageReading, across: float) -> bool:
    above = [
        line
        for line in page.lines
        if line.box.y1 < head.box.y0
        and line.box.x0 < centre(head.box) < line.box.x1
        and _side(line.box, across) is not None
    ]
    return len(above) > 2 or any(head.box.y0 - line.box.y1 < 0.004 for line in above)


def _side(box: Box, across: float) -> int | None:
    """0 for the left column, 1 for the right, and None for a line that runs across both."""
    if box.x0 < across - 0.02 and box.x1 > across + 0.02:
        return None
    return int(centre(box) > across)


def _examine(page: PageReading) -> _Evidence | None:
    if not page.lines or any(_CERTIFICATE.search(line.text) for line in _top(page) if len(line.text) < 60):
        return None
    ruler = find_ruler(page)
    heads = column_heads(page, ruler)
    across = ruler.across if ruler else 0.5
    lefts = [(numeral(head.text) or 0) - (centre(head.box) > across) for head in heads]
    if not ruler and not heads:
        return None
    return _Evidence(page, ruler, tuple(heads), tuple(left for left in lefts if left % 2))


def _top(page: PageReading) -> list[Line]:
    return [line for line in (*page.margins, *page.lines[:4]) if line.box.y1 < 0.14]


def _grant(page: PageReading) -> str | None:
    """The digits of the granted US patent that the page's head names."""
    found = (_GRANT.search(line.text) for line in _top(page) if len(line.text) < 60)
    return next((re.sub(r"\D", "", match[0]) for match in found if match), None)


def _left_column(number: int, found: dict[int, _Evidence]) -> int | None:
    """A number stands when two readings agree on it, whether on this page or on those around it."""
    seen = found[number]
    before, after = _offsets_beside(number, -1, found), _offsets_beside(number, 1, found)
    enclosing = before & after
    if len(seen.lefts) == 2 and len(seen.offsets) == 1:
        return seen.lefts[0] if not enclosing or seen.offsets <= enclosing else None
    agreed = enclosing or seen.offsets & (before | after)
    if len(agreed) == 1:
        return next(iter(agreed)) + 2 * number
    is_first = 1 - 2 * number in after or (seen.lefts == (1,) and not after)
    return 1 if is_first and seen.ruler and not before else None


def _offsets_beside(number: int, step: int, found: dict[int, _Evidence]) -> set[int]:
    """Those of the nearest page in one direction that has a legible column number."""
    for other in range(number + step, number + step * (_NEARBY + 1), step):
        if other in found and found[other].lefts:
            return found[other].offsets
    return set()


def _by_patent(lefts: dict[int, int], found: dict[int, _Evidence]) -> dict[str, list[int]]:
    """The pages of each patent. OCR misreads heads, so a run of columns goes by what most of them say."""
    grants = {number: _grant(found[number].page) for number in lefts}
    runs: list[list[int]] = []
    for number, left in lefts.items():
        last = runs[-1][-1] if runs else 0
        follows = last and left - lefts[last] == 2 * (number - last)
        if not follows and not (last and left > lefts[last] and grants[number] == grants[last]):
            runs.append([])
        runs[-1].append(number)
    patents: dict[str, list[int]] = {}
    for run in runs:
        if named := [grant for number in run if (grant := grants[number])]:
            patents.setdefault(mode(named), []).extend(run)
    return patents


def _opens_file(first: int, pages: Sequence[PageReading]) -> bool:
    """Whether the file is the patent whose columns begin at page `first`, under a cover sheet at most."""
    written = [page for page in pages if page.number < first and page.lines]
    return len(written) <= 2 or any(page.kind is PageKind.FRONT for page in written[:3])


def _usual_drop(series: Sequence[_Evidence]) -> tuple[float, float] | None:
    """From the column numbers down to line 1, and the pitch, if the well-numbered pages agree on them."""
    measured = [
        (seen.ruler.top - middle(seen.heads[0].box), seen.ruler.pitch)
        for seen in series
        if seen.ruler and len(seen.ruler.ticks) >= 3 and seen.heads
    ]
    if not measured:
        return None
    drop, pitch = median(drop for drop, _ in measured), median(pitch for _, pitch in measured)
    alike = sum(abs(other - drop) < 0.3 * pitch for other, _ in measured)
    return (drop, pitch) if alike >= 0.7 * len(measured) else None


def _trusted_ruler(seen: _Evidence, usual: tuple[float, float] | None) -> Ruler | None:
    """The page's own, unless it rests on a single number. A short last page is ruled like the others."""
    if seen.ruler and len(seen.ruler.ticks) > 1:
        return seen.ruler
    if not seen.heads:
        return None
    head = middle(seen.heads[0].box)
    if seen.ruler:
        drop, slack = (usual[0], 1.0) if usual else (2 * seen.ruler.pitch, 1.5)
        return seen.ruler if abs(seen.ruler.top - head - drop) < slack * seen.ruler.pitch else None
    body = [line for line in seen.page.lines if line.box.y0 > head]
    if not usual or not _is_in_columns(body):
        return None
    drop, pitch = usual
    across = median(centre(line.box) for line in seen.heads) if len(seen.heads) == 2 else 0.5
    return Ruler(across, (Tick(head + drop, 1), Tick(head + drop + 4 * pitch, 5)), pitch)


def _is_in_columns(lines: Sequence[Line]) -> bool:
    """A sequence listing or a wide table has column numbers over it, but no lines to cite."""
    gaps = (below.box.y0 - above.box.y1 for above, below in pairwise(lines))
    prose = all(line.role is LineRole.PROSE and line.box.x1 - line.box.x0 < 0.42 for line in lines)
    return (
        prose and any(line.box.x1 - line.box.x0 > 0.3 for line in lines) and all(gap < 0.05 for gap in gaps)
    )
