"""Finds a patent's claims: the best run of consecutive numbers that reads as claims do."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple


class ClaimStatus(StrEnum):
    ORIGINAL = "ORIGINAL"
    CURRENTLY_AMENDED = "CURRENTLY_AMENDED"
    PREVIOUSLY_PRESENTED = "PREVIOUSLY_PRESENTED"
    NEW = "NEW"
    CANCELED = "CANCELED"
    WITHDRAWN = "WITHDRAWN"
    NOT_ENTERED = "NOT_ENTERED"


@dataclass(frozen=True, slots=True)
class FoundClaim:
    """Its words start at `body`, past its number and its status."""

    number: int
    start: int
    body: int
    end: int
    status: ClaimStatus | None
    depends_on: tuple[int, ...]


class _Mark(NamedTuple):
    first: int
    last: int
    """Of a range that is canceled together."""
    start: int
    body: int
    status: ClaimStatus | None
    is_clear: bool
    """It opens a line, and is all digits. Any other counts only where just its number is due."""


CERTIFICATE = re.compile(
    r"(?:UNITED STATES PATENT (?:AND TRADEMARK )?OFFICE\s+)?CERTIFICATE\s?OF\s?CORRECTION"
    r"|(?m:^)Certificate of Correction(?m:$)"
)
INTRODUCTION = re.compile(
    r"(?im)(?:what (?:is|are|i|we) claim[^\n:]{0,120}|\b(?:i|we) (?:hereby )?claim[^\n:]{0,80}|it is claimed"
    r"|(?:invention|design) claimed is|^\W{0,2}(?:listing of |amendments to |the )*claims?(?: \(\d+\))?"
    r"|^(?:patent)?ansprüche|^revendications|^权 ?利 ?要 ?求 ?书?|請求の範囲)"
    r"[\s:：.\]】—-]*(?:NUM  1\.\s+PAR  )?\Z"
)
_STATUSES = {
    "original": ClaimStatus.ORIGINAL,
    "withdrawn": ClaimStatus.WITHDRAWN,
    "previously": ClaimStatus.PREVIOUSLY_PRESENTED,
    "amended": ClaimStatus.CURRENTLY_AMENDED,
    "new": ClaimStatus.NEW,
    "cancel": ClaimStatus.CANCELED,
    "not entered": ClaimStatus.NOT_ENTERED,
}
_STOP_AND_SPECK = r"\.(?:-| ?['‘’`.,·_]) ?"
_MARK = re.compile(
    r"(?:(?P<opens>^(?:PAR  )?[ \t'‘]{0,8})|(?<=[.:;] ))"
    r"(?P<mark>(?P<deleted>^\[{1,2})?(?:(?i:claims?) )?"
    r"(?P<first>[\dIliSOB]{1,3})(?:\.? ?[-–] ?(?P<last>\d{1,3}))?"
    rf"(?: ?[.,．、:)]\s{{0,2}}|\s(?=\()|(?(opens){_STOP_AND_SPECK}|(?!)))(?=[A-Z(\[\u3040-\u9fff])"
    r"|[【\[]請求項 ?(?P<japanese>\d{1,3}) ?[】\]]\s*)"
    rf"(?:[(\[](?P<status>(?i:[a-z –-]{{0,25}}(?:{'|'.join(_STATUSES)})[a-z –-]{{0,25}}))[)\]][.:]?[ \t]*)?",
    re.MULTILINE,
)
_LOOKALIKES = str.maketrans("IliOB", "11108")
_OPENS_AS_CLAIM = re.compile(r"(?:An?|The|In|Apparatus|Method|Use|Device|System|Process)\b|一种|如|根据")
_AND = r"(?:,|、|[-–~]|to|through|bis|à|(?:, )?(?:or|and|oder|ou)|至|或|から|または)"
_NUMBERS = rf"\d{{1,3}}(?:\s*{_AND}\s*(?:claim |請求項)?\d{{1,3}})*"
_REFERENCE = re.compile(
    rf"(?i)(?:\bc[l1I]aims?|anspruch|ansprüchen?|revendications?|权利要求|請求項)\s*({_NUMBERS})"
)
_ALL_BEFORE = re.compile(
    r"(?i)(?:preceding|previous|foregoing|above) claims?|claims above"
    r"|vor(?:her|an)\w+ ansprüche|revendications précédentes"
)
_RANGE = re.compile(r"(?<![a-z])(\d+)(?:\s*(?:[-–~]|to|through|bis|à|至|から)\D{0,6}(\d+))?")
# After the singular, a number that no "or" follows is a stray, such as one from the gutter.
_STRAY = re.compile(r"(?i)(\bclaim \d+), \d+(?! ?(?:[\d,]|or\b|and\b))")
_DELETED = re.compile(r"\[+[^\[\]]*\]+")
_NUMBER_LOST = re.compile(r"(?i:what is claimed is|\b(?:i|we) claim)[:—-]\s*(?=(?:An?|The|In) )")
# A design or a plant has one claim, with no number.
_SOLE = re.compile(
    r"(?P<design>The ornamental design (?:for|of) [^.]{3,400}\.)"
    r"|(?i:claim(?:ed is)?)\W+(?P<plant>(?:A|The) new and distinct[^.]{3,1000}\.)"
)
# A claim is one sentence. These may follow the last one, or stand before the next.
_SENTENCE_END = re.compile(r"[.。](?=\s*\Z|\n\n(?!where|and |\(?[a-z]{1,4}[.)] |\[formula)|\nNUM )")
_AFTER_CLAIMS = re.compile(
    r"(?m)^(?:[* ]{5,}$|(?<![a-z:,;]\n\n)(?<![a-z:,;]\n)[A-Z][A-Z .]{12,}$"
    r"|INTERNATIONAL SEARCH|Description$|NUM  \d)"
)
_LONGEST_CLAIM = 15_000
_MOST_CANDIDATES = 200


def find_claims(text: str) -> list[FoundClaim]:
    """A certificate of correction quotes claims, and so is not looked in."""
    limit = found.start() if (found := CERTIFICATE.search(text)) else len(text)
    unnumbered = (_Mark(1, 1, at.end(), at.end(), None, True) for at in _NUMBER_LOST.finditer(text, 0, limit))
    marks = sorted([*_marks(text, limit), *unnumbered], key=lambda mark: mark.start)
    starts = [at for at, mark in enumerate(marks) if _is_introduced(text, mark)]
    starts += [at for at, mark in enumerate(marks) if mark.first == 1 and mark.is_clear]
    candidates = list(dict.fromkeys(starts))[:_MOST_CANDIDATES]
    runs = [_claims(text, _run(text, marks, at), limit) for at in candidates]
    # A claim with no number is the first only if the second follows it.
    runs = [run for run in runs if run[0].start < run[0].body or [each.number for each in run[:2]] == [1, 2]]
    best = max(runs, key=lambda run: _merit(text, run), default=None)
    if best and _merit(text, best) > (False, 0):
        return best
    if (sole := _SOLE.search(text, 0, limit)) is None:
        return []
    start, end = sole.span(sole.lastgroup or 0)
    return [FoundClaim(1, start, start, end, None, ())]


def gaps_in(numbers: Sequence[int]) -> list[int]:
    return sorted(set(range(1, max(numbers, default=0))) - set(numbers))


def _marks(text: str, limit: int) -> Iterator[_Mark]:
    for found in _MARK.finditer(text, 0, limit):
        read = found["first"] or found["japanese"]
        # A reissue prints the claims that it has dropped in brackets.
        said = "canceled" if found["deleted"] else (found["status"] or "").lower()
        status = next((status for word, status in _STATUSES.items() if word in said), None)
        if found["last"] and not status:
            continue
        is_clear = found["opens"] is not None and read.isdecimal()
        for digits in sorted({read.translate(_LOOKALIKES).replace("S", each) for each in "58"}):
            last = max(int(found["last"] or 0), int(digits))
            yield _Mark(int(digits), last, found.start("mark"), found.end(), status, is_clear)


def _is_introduced(text: str, mark: _Mark | FoundClaim) -> bool:
    return bool(INTRODUCTION.search(text, max(mark.start - 200, 0), mark.start))


def _run(text: str, marks: Sequence[_Mark], at: int) -> list[_Mark]:
    run = [marks[at]]
    while True:
        last = run[-1]
        near = [each for each in marks[at + 1 : at + 200] if 0 < each.start - last.start < _LONGEST_CLAIM]
        fitting = [each for each in near if each.status or _OPENS_AS_CLAIM.match(text, each.body)]
        due = [each for each in near if each.first == last.last + 1 and (each.is_clear or each in fitting)]
        beyond = [each for each in fitting if each.is_clear and last.last < each.first <= last.last + 30]
        following = next(iter([each for each in due if each in fitting] or due or sorted(beyond[:2])), None)
        if following is None or (not due and _AFTER_CLAIMS.search(text, last.body, following.start)):
            return run
        if any(each.first == 1 and each.is_clear and each.start < following.start for each in fitting):
            return run
        skipped = [each for each in fitting if each.is_clear and each.start < following.start]
        if len(skipped) == 1 and following.first == last.last + 2:  # Its number was misread.
            run.append(skipped[0]._replace(first=last.last + 1, last=last.last + 1))
        run.append(following)
        at = marks.index(following, at)


def _claims(text: str, run: Sequence[_Mark], limit: int) -> list[FoundClaim]:
    claims = []
    for mark, following in pairwise([*run, None]):
        assert mark
        end = following.start if following else min(limit, mark.start + _LONGEST_CLAIM)
        if after := _AFTER_CLAIMS.search(text, mark.body, end):
            end = after.start() if not following or after[0].startswith("NUM") else end
        if not following and mark.status is ClaimStatus.CANCELED:
            end = mark.body
        elif not following and (stop := _SENTENCE_END.search(text, mark.body, end)):
            end = stop.end()
        end = mark.start + len(text[mark.start : end].rstrip())
        parents = _parents(text[mark.body : end], mark.first)
        claims += [
            FoundClaim(number, mark.start, min(mark.body, end), end, mark.status, parents)
            for number in range(mark.first, mark.last + 1)
        ]
    return claims


def _parents(words: str, own: int) -> tuple[int, ...]:
    if _ALL_BEFORE.search(words):
        return tuple(range(1, own))
    words = _STRAY.sub(r"\1", re.sub(r"(?<=claim) ?[lI|]\b", " 1", _DELETED.sub("", words)))
    ranges = (each for reference in _REFERENCE.finditer(words) for each in _RANGE.finditer(reference[1]))
    named = {number for each in ranges for number in range(int(each[1]), int(each[2] or each[1]) + 1)}
    return tuple(sorted(named - {own, 0}))


def _merit(text: str, run: Sequence[FoundClaim]) -> tuple[bool, int]:
    """Numbered steps, headings and references have no introduction, and none depends on another."""
    telling = sum(bool(each.depends_on or each.status) for each in run)
    opening = sum(bool(_OPENS_AS_CLAIM.match(text, each.body)) for each in run)
    is_last = len(text) - run[-1].end < 2000 and opening == len(run) and "compris" in text[run[0].body :]
    is_introduced = _is_introduced(text, run[0])
    return is_introduced, telling + opening * bool(telling or is_last or is_introduced)
