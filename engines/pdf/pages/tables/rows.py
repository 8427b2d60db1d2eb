"""Groups a table's printed lines into rows, by deciding which lines only continue the cells above them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

from domain.documents.tables import CellSpan
from engines.pdf.pages.tables.grid import Cell
from engines.pdf.pages.tables.phrases import Phrase, PrintedLine, group_lines, middle_of

_UNFINISHED = re.compile(r"(?:\w[-‐\xad/]|[,;&]|\b(?:a|an|and|at|by|for|from|in|of|on|or|the|to|with))$")
_CLOSES_BRACKET = re.compile(r"[^(]*\)")
_MIN_WRAPPED_WORDS = 3
# A step from one line to the next is loose if it is this many times the table's tightest.
_MIN_LOOSE_STEP_RATIO = 1.2
_MAX_WRAP_STEP_HEIGHTS = 2.1
# Lines that share this much of their height are in cells that are centred on one row.
_MIN_STAGGER_OVERLAP = 0.2
_MIN_VALUES_PER_WORD = 3
_MIN_RULED_BANDS = 3
_MIN_UNRULED_ROWS = 3


class RowFinder:
    """The division of a table's phrases, whose columns and bands are set, into rows and cells."""

    def __init__(self, phrases: Sequence[Phrase], x_height: float, is_grid: bool) -> None:
        """`is_grid` says that the table has vertical rules, and so probably a rule under each row."""
        self._x_height, self._is_grid = x_height, is_grid
        self._widths: defaultdict[int, float] = defaultdict(float)
        self._bands: defaultdict[int, list[Phrase]] = defaultdict(list)
        self._tall: defaultdict[tuple[int, int], list[Phrase]] = defaultdict(list)
        for phrase in phrases:
            if phrase.first == phrase.last:
                self._widths[phrase.first] = max(self._widths[phrase.first], phrase.right - phrase.left)
            if phrase.band == phrase.last_band:
                self._bands[phrase.band].append(phrase)
            else:
                self._tall[phrase.band, phrase.first].append(phrase)

    def cells(self, first_row: int = 0) -> list[Cell]:
        """Return the cells, with their rows numbered from `first_row`."""
        count = 1 + max([*self._bands, *(it[0].last_band for it in self._tall.values())], default=-1)
        opened = {band for band, _ in self._tall}
        divided = [self._divide(self._bands.get(band, [])) for band in range(count)]
        heights = (max(len(rows), band in opened) for band, (rows, _) in enumerate(divided))
        starts = list(accumulate(heights, initial=first_row))
        cells = []
        for (start, end), (rows, shared) in zip(pairwise(starts), divided, strict=True):
            cells += [cell for n, row in enumerate(rows, start) for cell in _make_cells(row, n, 1)]
            cells += _make_cells(shared, start, end - start)
        for (band, _), phrases in self._tall.items():
            cells += _make_cells(phrases, starts[band], starts[phrases[0].last_band + 1] - starts[band])
        return cells

    def _divide(self, band: list[Phrase]) -> tuple[list[list[Phrase]], list[Phrase]]:
        """Return the phrases of each row in a band, and those of the cells that span all its rows."""
        lines = group_lines(band)
        if len(lines) < 2:
            return lines, []
        if self._has_unruled_rows(lines):
            return self._group_unruled(lines), []
        records = _find_records(lines)
        if len(records) < 2:
            return [band], []
        if any(_leads_into(above, below) for above, below in pairwise(lines) if below in records[1:]):
            return self._group_unruled(lines), []
        rows: list[list[Phrase]] = [[] for _ in records]
        shared = []
        for cell in _make_cells(band, 0, 1):
            is_level = any(phrase in record for phrase in cell.phrases for record in records)
            if not is_level or (not cell.span.column and self._is_one_text(cell.phrases)):
                shared += cell.phrases
                continue
            for phrase in cell.phrases:
                started = [
                    n
                    for n, record in enumerate(records)
                    if record[0].top < phrase.bottom - self._x_height / 2
                ]
                rows[max(started, default=0)].append(phrase)
        return [row for row in rows if row], shared

    def _has_unruled_rows(self, lines: list[PrintedLine]) -> bool:
        """Return whether a band is a run of rows with no rules between them, and not one row that wraps."""
        if len(self._bands) == 1 and not self._is_grid:
            return True
        starts = [
            line for line in lines if len(line) > 1 and not line[0].first and not line[0].text[:1].islower()
        ]
        stubs = [line[0] for line in lines if not line[0].first]
        if len(self._bands) <= _MIN_RULED_BANDS and len(_find_records(lines)) >= _MIN_UNRULED_ROWS:
            return True
        if len(starts) < _MIN_UNRULED_ROWS or 2 * sum(stub.is_prose for stub in stubs) > len(stubs):
            return False
        most = max(map(len, self._bands.values()))
        is_body = len(self._bands) <= _MIN_RULED_BANDS and sum(map(len, lines)) == most
        return is_body or (not self._is_grid and len(starts) == len(stubs))

    def _is_one_text(self, phrases: list[Phrase]) -> bool:
        ordered = sorted(phrases, key=lambda phrase: phrase.middle)
        return all(
            _reads_on(above, above, below) or below.text[:1].islower() for above, below in pairwise(ordered)
        )

    def _group_unruled(self, lines: list[PrintedLine]) -> list[list[Phrase]]:
        """Group lines into rows by their wording and spacing."""
        steps = [middle_of(below) - middle_of(above) for above, below in pairwise(lines)]
        whole = [step for step, pair in zip(steps, pairwise(lines), strict=True) if not _are_staggered(*pair)]
        loose = _MIN_LOOSE_STEP_RATIO * min(whole, default=0)
        # Where rows are set further apart than the lines of a cell, the spacing shows where each one starts.
        openings = [
            step for step, line in zip(steps, lines[1:], strict=True) if len(line) > 1 and not line[0].first
        ]
        is_spaced = 2 * sum(step > loose for step in openings) > len(openings)
        rows = [list(lines[0])]
        for step, above, line, below in zip(steps, lines, lines[1:], [*lines[2:], []], strict=False):
            if _are_staggered(above, line):
                continues = not any(
                    it.is_value and it.shares_column(other) and other.is_value
                    for it in line
                    for other in rows[-1]
                )
            elif (is_spaced and step > loose) or _leads_into(line, below):
                continues = False
            else:
                continues = self._continues(rows[-1], line, is_tight=is_spaced)
            if not continues:
                rows.append([])
            rows[-1] += line
        return rows

    def _continues(self, row: list[Phrase], line: PrintedLine, is_tight: bool) -> bool:
        """Return whether a line continues the cells of `row`, as its spacing suggests if `is_tight`."""
        stacks = [([it for it in row if it.shares_column(phrase)], phrase) for phrase in line]
        wraps = [(cell[0], cell[-1], phrase) for cell, phrase in stacks if cell]
        if any(above.is_value and (below.is_value or not is_tight) for _, above, below in wraps):
            return False
        if any(below.is_value and above.first < above.last for _, above, below in wraps):
            return False
        if is_tight and (line[0].first or any(not it.first for it in row)):
            is_partial = len(line) < len({it.first for it in row})
            has_room = any(not below.first and not self._is_full(above, below) for _, above, below in wraps)
            if line[0].first or (is_partial and not has_room):
                return True
        if not wraps or any(
            below.middle - above.middle
            > _MAX_WRAP_STEP_HEIGHTS * max(above.bottom - above.top, below.bottom - below.top)
            for _, above, below in wraps
        ):
            return False
        if len(wraps) < len(line) and any(it.is_value for it in row if it.first):
            return False
        # A line with words in the first column and in others is a new row, unless most of them read on.
        running = sum(_reads_on(*wrap) or self._is_cut_short(*wrap[1:]) for wrap in wraps)
        if not line[0].first and len(wraps) > 1 and 2 * running <= len(wraps):
            return False
        start, above, below = wraps[0]
        if not below.first:
            is_hanging = (
                below.left > start.left + self._x_height / 2
                and len(line) == 1 < len(row)
                and self._is_full(above, below)
            )
            is_running = (
                above.is_prose and self._is_full(above, below) and below.text[:1].islower() and len(line) == 1
            )
            return (
                is_hanging
                or is_running
                or (_reads_on(start, above, below) and (is_tight or self._is_full(above, below)))
            )
        return all(
            _reads_on(start, above, below)
            or (len(above.tokens) >= _MIN_WRAPPED_WORDS and self._is_full(above, below))
            for start, above, below in wraps
        ) and not any(below.is_value and not above.is_prose for _, above, below in wraps)

    def _is_cut_short(self, above: Phrase, below: Phrase) -> bool:
        """Return whether a line of prose ends only because its column does."""
        return above.is_prose and not above.text.endswith(".") and self._is_full(above, below)

    def _is_full(self, above: Phrase, below: Phrase) -> bool:
        """Return whether the first word of `below` would have made `above` the widest line in its column."""
        word = below.tokens[0].box
        return above.right - above.left + word[2] - word[0] + 2 * self._x_height > self._widths[above.first]


def _reads_on(start: Phrase, above: Phrase, below: Phrase) -> bool:
    """Return whether the wording of `below` follows on from `above`, in a cell that opens with `start`."""
    closes_bracket = above.text.count("(") > above.text.count(")") and _CLOSES_BRACKET.match(below.text)
    if closes_bracket or _UNFINISHED.search(above.text):
        return True
    is_aside = below.text.startswith("(") and not start.text.startswith("(")
    return is_aside or (below.text[:1].islower() and not start.text[:1].islower())


def _leads_into(line: PrintedLine, below: PrintedLine) -> bool:
    """Return whether a line starts the name of a row whose values are level with the name's second line."""
    if len(line) > 1 or len(below) < 2 or line[0].first or below[0].first or not line[0].text[:1].isupper():
        return False
    return _reads_on(line[0], line[0], below[0])


def _are_staggered(above: PrintedLine, below: PrintedLine) -> bool:
    return above[0].overlap(below[0]) > _MIN_STAGGER_OVERLAP and not any(
        one.shares_column(other) for one in above for other in below
    )


def _find_records(lines: list[PrintedLine]) -> list[PrintedLine]:
    """Return the lines of a band that are rows of their own: each has a value, and a cell beside it."""
    counts = Counter((it.first, it.is_value) for line in lines for it in line if it.first == it.last)
    wordy = {
        column for column, _ in counts if counts[column, True] < _MIN_VALUES_PER_WORD * counts[column, False]
    }
    return [
        line
        for line in lines
        if len(line) > 1
        and any(
            it.first and it.is_value and it.first not in wordy and not it.text.startswith(("(", "["))
            for it in line
        )
    ]


def _make_cells(phrases: list[Phrase], row: int, rows: int) -> list[Cell]:
    """Gather the phrases of one row that share columns into cells."""
    cells: list[Cell] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.first):
        if not cells or phrase.first >= cells[-1].span.column + cells[-1].span.columns:
            cells.append(Cell(CellSpan(row, phrase.first, rows), []))
        cell = cells[-1]
        cell.phrases.append(phrase)
        cell.span = cell.span._replace(columns=max(cell.span.columns, phrase.last + 1 - cell.span.column))
    return cells
