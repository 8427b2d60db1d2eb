"""Decides whether a table's top rows are column headings, and arranges headings of several levels."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from domain.documents.tables import CellSpan
from engines.pdf.pages.tables.columns import Column
from engines.pdf.pages.tables.grid import Cell
from engines.pdf.pages.tables.phrases import Phrase, PrintedLine
from engines.pdf.pages.tables.rules import Rules

# Words that head columns, and are seldom the whole of a value.
_HEADING_WORD = re.compile(
    r"\b(?:parameters?|symbols?|conditions?|min|typ|max|minimum|typical|maximum|units?|values?|descriptions?"
    r"|functions?|names?|types?|notes?|remarks?|comments?|items?|terms?|definitions?|meanings?|dates?|claims?"
    r"|limitations?|elements?|disclosures?|references?|prior art|constructions?|evidence|pins?|signals?)\b",
    re.IGNORECASE,
)
_LIMIT = re.compile(r"(?:min|typ|nom|max)(?:imum|ical|inal)?\.?", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?\W?")
_MAX_HEADING_WORDS = 6
_MIN_NUMERIC_SHARE = 0.75
_MAX_MISALIGNMENT_X_HEIGHTS = 1.2
_MAX_CENTRE_OFFSET_X_HEIGHTS = 2


def could_be_header(head: Sequence[Phrase]) -> bool:
    """Return whether phrases could be headings. They cannot if most are numbers, other than years."""
    named = [phrase for phrase in head if phrase.first] or head
    return 2 * sum(it.is_value and not _YEAR.fullmatch(it.text) for it in named) < len(named)


def shows_header(head: Sequence[Phrase], body: Sequence[Phrase]) -> bool:
    """Return whether the type or the wording of `head` shows that it holds the headings of `body`."""
    if not head or not body or not any(phrase.first for phrase in head):
        return False
    if is_set_apart(head, body):
        return True
    return could_be_header(head) and (is_over_numbers(head, body) or has_heading_words(head))


def is_set_apart(head: Sequence[Phrase], body: Sequence[Phrase]) -> bool:
    """Return whether `head` is bold or shaded, and most of `body` is not."""
    values = [phrase for phrase in body if phrase.first] or body
    is_bold = 4 * sum(phrase.is_bold for phrase in head) >= 3 * len(head)
    if is_bold and 2 * sum(phrase.is_bold for phrase in values) < len(values):
        return True
    # Where every other row is shaded, the first need not be a header.
    is_shaded = all(phrase.is_shaded for phrase in head)
    return is_shaded and 4 * sum(phrase.is_shaded for phrase in values) < len(values)


def is_over_numbers(head: Sequence[Phrase], body: Sequence[Phrase]) -> bool:
    """Return whether `head` has words over most of the columns of numbers in `body`."""
    columns = defaultdict(list)
    for phrase in body:
        if phrase.first == phrase.last:
            columns[phrase.first].append(phrase)
    numeric = {
        column
        for column, phrases in columns.items()
        if sum(it.is_value for it in phrases) >= _MIN_NUMERIC_SHARE * len(phrases)
        and any(it.is_number for it in phrases)
    }
    if len(columns) <= 2:
        # In a list of properties, such as "Colour: red" and "Weight: 5 kg", the first is not a heading.
        numeric = {
            n for n in numeric if len(columns[n]) > 1 and not any(it.text[-1:].isalpha() for it in columns[n])
        }
    words = {n for it in head if not it.is_value or _YEAR.fullmatch(it.text) for n in it.columns}
    years = {n for n in numeric if all(_YEAR.fullmatch(it.text) for it in columns[n][:2])}
    words -= {it.first for it in head if it.is_value and it.first in years}
    return 2 * len(numeric & words) > len(numeric - {0}) and sum(len(columns[n]) for n in numeric) > 1


def has_heading_words(head: Sequence[Phrase]) -> bool:
    """Return whether most of `head` is worded as headings are, as in "Symbol" or "Max"."""
    columns = {phrase.first for phrase in head}
    named = {
        it.first for it in head if len(it.tokens) <= _MAX_HEADING_WORDS and _HEADING_WORD.search(it.text)
    }
    return len(named) > 1 and 2 * len(named) >= len(columns) and not any(it.text.endswith(":") for it in head)


def arrange_header(lines: Sequence[PrintedLine], columns: Sequence[Column], rules: Rules) -> list[Cell]:
    """Return the cells of a header that has no vertical rules.

    Lines over the same columns are one heading. A heading over several columns is a level above theirs.
    """
    for n, line in enumerate(lines[:-1]):
        for phrase in line:
            beside = [it for other in lines[: n + 1] for it in other if not it.shares_column(phrase)]
            taken = [column for it in beside for column in it.columns]
            low = max((column + 1 for column in taken if column < phrase.first), default=min(phrase.first, 1))
            high = min((column for column in taken if column > phrase.last), default=len(columns))
            free, lower = range(low, high), lines[n + 1 :]
            under = next((it for other in lower for it in other if it.shares_column(phrase)), None)
            # Where headings hang from the top, one that starts lower down has another above it.
            is_hanging = not n and any(
                not any(it.shares_column(top) for other in lower for it in other) for top in line
            )
            is_stacked = under and not is_hanging and _are_stacked(phrase, under, rules.x_height)
            covered = (
                _underlined_columns(phrase, under or lower[0][0], free, columns, rules)
                or _repeated_columns(phrase, lower, free)
                or (
                    phrase.columns
                    if is_stacked or (not under and len(phrase.columns) == 1)
                    else _centred_columns(phrase, lower, free, columns, rules.x_height)
                )
            )
            phrase.first, phrase.last = covered[0], covered[-1]
    cells: list[Cell] = []
    lowest: dict[int, Cell] = {}
    for phrase in (phrase for line in lines for phrase in line):
        above = [lowest[column] for column in phrase.columns if column in lowest]
        if above and above[0].phrases[-1].columns == phrase.columns and all(it is above[0] for it in above):
            above[0].phrases.append(phrase)
            continue
        level = max((cell.span.row + 1 for cell in above), default=0)
        cells.append(Cell(CellSpan(level, phrase.first, 1, len(phrase.columns)), [phrase]))
        lowest.update(dict.fromkeys(phrase.columns, cells[-1]))
    levels = max((cell.span.row + 1 for cell in cells), default=0)
    for cell in cells:
        if all(lowest[column] is cell for column in cell.phrases[0].columns):
            cell.span = cell.span._replace(rows=levels - cell.span.row)
    return cells


def _underlined_columns(
    heading: Phrase, below: Phrase, free: range, columns: Sequence[Column], rules: Rules
) -> range | None:
    """Return the columns that a rule under a heading covers, if all are `free` of other headings."""
    for left, _, right, _ in rules.between(heading.middle, below.middle, heading.centre, heading.centre):
        covered = [n for n, column in enumerate(columns) if left < sum(column) / 2 < right]
        if covered and free.start <= covered[0] <= heading.first and heading.last <= covered[-1] < free.stop:
            return range(covered[0], covered[-1] + 1)
    return None


def _repeated_columns(heading: Phrase, lower: Sequence[PrintedLine], free: range) -> range | None:
    """Return the columns under a heading whose own headings are a set: Min and Max, or one that recurs."""
    texts: defaultdict[int, str] = defaultdict(str)
    for phrase in (phrase for line in lower for phrase in line):
        texts[phrase.first] += phrase.text
    counts = Counter(texts.values())
    repeated = [n for n in sorted(texts) if counts[texts[n]] > 1 or _LIMIT.fullmatch(texts[n])]
    size = len({texts[column] for column in repeated})
    if size < 2 or any(texts[a] != texts[b] for a, b in zip(repeated, repeated[size:], strict=False)):
        return None
    for group in (repeated[n : n + size] for n in range(0, len(repeated), size)):
        is_whole = group[-1] - group[0] + 1 == size and group[0] in free and group[-1] in free
        if is_whole and group[0] <= heading.first and heading.last <= group[-1]:
            return range(group[0], group[-1] + 1)
    return None


def _are_stacked(heading: Phrase, under: Phrase, x_height: float) -> bool:
    """Return whether two lines over one column are flush or centred, as the lines of one heading are."""
    offsets = under.left - heading.left, under.centre - heading.centre, under.right - heading.right
    return heading.first == heading.last and min(map(abs, offsets)) < _MAX_MISALIGNMENT_X_HEIGHTS * x_height


def _centred_columns(
    heading: Phrase, lower: Sequence[PrintedLine], free: range, columns: Sequence[Column], x_height: float
) -> range:
    """Return the columns that a heading is centred on."""

    def offset(group: range) -> float:
        """Return how far off centre the heading is, whichever side of their cells the columns are set to."""
        left, right = columns[group[0]].left, columns[group[-1]].right
        before = columns[group[0] - 1].right if group[0] else left
        after = columns[group.stop].left if group.stop < len(columns) else right
        return min(
            abs((a + b) / 2 - heading.centre) for a, b in ((left, right), (before, right), (left, after))
        )

    named = {column for line in lower for it in line for column in it.columns}
    groups = [
        group
        for start in range(free.start, heading.first + 1)
        for stop in range(heading.last + 1, free.stop + 1)
        if len(group := range(start, stop)) > 1 and named.issuperset(group)
        if offset(group) < _MAX_CENTRE_OFFSET_X_HEIGHTS * x_height
    ]
    return max(groups, key=len, default=heading.columns)
