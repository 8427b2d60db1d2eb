"""Reads a table that has no grid of rules, from how its words line up."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

from engines.layout.speech import is_testimony
from engines.ocr.tokens import Row, text_of
from engines.pdf.pages.tables.columns import (
    Column,
    assign_columns,
    find_columns,
    part_at_flush_edges,
    without_false_columns,
)
from engines.pdf.pages.tables.grid import Grid
from engines.pdf.pages.tables.headers import (
    arrange_header,
    could_be_header,
    is_over_numbers,
    is_set_apart,
    shows_header,
)
from engines.pdf.pages.tables.phrases import Phrase, PrintedLine, box_of, middle_of, split_phrases
from engines.pdf.pages.tables.rows import RowFinder
from engines.pdf.pages.tables.rules import Rules, covered_share

# The signs that are stacked to divide the caption of a pleading.
_CAPTION_DIVIDER = re.compile(r"[)§:|}\]](?: |$)")
# The number of a line, an item or a paragraph, or the letter of a question or an answer.
_MARKER = re.compile(r"\W?(?:\d{1,4}(?:\.\d+)*|[A-Za-z]|[ivx]{2,4})\W{0,2}|\W")
# The fields that run on from a patent's front page to the next.
_INID_CODE = re.compile(r"[(\[](?:5[1268]|6[023])[)\]]")
_FORM_ITEM = re.compile(r"\d{1,2}[a-z]?\) ?\S|[☐☒□] ?\w")
# A field code, such as <210>, or a run of amino acids or of blocks of bases.
_SEQUENCE_LINE = re.compile(r"[<&][1-4]\d\d[>&]|(?:[A-Z][a-z]{2} ){7}|(?:[acgtu]{10} ){2}")
_MIN_UNRULED_ROWS = 3
_MAX_HEADER_LINES = 9
_MAX_CELL_STEP_HEIGHTS = 1.6
_MAX_SPANNING_SHARE = 0.4
_MIN_RULED_COLUMN_SHARE = 0.8


def read_aligned_table(rows: Sequence[Row], rules: Rules) -> Grid | None:
    """Return the table that some rows form, or None if they form no grid."""
    if is_testimony([text_of(row) for row in rows]):
        return None
    lines = [
        split_phrases(row, rules.x_height, rules.dividers_at(sum(box_of(row)[1::2]) / 2)) for row in rows
    ]
    lines = part_at_flush_edges(lines, rules.x_height)
    columns = find_columns([line for line in lines if len(line) > 1] or lines)
    return _read_columns(lines, columns, rules) if len(columns) > 1 else None


def _read_columns(lines: Sequence[PrintedLine], columns: Sequence[Column], rules: Rules) -> Grid | None:
    """Return the table that some lines form in the given columns, or None if they form no grid."""
    lines = [assign_columns(line, columns, rules.x_height) for line in lines]
    for phrase in _phrases(lines):
        phrase.is_shaded = rules.is_shaded(phrase.centre, phrase.middle)
    ruled = [_ruled_columns(above, below, columns, rules) for above, below in pairwise(lines)]
    full = [n for n, found in enumerate(ruled, 1) if len(found) == len(columns)]
    count = _count_header_lines(lines, full)
    if count and len(
        merged := without_false_columns(columns, lines[:count], lines[count:], rules.x_height)
    ) < len(columns):
        return _read_columns(lines, merged, rules)
    if _is_form_or_listing(lines) or not _is_grid(
        lines[count:], len(columns), is_framed=bool(full) or any(len(line) > 1 for line in lines[:count])
    ):
        return None
    header = arrange_header(lines[:count], columns, rules)
    header_rows = max((cell.span.row + 1 for cell in header), default=0)
    _assign_bands(lines[count:], ruled[count:], len(columns), is_ruled=len(full) > 1)
    body = RowFinder(_phrases(lines[count:]), rules.x_height, is_grid=False).cells(header_rows)
    return Grid(header + body, list(columns), header_rows)


def _phrases(lines: Sequence[PrintedLine]) -> list[Phrase]:
    return [phrase for line in lines for phrase in line]


def _ruled_columns(
    above: PrintedLine, below: PrintedLine, columns: Sequence[Column], rules: Rules
) -> set[int]:
    """Return the columns in which a rule runs between two lines."""
    found = rules.between(middle_of(above), middle_of(below), columns[0].left, columns[-1].right)
    if not len(found):
        return set()
    return {
        n
        for n, column in enumerate(columns)
        if covered_share(found[:, 0], found[:, 2], *column) > _MIN_RULED_COLUMN_SHARE
    }


def _is_form_or_listing(lines: Sequence[PrintedLine]) -> bool:
    """Return whether lines are the numbered items of a form, or part of a patent's sequence listing."""
    items = [phrase for phrase in _phrases(lines) if _FORM_ITEM.match(phrase.text)]
    if _INID_CODE.fullmatch(lines[0][0].text):
        return True
    is_form = len({item.first for item in items}) > 1 or 2 * len(items) >= len(lines)
    return is_form or sum(bool(_SEQUENCE_LINE.match(" ".join(it.text for it in line))) for line in lines) > 1


def _is_grid(body: Sequence[PrintedLine], width: int, is_framed: bool) -> bool:
    """Return whether lines are a table's body. `is_framed` says that they have a header or rules.

    Lists, numbered lines, testimony, columns of prose and the caption of a pleading line up too.
    """
    phrases = _phrases(body)
    texts = Counter(phrase.text.partition(" ")[0].rstrip(".") for phrase in phrases)
    if (
        sum(any(it.first < it.last for it in line) for line in body) > _MAX_SPANNING_SHARE * len(body)
        or 2 * sum(any(_CAPTION_DIVIDER.match(it.text) for it in line) for line in body) > len(body)
        or min(texts["Q"], texts["A"]) > max(1, len(body) / 10)
    ):
        return False
    if is_framed:
        return True
    divided = [line for line in body if len(line) > 1]
    if len(divided) < _MIN_UNRULED_ROWS and not all(line[-1].is_value or len(line) == width for line in body):
        return False
    stubs, rest = [it for it in phrases if not it.first], [it for it in phrases if it.first]
    if _is_running_text(rest) and (_is_running_text(stubs) or len(divided) < len(body) / 8):
        return False
    is_marked = 4 * sum(bool(_MARKER.fullmatch(stub.text)) for stub in stubs) >= 3 * len(stubs)
    return not (is_marked and len(rest) < 1.5 * len(body) and any(it.is_prose for it in rest))


def _is_running_text(phrases: Sequence[Phrase]) -> bool:
    """Return whether most of the phrases start in the middle of a sentence."""
    return 2 * sum(it.text[:1].islower() and len(it.tokens) > 2 for it in phrases) > len(phrases)


def _count_header_lines(lines: Sequence[PrintedLine], full: list[int]) -> int:
    """Return how many of the top lines are headings. `full` are the lines that have a full rule above."""
    ends = [n for n in full if n <= _MAX_HEADER_LINES and any(len(line) > 1 for line in lines[:n])]
    if ends and not _are_records(lines[: ends[0]]):
        head, body = _phrases(lines[: ends[0]]), _phrases(lines[ends[0] :])
        # A rule shows a header only if the other rows have none, and it is not the rule above a total.
        is_special = len(full) <= max(2, len(lines) / 4) and (
            len(head) <= len(body) or not any(it.is_value for it in head)
        )
        is_likely = (
            could_be_header(head)
            or len(lines[0]) == 1 < lines[0][0].first + 1
            or _has_no_stub(lines, ends[0])
            or any(it.first < it.last for it in head)
        )
        is_prose = 2 * sum(it.is_prose for it in head) > len(head)
        if shows_header(head, body) or (is_special and is_likely and not is_prose):
            is_upper_level = len(ends) > 1 and any(it.first < it.last for it in lines[ends[0] - 1])
            lower = _phrases(lines[ends[0] : ends[1]]) if is_upper_level else []
            return ends[1] if lower and shows_header(lower, _phrases(lines[ends[1] :])) else ends[0]
    count = 0
    for n, line in enumerate(lines[: min(_MAX_HEADER_LINES, len(lines) - 1)]):
        head, body = _phrases(lines[:n]), _phrases(lines[n + 1 :])
        is_second_stub = not line[0].first and any(not it.first for it in head)
        is_worded_on = line[0].text[:1].islower() or line[0].text.startswith("(")
        if is_second_stub and not (len(line) > 1 and (is_worded_on or is_set_apart(line, body))):
            break
        if (
            n
            and not is_set_apart(line, body)
            and any(it.is_value for it in line)
            and not is_over_numbers(line, body)
        ):
            break
        is_heading = (
            not n or is_set_apart(line, body) or is_over_numbers(line, body) or line[0].text.startswith("(")
        )
        if is_heading and shows_header(head + line, body):
            count = n + 1
        elif not could_be_header(line):
            break
    return count


def _are_records(lines: Sequence[PrintedLine]) -> bool:
    """Return whether lines are several rows: their first column starts afresh again and again."""
    starts = [has_stub for has_stub, _ in groupby(lines, lambda line: not line[0].first and len(line) > 1)]
    return sum(starts) > 2


def _has_no_stub(lines: Sequence[PrintedLine], count: int) -> bool:
    """Return whether the first `count` lines leave the first column empty, and the next line does not."""
    return all(line[0].first for line in lines[:count]) and not lines[count][0].first


def _assign_bands(
    lines: Sequence[PrintedLine], ruled: Sequence[set[int]], width: int, is_ruled: bool
) -> None:
    """Set each phrase's bands. `ruled` has the columns that are ruled off under each line.

    In a table with a rule under each row, a cell spans the rows whose rules stop short of its column.
    """
    borders: list[set[int]] = []
    for line, columns in zip(lines, [set(), *ruled], strict=True):
        if len(columns) == width or (is_ruled and 2 * len(columns) >= width > 2):
            borders.append(columns)
        for phrase in line:
            phrase.band = phrase.last_band = len(borders)
    above: dict[int, Phrase] = {}
    for phrase in _phrases(lines):
        # A missing rule joins neither a cell that spans columns, nor words that are far apart, to another.
        before = above.get(phrase.first, phrase)
        is_apart = phrase.middle - before.middle > _MAX_CELL_STEP_HEIGHTS * (phrase.bottom - phrase.top)
        if phrase.first < phrase.last or (
            is_apart and all(phrase.first not in it for it in borders[before.band : phrase.band])
        ):
            for border in borders[max(phrase.band - 1, 0) : phrase.band + (phrase.first < phrase.last)]:
                border.update(phrase.columns)
        above[phrase.first] = phrase
    for phrase in _phrases(lines):
        while phrase.band and phrase.first not in borders[phrase.band - 1]:
            phrase.band -= 1
        while phrase.last_band < len(borders) and phrase.first not in borders[phrase.last_band]:
            phrase.last_band += 1
