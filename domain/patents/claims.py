"""Finds a patent's claims, as the run of consecutively numbered paragraphs that looks most like claims."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple


class ClaimStatus(StrEnum):
    """The status that a listing of amended claims gives a claim, as in "(Currently amended)"."""

    ORIGINAL = "ORIGINAL"
    CURRENTLY_AMENDED = "CURRENTLY_AMENDED"
    PREVIOUSLY_PRESENTED = "PREVIOUSLY_PRESENTED"
    NEW = "NEW"
    CANCELED = "CANCELED"
    WITHDRAWN = "WITHDRAWN"
    NOT_ENTERED = "NOT_ENTERED"


@dataclass(frozen=True, slots=True)
class FoundClaim:
    """One claim in a patent's text. Its wording starts at offset `body`, after its number and status."""

    number: int
    start: int
    body: int
    end: int
    status: ClaimStatus | None
    depends_on: tuple[int, ...]


class _ClaimStart(NamedTuple):
    """A number in the text that may be the start of a claim."""

    first: int
    last: int
    """The last number of a range of claims that are canceled together. Otherwise equal to `first`."""
    start: int
    body: int
    status: ClaimStatus | None
    is_clear: bool
    """Whether the number starts a line and is all digits.

    A number that is not clear is accepted only where it is the next one expected.
    """


CERTIFICATE = re.compile(
    r"(?:UNITED STATES PATENT (?:AND TRADEMARK )?OFFICE\s+)?CERTIFICATE\s?OF\s?CORRECTION"
    r"|(?m:^)Certificate of Correction(?m:$)"
)
_INTRODUCTION = re.compile(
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
_FULL_STOP_WITH_OCR_NOISE = r"\.(?:-| ?['‘’`.,·_]) ?"
_CLAIM_START = re.compile(
    r"(?:(?P<opens>^(?:PAR  )?[ \t'‘]{0,8})|(?<=[.:;] ))"
    r"(?P<mark>(?P<deleted>^\[{1,2})?(?:(?i:claims?) )?"
    r"(?P<first>[\dIliSOB]{1,3})(?:\.? ?[-–] ?(?P<last>\d{1,3}))?"
    rf"(?: ?[.,．、:)]\s{{0,2}}|\s(?=\()|(?(opens){_FULL_STOP_WITH_OCR_NOISE}|(?!)))(?=[A-Z(\[\u3040-\u9fff])"
    r"|[【\[]請求項 ?(?P<japanese>\d{1,3}) ?[】\]]\s*)"
    rf"(?:[(\[](?P<status>(?i:[a-z –-]{{0,25}}(?:{'|'.join(_STATUSES)})[a-z –-]{{0,25}}))[)\]][.:]?[ \t]*)?",
    re.MULTILINE,
)
_LOOKALIKES = str.maketrans("IliOB", "11108")
_CLAIM_OPENING = re.compile(r"(?:An?|The|In|Apparatus|Method|Use|Device|System|Process)\b|一种|如|根据")
_NUMBER_SEPARATOR = r"(?:,|、|[-–~]|to|through|bis|à|(?:, )?(?:or|and|oder|ou)|至|或|から|または)"
_NUMBERS = rf"\d{{1,3}}(?:\s*{_NUMBER_SEPARATOR}\s*(?:claim |請求項)?\d{{1,3}})*"
_CLAIM_REFERENCE = re.compile(
    rf"(?i)(?:\bc[l1I]aims?|anspruch|ansprüchen?|revendications?|权利要求|請求項)\s*({_NUMBERS})"
)
_ALL_PRECEDING_CLAIMS = re.compile(
    r"(?i)(?:preceding|previous|foregoing|above) claims?|claims above"
    r"|vor(?:her|an)\w+ ansprüche|revendications précédentes"
)
_RANGE = re.compile(r"(?<![a-z])(\d+)(?:\s*(?:[-–~]|to|through|bis|à|至|から)\D{0,6}(\d+))?")
# In "claim 1, 25", a second number that does not continue a list is a stray, such as a line number.
_STRAY_NUMBER = re.compile(r"(?i)(\bclaim \d+), \d+(?! ?(?:[\d,]|or\b|and\b))")
_DELETED = re.compile(r"\[+[^\[\]]*\]+")
_UNNUMBERED_FIRST_CLAIM = re.compile(r"(?i:what is claimed is|\b(?:i|we) claim)[:—-]\s*(?=(?:An?|The|In) )")
# A design patent or a plant patent has one claim, with no number.
_SOLE_CLAIM = re.compile(
    r"(?P<design>The ornamental design (?:for|of) [^.]{3,400}\.)"
    r"|(?i:claim(?:ed is)?)\W+(?P<plant>(?:A|The) new and distinct[^.]{3,1000}\.)"
)
# A claim is one sentence, so the last claim ends at its first full stop that ends a paragraph.
_SENTENCE_END = re.compile(r"[.。](?=\s*\Z|\n\n(?!where|and |\(?[a-z]{1,4}[.)] |\[formula)|\nNUM )")
# Text that is no part of a claim, and may follow the last claim or come between two.
_AFTER_CLAIMS = re.compile(
    r"(?m)^(?:[* ]{5,}$|(?<![a-z:,;]\n\n)(?<![a-z:,;]\n)[A-Z][A-Z .]{12,}$"
    r"|INTERNATIONAL SEARCH|Description$|NUM  \d)"
)
_MAX_CLAIM_LENGTH = 15_000
_MAX_CANDIDATE_RUNS = 200
# How many of the following numbers are considered for the next claim, and how many claims it may skip.
_LOOKAHEAD_STARTS = 200
_MAX_NUMBER_JUMP = 30
# In characters: how far before the first claim its introduction may start, and how much may follow the last.
_MAX_INTRODUCTION_LENGTH = 200
_MAX_TRAILING_LENGTH = 2000


def find_claims(text: str) -> list[FoundClaim]:
    """Return a patent's claims in order, or an empty list if none are found.

    The search stops at a certificate of correction, since that quotes claims.
    """
    limit = found.start() if (found := CERTIFICATE.search(text)) else len(text)
    unnumbered = (
        _ClaimStart(1, 1, at.end(), at.end(), None, True)
        for at in _UNNUMBERED_FIRST_CLAIM.finditer(text, 0, limit)
    )
    marks = sorted([*_find_claim_starts(text, limit), *unnumbered], key=lambda mark: mark.start)
    starts = [at for at, mark in enumerate(marks) if _is_introduced(text, mark)]
    starts += [at for at, mark in enumerate(marks) if mark.first == 1 and mark.is_clear]
    candidates = list(dict.fromkeys(starts))[:_MAX_CANDIDATE_RUNS]
    runs = [_claims_of_run(text, _follow_numbering(text, marks, at), limit) for at in candidates]
    # A claim with no number is the first only if the second follows it.
    runs = [run for run in runs if run[0].start < run[0].body or [each.number for each in run[:2]] == [1, 2]]
    best = max(runs, key=lambda run: _score_run(text, run), default=None)
    if best and _score_run(text, best) > (False, 0):
        return best
    if (sole := _SOLE_CLAIM.search(text, 0, limit)) is None:
        return []
    start, end = sole.span(sole.lastgroup or 0)
    return [FoundClaim(1, start, start, end, None, ())]


def missing_claim_numbers(numbers: Sequence[int]) -> list[int]:
    """Return the claim numbers that are missing between 1 and the highest of `numbers`."""
    return sorted(set(range(1, max(numbers, default=0))) - set(numbers))


def _find_claim_starts(text: str, limit: int) -> Iterator[_ClaimStart]:
    """Yield every possible start of a claim before offset `limit`, allowing for digits that OCR misread."""
    for found in _CLAIM_START.finditer(text, 0, limit):
        read = found["first"] or found["japanese"]
        # A reissue prints the claims that it has dropped in brackets.
        status_text = "canceled" if found["deleted"] else (found["status"] or "").lower()
        status = next((status for word, status in _STATUSES.items() if word in status_text), None)
        if found["last"] and not status:
            continue
        is_clear = found["opens"] is not None and read.isdecimal()
        for digits in sorted({read.translate(_LOOKALIKES).replace("S", each) for each in "58"}):
            last = max(int(found["last"] or 0), int(digits))
            yield _ClaimStart(int(digits), last, found.start("mark"), found.end(), status, is_clear)


def _is_introduced(text: str, mark: _ClaimStart | FoundClaim) -> bool:
    """Return whether words such as "What is claimed is" come directly before the claim."""
    return bool(_INTRODUCTION.search(text, max(mark.start - _MAX_INTRODUCTION_LENGTH, 0), mark.start))


def _follow_numbering(text: str, marks: Sequence[_ClaimStart], at: int) -> list[_ClaimStart]:
    """Return the run of claim starts that begins at `marks[at]` and continues in rising order of number."""
    run = [marks[at]]
    while True:
        last = run[-1]
        near = [
            each
            for each in marks[at + 1 : at + _LOOKAHEAD_STARTS]
            if 0 < each.start - last.start < _MAX_CLAIM_LENGTH
        ]
        claim_like = [each for each in near if each.status or _CLAIM_OPENING.match(text, each.body)]
        expected = [
            each for each in near if each.first == last.last + 1 and (each.is_clear or each in claim_like)
        ]
        beyond = [
            each
            for each in claim_like
            if each.is_clear and last.last < each.first <= last.last + _MAX_NUMBER_JUMP
        ]
        following = next(
            iter([each for each in expected if each in claim_like] or expected or sorted(beyond[:2])), None
        )
        if following is None or (not expected and _AFTER_CLAIMS.search(text, last.body, following.start)):
            return run
        if any(each.first == 1 and each.is_clear and each.start < following.start for each in claim_like):
            return run
        skipped = [each for each in claim_like if each.is_clear and each.start < following.start]
        if len(skipped) == 1 and following.first == last.last + 2:  # OCR misread the skipped number.
            run.append(skipped[0]._replace(first=last.last + 1, last=last.last + 1))
        run.append(following)
        at = marks.index(following, at)


def _claims_of_run(text: str, run: Sequence[_ClaimStart], limit: int) -> list[FoundClaim]:
    """Turn a run of claim starts into claims, finding where each ends and which claims it depends on."""
    claims = []
    for mark, following in pairwise([*run, None]):
        assert mark
        end = following.start if following else min(limit, mark.start + _MAX_CLAIM_LENGTH)
        if after := _AFTER_CLAIMS.search(text, mark.body, end):
            end = after.start() if not following or after[0].startswith("NUM") else end
        if not following and mark.status is ClaimStatus.CANCELED:
            end = mark.body
        elif not following and (stop := _SENTENCE_END.search(text, mark.body, end)):
            end = stop.end()
        end = mark.start + len(text[mark.start : end].rstrip())
        parents = _parent_claims(text[mark.body : end], mark.first)
        claims += [
            FoundClaim(number, mark.start, min(mark.body, end), end, mark.status, parents)
            for number in range(mark.first, mark.last + 1)
        ]
    return claims


def _parent_claims(words: str, own: int) -> tuple[int, ...]:
    """Return the numbers of the claims that the wording of claim number `own` refers to."""
    if _ALL_PRECEDING_CLAIMS.search(words):
        return tuple(range(1, own))
    words = _STRAY_NUMBER.sub(r"\1", re.sub(r"(?<=claim) ?[lI|]\b", " 1", _DELETED.sub("", words)))
    ranges = (
        each for reference in _CLAIM_REFERENCE.finditer(words) for each in _RANGE.finditer(reference[1])
    )
    named = {number for each in ranges for number in range(int(each[1]), int(each[2] or each[1]) + 1)}
    return tuple(sorted(named - {own, 0}))


def _score_run(text: str, run: Sequence[FoundClaim]) -> tuple[bool, int]:
    """Return a sort key that is higher the more a run of numbered paragraphs looks like claims.

    The first item is whether words such as "What is claimed is" precede the run. The second counts signs of a
    claim: a reference to another claim, an amendment status, or an opening such as "A" or "The". Openings
    alone seldom count, since numbered steps, headings and references have them too.
    """
    dependent_or_amended = sum(bool(each.depends_on or each.status) for each in run)
    opening_as_claims = sum(bool(_CLAIM_OPENING.match(text, each.body)) for each in run)
    is_last = (
        len(text) - run[-1].end < _MAX_TRAILING_LENGTH
        and opening_as_claims == len(run)
        and "compris" in text[run[0].body :]
    )
    is_introduced = _is_introduced(text, run[0])
    return is_introduced, dependent_or_amended + opening_as_claims * bool(
        dependent_or_amended or is_last or is_introduced
    )
