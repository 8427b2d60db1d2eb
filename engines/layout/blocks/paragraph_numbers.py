"""Finds a patent publication's paragraph numbers, such as [0045].

A number is trusted only if it fits in sequence with the numbers around it.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from domain.documents.content import BlockKind, LineRole
from engines.layout.blocks.body_lines import BodyLine
from engines.layout.blocks.claims import starts_claims
from engines.layout.blocks.joining import DraftBlock

_EXACT_NUMBER = re.compile(r"[\[【［〔] ?(\d{1,5}) ?[\]】］〕]")
# A number whose bracket OCR has lost, or has read as another thin character.
_DAMAGED_NUMBER = re.compile(
    r"[\[【(（{|Ilf1]? ?([0O][.,]?[\dOIlSBZ]{3})(?: ?[\]】)）}|]|[1IlJj.]?(?= |$))|\[(\d{4})1? "
)
_DIGIT_LOOKALIKES = str.maketrans("OIlSBZ", "011582", ".,")
# Text after a number that continues a sentence, so that the number is a reference to a paragraph.
_CONTINUATION = re.compile(r" ?([a-z]{2}|[,.;:)、，。\-–~～\[]|の|に|を|和|至|段)")
_PROSE = re.compile(r".{0,12}?([^\W\d_]{3}.* [^\W\d_]{2}|[\u3040-\u9fff]{3})")
_CLAUSE_END = re.compile(r"[.:;!?。：；，,)）】\]][\"'”’]?$| (and|or)$")
_LOOK_BACK_CANDIDATES = 8
_MAX_NUMBER_STEP = 4
_LONG_RUN_PARAGRAPHS = 20

_MIN_START_WEIGHT = 3
_MIN_SHORT_LINE_SPARE_CHARS = 8
_MAX_RESUME_GAP_PAGES = 2
_MAX_FIRST_NUMBER = 3
# A run that covers this share of the lines is an excerpt of a publication, whatever number it starts at.
_MIN_EXCERPT_SHARE = 0.6


class _Candidate(NamedTuple):
    """A line that starts with what looks like a paragraph number."""

    line_index: int
    digits: str
    weight: float
    """How strongly the brackets, layout and wording suggest that a paragraph starts here, from 1.5 to 3.5."""
    is_garbled: bool
    """Whether OCR put a point, a comma, S, B or Z among the digits.

    The value of such a number can be inferred only from the numbers before and after it.
    """

    @property
    def value(self) -> int:
        return int(self.digits)


class ParagraphNumbers(NamedTuple):
    """The numbered paragraphs of a document, each identified by the index of its first line."""

    starts: dict[int, str | None]
    """The number of each paragraph. None where a paragraph starts but its number cannot be trusted."""
    complete: set[int]
    """The paragraphs whose next number was found too, so that all the text up to that number is theirs."""
    before_gap: set[int]
    """The paragraphs after which a number is missing."""


def find_paragraph_numbers(lines: Sequence[BodyLine]) -> ParagraphNumbers:
    """Return where the numbered paragraphs start, and the numbers that the sequence confirms."""
    candidates = [candidate for n in range(len(lines)) if (candidate := _find_candidate(lines, n))]
    numbers = ParagraphNumbers(
        {
            candidate.line_index: None
            for candidate in candidates
            if candidate.weight >= _MIN_START_WEIGHT and not candidate.is_garbled
        },
        set(),
        set(),
    )
    last: _Candidate | None = None
    for run in _choose_runs(candidates):
        if not _is_own_numbering([candidates[n] for n in run], last, lines):
            continue
        last = candidates[run[-1]]
        for one, other in pairwise(run):
            _confirm_pair(candidates[one], candidates[other], candidates[one + 1 : other], numbers)
    return numbers


def assign_paragraph_numbers(drafts: Sequence[DraftBlock], numbers: ParagraphNumbers) -> None:
    """Give each block the number of the paragraph that it starts or continues."""
    number, last_page, n = None, 0.0, 0
    for draft in drafts:
        if n in numbers.starts:
            number, last_page = numbers.starts[n], _last_page_of(draft, n, numbers)
        elif (
            draft.kind is BlockKind.HEADING
            or starts_claims(draft.first_line_text)
            or draft.lines[0].page > last_page
        ):
            number = None
        draft.paragraph = number
        n += len(draft.lines)


def _last_page_of(draft: DraftBlock, start: int, numbers: ParagraphNumbers) -> float:
    """Return the last page on which a later block can be taken to continue this numbered paragraph."""
    if start in numbers.complete:
        return inf
    # Before a gap in the sequence, any later block may be the paragraph whose number was not read.
    return 0 if start in numbers.before_gap else draft.lines[-1].page


def _find_candidate(lines: Sequence[BodyLine], n: int) -> _Candidate | None:
    """Return the `n`th line as a candidate, if it starts with what looks like a paragraph number."""
    line = lines[n]
    exact = _EXACT_NUMBER.match(line.text)
    if line.on_front_page or not (match := exact or _DAMAGED_NUMBER.match(line.text)):
        return None
    digits = unicodedata.normalize("NFKC", match[1] or match[2]).translate(_DIGIT_LOOKALIKES)
    if len(digits) < 3 or not digits.isascii():
        return None
    if not exact and (line.role is not LineRole.PROSE or not _PROSE.match(line.text, match.end())):
        return None
    before = lines[n - 1]
    is_apart = (
        not n
        or line.has_gap_above
        or before.spare_chars > _MIN_SHORT_LINE_SPARE_CHARS
        or before.role is not line.role
    )
    is_apart = is_apart or bool(_CLAUSE_END.search(before.text))
    continues = bool(_CONTINUATION.match(line.text, match.end()))
    if continues and not is_apart:
        return None
    return _Candidate(
        n,
        digits,
        0.5 * bool(exact) + 1.5 * is_apart + 1.5 * (not continues),
        bool(re.search(r"\d[.,]\d|[SBZ]", match[0])),
    )


def _choose_runs(candidates: Sequence[_Candidate]) -> list[list[int]]:
    """Choose the candidates that are likeliest to be paragraph numbers, and group them into runs.

    A run is a list of indices into `candidates`, whose numbers rise by small steps. This is dynamic
    programming: `scores[n]` is the score of the best choice that ends at candidate `n`.
    """
    scores: list[float] = []
    previous: list[int] = []
    linked: list[bool] = []
    best = -1
    for n, candidate in enumerate(candidates):
        # Starting afresh gains nothing, so a stray number is never worth breaking a run for.
        options = [(scores[best] if n else 0.0, False, best)]
        for m in range(max(n - _LOOK_BACK_CANDIDATES, 0), n):
            step = candidate.value - candidates[m].value
            if 0 < step <= _MAX_NUMBER_STEP and not candidate.is_garbled and not candidates[m].is_garbled:
                options.append((scores[m] + (candidates[m].weight + candidate.weight) / step, True, m))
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


def _is_own_numbering(run: Sequence[_Candidate], last: _Candidate | None, lines: Sequence[BodyLine]) -> bool:
    """Return whether a run of rising numbers belongs to this document, and is not quoted from another.

    A claim chart or an office action often quotes a few numbered paragraphs. `last` is the final number of
    the previous run that was accepted.
    """
    if len(run) < 2:
        return False
    first = run[0]
    if (
        last
        and 0 < first.value - last.value < _LONG_RUN_PARAGRAPHS
        and lines[first.line_index].page - lines[last.line_index].page <= _MAX_RESUME_GAP_PAGES
    ):
        return True
    lines_covered = (run[-1].line_index - first.line_index) * len(run) / (len(run) - 1)
    is_excerpt = lines_covered >= _MIN_EXCERPT_SHARE * len(lines)
    # Numbers without leading zeros, such as [101], label the entries of a bibliography.
    return first.digits.startswith("0") and (
        first.value <= _MAX_FIRST_NUMBER or len(run) >= _LONG_RUN_PARAGRAPHS or is_excerpt
    )


def _confirm_pair(
    first: _Candidate, second: _Candidate, between: Sequence[_Candidate], numbers: ParagraphNumbers
) -> None:
    """Record two successive paragraph numbers in `numbers`, if no number is missing between them.

    None is missing if the two are consecutive, or if the misread candidates in `between` exactly fill the
    gap, in which case those are numbered too. Otherwise `first` is added to `numbers.before_gap`.
    """
    misread = [candidate for candidate in between if candidate.weight >= _MIN_START_WEIGHT]
    step = second.value - first.value
    if step == 1:
        # A number between them is quoted, or is a reference that a line happens to start with.
        for candidate in misread:
            numbers.starts.pop(candidate.line_index, None)
        misread = []
    elif step != len(misread) + 1:
        numbers.before_gap.add(first.line_index)
        return
    for n, candidate in enumerate([first, *misread]):
        numbers.starts[candidate.line_index] = f"{first.value + n:0{len(first.digits)}}"
        numbers.complete.add(candidate.line_index)
    numbers.starts[second.line_index] = second.digits
