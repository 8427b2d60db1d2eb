"""The numbers of a publication's paragraphs, such as [0045], each borne out by the sequence."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from domain.content import BlockKind, LineRole
from engines.layout.blocks.body_lines import Row
from engines.layout.blocks.claims import starts_claims
from engines.layout.blocks.joining import Draft

_EXACT = re.compile(r"[\[【［〔] ?(\d{1,5}) ?[\]】］〕]")
# OCR loses a bracket, or takes it for another thin stroke.
_DAMAGED = re.compile(
    r"[\[【(（{|Ilf1]? ?([0O][.,]?[\dOIlSBZ]{3})(?: ?[\]】)）}|]|[1IlJj.]?(?= |$))|\[(\d{4})1? "
)
_LOOKALIKES = str.maketrans("OIlSBZ", "011582", ".,")
_RUNS_ON = re.compile(r" ?([a-z]{2}|[,.;:)、，。\-–~～\[]|の|に|を|和|至|段)")
_PROSE = re.compile(r".{0,12}?([^\W\d_]{3}.* [^\W\d_]{2}|[\u3040-\u9fff]{3})")
_ENDED = re.compile(r"[.:;!?。：；，,)）】\]][\"'”’]?$| (and|or)$")
_LOOK_BACK = 8
_WIDEST_STEP = 4
_LONG_RUN = 20


class Opener(NamedTuple):
    """A row that starts with what looks like a paragraph's number."""

    row: int
    digits: str
    weight: float
    """How much else about it suggests that it starts a paragraph."""
    is_garbled: bool
    """Whether it has a point or a letter in it, so that only a gap in the sequence can give its value."""

    @property
    def value(self) -> int:
        return int(self.digits)


class Numbers(NamedTuple):
    starts: dict[int, str | None]
    """By row. None where a paragraph starts whose number cannot be trusted."""
    whole: set[int]
    """The starts of the paragraphs that are known to run until the next start."""
    before_gap: set[int]


def find_numbers(rows: Sequence[Row]) -> Numbers:
    openers = [opener for n in range(len(rows)) if (opener := _opener(rows, n))]
    numbers = Numbers(
        {opener.row: None for opener in openers if opener.weight >= 3 and not opener.is_garbled}, set(), set()
    )
    last: Opener | None = None
    for run in _runs(openers):
        if not _is_own_numbering([openers[n] for n in run], last, rows):
            continue
        last = openers[run[-1]]
        for one, other in pairwise(run):
            _link(openers[one], openers[other], openers[one + 1 : other], numbers)
    return numbers


def carry_numbers(drafts: Sequence[Draft], numbers: Numbers) -> None:
    """Gives each block the number of the paragraph that it is or continues."""
    number, last_page, n = None, 0.0, 0
    for draft in drafts:
        if n in numbers.starts:
            number, last_page = numbers.starts[n], _reach(draft, n, numbers)
        elif (
            draft.kind is BlockKind.HEADING or starts_claims(draft.opening) or draft.rows[0].page > last_page
        ):
            number = None
        if draft.kind is not BlockKind.FOOTNOTE:
            draft.paragraph = number
        n += len(draft.rows)


def _reach(draft: Draft, start: int, numbers: Numbers) -> float:
    """The last page on which a block can be taken to continue a numbered paragraph."""
    if start in numbers.whole:
        return inf
    # Before a gap in the sequence, any later block may be the paragraph whose number was not read.
    return 0 if start in numbers.before_gap else draft.rows[-1].page


def _opener(rows: Sequence[Row], n: int) -> Opener | None:
    row = rows[n]
    exact = _EXACT.match(row.text)
    if row.on_front or not (match := exact or _DAMAGED.match(row.text)):
        return None
    digits = unicodedata.normalize("NFKC", match[1] or match[2]).translate(_LOOKALIKES)
    if len(digits) < 3 or not digits.isascii():
        return None
    if not exact and (row.role is not LineRole.PROSE or not _PROSE.match(row.text, match.end())):
        return None
    before = rows[n - 1]
    is_apart = not n or row.spaced or before.room > 8 or before.role is not row.role
    is_apart = is_apart or bool(_ENDED.search(before.text))
    runs_on = bool(_RUNS_ON.match(row.text, match.end()))
    if runs_on and not is_apart:
        return None
    return Opener(
        n,
        digits,
        0.5 * bool(exact) + 1.5 * is_apart + 1.5 * (not runs_on),
        bool(re.search(r"\d[.,]\d|[SBZ]", match[0])),
    )


def _runs(openers: Sequence[Opener]) -> list[list[int]]:
    """The likeliest choice among the openers, in runs that rise by small steps."""
    scores: list[float] = []
    previous: list[int] = []
    linked: list[bool] = []
    best = -1
    for n, opener in enumerate(openers):
        # Starting afresh gains nothing, so a stray number is never worth breaking a run for.
        options = [(scores[best] if n else 0.0, False, best)]
        for m in range(max(n - _LOOK_BACK, 0), n):
            step = opener.value - openers[m].value
            if 0 < step <= _WIDEST_STEP and not opener.is_garbled and not openers[m].is_garbled:
                options.append((scores[m] + (openers[m].weight + opener.weight) / step, True, m))
        score, is_linked, origin = max(options)
        linked.append(is_linked)
        scores.append(score)
        previous.append(origin)
        if not n or score > scores[best]:
            best = n
    runs: list[list[int]] = [[]]
    while best >= 0:
        runs[-1].append(best)
        if not linked[best]:
            runs.append([])
        best = previous[best]
    return [run[::-1] for run in reversed(runs)]


def _is_own_numbering(run: Sequence[Opener], last: Opener | None, rows: Sequence[Row]) -> bool:
    """A claim chart or an office action quotes a few numbered paragraphs, which are another document's."""
    if len(run) < 2:
        return False
    first = run[0]
    if last and 0 < first.value - last.value < _LONG_RUN and rows[first.row].page - rows[last.row].page <= 2:
        return True
    is_excerpt = (run[-1].row - first.row) * len(run) / (len(run) - 1) >= 0.6 * len(rows)
    # Without leading zeros they are the references of a bibliography.
    return first.digits.startswith("0") and (first.value <= 3 or len(run) >= _LONG_RUN or is_excerpt)


def _link(first: Opener, second: Opener, between: Sequence[Opener], numbers: Numbers) -> None:
    """Two numbers bear each other out when they follow on, or when misread ones exactly fill the gap."""
    misread = [opener for opener in between if opener.weight >= 3]
    step = second.value - first.value
    if step == 1:
        # A number between them is quoted, or is a reference that a line happens to start with.
        for opener in misread:
            numbers.starts.pop(opener.row, None)
        misread = []
    elif step != len(misread) + 1:
        numbers.before_gap.add(first.row)
        return
    for n, opener in enumerate([first, *misread]):
        numbers.starts[opener.row] = f"{first.value + n:0{len(first.digits)}}"
        numbers.whole.add(opener.row)
    numbers.starts[second.row] = second.digits
